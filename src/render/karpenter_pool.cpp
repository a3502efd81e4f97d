// Karpenter's NodePool for EKS, and the NodeOverlay that tells it what the pool's nodes will advertise.
#include <fmt/core.h>

#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/karpenter.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/render/pools.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;
using platform::capacity_type_label;
using spec::Field;

Node one_of(std::string_view label, Strings values) {
    return values.empty() ? Node()
                          : kube::to_node({std::string(label), kube::Operator::In, std::move(values)});
}

Strings instance_types(const spec::Pool& pool) {
    Strings names{pool.hardware.machine_type};
    for (const catalog::Machine& size : pool.sizes) {
        append_unique(names, size.name);
    }
    return names;
}

/// Karpenter counts the physical devices under their vendor's key, and a part of a GPU as none.
Quantity expected_devices(const spec::Pool& pool) {
    const bool is_part = pool.hardware.machine && pool.hardware.machine->divisor > 1;
    const bool knows_key = is_among(pool.model().vendor, platform::known_vendors) &&
                           pool.model().key == describe(pool.model().vendor).key;
    return Quantity::of(is_part || !knows_key ? 0 : pool.hardware.quantity);
}

/// Where the nodes will offer other amounts than Karpenter expects of their machines.
kube::Quantities surprises_of(const spec::Pool& pool) {
    if (pool.custom || pool.target.accounting() == spec::Accounting::Claims) {
        return {};
    }
    kube::Quantities amounts = platform::offered_amounts(pool);
    amounts.erase(std::string(catalog::efa_key));
    if (amounts[pool.model().key] == expected_devices(pool)) {
        amounts.erase(pool.model().key);
    }
    return amounts;
}

/// Karpenter charges a limit with what nodes advertise, so a GPU limit holds only where that is the physical
/// count.
Node limits_of(const spec::Pool& pool, spec::Faults& faults) {
    const std::string& key = pool.model().key;
    const std::int64_t nodes = pool.most_nodes();
    if (pool.target.accounting() == spec::Accounting::Keys && !expected_devices(pool).is_zero() &&
        !surprises_of(pool).contains(key)) {
        return Node::map({{key, std::to_string(pool.hardware.quantity * nodes)}});
    }
    std::int64_t cpus = pool.sizes.empty() && pool.hardware.cpu ? pool.hardware.cpu->limit.units() : 0;
    for (const catalog::Machine& size : pool.sizes) {
        cpus = std::max<std::int64_t>(cpus, size.cpus);
    }
    const bool cpus_tell = cpus > 0 && pool.sizes.size() < 2;
    if (!cpus_tell) {
        faults.add(platform::assumption, Field::MaxNodes,
                   fmt::format("only Karpenter releases from April 2026 on know limits.nodes; older ones {}",
                               cpus > 0 ? "stop at the limit of CPUs, which may be more small nodes"
                                        : "have no limit here"),
                   cpus > 0 ? fmt::format("for an exact limit there, pin one size with {}",
                                          faults.spell(Field::Machine))
                            : fmt::format("state the machine's CPUs with {}", faults.spell(Field::Cpu)));
    }
    return Node::map({{"cpu", cpus > 0 ? (Quantity::of(cpus) * nodes).to_string() : Node()},
                      {"nodes", cpus_tell ? Node() : std::to_string(nodes)}});
}

bool is_restricted(std::string_view label) {
    const std::string_view domain = label.substr(0, label.find('/'));
    const bool is_well_known = label == capacity_type_label ||
                               label.starts_with(label_stem(platform::Provisioner::Karpenter)) ||
                               label.starts_with("karpenter.k8s.aws/capacity-reservation-");
    return label == kube::hostname_label ||
           (!is_well_known && (domain.ends_with("karpenter.sh") || domain.ends_with("karpenter.k8s.aws")));
}

void check_labels(const spec::Pool& pool, spec::Faults& faults) {
    spec::Pool unlabelled = pool;
    unlabelled.labels.clear();
    const kube::Labels own = platform::advertise(unlabelled, 0).labels;
    for (const auto& [key, value] : platform::declared_labels(pool)) {
        const bool is_chosen = key == capacity_type_label || key == kube::arch_label ||
                               (key == kube::instance_type_label && !is_among(value, instance_types(pool)));
        if (is_restricted(key)) {
            faults.add(spec::invalid_setting, Field::Labels,
                       fmt::format("Karpenter keeps the label {} for itself", key),
                       "remove it, or use a domain of your own");
        } else if (is_chosen && value != kube::value_of(own, key)) {
            faults.add(spec::conflicting_settings, Field::Labels,
                       fmt::format("the pool's nodes have {}={}, so with {} none could start", key,
                                   kube::value_of(own, key), value),
                       fmt::format("remove the label; {} and {} choose the nodes", faults.spell(Field::Spot),
                                   faults.spell(Field::Machine)));
        }
    }
}

