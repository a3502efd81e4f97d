#pragma once

#include "gpuspec/platform/karpenter.hpp"
#include "parts.hpp"

namespace gpuspec::autoscale {

/// What decides the size of a NodePool's nodes, beside their machine.
struct NodeSettings {
    const platform::ProvisionerRow& provisioner;
    const Node* node_class;  ///< Its `spec`; null if it is not known.
    const Node& kubelet;
    /// The memory of the snapshot's nodes, by their machine. Karpenter trusts it more than its estimate.
    const kube::Amounts& seen_memory;
};

/// Sets the capacity of a machine's nodes, and what they leave to pods, as Karpenter works them out.
void size_shape(const catalog::Machine& machine, const NodeSettings& settings, Shape& shape);
/// What the node class's disk leaves to pods. `local_gb` is the size of the machine's own disks.
std::int64_t usable_disk(const NodeSettings& settings, std::int64_t local_gb);

/// Whether Karpenter takes the label from a node's machine.
bool is_machine_label(const platform::ProvisionerRow& provisioner, std::string_view label);
/// The machines that meet the requirements on such labels. Those that the catalog lacks come last.
std::vector<Shape> allowed_shapes(const NodeSettings& settings, const kube::ValueSets& allowed);

struct Overlay {
    std::string name;
    kube::ValueSets allowed;
    kube::Amounts capacity;
    bool is_applied = false;  ///< Karpenter has validated it, so its feature gate is on.
};

/// In the order of `by_weight`.
std::vector<Overlay> read_overlays(Reading& reading);
void apply_overlays(const std::vector<Overlay>& overlays, Pool& pool);

/// The highest weight first, and among equals the later name.
std::vector<Lookup> by_weight(std::vector<Lookup> objects);

/// Counts the NodeClaims that are in flight as nodes.
void add_node_claims(Reading& reading);

}  // namespace gpuspec::autoscale
