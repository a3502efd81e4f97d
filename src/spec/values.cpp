#include "gpuspec/spec/values.hpp"

#include <fmt/core.h>

#include "gpuspec/core/slips.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/document/fix.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::spec {
namespace {

const Rule unknown_config_key({
    .name = "unknown-config-key",
    .summary = "A config file has a key that gpuspec does not know",
    .explanation =
        "A misspelt key would otherwise be ignored, and the request would differ from what was meant.",
    .source = "The format gpuspec/v1",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{quantiy: 2}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{quantity: 2}]\n",
    .fix = "Corrects a setting's key with one near match, except in the project's own `.gpuspec.yaml`.",
});

/// "--cpu '1:x'" for the whole value, "'x' in --cpu" for a part.
std::string show_part(const Value& value, std::string_view text) {
    return value->text() == text ? value.shown() : fmt::format("{} in {}", quote(text), value.name());
}

/// The API server keeps only 32 bits of an exponent, so it would read 1e4294967296 as 1.
bool has_wrapping_exponent(std::string_view quantity) {
    const std::string_view exponent =
        quantity.substr(std::min(quantity.find_last_of("eE+-"), quantity.size() - 1) + 1);
    return parse_integer(trim(exponent)) > INT32_MAX &&
           quantity.find_first_of("eE") != std::string_view::npos;
}

/// A toleration has all that a taint has.
std::optional<kube::Toleration> read_toleration_or_taint(Faults& faults, const Value& item,
                                                         const Strings& keys) {
    kube::Toleration words;
    if (item->is_map()) {
        check_map(faults, item, keys);
        words = kube::read_toleration(*item.node);
        const Value op = item["operator"];
        if (op && op->text() != "Exists" && op->text() != "Equal") {
            faults.add(invalid_setting, op,
                       fmt::format("{} is no operator of a toleration", quote(op->text())),
                       "use Exists or Equal");
        } else if (!words.value && !(*item.node)["value"].text().empty()) {
            faults.add(invalid_setting, item["value"], "a toleration with the operator Exists has a value",
                       "remove the value, or use Equal");
        }
        if (const Value seconds = item["tolerationSeconds"];
            seconds && (!words.seconds || words.effect != "NoExecute")) {
            faults.add(invalid_setting, seconds,
                       "tolerationSeconds takes a whole number and the effect NoExecute",
                       "correct or remove it");
        }
    } else {
        std::string_view text = item->text();
        if (const auto colon = text.rfind(':'); colon != std::string_view::npos) {
            words.effect = text.substr(colon + 1);
            text = text.substr(0, colon);
        }
        if (const auto equals = text.find('='); equals != std::string_view::npos) {
            words.value = text.substr(equals + 1);
            text = text.substr(0, equals);
        }
        words.key = text;
    }
    if (!words.effect.empty() && !is_among(words.effect, kube::taint_effects)) {
        const Strings effects(kube::taint_effects.begin(), kube::taint_effects.end());
        faults.add(invalid_setting, item,
                   fmt::format("{} is no effect of a taint", show_part(item, words.effect)),
                   "use " + enumerate(effects));
        return std::nullopt;
    }
    const bool matches_all = item->is_map() && words.key.empty() && !words.value;
    const bool is_valid = (matches_all || check_name(faults, item, words.key, qualified_name_fault)) &&
                          check_name(faults, item, words.value.value_or(""), label_value_fault);
    return is_valid ? std::optional(words) : std::nullopt;
}

std::string help_for_key(std::string_view key, const Strings& known) {
    for (const FieldInfo& row : fields()) {
        if (!row.flag.empty() && row.flag.substr(2) == key && is_among(row.key, known)) {
            return fmt::format("did you mean {}?", row.key);
        }
    }
    return did_you_mean(key, known, "the keys here are " + enumerate(known, "and"));
}

}  // namespace

std::optional<std::int64_t> read_integer(Faults& faults, const Value& value, std::string_view text,
                                         Range range) {
    const auto number = parse_integer(trim(text));
    if (number && *number >= range.least && *number <= range.most) {
        return number;
    }
    if (number && *number < range.least) {
        faults.add(invalid_setting, value, show_part(value, text) + " is too small",
                   fmt::format("give a whole number, at least {}", range.least));
    } else {
        faults.add(invalid_setting, value,
                   show_part(value, text) + (number ? " is too large" : " is not a whole number"),
                   fmt::format("give a whole number from {} to {}", range.least, range.most));
    }
    return std::nullopt;
}

std::optional<std::int64_t> read_integer(Faults& faults, Field field, Range range) {
    const Value value = faults.settings().find(field);
    return value ? read_integer(faults, value, value->text(), range) : std::nullopt;
}

std::optional<Quantity> read_quantity(Faults& faults, const Value& value, std::string_view text) {
    const auto quantity = Quantity::parse(text);
    if (!quantity || std::none_of(text.begin(), text.end(), is_digit)) {
        faults.add(invalid_setting, value, show_part(value, text) + " is not a Kubernetes quantity",
                   quantity_cure(text));
    } else if (has_wrapping_exponent(text) || *quantity <= Quantity() ||
               *quantity > Quantity::of_mib(std::int64_t{1} << 40U)) {
        faults.add(invalid_setting, value, show_part(value, text) + " is out of range",
                   "give an amount above 0 and up to 1Ei");
    } else {
        return quantity;
    }
    return std::nullopt;
}

bool check_name(Faults& faults, const Value& value, std::string_view text, NameCheck check) {
    const NameFault fault = check(text);
    if (fault) {
        const std::string label = to_dns_label(text);
        const bool has_suggestion =
            (check == dns_label_fault || check == dns_subdomain_fault) && !label.empty();
        faults.add(invalid_setting, value, show_part(value, text) + " is not valid",
                   fmt::format("{}{}", *fault, has_suggestion ? "; try " + label : ""));
    }
    return !fault;
}

