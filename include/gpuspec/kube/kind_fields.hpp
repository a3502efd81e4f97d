#pragma once

#include "gpuspec/kube/pod.hpp"

// Where a kind keeps what a pod has, for those who write it. `pod` is a view of `object`.
namespace gpuspec::kube {

/// Each is false only where the kind is known to lack it.
bool has_pod_field(const Node& object, const PodView& pod, std::string_view field);
bool has_container_field(const Node& object, std::string_view field);
bool has_pod_metadata(const Node& object);

constexpr std::string_view shm_path = "/dev/shm";

inline bool is_shm_path(std::string_view path) {
    return path.substr(0, path.size() - (path.ends_with('/') ? 1 : 0)) == shm_path;
}

/// The map that takes a container's `volumeMounts`. It may not exist yet, and then needs the container's
/// name.
Path mounts_path(const Node& object, const PodView& pod, const Container& container);

/// The variables by which the pods of one job meet.
enum class TorchrunVariable { Nodes, Processes, Rank, Address, Port };
inline constexpr Choices<TorchrunVariable, 5> torchrun_variables{
    {"PET_NNODES", "PET_NPROC_PER_NODE", "PET_NODE_RANK", "PET_MASTER_ADDR", "PET_MASTER_PORT"}};

/// The runtime for PyTorch that comes with Kubeflow Trainer.
constexpr std::string_view stock_torch_runtime = "torch-distributed";

/// What a kind's controller gives torchrun as its processes on each node.
struct ProcessCount {
    std::string_view field;  ///< The object's field for it.
    const Node* stated;      ///< If that is not set, the controller picks a count that suits the GPUs.
};
/// Nothing for a kind whose controller gives none.
std::optional<ProcessCount> process_count(const Node& object);

/// Where a Ray group states its count of GPUs, or would. Nothing unless the container runs Ray.
std::optional<Path> ray_gpus_path(const Node& object, const PodView& pod, const Container& container);
/// Whether KubeRay takes that count from a limit with this key.
bool ray_counts(std::string_view key);

}  // namespace gpuspec::kube
