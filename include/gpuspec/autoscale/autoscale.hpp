#pragma once

#include "gpuspec/cluster/snapshot.hpp"
#include "gpuspec/spec/pool.hpp"

// From the descriptions of pools to the nodes that they would start.
namespace gpuspec::autoscale {

/// In place of any other pool of that name.
void add_config_pool(const spec::Pool& pool, cluster::Snapshot& snapshot, spec::Faults& faults);

/// Returns whether the document is meant as a cloud's description of pools. Reports one that is malformed.
bool add_cloud_pools(const document::Node& document, const Source& source, cluster::Snapshot& snapshot,
                     Diagnostics& diagnostics);

/// Such a description with only what is read of it.
document::Node trim_cloud_pools(const document::Node& document);

/// Works out `snapshot.scaling` anew, and the nodes that count as existing although no Node shows them. The
/// input's objects replace their namesakes.
void read_pools(cluster::Snapshot& snapshot, const cluster::Objects& input);

/// A label with which a pod names a pool that an object defines.
struct PoolLabel {
    std::string_view key;
    cluster::ObjectKind kind;
    std::string_view resource;  ///< As `kubectl get` takes it, with the kinds that belong to it.

    /// The pools of which the pod needs one; none if it can do without, or with a built-in one.
    [[nodiscard]] Strings names_in(const kube::Terms& selection) const;
    [[nodiscard]] std::string save_cure() const;
};

std::span<const PoolLabel> pool_labels();

/// A ComputeClass that needs no object.
bool is_built_in_class(std::string_view name);

}  // namespace gpuspec::autoscale
