#pragma once

#include <string>
#include <string_view>

#include "gpuspec/core/text.hpp"

namespace gpuspec {

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// The candidates that `word` is most likely a slip for, ignoring case: at most three, all equally near.
/// Empty if none is near.
Strings nearest_names(std::string_view word, const Strings& candidates);

/// "did you mean H100?", or `otherwise` if no candidate is near.
std::string did_you_mean(std::string_view word, const Strings& candidates, std::string_view otherwise);

}  // namespace gpuspec
