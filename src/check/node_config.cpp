// The files of NVIDIA's device plugin and of mig-parted.
#include <fmt/core.h>

#include "fixes.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"
#include "partitions.hpp"

namespace gpuspec::check {
namespace {

/// With it, the plugin refuses a container that asks for several shared replicas.
constexpr std::string_view one_replica_setting = "failRequestsGreaterThanOne";

const Rule discarded_plugin_setting({
    .name = "discarded-plugin-setting",
    .severity = Severity::Warning,
    .summary = "The device plugin ignores a setting of its config",
    .explanation =
        "It parses `devices`, `rename` and the top-level `resources` and then drops them, skips names that "
        "match no device, and uses only one way of sharing on a node.",
    .source = "NVIDIA's device plugin and GPU Feature Discovery",
    .failing = "apiVersion: v1\n"
               "kind: ConfigMap\n"
               "metadata: {name: config}\n"
               "data:\n"
               "  any: |\n"
               "    version: v1\n"
               "    sharing:\n"
               "      timeSlicing:\n"
               "        resources:\n"
               "        - {name: nvidia.com/gpus, replicas: 4}\n",
    .passing = "apiVersion: v1\n"
               "kind: ConfigMap\n"
               "metadata: {name: config}\n"
               "data:\n"
               "  any: |\n"
               "    version: v1\n"
               "    sharing:\n"
               "      timeSlicing:\n"
               "        resources:\n"
               "        - {name: nvidia.com/gpu, replicas: 4}\n",
    .fix = "Corrects a key or a resource's name with one near match.",
});

const Rule invalid_node_config({
    .name = "invalid-node-config",
    .summary = "The device plugin or the MIG manager refuses its config",
    .explanation = "The node then advertises no GPU, or keeps its old layout.",
    .source = "NVIDIA's device plugin and GPU Feature Discovery, and mig-parted",
    .failing = "apiVersion: v1\n"
               "kind: ConfigMap\n"
               "metadata: {name: config}\n"
               "data:\n"
               "  any: |\n"
               "    version: v1\n"
               "    flags: {migStrategy: Mixed}\n",
    .passing = "apiVersion: v1\n"
               "kind: ConfigMap\n"
               "metadata: {name: config}\n"
               "data:\n"
               "  any: |\n"
               "    version: v1\n"
               "    flags: {migStrategy: mixed}\n",
    .fix = "Corrects a key with one near match, and the case of a MIG strategy.",
});

class ConfigFile {
public:
    explicit ConfigFile(const Context& context) : context_(context) {}

    void check_plugin(const Node& config) const {
        if (config.has("version") && config["version"].text() != "v1") {
            context_.report(invalid_node_config, config["version"].offset(),
                            "the device plugin knows only version v1", "write version: v1");
        }
        check_keys(config, {"version", "flags", "sharing", "resources", "imex"}, discarded_plugin_setting);
        if (const Entry* resources = config.find("resources")) {
            context_.report(discarded_plugin_setting, resources->offset,
                            "the device plugin discards the top-level resources, so no key is renamed",
                            "remove it; only renameByDefault changes keys");
        }
        const Node& strategy = config["flags"]["migStrategy"];
        const Strings strategies{"none", "single", "mixed"};
        if (strategy.is_set() && !is_among(strategy.text(), strategies)) {
            context_.report(invalid_node_config, strategy.offset(),
                            quote(strategy.text()) + " is no MIG strategy", "write " + enumerate(strategies),
                            respell_word(strategy, strategies));
        }
        const Node& sharing = config["sharing"];
        check_keys(sharing, {"timeSlicing", "mps"}, discarded_plugin_setting);
        if (sharing.has("timeSlicing") && sharing.has("mps")) {
            context_.report(discarded_plugin_setting, sharing.find("timeSlicing")->offset,
                            "a node has one way of sharing, and mps wins over timeSlicing",
                            "keep one block in each file");
        }
        if (const Node& refuses = sharing["mps"][one_replica_setting];
            (refuses.kind() == document::Kind::Bool && !refuses.is_true()) ||
            kube::is_placeholder_name(refuses.text())) {
            context_.links.allows_several_mps_replicas = true;
        }
        if (sharing.has("mps") && strategy.text() == "mixed") {
            context_.report(invalid_node_config, strategy.offset(),
                            "the device plugin does not start with MPS under the mixed strategy",
                            "use none or single, or share by timeSlicing");
        }
        for (const Entry& method : sharing.entries()) {
            if (method.key == "timeSlicing" || method.key == "mps") {
                check_method(method, strategy.text());
            }
        }
    }

    void check_mig(const Node& config) const {
        check_keys(config, {"version", "mig-configs"}, invalid_node_config);
        for (const Entry& layout : config["mig-configs"].entries()) {
            for (const Node& entry : layout.value.items()) {
                check_mig_entry(entry);
            }
        }
    }

private:
    /// The plugin ignores unknown keys, and may know newer ones; mig-parted refuses them.
    void check_keys(const Node& map, const Strings& known, const Rule& rule) const {
        for (const Entry& entry : map.entries()) {
            const bool is_refused = &rule == &invalid_node_config;
            if (!is_among(entry.key, known) && (is_refused || !nearest_names(entry.key, known).empty())) {
                context_.report(
                    rule, entry.offset,
                    fmt::format("the unknown key {} is {}", quote(entry.key),
                                is_refused ? "refused" : "ignored"),
                    did_you_mean(entry.key, known, "the keys here are " + enumerate(known, "and")),
                    respell_key(entry, known));
            }
        }
    }

