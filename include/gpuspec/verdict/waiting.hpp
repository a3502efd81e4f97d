#pragma once

#include "gpuspec/cluster/cluster.hpp"
#include "gpuspec/verdict/workload.hpp"

namespace gpuspec::verdict {

/// The cluster's own accelerator work that waits, by namespace and owner. An owner whose pods have come
/// unequally far has several, next to each other. An empty `namespace_name` means all.
std::vector<Workload> find_waiting(const cluster::Cluster& cluster, const std::string& namespace_name,
                                   std::string_view default_key);

}  // namespace gpuspec::verdict
