#pragma once

#include <string_view>

#include "gpuspec/spec/pool.hpp"

// GKE's node labels.
namespace gpuspec::platform {

constexpr std::string_view gke_model_label = "cloud.google.com/gke-accelerator";
constexpr std::string_view gke_partition_label = "cloud.google.com/gke-gpu-partition-size";
constexpr std::string_view gke_sharing_label = "cloud.google.com/gke-gpu-sharing-strategy";
constexpr std::string_view gke_clients_label = "cloud.google.com/gke-max-shared-clients-per-gpu";
constexpr std::string_view gke_tpu_label = "cloud.google.com/gke-tpu-accelerator";
constexpr std::string_view gke_gpu_label = "cloud.google.com/gke-gpu";
constexpr std::string_view gke_count_label = "cloud.google.com/gke-accelerator-count";
constexpr std::string_view gke_driver_label = "cloud.google.com/gke-gpu-driver-version";
constexpr std::string_view gke_dra_label = "cloud.google.com/gke-nvidia-gpu-dra-driver";
constexpr std::string_view gke_spot_label = "cloud.google.com/gke-spot";
constexpr std::string_view gke_family_label = "cloud.google.com/machine-family";
constexpr std::string_view gke_class_label = "cloud.google.com/compute-class";
/// Keeps GKE's own device plugin off a node.
constexpr std::string_view gke_no_plugin_label = "gke-no-default-nvidia-gpu-device-plugin";
constexpr int gke_most_clients = 48;
/// As a ComputeClass and a pod's selector spell them.
inline constexpr Choices<spec::DriverVersion, 3> gke_driver_words{
    {"default", "latest", "autoinstall-disabled"}};

/// GKE installs the driver from its device plugin's pod, so a pool without that plugin has none.
spec::DriverVersion gke_driver_version(const spec::Pool& pool);

}  // namespace gpuspec::platform
