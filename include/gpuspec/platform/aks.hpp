#pragma once

#include <string>
#include <string_view>

namespace gpuspec::platform {

/// AKS takes at most 12 lower-case letters and digits, a letter first. A valid name comes back as it is.
std::string nearest_aks_pool_name(std::string_view name);

}  // namespace gpuspec::platform
