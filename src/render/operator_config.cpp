// The ConfigMaps of the GPU Operator's device plugin and MIG manager.
#include <fmt/core.h>

#include "gpuspec/document/reader.hpp"
#include "gpuspec/document/writer.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/render/pools.hpp"

namespace gpuspec::render {
namespace {

/// `setting` is the Operator's chart value that names the ConfigMap.
void register_pool(Node& config_map, const char* name, std::string_view label, std::string_view setting,
                   const spec::Pool& pool, spec::Faults& faults) {
    if (config_map.is_missing()) {
        config_map = Node::map(
            {{"apiVersion", "v1"},
             {"kind", "ConfigMap"},
             {"metadata", Node::map({{"name", name},
                                     {"namespace", pool.namespace_name.empty() ? "gpu-operator"
                                                                               : pool.namespace_name}})}});
    }
    const std::string selector = fmt::format("{}={}", label, pool.name);
    Node& selectors = config_map.edit("metadata").edit("annotations").edit("gpuspec/node-labels");
    selectors = selectors.is_empty() ? selector : selectors.text() + " " + selector;
    faults.add(platform::assumption, spec::Field::Kind,
               fmt::format("the node label {} selects this configuration", selector),
               fmt::format("label the pool's nodes, and set the Operator's {}={}", setting, name));
}

/// The Operator reads one ConfigMap for all nodes.
Node& sole_object(Objects& objects) {
    objects.resize(1);
    return objects.front();
}

void add_plugin_config(const spec::Pool& pool, Objects& objects, spec::Faults& faults) {
    Node& config_map = sole_object(objects);
    register_pool(config_map, "device-plugin-config", platform::plugin_config_label,
                  "devicePlugin.config.name", pool, faults);
    Node config = Node::map(
        {{"version", "v1"}, {"flags", Node::map({{"migStrategy", platform::plugin_strategy(pool)}})}});
    Node resources;
    for (const catalog::ProfileCount& devices : pool.devices()) {
        if (const std::int64_t clients = pool.clients(0, devices.profile); clients > 1) {
            resources.push(Node::map({{"name", platform::plugin_key(pool, devices.profile)},
                                      {"replicas", Node::number(clients)}}));
        }
    }
    const bool is_mps = pool.hardware.sharing == spec::Sharing::Mps;
    if (resources.is_set()) {
        config.edit("sharing").set(is_mps ? "mps" : "timeSlicing",
                                   Node::map({{"renameByDefault", Node::boolean(pool.target.rename_shared)},
                                              {"resources", resources}}));
    }
    if (is_mps || pool.has_mig()) {
        faults.add(platform::assumption, spec::Field::MigStrategy,
                   "the Operator's mig.strategy overrides the migStrategy of this file",
                   is_mps ? "keep it at none or single: under mixed, the plugin does not start with MPS"
                          : fmt::format("set it to {}", platform::plugin_strategy(pool)));
    }
    config_map.edit("data").set(pool.name, document::to_yaml(config));
}

void add_mig_config(const spec::Pool& pool, Objects& objects, spec::Faults& faults) {
    Node& config_map = sole_object(objects);
    register_pool(config_map, "mig-config", platform::mig_config_label, "migManager.config.name", pool,
                  faults);
    std::vector<catalog::Layout> layouts;
    for (const catalog::Layout& layout : pool.layouts) {
        append_unique(layouts, layout);
    }
    Node entries;
    for (const catalog::Layout& layout : layouts) {
        Node gpus = Node::flow_list({});
        for (std::size_t gpu = 0; gpu < pool.layouts.size(); ++gpu) {
            gpus.push(pool.layouts[gpu] == layout ? Node::number(static_cast<std::int64_t>(gpu)) : Node());
        }
        Node instances;
        for (const catalog::ProfileCount& part : layout) {
            instances.set(part.profile, Node::number(part.count));
        }
        entries.push(Node::map({{"devices", layouts.size() == 1 ? Node("all") : gpus},
                                {"mig-enabled", Node::boolean(!layout.empty())},
                                {"mig-devices", instances}}));
    }
    Node& text = config_map.edit("data").edit("config.yaml");
    // The Operator gives `all-disabled` to every MIG-capable node that has no label yet.
    const Node disabled =
        Node::list({Node::map({{"devices", "all"}, {"mig-enabled", Node::boolean(false)}})});
    Node config =
        text.is_string()
            ? document::parse_embedded(text.text())
            : Node::map({{"version", "v1"}, {"mig-configs", Node::map({{"all-disabled", disabled}})}});
    config.edit("mig-configs").set(pool.name, entries);
    text = document::to_yaml(config);
}

bool runs_operators_plugin(const spec::Pool& pool) {
    return !pool.custom && pool.hardware.is_nvidia() && pool.target.accounting() == spec::Accounting::Keys &&
           platform::describe(pool.target.platform).plugin.is_operators;
}

bool runs_mig_manager(const spec::Pool& pool) {
    const bool runs_driver =
        !pool.custom && pool.hardware.is_nvidia() && pool.target.accounting() == spec::Accounting::Claims;
    return (runs_operators_plugin(pool) || runs_driver) && !pool.dynamic_mig;
}

}  // namespace

extern const PoolKind plugin_config_kind{
    .kind = spec::Kind::DevicePluginConfig, .suits = runs_operators_plugin, .add = add_plugin_config};
extern const PoolKind mig_config_kind{
    .kind = spec::Kind::MigConfig, .suits = runs_mig_manager, .add = add_mig_config};

}  // namespace gpuspec::render
