#pragma once

#include <string_view>

#include "gpuspec/cel/expression.hpp"

namespace gpuspec::cel {

/// Whether an RE2 pattern matches anywhere in `text`. Takes time linear in the text, and never recurses on
/// it.
Outcome search(std::string_view pattern, std::string_view text);

}  // namespace gpuspec::cel
