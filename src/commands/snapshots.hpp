#pragma once

#include "gpuspec/cluster/cluster.hpp"
#include "snapshot_reader.hpp"

// The cluster that verdicts are given for: snapshot files, and pools that stand in for nodes.
namespace gpuspec::commands {

using SharedCluster = std::shared_ptr<const cluster::Cluster>;

/// From the files that the settings name, and from kubectl; null if there is neither. Notes the kinds that
/// the user may not list. Throws CannotRun for a fault.
SharedCluster load_cluster(const spec::Site& site, const Invocation& invocation, Diagnostics& notes,
                           Extent extent = Extent::Verdicts);

/// The same, as a file with only what verdicts read.
std::string write_snapshot(const spec::Site& site, const Invocation& invocation, Diagnostics& notes);

/// "--pending needs a snapshot; ..."
[[noreturn]] void refuse_without_cluster(std::string_view subject);

/// With the pools of the site's own files. `cluster` may be null, and is returned if they add nothing.
SharedCluster with_own_pools(const spec::Site& site, SharedCluster cluster);

/// With the pools that the input defines or changes. Likewise.
SharedCluster with_input_pools(SharedCluster cluster, const cluster::Objects& input);

}  // namespace gpuspec::commands
