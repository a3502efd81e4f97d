#pragma once

#include "gpuspec/platform/description.hpp"

// What the labels of a real node say of its platform and its accelerators.
namespace gpuspec::platform {

constexpr std::string_view eks_group_label = "eks.amazonaws.com/nodegroup";

/// The platform whose machines and labels a node has.
Platform platform_of_node(const kube::Labels& labels);
/// The cloud that runs a node's control plane, which a machine type alone does not show.
std::optional<Platform> manager_of_node(const kube::Labels& labels, std::string_view kubelet_version);
/// Whether the key of a node's label, annotation or taint shows that an autoscaler manages it.
bool is_autoscaler_sign(std::string_view key);

/// Null if no label names a known model.
const catalog::Model* model_of_node(const kube::Labels& labels, const catalog::Catalog& catalog);
/// For a node whose labels show an accelerator without naming a known model.
std::optional<catalog::Vendor> vendor_of_node(const kube::Labels& labels);
/// The name of its pool or node group; empty if no label has it.
std::string_view pool_of_node(const kube::Labels& labels);
/// The node's distribution of Kubernetes, if that leaves NVIDIA's runtime to a RuntimeClass; else empty.
std::string_view distribution_with_plain_runtime(std::string_view kubelet_version, std::string_view os_image);
/// Whether a node with that model may have one of the boards. `product` is empty if nothing names the node's.
bool may_have_board(const kube::Labels& labels, std::string_view product, const catalog::Model& model,
                    const catalog::Boards& boards);
/// Empty if no label names one.
std::string partition_of_node(const kube::Labels& labels, const catalog::Catalog& catalog);

/// How the node's device plugin shares the devices of a key.
spec::Sharing sharing_of(const kube::Labels& labels, std::string_view key);
/// Whether that plugin refuses a container that asks for more than one of the `advertised` devices.
bool gives_only_one(const kube::Labels& labels, std::string_view key, std::int64_t advertised);

}  // namespace gpuspec::platform
