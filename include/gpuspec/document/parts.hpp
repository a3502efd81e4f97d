#pragma once

#include <functional>

#include "gpuspec/document/reader.hpp"

namespace gpuspec::document {

/// Calls `work` for each index below `count`, in any order and on any threads.
using ForEach = std::function<void(std::size_t count, const std::function<void(std::size_t)>& work)>;

constexpr std::size_t usual_part_size = std::size_t{8} << 10U;

/// Gives what `parse` gives, for a document that is a map of long sections, as a config file is. It is cut
/// between the members of its sections, and `for_each` parses the parts. Nothing if it must be parsed whole.
std::optional<Parsed> parse_in_parts(const Source& source, const Piece& piece, const ForEach& for_each,
                                     std::size_t part_size = usual_part_size);

}  // namespace gpuspec::document
