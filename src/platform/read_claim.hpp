#pragma once

#include "gpuspec/platform/read_back.hpp"

namespace gpuspec::platform {

/// Adds the settings that would render the claim behind `entry`, an item of a pod's `resourceClaims`.
void read_claim_back(const Reading& reading, const Node& entry, const std::string& namespace_name,
                     ReadBack& out);

}  // namespace gpuspec::platform
