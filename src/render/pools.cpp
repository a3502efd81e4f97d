// Nodes, Karpenter's NodePool, and which pool kinds apply where.
#include "gpuspec/render/pools.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;
using spec::Allocator;
using spec::Kind;
using spec::Platform;

Node to_node(const kube::Quantities& quantities) {
    Node map = Node::map();
    for (const auto& [name, amount] : quantities) {
        map.set(name, amount.to_string());
    }
    return map;
}

}  // namespace

bool applies(Kind kind, const spec::Pool& pool) {
    const spec::Target& target = pool.target;
    const bool has_operator =
        !pool.custom && pool.hardware.is_nvidia() &&
        (platform::describe(target.platform).runs_nvidia_plugin || target.allocator == Allocator::Dra);
    switch (kind) {
    case Kind::NodePool:
        return !pool.custom && (target.platform == Platform::Gke || target.platform == Platform::Eks);
    case Kind::DevicePluginConfig:
        return has_operator && target.allocator == Allocator::DevicePlugin;
    case Kind::MigConfig:
        return has_operator && target.allocator != Allocator::Hami && !pool.dynamic_mig;
    case Kind::ResourceSlice:
        return target.allocator == Allocator::Dra;
    default:
        return kind == Kind::Node;
    }
}

void check_kind(Kind kind, const spec::Pool& pool, spec::Faults& faults) {
    if (applies(kind, pool)) {
        return;
    }
    Strings others;
    for (const Kind other :
         {Kind::NodePool, Kind::DevicePluginConfig, Kind::MigConfig, Kind::ResourceSlice, Kind::Node}) {
        if (applies(other, pool)) {
            others.emplace_back(spec::kinds[other]);
        }
    }
    faults.add(
        platform::unsupported_request, spec::Field::Kind,
        fmt::format("the kind {} does not apply to this pool on {} under {}", spec::kinds[kind],
                    catalog::platform_titles[pool.target.platform], spec::allocators[pool.target.allocator]),
        fmt::format("the kinds that apply are {}{}", enumerate(others, "and"),
                    kind == Kind::NodePool ? "; node-pool is for gke and eks" : ""));
}

Objects render_nodes(const spec::Pool& pool, std::int64_t count, UnstatedSizes sizes) {
    Objects nodes;
    for (std::int64_t index = 0; index < count; ++index) {
        platform::AdvertisedNode node = platform::advertise(pool, index);
        for (const std::string& resource : sizes == UnstatedSizes::Unlimited ? node.assumed : Strings()) {
            node.allocatable[resource] = Quantity::of_mib(std::int64_t{1} << 30U);
        }
        const Node ready = Node::map({{"type", "Ready"}, {"status", "True"}});
        nodes.push_back(Node::map(
            {{"apiVersion", "v1"},
             {"kind", "Node"},
             {"metadata", Node::map({{"name", node.name},
                                     {"labels", kube::to_node(node.labels)},
                                     {"annotations", unless_empty(kube::to_node(node.annotations))}})},
             {"spec", unless_empty(Node::map({{"taints", unless_empty(kube::to_node(node.taints))}}))},
             {"status", Node::map({{"capacity", to_node(node.capacity)},
                                   {"allocatable", to_node(node.allocatable)},
                                   {"conditions", Node::list({ready})}})}}));
    }
    return nodes;
}

Node render_karpenter_pool(const spec::Pool& pool, spec::Faults& faults) {
    const platform::AdvertisedNode node = platform::advertise(pool, 0);
    const bool is_cut_or_shared =
        pool.target.allocator == Allocator::DevicePlugin && (pool.has_mig() || pool.hardware.is_shared());
    // Karpenter starts a node only for a pod whose selectors the NodePool's own labels meet.
    kube::Labels labels = pool.labels;
    for (const auto& [key, value] : node.labels) {
        const bool is_selected = key.ends_with(platform::sharing_suffix) ||
                                 key.ends_with(platform::replicas_suffix) || key.ends_with(".config") ||
                                 (key == platform::product_label && contains(value, "-MIG-"));
        if ((is_cut_or_shared && is_selected) || key == pool.target.gpu_label ||
            (key == "gpu" && pool.target.allocator == Allocator::Hami)) {
            labels.emplace(key, value);
        }
    }
    std::erase_if(labels, [&](const auto& label) {
        return label.first == pool.target.gpu_label && platform::platform_of_label(label.first);
    });
    if (labels.contains("karpenter.sh/nodepool")) {
        faults.add(spec::invalid_setting, spec::Field::Labels,
                   "Karpenter sets the label karpenter.sh/nodepool itself", "remove it");
    }
    if (pool.hardware.machine_type.empty()) {
        faults.add(spec::conflicting_settings, spec::Field::Machine,
                   fmt::format("the catalog has no EKS machine with the {}", pool.model().name),
                   "name one with " + faults.spell(spec::Field::Machine));
    }
    if (is_cut_or_shared) {
        faults.add(platform::assumption, spec::Field::Kind,
                   "Karpenter sizes nodes by their physical GPUs, and knows no MIG or .shared key without a "
                   "NodeOverlay",
                   "the device plugin's side comes from the kinds device-plugin-config and mig-config");
    }
    if (pool.min_nodes > 0) {
        faults.add(platform::assumption, spec::Field::MinNodes,
                   "a NodePool has no minimum: Karpenter starts nodes for pending pods",
                   "only the maximum is written, as a limit");
    }
    Node requirements = Node::list(
        {kube::to_node(
             {std::string(kube::instance_type_label), kube::Operator::In, {pool.hardware.machine_type}}),
         kube::to_node(
             {"karpenter.sh/capacity-type", kube::Operator::In, {pool.spot ? "spot" : "on-demand"}})});
    if (!pool.zones.empty()) {
        requirements.push(kube::to_node({"topology.kubernetes.io/zone", kube::Operator::In, pool.zones}));
    }
    const Node node_class = Node::map({{"group", "karpenter.k8s.aws"},
                                       {"kind", "EC2NodeClass"},
                                       {"name", pool.node_class.empty() ? "default" : pool.node_class}});
    const Node node_template =
        Node::map({{"metadata", labels.empty() ? Node() : Node::map({{"labels", kube::to_node(labels)}})},
                   {"spec", Node::map({{"nodeClassRef", node_class},
                                       {"requirements", requirements},
                                       {"taints", kube::to_node(node.taints)}})}});
    const Node limits = Node::map(
        {{pool.model().key, std::to_string(pool.hardware.quantity * pool.max_nodes.value_or(pool.nodes))}});
    return Node::map({{"apiVersion", "karpenter.sh/v1"},
                      {"kind", "NodePool"},
                      {"metadata", Node::map({{"name", pool.name}})},
                      {"spec", Node::map({{"template", node_template}, {"limits", limits}})}});
}

}  // namespace gpuspec::render
