#pragma once

#include "gpuspec/cluster/cluster.hpp"
#include "gpuspec/commands/commands.hpp"
#include "gpuspec/spec/site.hpp"

// The cluster that verdicts are given for: snapshot files, and pools that stand in for nodes.
namespace gpuspec::commands {

using SharedCluster = std::shared_ptr<const cluster::Cluster>;

/// From the files that the settings name; null if they name none. Throws CannotRun for a fault in one.
SharedCluster load_cluster(const spec::Site& site, const Invocation& invocation);

/// With the pools of the site's own files. `cluster` may be null, and is returned if they add nothing.
SharedCluster with_own_pools(const spec::Site& site, SharedCluster cluster);

/// With the pools that the input defines or changes. Likewise.
SharedCluster with_input_pools(SharedCluster cluster, const cluster::Objects& input);

}  // namespace gpuspec::commands
