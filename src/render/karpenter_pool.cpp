// Karpenter's NodePool, for EKS.
#include <fmt/core.h>

#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/platform/pools.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/render/pools.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::render {
namespace {

bool is_cut_or_shared(const spec::Pool& pool) {
    return pool.target.accounting() == spec::Accounting::Keys &&
           (pool.has_mig() || pool.hardware.is_shared());
}

/// Karpenter starts a node only for a pod whose selectors the NodePool's own labels meet.
kube::Labels labels_of(const spec::Pool& pool, const platform::AdvertisedNode& node) {
    kube::Labels labels = pool.labels;
    for (const auto& [key, value] : node.labels) {
        const bool is_selected = key.ends_with(platform::sharing_suffix) ||
                                 key.ends_with(platform::replicas_suffix) || key.ends_with(".config") ||
                                 (key == platform::product_label && contains(value, "-MIG-"));
        if ((is_cut_or_shared(pool) && is_selected) || key == pool.target.gpu_label ||
            key == platform::describe(pool.target.allocator).node_label.first) {
            labels.emplace(key, value);
        }
    }
    std::erase_if(labels, [&](const auto& label) {
        return label.first == pool.target.gpu_label && platform::platform_of_label(label.first);
    });
    return labels;
}

void check_karpenter_pool(const spec::Pool& pool, const kube::Labels& labels, spec::Faults& faults) {
    if (labels.contains("karpenter.sh/nodepool")) {
        faults.add(spec::invalid_setting, spec::Field::Labels,
                   "Karpenter sets the label karpenter.sh/nodepool itself", "remove it");
    }
    if (pool.hardware.machine_type.empty()) {
        faults.add(spec::conflicting_settings, spec::Field::Machine,
                   fmt::format("the catalog has no EKS machine with the {}", pool.model().name),
                   "name one with " + faults.spell(spec::Field::Machine));
    }
    if (is_cut_or_shared(pool)) {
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
}

void add_node_pool(const spec::Pool& pool, Objects& objects, spec::Faults& faults) {
    const platform::AdvertisedNode node = platform::advertise(pool, 0);
    const kube::Labels labels = labels_of(pool, node);
    check_karpenter_pool(pool, labels, faults);
    Node requirements = Node::list(
        {kube::to_node(
             {std::string(kube::instance_type_label), kube::Operator::In, {pool.hardware.machine_type}}),
         kube::to_node(
             {"karpenter.sh/capacity-type", kube::Operator::In, {pool.spot ? "spot" : "on-demand"}})});
    if (!pool.zones.empty()) {
        requirements.push(kube::to_node({std::string(kube::zone_label), kube::Operator::In, pool.zones}));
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
    objects.push_back(Node::map({{"apiVersion", "karpenter.sh/v1"},
                                 {"kind", "NodePool"},
                                 {"metadata", Node::map({{"name", pool.name}})},
                                 {"spec", Node::map({{"template", node_template}, {"limits", limits}})}}));
}

bool has_model(const spec::Pool& pool) {
    return !pool.custom;
}

}  // namespace

extern const PoolKind karpenter_pool_kind{spec::Kind::NodePool, spec::Platform::Eks, has_model,
                                          add_node_pool};

}  // namespace gpuspec::render
