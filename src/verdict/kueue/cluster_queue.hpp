#pragma once

#include "quota_tree.hpp"

namespace gpuspec::verdict::kueue {

struct Flavor {
    std::string name;
    kube::Labels labels;
    kube::Taints taints;
    kube::Tolerations tolerations;
    bool has_topology = false;
    std::string doubt;  ///< Why its labels and taints are not known. It is then taken to suit any pod.
};

struct ResourceGroup {
    Strings covered;
    std::vector<Flavor> flavors;
};

struct ClusterQueue {
    std::string name;
    const Node* spec = nullptr;
    const Node* status = nullptr;  ///< The snapshot's.
    std::size_t in_tree = 0;
    std::vector<ResourceGroup> groups;

    [[nodiscard]] std::string title() const { return "ClusterQueue " + name; }
    [[nodiscard]] bool covers(std::string_view resource) const;
    /// The names of the AdmissionChecks for a Workload of any of those flavors.
    [[nodiscard]] Strings checks_of(const Strings& flavors) const;
};

/// Of a LocalQueue or a ClusterQueue.
bool is_stopped(const Node& queue);

/// The ClusterQueue behind a LocalQueue, if that is known. `result` has what keeps it from admitting anything
/// of that namespace.
std::optional<ClusterQueue> find_cluster_queue(const Scene& scene, const QuotaTree& tree,
                                               const std::string& local_queue,
                                               const std::string& namespace_name, StageResult& result);

}  // namespace gpuspec::verdict::kueue
