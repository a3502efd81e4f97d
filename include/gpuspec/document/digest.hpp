#pragma once

#include "gpuspec/document/node.hpp"

namespace gpuspec::document {

/// The same for equal nodes, and all but certainly not for others. It stands in for a node that is not kept.
std::uint64_t digest_of(const Node& node);

}  // namespace gpuspec::document
