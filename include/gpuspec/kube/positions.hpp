#pragma once

#include "gpuspec/document/node.hpp"

namespace gpuspec::kube {

/// A copy with every part at one position, for a value whose own text is in a string or in another file.
document::Node placed_at(const document::Node& node, Offset offset);

}  // namespace gpuspec::kube