void check_auto_mode(const spec::Pool& pool, spec::Faults& faults) {
    if (pool.auto_mode &&
        (pool.has_mig() || pool.hardware.is_shared() || pool.target.accounting() != spec::Accounting::Keys)) {
        faults.add(
            platform::unconfirmed_setting, Field::AutoMode,
            "Auto Mode runs a device plugin of its own, and no source shows that it can be set up otherwise",
            "use whole GPUs there, or a Karpenter of your own");
    }
}

void note_remaining_steps(const spec::Pool& pool, spec::Faults& faults) {
    if (pool.target.accounting() == spec::Accounting::Claims) {
        faults.add(platform::unconfirmed_setting, Field::Allocator,
                   "by default, Karpenter starts no node for a pod with DRA claims",
                   "see its setting IGNORE_DRA_REQUESTS, or keep the nodes in a static pool or a node group");
    }
    if (!surprises_of(pool).empty()) {
        const bool needs_plugin_config = pool.target.accounting() == spec::Accounting::Keys &&
                                         (pool.has_mig() || pool.hardware.is_shared());
        faults.add(
            platform::assumption, Field::Kind,
            "Karpenter expects a machine's physical GPUs, and without a NodeOverlay knows nothing else that "
            "these nodes offer",
            fmt::format("render it with --kind node-overlay{}",
                        needs_plugin_config
                            ? "; the device plugin's side comes from device-plugin-config and mig-config"
                            : ""));
    }
    if (pool.min_nodes > 0) {
        faults.add(platform::assumption, Field::MinNodes,
                   "a NodePool has no minimum: Karpenter starts nodes for pending pods",
                   "only the maximum is written, as a limit");
    }
    if (!pool.max_nodes && pool.nodes <= 1) {
        faults.add(platform::assumption, Field::Nodes,
                   fmt::format("the limit caps this NodePool at {}",
                               pool.nodes == 1 ? "one node" : "no node at all"),
                   "raise it with " + faults.spell(Field::MaxNodes, "N"));
    }
    if (pool.hardware.disk) {
        faults.add(platform::assumption, Field::Disk, "a NodePool has no disk: its node class does",
                   fmt::format("give the class a volume that leaves {} to pods",
                               pool.hardware.disk->request.to_string()));
    }
}

void add_node_pool(const spec::Pool& pool, Objects& objects, spec::Faults& faults) {
    const kube::Labels labels = platform::declared_labels(pool);
    check_labels(pool, faults);
    check_machine(pool, faults);
    check_auto_mode(pool, faults);
    note_remaining_steps(pool, faults);
    const Node requirements = Node::list({one_of(kube::instance_type_label, instance_types(pool)),
                                          one_of(capacity_type_label, {pool.spot ? "spot" : "on-demand"}),
                                          one_of(kube::zone_label, pool.zones)});
    const Node node_class = Node::map({{"group", pool.auto_mode ? "eks.amazonaws.com" : "karpenter.k8s.aws"},
                                       {"kind", pool.auto_mode ? "NodeClass" : "EC2NodeClass"},
                                       {"name", pool.node_class.empty() ? "default" : pool.node_class}});
    const Node node_template = Node::map(
        {{"metadata", labels.empty() ? Node() : Node::map({{"labels", kube::to_node(labels)}})},
         {"spec", Node::map({{"nodeClassRef", node_class},
                             {"requirements", requirements},
                             {"taints", unless_empty(kube::to_node(platform::declared_taints(pool)))}})}});
    objects.push_back(
        Node::map({{"apiVersion", "karpenter.sh/v1"},
                   {"kind", "NodePool"},
                   {"metadata", Node::map({{"name", pool.name}})},
                   {"spec", Node::map({{"template", node_template}, {"limits", limits_of(pool, faults)}})}}));
}

bool needs_overlay(const spec::Pool& pool) {
    return !surprises_of(pool).empty();
}

void add_overlay(const spec::Pool& pool, Objects& objects, spec::Faults& faults) {
    check_machine(pool, faults);
    check_auto_mode(pool, faults);
    if (objects.empty()) {
        faults.add(platform::assumption, Field::Kind,
                   "Karpenter reads NodeOverlays only behind a feature gate",
                   "set its chart's settings.featureGates.nodeOverlay to true");
    }
    const Node requirements =
        Node::list({one_of(platform::describe(pool.target.platform).pool_label, {pool.name}),
                    one_of(kube::instance_type_label, instance_types(pool))});
    objects.push_back(Node::map(
        {{"apiVersion", "karpenter.sh/v1alpha1"},
         {"kind", "NodeOverlay"},
         {"metadata", Node::map({{"name", pool.name}})},
         {"spec", Node::map({{"requirements", requirements}, {"capacity", to_node(surprises_of(pool))}})}}));
}

}  // namespace

extern const PoolKind karpenter_pool_kind{spec::Kind::NodePool, spec::Platform::Eks, has_model,
                                          add_node_pool};
extern const PoolKind node_overlay_kind{
    .kind = spec::Kind::NodeOverlay,
    .platform = spec::Platform::Eks,
    .suits = needs_overlay,
    .add = add_overlay,
    .purpose = "pools whose nodes offer other keys or counts than their physical GPUs"};

}  // namespace gpuspec::render
