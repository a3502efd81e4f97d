#pragma once

#include <string>
#include <string_view>

namespace gpuspec::platform {

constexpr std::string_view aks_mode_label = "kubernetes.azure.com/mode";

/// AKS takes at most 12 lower-case letters and digits, a letter first. A valid name comes back as it is.
std::string nearest_aks_pool_name(std::string_view name);

}  // namespace gpuspec::platform
