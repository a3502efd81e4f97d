// Node selectors, tolerations and metadata, value by value.
#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/core/names.hpp"
#include "gpuspec/core/suggest.hpp"

namespace gpuspec::check {
namespace {

using kube::Operator;

/// Whether a value is a string that can be judged.
bool check_string(const Context& context, const Node& value, std::string_view place) {
    if (value.is_scalar() && !value.is_string()) {
        context.report(non_string_value, value.offset(),
                       fmt::format("kubectl reads {} as {}, but {} is a string", value.text(),
                                   describe(value.kind()), place),
                       fmt::format("quote it: \"{}\"", value.text()));
    }
    return value.is_string();
}

Strings all_values(const Context& context, std::string_view label) {
    Strings values;
    for (const catalog::Model& model : context.catalog.models()) {
        for (const std::string& value : platform::label_values(label, model).value_or(Strings())) {
            append_unique(values, value);
        }
    }
    return values;
}

/// Whether a product label could come from some driver: older ones left out the maker's name, or doubled it.
bool may_be_product(std::string_view value, const catalog::Model& model) {
    return std::ranges::any_of(model.products, [&](const catalog::Product& product) {
        const std::string label = catalog::product_in_label(product.name);
        return value == "NVIDIA-" + label ||
               (label == "NVIDIA-" + std::string(value) && std::ranges::count(value, '-') > 1);
    });
}

/// The values that were surely meant by one that a model label never has; nothing if it may be real.
std::optional<std::string> cure_model_value(const Context& context, const std::string& label,
                                            const std::string& value) {
    const bool is_product = label.ends_with(platform::product_suffix);
    const std::string_view bare = is_product ? platform::bare_product(value) : value;
    if (label.ends_with("instance-type")) {
        const Strings machines = all_values(context, label);
        const auto same = std::ranges::find_if(machines, [&](const std::string& name) {
            return replace_all(to_lower(name), "-", ".") == replace_all(to_lower(value), "-", ".");
        });
        return same != machines.end() ? std::optional("write " + *same) : std::nullopt;
    }
    if (label.starts_with("k8s.amazonaws.com/") || label.starts_with("amd.com/") ||
        label.starts_with("gpu.intel.com/")) {
        return std::nullopt;
    }
    if (const catalog::Model* model = context.catalog.find(bare);
        model != nullptr && value != "tpu-v5-lite-device") {
        const Strings own = *platform::label_values(label, *model);
        // A model may have come to a platform since the catalog was written.
        const bool is_plausible =
            is_product ? may_be_product(bare, *model)
                       : own.empty() && (label.starts_with("karpenter.azure") || value == to_lower(value));
        // The A10G is made for AWS alone.
        if (is_plausible && (is_product || model->name != "A10G")) {
            return std::nullopt;
        }
        return own.empty() ? fmt::format("this platform has no {}", model->name)
                           : fmt::format("for the {}, write {}", model->name, enumerate(own));
    }
    // A slip in the letters is a typo; one in the digits may be another model.
    const auto digits_of = [](std::string_view text) {
        const std::size_t first = text.find_first_of("0123456789");
        return first == std::string_view::npos ? text : text.substr(first - (first > 0 ? 1 : 0));
    };
    for (const std::string& known : all_values(context, label)) {
        if (known.size() > 8 && digits_of(known) == digits_of(bare) &&
            edit_distance(known, bare.substr(0, 100)) == 1) {
            return fmt::format("did you mean {}?", known);
        }
    }
    return std::nullopt;
}

std::optional<std::string> cure_value(const Context& context, const std::string& label,
                                      const std::string& value) {
    const platform::LabelMeaning meaning = platform::read_label(label, value, context.catalog);
    const auto unless_among = [&](const Strings& words) {
        return is_among(value, words) ? std::nullopt : std::optional("write " + enumerate(words));
    };
    if (platform::is_model_label(label)) {
        return meaning.models.empty() ? cure_model_value(context, label, value) : std::nullopt;
    }
    if (label == platform::gke_sharing_label) {
        return unless_among({"time-sharing", "mps"});
    }
    if (label.starts_with("nvidia.com/") && label.ends_with(platform::sharing_suffix)) {
        return unless_among({"time-slicing", "mps", "none"});
    }
    if (label == platform::strategy_label) {
        return unless_among({"single", "mixed", "none"});
    }
    if (label == "nvidia.com/gpu.family" && value != to_lower(value)) {
        return "write " + to_lower(value);
    }
    if ((label == "nvidia.com/gpu.memory" || label == platform::gpu_count_label ||
         label == platform::gke_clients_label || label == platform::gke_count_label) &&
        !parse_integer(value)) {
        return label.ends_with("memory") ? "write the MiB as a plain number" : "write a number";
    }
    if (label == platform::gke_clients_label && parse_integer(value) > 48) {
        return "GKE allows at most 48 clients";
    }
    if (label == platform::gke_partition_label && !catalog::ProfileName::parse(value)) {
        return "write a MIG profile, such as 1g.5gb";
    }
    return label == "cloud.google.com/gke-gpu-driver-version" ? unless_among({"default", "latest"})
                                                              : std::nullopt;
}

std::optional<std::string> intended_label(const std::string& key) {
    static constexpr std::array<std::string_view, 9> labels{
        platform::product_label,     "nvidia.com/gpu.present",      "nvidia.com/gpu.memory",
        platform::gke_model_label,   platform::gke_partition_label, platform::gke_sharing_label,
        platform::gke_clients_label, platform::tpu_model_label,     platform::tpu_topology_label};
    if (key.starts_with("nvidia.com/") && contains(key, ".shared.")) {
        return replace_all(key, ".shared.", ".");
    }
    for (const std::string_view label :
         is_among(key, labels) || key.size() > 100 ? std::span<const std::string_view>() : labels) {
        if (key.size() + 2 >= label.size() && key.size() <= label.size() + 2 &&
            edit_distance(to_lower(key), label) <= (label.size() > 30 ? 2 : 1)) {
            return std::string(label);
        }
    }
    return std::nullopt;
}

class SelectorCheck {
public:
    explicit SelectorCheck(const Context& context) : context_(context) {}

