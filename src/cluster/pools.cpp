// A config file's pool, as a template for each of its zones.
#include "gpuspec/render/pools.hpp"

#include "gpuspec/cluster/snapshot.hpp"

namespace gpuspec::cluster {
namespace {

/// A template is read from its zone's first node, whose name a live node may have too.
constexpr std::string_view template_mark = " (template)";

}  // namespace

void Snapshot::add_pool(const spec::Pool& pool, spec::Faults& faults) {
    const std::int64_t limit = pool.most_nodes();
    const std::int64_t zones = std::max<std::int64_t>(std::ssize(pool.zones), 1);
    render::Objects rendered =
        render::render_nodes(pool, std::min(zones, limit), render::UnstatedSizes::Unlimited);
    if (pool.target.accounting() == spec::Accounting::Claims) {
        std::ranges::move(render::render_slices(pool, std::min(zones, limit), faults),
                          std::back_inserter(rendered));
    }
    Snapshot templates;
    const Source nowhere("", "");
    Diagnostics none;
    for (const Node& object : rendered) {
        templates.add(object, nowhere, none);
    }
    std::int64_t first = 0;
    for (ClusterNode& node : templates.nodes) {
        node.name += template_mark;
        node.labels.erase(std::string(kube::hostname_label));
        node.shows_autoscaler = false;
        node.pool = pool.name;
        node.manager = pool.target.platform;
        node.members = {first, (limit - first + zones - 1) / zones, zones};
        ++first;
    }
    for (Slice& slice : templates.slices) {
        slice.pool += template_mark;
        for (SliceDevice& device : slice.devices) {
            device.node += template_mark;
        }
    }
    // Nothing can run on a cluster of pools alone, so its usage is known.
    templates.has_pods = nodes.empty();
    std::erase_if(nodes, [&](const ClusterNode& node) { return node.pool == pool.name; });
    std::erase_if(slices, [&](const Slice& slice) {
        return std::ranges::find(templates.nodes, slice.pool, &ClusterNode::name) != templates.nodes.end();
    });
    append(std::move(templates));
}

}  // namespace gpuspec::cluster
