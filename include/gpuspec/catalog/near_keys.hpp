#pragma once

#include "gpuspec/core/text.hpp"

namespace gpuspec::catalog {

/// What `intended_key` gives, and then each real key that is no farther away: a bare `gpu` is any vendor's.
Strings near_keys(std::string_view key);

}  // namespace gpuspec::catalog
