#pragma once

#include <string_view>

// The names that NVIDIA's DRA driver goes by.
namespace gpuspec::platform {

constexpr std::string_view nvidia_driver = "gpu.nvidia.com";
constexpr std::string_view gpu_class = "gpu.nvidia.com";
constexpr std::string_view mig_class = "mig.nvidia.com";
/// Follows the name of a class, where a ResourceQuota counts its devices.
constexpr std::string_view class_quota_suffix = ".deviceclass.resource.k8s.io/devices";

/// Keeps a claim off the devices that several claims can hold. Without `dyn`, it would not compile on a
/// cluster that lacks the gate DRAConsumableCapacity.
constexpr std::string_view unshared_device_selector =
    "!has(dyn(device).allowMultipleAllocations) || !dyn(device).allowMultipleAllocations";

}  // namespace gpuspec::platform