    /// `is_only_way` says that no other term can select a node.
    void requirement(const std::string& key, Offset key_offset, Operator op, std::span<const Node> values,
                     bool is_only_way) const {
        if (context_.is_opaque(key, key_offset)) {
            return;
        }
        if (const NameFault fault = qualified_name_fault(key)) {
            context_.report(invalid_selector, key_offset,
                            fmt::format("{} is no label key: {}", quote(key), *fault), "correct the key");
            return;
        }
        const bool needs_label = op != Operator::NotIn && op != Operator::DoesNotExist;
        const bool key_is_sound =
            !needs_label || check_key(key, key_offset, is_only_way ? Severity::Error : Severity::Warning);
        std::vector<std::pair<const Node*, std::string>> unknown;
        for (const Node& value : values) {
            if (!check_string(context_, value, "a label value") || context_.is_opaque(value) ||
                !check_form(key, op, value)) {
                continue;
            }
            if (auto cure = op == Operator::In && key_is_sound && platform::is_hardware_label(key)
                                ? cure_value(context_, key, value.text())
                                : std::nullopt) {
                unknown.emplace_back(&value, std::move(*cure));
            }
        }
        // Beside a value that is real, a list may well name more spellings than it needs.
        for (auto& [value, cure] : unknown) {
            if (unknown.size() == values.size() || !key.ends_with(platform::product_suffix)) {
                context_.report(
                    unknown_label_value,
                    is_only_way && unknown.size() == values.size() ? Severity::Error : Severity::Warning,
                    value->offset(), fmt::format("no node has the label {}={}", key, value->text()),
                    std::move(cure));
            }
        }
    }

    void expression(const Node& expression, bool is_only_way) const {
        const kube::Requirement read = kube::read_requirement(expression);
        if (context_.is_opaque(expression["operator"]) || context_.is_opaque(expression["values"])) {
            return;
        }
        const bool takes_none = read.op == Operator::Exists || read.op == Operator::DoesNotExist;
        const bool takes_one = read.op == Operator::Gt || read.op == Operator::Lt;
        if (read.op == Operator::Invalid) {
            context_.report(invalid_selector, expression.offset(),
                            quote(expression["operator"].text()) + " is no operator of a node selector",
                            "use " + enumerate(kube::operators.all()));
        } else if (takes_none != read.values.empty() || (takes_one && read.values.size() != 1)) {
            context_.report(invalid_selector, expression.offset(),
                            fmt::format("the operator {} takes {}", kube::operators[read.op],
                                        takes_none  ? "no values"
                                        : takes_one ? "a list of one value"
                                                    : "a list of values"),
                            "correct the values, or the operator");
        } else {
            requirement(read.key, expression["key"].offset(), read.op, expression["values"].items(),
                        is_only_way);
        }
    }