std::string read_name(Faults& faults, Field field, NameCheck check) {
    const Value value = faults.settings().find(field);
    return value && check_name(faults, value, value->text(), check) ? value->text() : "";
}

std::optional<std::size_t> read_word(Faults& faults, const Value& value, const Strings& words) {
    const auto found = std::find(words.begin(), words.end(), replace_all(to_lower(value->text()), "_", "-"));
    if (found != words.end()) {
        return static_cast<std::size_t>(found - words.begin());
    }
    faults.add(invalid_setting, value, fmt::format("{} is none of {}", value.shown(), enumerate(words)),
               did_you_mean(value->text(), words, "choose one of them"));
    return std::nullopt;
}

std::vector<Pair> pairs_in(Faults& faults, const Value& value) {
    std::vector<Pair> pairs;
    const auto add_word = [&](const Value& item, std::string_view word) {
        const auto equals = word.find('=');
        if (equals == std::string_view::npos) {
            faults.add(
                invalid_setting, item, show_part(item, word) + " has no '='",
                fmt::format("write {}", value.field == Field::MaxClients ? "PROFILE=N,..."
                                                                         : info(value.field).placeholder));
        } else {
            pairs.push_back(
                {std::string(word.substr(0, equals)), std::string(word.substr(equals + 1)), item});
        }
    };
    for (const document::Entry& entry : value->entries()) {
        const Value item{value.field, &entry.value, value.layer};
        if (entry.value.is_list() || entry.value.is_map()) {
            faults.add(
                invalid_setting, item,
                fmt::format("{} in {} is {}", quote(entry.key), value.name(), describe(entry.value.kind())),
                "give one value");
        } else {
            pairs.push_back({entry.key, entry.value.text(), item});
        }
    }
    for (const Node& item : value->items()) {
        add_word({value.field, &item, value.layer}, item.text());
    }
    for (const std::string_view word : split(value->text(), ',')) {
        add_word(value, trim(word));
    }
    return pairs;
}

std::vector<Pair> read_pairs(Faults& faults, Field field) {
    std::vector<Pair> merged;
    std::map<std::string, std::size_t> index;
    const std::vector<Value> layers = faults.settings().find_all(field);
    for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
        for (Pair& pair : pairs_in(faults, *layer)) {
            const auto [slot, is_new] = index.try_emplace(pair.key, merged.size());
            if (is_new) {
                merged.push_back(std::move(pair));
            } else {
                merged[slot->second] = std::move(pair);
            }
        }
    }
    return merged;
}

kube::Labels read_labels(Faults& faults, Field field) {
    kube::Labels labels;
    for (const Pair& pair : read_pairs(faults, field)) {
        if (check_name(faults, pair.value, pair.key, qualified_name_fault) &&
            check_name(faults, pair.value, pair.text, label_value_fault)) {
            labels[pair.key] = pair.text;
        }
    }
    return labels;
}

Strings read_zones(Faults& faults) {
    Strings zones;
    for (const Value& zone : faults.settings().items(Field::Zones)) {
        check_name(faults, zone, zone->text(), label_value_fault);
        append_unique(zones, zone->text());
    }
    return zones;
}

kube::Tolerations read_tolerations(Faults& faults) {
    kube::Tolerations tolerations;
    for (const Value& item : faults.settings().items(Field::Tolerations)) {
        if (auto words = read_toleration_or_taint(
                faults, item, {"key", "operator", "value", "effect", "tolerationSeconds"})) {
            tolerations.push_back(std::move(*words));
        }
    }
    return tolerations;
}

kube::Taints read_taints(Faults& faults) {
    kube::Taints taints;
    for (const Value& item : faults.settings().items(Field::Taints)) {
        if (const auto words = read_toleration_or_taint(faults, item, {"key", "value", "effect"})) {
            append_unique(taints, kube::Taint{words->key, words->value.value_or(""),
                                              words->effect.empty() ? "NoSchedule" : words->effect});
        }
    }
    return taints;
}

bool check_map(Faults& faults, const Value& value, const Strings& known) {
    if (!value->is_map()) {
        faults.add(invalid_setting, value,
                   fmt::format("this part of {} is {}, not a map", value.name(), describe(value->kind())),
                   "give a map with " + enumerate(known, "and"));
    }
    for (const document::Entry& entry : value->entries()) {
        if (!is_among(entry.key, known)) {
            const Node key(document::Kind::String, entry.key, entry.offset);
            faults.add(unknown_config_key, value.at(key), "unknown key " + quote(entry.key),
                       help_for_key(entry.key, known));
        }
    }
    return value->is_map();
}

std::vector<Value> items_in(Faults& faults, const Value& value) {
    std::vector<Value> items;
    if (!value) {
        return items;
    }
    if (!value->is_list()) {
        faults.add(invalid_setting, value,
                   fmt::format("this part of {} is {}, not a list", value.name(), describe(value->kind())),
                   "give a list");
    }
    for (const Node& item : value->items()) {
        items.push_back({value.field, &item, value.layer});
    }
    return items;
}

Diagnostic diagnose_unknown_key(const Source& source, const document::Entry& entry, const Strings& known) {
    Diagnostic finding = diagnose(unknown_config_key, source.position(entry.offset),
                                  "unknown key " + quote(entry.key), help_for_key(entry.key, known));
    finding.fix = document::respelling(entry, sole_near_name(entry.key, known));
    return finding;
}

}  // namespace gpuspec::spec
