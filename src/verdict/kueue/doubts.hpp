#pragma once

#include "batches.hpp"

// What gpuspec does not evaluate of Kueue.
namespace gpuspec::verdict::kueue {

/// What may give the Workload other flavors than these.
Strings doubt_flavors(const ClusterQueue& queue, const Demands& demands, const Assignment& assignment);
/// What may hold it back although the quota is free. `pending` Workloads of others wait in the queue.
Strings doubt_admission(const ClusterQueue& queue, const Assignment& assignment, std::int64_t pending);
/// What may make up for a resource that the queue does not cover; empty if nothing does.
std::string doubt_cover(const Cluster& cluster, const ClusterQueue& queue);
/// What may let it in although the quota is in use; empty if nothing does.
std::string doubt_wait(const ClusterQueue& queue);
/// A check that may send it to another cluster, so that these nodes say nothing; empty if there is none.
std::string doubt_cluster(const KnownObjects& objects, const ClusterQueue& queue,
                          const Assignment& assignment);

Strings flavor_names(const Flavors& flavors);

}  // namespace gpuspec::verdict::kueue