    void toleration(const Node& item) const {
        const Node& value = item["value"];
        if (!item.is_map() || (value.is_set() && !check_string(context_, value, "a toleration's value")) ||
            std::ranges::any_of(item.entries(),
                                [&](const Entry& entry) { return context_.is_opaque(entry.value); })) {
            return;
        }
        const std::string& op = item["operator"].text();
        const std::string& effect = item["effect"].text();
        if (!op.empty() && !is_among(op, Strings{"Exists", "Equal", "Gt", "Lt"})) {
            context_.report(invalid_selector, item["operator"].offset(),
                            quote(op) + " is no operator of a toleration", "use Exists or Equal");
        } else if (op == "Exists" && !value.text().empty()) {
            context_.report(invalid_selector, value.offset(),
                            "a toleration with the operator Exists has a value", "remove the value");
        } else if (!effect.empty() && !is_among(effect, kube::taint_effects)) {
            context_.report(invalid_selector, item["effect"].offset(),
                            quote(effect) + " is no effect of a taint",
                            "use NoSchedule, PreferNoSchedule or NoExecute");
        }
    }

private:
    [[nodiscard]] bool check_key(const std::string& key, Offset offset, Severity severity) const {
        const auto cloud = platform::platform_of_label(key);
        const auto stated = context_.target.platform;
        if (const auto meant = intended_label(key)) {
            context_.report(unknown_label_key, severity, offset, "no node has the label " + key,
                            fmt::format("did you mean {}?", *meant));
        } else if (cloud && stated && cloud != stated && platform::is_hardware_label(key) &&
                   !context_.target.gpu_label.starts_with(key)) {
            context_.report(
                label_of_another_platform, stated == Platform::Generic ? Severity::Warning : severity, offset,
                fmt::format("only {} sets the label {}, and the platform is {}",
                            catalog::platform_titles[*cloud], key, catalog::platforms[*stated]),
                fmt::format("move the manifest with 'gpuspec render --template FILE --platform {}'",
                            catalog::platforms[*stated]));
        } else if (stated == Platform::Gke && key == platform::product_label &&
                   context_.target.gpu_label != key) {
            context_.report(
                label_of_another_platform, Severity::Warning, offset,
                fmt::format("GKE's nodes lack the label {} unless GPU Feature Discovery is installed", key),
                fmt::format("select {} instead", platform::gke_model_label));
        } else {
            return true;
        }
        return false;
    }

    [[nodiscard]] bool check_form(const std::string& key, Operator op, const Node& value) const {
        if ((op == Operator::Gt || op == Operator::Lt) && !parse_integer(value.text())) {
            context_.report(unknown_label_value, value.offset(),
                            fmt::format("{} compares whole numbers, so {} matches no node",
                                        kube::operators[op], quote(value.text())),
                            "write a plain number; GPU memory is in MiB");
            return false;
        }
        const NameFault fault = label_value_fault(value.text());
        if (fault) {
            const std::string cure = catalog::product_in_label(catalog::profile_in_label(value.text()));
            context_.report(invalid_selector, value.offset(),
                            fmt::format("{} is no value for {}: {}", quote(value.text()), key, *fault),
                            label_value_fault(cure) ? "correct the value" : "write " + cure);
        }
        return !fault;
    }

    const Context& context_;
};

}  // namespace

void check_selectors(const Context& context, const kube::PodView& pod) {
    const SelectorCheck check(context);
    for (const Entry& entry : pod.field("nodeSelector").entries()) {
        check.requirement(entry.key, entry.offset, Operator::In, {&entry.value, 1}, true);
    }
    const auto& terms = kube::required_node_affinity(pod.field("affinity"))["nodeSelectorTerms"].items();
    for (const Node& term : terms) {
        for (const Node& expression : term["matchExpressions"].items()) {
            check.expression(expression, terms.size() == 1);
        }
    }
    for (const Node& preferred :
         pod.field("affinity")["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
        for (const Node& expression : preferred["preference"]["matchExpressions"].items()) {
            for (const Node& value : expression["values"].items()) {
                check_string(context, value, "a label value");
            }
        }
    }
    for (const Node& toleration : pod.field("tolerations").items()) {
        check.toleration(toleration);
    }
    for (const Node* metadata :
         {&context.object["metadata"], pod.is_custom_schema ? &context.object["metadata"] : pod.metadata}) {
        for (const auto& [field, place] :
             {std::pair{"labels", "a label value"}, {"annotations", "an annotation"}}) {
            for (const Entry& entry : (*metadata)[field].entries()) {
                check_string(context, entry.value, place);
            }
        }
    }
}

}  // namespace gpuspec::check
