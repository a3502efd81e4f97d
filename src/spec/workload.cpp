#include "gpuspec/spec/workload.hpp"

#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"

namespace gpuspec::spec {
namespace {

/// The most that an Indexed Job runs at once.
constexpr std::int64_t most_pods = 100'000;

NameFault image_fault(std::string_view image) {
    const bool is_word = !image.empty() && std::none_of(image.begin(), image.end(), is_space);
    return is_word ? NameFault() : "an image reference is one word, as in example.com/train:1";
}

NameFault variable_fault(std::string_view name) {
    const bool is_valid = !name.empty() && std::all_of(name.begin(), name.end(), [](char c) {
        return c > ' ' && c <= '~' && c != '=';
    });
    return is_valid ? NameFault()
                    : "a variable's name has only printable ASCII characters, without spaces or '='";
}

Strings read_words(Faults& faults, Field field) {
    Strings words;
    for (const Value& item : faults.settings().items(field)) {
        words.push_back(item->text());
    }
    return words;
}

void read_volume(Faults& faults, const Value& item, Workload& workload) {
    const auto parts = split(item->text(), ':');
    if (parts.size() < 2 || parts.size() > 3 || !parts[1].starts_with('/') ||
        (parts.size() == 3 && parts[2] != "ro" && parts[2] != "rw")) {
        faults.add(invalid_setting, item, item.shown() + " is not PVC:PATH[:ro]",
                   "name a claim and an absolute path, as in datasets:/data:ro");
        return;
    }
    const bool is_taken = (parts[1] == "/dev/shm" && faults.settings().has(Field::Shm)) ||
                          std::any_of(workload.volumes.begin(), workload.volumes.end(),
                                      [&](const Volume& v) { return v.path == parts[1]; });
    if (is_taken) {
        faults.add(conflicting_settings, item, fmt::format("two volumes are mounted at {}", quote(parts[1])),
                   "give each its own path");
    } else if (check_name(faults, item, parts[0], dns_subdomain_fault)) {
        workload.volumes.push_back(
            {std::string(parts[0]), std::string(parts[1]), parts.size() == 3 && parts[2] == "ro"});
    }
}

void read_env_source(Faults& faults, const Value& item, Workload& workload) {
    const auto parts = split(item->text(), '/');
    const std::string from = parts.size() == 2 ? to_lower(parts[0]) : "";
    if (from != "secret" && from != "configmap") {
        faults.add(invalid_setting, item, item.shown() + " names no source of variables",
                   "write secret/NAME or configmap/NAME");
    } else if (check_name(faults, item, parts[1], dns_subdomain_fault)) {
        workload.env_from.push_back(
            {from == "secret" ? EnvSource::From::Secret : EnvSource::From::ConfigMap, std::string(parts[1])});
    }
}

NameFault secret_key_fault(std::string_view key) {
    const bool is_valid =
        !key.empty() && key.size() <= 253 && key != "." && !key.starts_with("..") &&
        std::ranges::all_of(key, [](char c) { return is_alnum(c) || contains("-_.", {&c, 1}); });
    return is_valid ? NameFault() : "the key of a Secret has only letters, digits, '-', '_' and '.'";
}

/// Of a plain and a secret variable of one name, that of the stronger layer stays.
void read_variables(Faults& faults, Workload& workload) {
    std::map<std::string, std::pair<std::size_t, Rank>> plain;
    for (const Pair& pair : read_pairs(faults, Field::Env)) {
        check_name(faults, pair.value, pair.key, variable_fault);
        plain[pair.key] = {workload.env.size(), pair.value.layer->rank};
        workload.env.push_back({pair.key, pair.text});
    }
    // They come first, so that a plain value can refer to them as $(NAME).
    std::vector<EnvVariable> secrets;
    for (const Pair& pair : read_pairs(faults, Field::SecretEnv)) {
        const auto parts = split(pair.text, '/');
        const auto rival = plain.find(pair.key);
        if (parts.size() != 2) {
            // The text is not repeated, since it may be the secret itself.
            faults.add(invalid_setting, pair.value,
                       fmt::format("{} in {} names no Secret and key", quote(pair.key), pair.value.name()),
                       "write SECRET/KEY, as in hf/token");
        } else if (rival != plain.end() && rival->second.second == pair.value.layer->rank) {
            faults.add(conflicting_settings, pair.value,
                       fmt::format("the variable {} has both a value and a Secret", quote(pair.key)),
                       "keep one");
        } else if (check_name(faults, pair.value, pair.key, variable_fault) &&
                   check_name(faults, pair.value, parts[0], dns_subdomain_fault) &&
                   check_name(faults, pair.value, parts[1], secret_key_fault)) {
            EnvVariable variable{pair.key, "", SecretKey{std::string(parts[0]), std::string(parts[1])}};
            if (rival == plain.end()) {
                secrets.push_back(std::move(variable));
            } else if (pair.value.layer->rank < rival->second.second) {
                workload.env[rival->second.first] = std::move(variable);
            }
        }
    }
    workload.env.insert(workload.env.begin(), secrets.begin(), secrets.end());
}

std::optional<Queue> read_queue(Faults& faults) {
    const Value value = faults.settings().find(Field::Queue);
    if (!value) {
        return std::nullopt;
    }
    const std::string& text = value->text();
    const std::size_t slash = text.find('/');
    const std::string word = text.substr(0, slash);
    const auto system =
        slash == std::string::npos ? kube::QueueSystem::Kueue : kube::queue_systems.find(word);
    if (!system) {
        faults.add(invalid_setting, value, quote(word) + " is no system of queues",
                   did_you_mean(word, kube::queue_systems.all(),
                                "write NAME, or before it one of " + enumerate(kube::queue_systems.all()) +
                                    " and a slash"));
        return std::nullopt;
    }
    // The name is that of an object, and the value of a label.
    const std::string name = text.substr(slash + 1);
    return check_name(faults, value, name, dns_subdomain_fault) &&
                   check_name(faults, value, name, label_value_fault)
               ? std::optional(Queue{*system, name})
               : std::nullopt;
}

}  // namespace

Workload read_workload(Faults& faults) {
    const Settings& settings = faults.settings();
    Workload workload{.kind = read_choice(faults, Field::Kind, kinds)
                                  .value_or(settings.has(Field::Nodes) ? Kind::Job : Kind::Pod),
                      .name = read_name(faults, Field::Name, dns_label_fault),
                      .namespace_name = read_name(faults, Field::Namespace, dns_label_fault),
                      .replicas = read_integer(faults, Field::Replicas, {0, most_pods}),
                      .nodes = read_integer(faults, Field::Nodes, {1, most_pods}),
                      .fabric = read_choice(faults, Field::Fabric, fabrics),
                      .image = read_name(faults, Field::Image, image_fault),
                      .command = read_words(faults, Field::Command),
                      .args = read_words(faults, Field::Args),
                      .labels = read_labels(faults, Field::Labels),
                      .node_selector = read_labels(faults, Field::NodeSelector),
                      .spot = settings.is_on(Field::Spot),
                      .zones = read_zones(faults),
                      .tolerations = read_tolerations(faults),
                      .runtime_class = read_name(faults, Field::RuntimeClass, dns_subdomain_fault),
                      .service_account = read_name(faults, Field::ServiceAccount, dns_subdomain_fault),
                      .queue = read_queue(faults)};
    if (is_pool_kind(workload.kind)) {
        faults.add(invalid_setting, Field::Kind,
                   fmt::format("{} is a kind of pool, not of workload", kinds[workload.kind]),
                   "move the entry under pools, or use a workload's kind, such as pod or job");
    } else if (workload.kind == Kind::Snapshot) {
        faults.add(invalid_setting, Field::Kind, "snapshot is no kind of workload",
                   "save one with 'gpuspec render --kind snapshot --live'");
    }
    if (workload.kind >= first_pool_kind) {
        workload.kind = Kind::Pod;
    }
    for (const Value& item : settings.items(Field::Ports)) {
        if (const auto port = read_integer(faults, item, item->text(), {1, 65535})) {
            append_unique(workload.ports, *port);
        }
    }
    for (const Value& item : settings.items(Field::Volumes)) {
        read_volume(faults, item, workload);
    }
    for (const Value& item : settings.items(Field::EnvFrom)) {
        read_env_source(faults, item, workload);
    }
    read_variables(faults, workload);
    for (const Pair& pair : read_pairs(faults, Field::Annotations)) {
        check_name(faults, pair.value, pair.key, qualified_name_fault);
        workload.annotations[pair.key] = pair.text;
    }
    return workload;
}

}  // namespace gpuspec::spec
