// The Nodes of a pool.
#include <fmt/core.h>

#include "gpuspec/platform/pools.hpp"
#include "gpuspec/render/pools.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;

void add_nodes(const spec::Pool& pool, Objects& objects, spec::Faults& /*faults*/) {
    std::ranges::move(render_nodes(pool, pool.nodes), std::back_inserter(objects));
}

}  // namespace

extern const PoolKind nodes_kind{.kind = spec::Kind::Node, .suits = is_any_pool, .add = add_nodes};

Node to_node(const kube::Quantities& quantities) {
    Node map = Node::map();
    for (const auto& [name, amount] : quantities) {
        map.set(name, amount.to_string());
    }
    return map;
}

Objects render_nodes(const spec::Pool& pool, std::int64_t count) {
    Objects nodes;
    for (std::int64_t index = 0; index < count; ++index) {
        const platform::AdvertisedNode node = platform::advertise(pool, index);
        const Node ready = Node::map({{"type", "Ready"}, {"status", "True"}});
        nodes.push_back(Node::map(
            {{"apiVersion", "v1"},
             {"kind", "Node"},
             {"metadata", Node::map({{"name", node.name},
                                     {"labels", kube::to_node(node.labels)},
                                     {"annotations", unless_empty(kube::to_node(node.annotations))}})},
             {"spec", unless_empty(Node::map({{"taints", unless_empty(kube::to_node(node.taints))}}))},
             {"status", Node::map({{"capacity", to_node(node.capacity)},
                                   {"allocatable", to_node(node.allocatable)},
                                   {"conditions", Node::list({ready})}})}}));
    }
    return nodes;
}

}  // namespace gpuspec::render
