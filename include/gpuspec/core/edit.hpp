#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpuspec/core/source.hpp"

namespace gpuspec {

/// Text that takes the place of a range of a Source. With an empty range it is inserted.
struct Replacement {
    Offset begin = 0;
    Offset end = 0;
    std::string text;
};

/// Replacements that do not overlap, in the order of the text.
using Edit = std::vector<Replacement>;

/// `text` after an edit. `base` is where `text` starts in the Source of the edit.
std::string apply_edit(std::string_view text, const Edit& edit, Offset base = 0);

}  // namespace gpuspec
