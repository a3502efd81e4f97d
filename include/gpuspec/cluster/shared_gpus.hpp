#pragma once

#include "gpuspec/cluster/snapshot.hpp"

// The accounting of the KAI scheduler: a GPU that pods share is one `nvidia.com/gpu` of its node.
namespace gpuspec::cluster {

struct SharedGpu {
    std::string group;
    std::int64_t used_mib = 0;
    std::vector<const RunningPod*> holders;  ///< Null for a pod that was placed since the snapshot.
};

using SharedGpus = std::vector<SharedGpu>;

/// The memory of each GPU as KAI counts it; nothing without the label.
std::optional<std::int64_t> kai_memory_mib(const ClusterNode& node);

bool reserves_shared_gpu(const RunningPod& pod);
/// Puts a running pod's share on its GPUs, or takes it off. Returns how many GPUs that opens or frees.
std::int64_t book_share(const RunningPod& pod, int sign, const ClusterNode& node, SharedGpus& gpus);

/// Why the node could not serve the share even if it were empty, in words that follow "N nodes have".
std::optional<Explanation> object_to_share(const platform::KaiShare& share, const ClusterNode& node);
/// Fills the fullest GPUs first. Returns how many whole ones it opens.
std::int64_t take_share(const platform::KaiShare& share, const ClusterNode& node, SharedGpus& gpus,
                        const RunningPod* holder = nullptr);

}  // namespace gpuspec::cluster