    void check_method(const Entry& method, const std::string& strategy) const {
        check_keys(method.value, {"renameByDefault", std::string(one_replica_setting), "resources"},
                   discarded_plugin_setting);
        if (method.value["resources"].items().empty() && !method.value.is_empty()) {
            context_.report(invalid_node_config, method.offset, method.key + " lists no resources",
                            "add resources: [{name: nvidia.com/gpu, replicas: 2}]");
        }
        for (const Node& resource : method.value["resources"].items()) {
            const Node& replicas = resource["replicas"];
            if (!kube::is_placeholder_name(replicas.text()) &&
                (replicas.is_string() || replicas.integer().value_or(0) < 2)) {
                context_.report(invalid_node_config, (replicas.is_set() ? replicas : resource).offset(),
                                "replicas must be a number of at least 2",
                                "raise it, or leave the resource out to keep it unshared");
            } else if (method.key == "mps" && replicas.integer() > 48) {
                context_.report(invalid_node_config, replicas.offset(), "MPS takes at most 48 replicas",
                                "write 48 or less, and 16 or less before Turing");
            }
            for (const char* field : {"devices", "rename"}) {
                if (const Entry* entry = resource.find(field);
                    entry != nullptr && entry->value.text() != "all") {
                    context_.report(discarded_plugin_setting, entry->offset,
                                    fmt::format("the device plugin discards {}", field),
                                    entry->key == "rename"
                                        ? "use renameByDefault"
                                        : "every GPU of the node gets these replicas; counts can "
                                          "differ only by node or by MIG profile");
                }
            }
            check_shared_name(resource["name"], method.value, method.key == "mps", strategy);
        }
    }

    void check_shared_name(const Node& name, const Node& method, bool is_mps,
                           const std::string& strategy) const {
        const std::string full = contains(name.text(), "/") ? name.text() : "nvidia.com/" + name.text();
        const auto key = catalog::describe_key(full);
        const bool is_mig = key && !key->partition.empty();
        if (is_mig && is_mps) {
            context_.report(invalid_node_config, name.offset(),
                            "the device plugin cannot use MPS on MIG devices", "share them by timeSlicing");
        } else if (const auto meant = catalog::intended_key(full); meant || (key && key->is_shared)) {
            context_.report(discarded_plugin_setting, name.offset(),
                            fmt::format("{} matches no device, so nothing is shared", full),
                            "write " + replace_all(meant.value_or(full), catalog::shared_suffix, ""),
                            method["resources"].items().size() == 1 &&
                                    !contains(meant.value_or(full), catalog::shared_suffix)
                                ? respelling(name, certain_key(context_, full))
                                : nullptr);
        } else if (is_mig && (strategy == "single" || is_unknown_profile(context_, key->partition))) {
            context_.report(
                discarded_plugin_setting, name.offset(),
                fmt::format("{} matches no device{}", full,
                            strategy == "single" ? " under the single strategy" : ""),
                strategy == "single" ? "write nvidia.com/gpu" : "see 'gpuspec list-resources partitions'");
        }
    }

    void check_mig_entry(const Node& entry) const {
        check_keys(entry, {"devices", "mig-enabled", "mig-devices", "device-filter"}, invalid_node_config);
        const Node& instances = entry["mig-devices"];
        if (!entry.has("devices") || !entry.has("mig-enabled") ||
            (entry["mig-enabled"].is_true() ? instances.is_missing() : !instances.is_empty())) {
            context_.report(
                invalid_node_config, entry.offset(),
                "an entry needs devices and mig-enabled, and has mig-devices exactly if MIG is enabled",
                "write it as in {devices: all, mig-enabled: true, mig-devices: {1g.10gb: 7}}");
            return;
        }
        catalog::Layout layout;
        for (const Entry& instance : instances.entries()) {
            // The Operator's own file has profiles of every card, for filters that name them.
            if (!kube::is_placeholder_name(instance.key) && is_unknown_profile(context_, instance.key) &&
                !entry.has("device-filter")) {
                unknown_profile_fault(context_, instance.key, instance.offset).report(context_);
            }
            const auto count = instance.value.integer();
            if (!count || context_.catalog.with_profile(instance.key).empty()) {
                return;
            }
            layout.push_back({instance.key, static_cast<int>(std::clamp<std::int64_t>(*count, 0, 1000))});
        }
        const catalog::MigTable* nearest = nullptr;
        for (const catalog::MigTable& table : catalog::mig_tables()) {
            if (catalog::place(table, layout)) {
                return;
            }
            const bool has_all = std::ranges::all_of(layout, [&](const catalog::ProfileCount& part) {
                return table.find(part.profile) != nullptr;
            });
            if (nearest == nullptr && has_all) {
                nearest = &table;
            }
        }
        if (nearest != nullptr || !entry.has("device-filter")) {
            context_.report(
                spec::mig_layout_does_not_fit, nearest != nullptr ? Severity::Error : Severity::Warning,
                instances.offset(),
                nearest != nullptr
                    ? "the layout fits on no GPU: it " + catalog::explain_misfit(*nearest, layout)
                    : "no known GPU has all the profiles of this layout",
                "'gpuspec list-resources partitions --gpu MODEL' draws where each profile can sit");
        }
    }

    const Context& context_;
};

}  // namespace

bool check_node_config(const Context& context) {
    const Node& config = context.object;
    const Node& sharing = config["sharing"];
    // Other programs have settings called `sharing` too.
    const bool is_plugins = config["flags"].has("migStrategy") || sharing.has("timeSlicing") ||
                            sharing["mps"].has(one_replica_setting) || sharing["mps"].has("resources") ||
                            (sharing.is_map() && speaks_of_accelerators(sharing));
    if (config.has("mig-configs")) {
        ConfigFile(context).check_mig(config);
    } else if (is_plugins) {
        ConfigFile(context).check_plugin(config);
    }
    return is_plugins || config.has("mig-configs");
}

}  // namespace gpuspec::check
