#pragma once

#include "gpuspec/kube/pod.hpp"

// Where a kind keeps what a pod has, for those who write it. `pod` is a view of `object`.
namespace gpuspec::kube {

/// Each is false only where the kind is known to lack it.
bool has_pod_field(const Node& object, const PodView& pod, std::string_view field);
bool has_container_field(const Node& object, std::string_view field);
bool has_pod_metadata(const Node& object);

/// The map that takes a container's `volumeMounts`. It may not exist yet, and then needs the container's
/// name.
Path mounts_path(const Node& object, const PodView& pod, const Container& container);

/// Where a Ray group states its count of GPUs, or would. Nothing unless the container runs Ray.
std::optional<Path> ray_gpus_path(const Node& object, const PodView& pod, const Container& container);
/// Whether KubeRay takes that count from a limit with this key.
bool ray_counts(std::string_view key);

}  // namespace gpuspec::kube
