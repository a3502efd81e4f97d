#include "gpuspec/kube/positions.hpp"

namespace gpuspec::kube {

using document::Node;

Node placed_at(const Node& node, Offset offset) {
    Node copy(node.kind(), node.text(), offset);
    for (const Node& item : node.items()) {
        copy.items().push_back(placed_at(item, offset));
    }
    for (const document::Entry& entry : node.entries()) {
        copy.entries().push_back({entry.key, placed_at(entry.value, offset), offset});
    }
    return copy;
}

}  // namespace gpuspec::kube
