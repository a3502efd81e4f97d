// The Nodes of a pool.
#include <fmt/core.h>

#include "gpuspec/platform/pools.hpp"
#include "gpuspec/render/pools.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;

void add_nothing(const spec::Pool& /*pool*/, Objects& /*objects*/, spec::Faults& /*faults*/) {}

}  // namespace

extern const PoolKind nodes_kind{
    .kind = spec::Kind::Node, .suits = is_any_pool, .add = add_nothing, .of_node = render_node};

Node to_node(const kube::Quantities& quantities) {
    Node map = Node::map();
    for (const auto& [name, amount] : quantities) {
        map.set(name, amount.to_string());
    }
    return map;
}

Objects render_node(const spec::Pool& pool, std::int64_t index) {
    const platform::AdvertisedNode node = platform::advertise(pool, index);
    const Node ready = Node::map({{"type", "Ready"}, {"status", "True"}});
    return {
        Node::map({{"apiVersion", "v1"},
                   {"kind", "Node"},
                   {"metadata", Node::map({{"name", node.name},
                                           {"labels", kube::to_node(node.labels)},
                                           {"annotations", unless_empty(kube::to_node(node.annotations))}})},
                   {"spec", unless_empty(Node::map({{"taints", unless_empty(kube::to_node(node.taints))}}))},
                   {"status", Node::map({{"capacity", to_node(node.capacity)},
                                         {"allocatable", to_node(node.allocatable)},
                                         {"conditions", Node::list({ready})}})}})};
}

}  // namespace gpuspec::render
