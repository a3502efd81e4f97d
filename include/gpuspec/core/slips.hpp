#pragma once

#include "gpuspec/core/text.hpp"

// Stricter than `suggest.hpp`: what is sure enough to be corrected unasked.
namespace gpuspec {

/// In lower case, and without anything else.
std::string letters_and_digits(std::string_view text);

/// The one candidate that differs from `word` only in case and punctuation.
std::optional<std::string> sole_spelling(std::string_view word, const Strings& candidates);

/// That, or else the one candidate that is a single letter away. Two letters make `min` of `max`, and one
/// makes another word of a short one, so there only a plural counts.
std::optional<std::string> sole_near_name(std::string_view word, const Strings& candidates);

}  // namespace gpuspec
