#pragma once

#include <string_view>

// The names that NVIDIA's DRA driver goes by.
namespace gpuspec::platform {

constexpr std::string_view nvidia_driver = "gpu.nvidia.com";
constexpr std::string_view gpu_class = "gpu.nvidia.com";
constexpr std::string_view mig_class = "mig.nvidia.com";

}  // namespace gpuspec::platform
