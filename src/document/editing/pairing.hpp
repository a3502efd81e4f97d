#pragma once

#include "gpuspec/document/node.hpp"

namespace gpuspec::document {

/// For each wanted item, the index of the old one that becomes it, if any. The indexes rise.
using Origins = std::vector<std::optional<std::size_t>>;

/// Pairs the items so that as much as possible stays.
Origins pair_items(const std::vector<Node>& old, const std::vector<Node>& wanted);

}  // namespace gpuspec::document
