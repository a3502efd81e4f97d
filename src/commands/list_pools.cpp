// The topic `pools` of `list-resources`.
#include <fmt/core.h>

#include "gpuspec/cluster/survey.hpp"
#include "gpuspec/report/terminal.hpp"
#include "listings.hpp"

namespace gpuspec::commands {
namespace {

using document::null_if_empty;

/// The limits of a pool, and what is left of them. Those of single zones are added up.
struct Bounds {
    Node most = Node::map();
    Node left = Node::map();
};

Bounds bounds_of(const cluster::Cluster& cluster, const cluster::Pool& pool) {
    std::map<std::string, std::pair<std::int64_t, std::int64_t>> sums;
    for (const std::size_t index : pool.limits) {
        const cluster::Limit& limit = cluster.scaling().limits[index];
        const auto is_counted = [&](const cluster::Shape& shape) {
            return cluster::amount_in(shape.node.capacity, limit.resource) > 0;
        };
        if (limit.is_stated && limit.most < cluster::unlimited &&
            (!limit.is_shared || std::ranges::any_of(pool.shapes, is_counted))) {
            sums[limit.resource].first += limit.most;
            sums[limit.resource].second +=
                std::max<std::int64_t>(cluster.left_of(index, cluster.current()), 0);
        }
    }
    if (pool.is_fixed) {
        sums[std::string(cluster::nodes_resource)] = {pool.size, 0};
    }
    Bounds bounds;
    for (const auto& [resource, sum] : sums) {
        const cluster::Limit unit{resource};
        const auto show = [&](std::int64_t amount) {
            return is_among(resource, kube::compute_resources) ? Node(unit.show(amount))
                                                               : Node::number(amount);
        };
        bounds.most.set(resource, show(sum.first));
        bounds.left.set(resource, show(pool.standstill ? 0 : sum.second));
    }
    return bounds;
}

/// What a pool can start.
struct Range {
    catalog::Models models;
    Strings machines;
};

Range range_of(const cluster::Cluster& cluster, std::size_t index, const catalog::Catalog& catalog) {
    const cluster::Pool& pool = cluster.scaling().pools[index];
    Range range;
    for (const cluster::Shape& shape : pool.shapes) {
        if (shape.knowledge == cluster::Shape::Knowledge::Unnamed ||
            !cluster.scaling().is_within_limits(pool, shape)) {
            continue;
        }
        if (!shape.machine.empty()) {
            append_unique(range.machines, shape.machine);
        }
        for (const cluster::Offer& offer :
             cluster::offers_of(cluster, cluster.node_of(index, shape), catalog)) {
            if (offer.model != nullptr) {
                append_unique(range.models, offer.model);
            }
        }
    }
    return range;
}

std::string cell_of(const Node& amounts) {
    Strings parts;
    for (const document::Entry& entry : amounts.entries()) {
        parts.push_back(entry.key + "=" + entry.value.text());
    }
    return parts.empty() ? "any" : join(parts, ",");
}

std::string cell_of(Strings names) {
    constexpr std::size_t most = 3;
    if (const std::size_t count = names.size(); count > most) {
        names.resize(most - 1);
        names.push_back(fmt::format("+{}", count - names.size()));
    }
    return join(names, ",");
}

}  // namespace

Listing list_pools(const cluster::Cluster& cluster, const catalog::Catalog& catalog, const Filter& filter) {
    Listing listing{{{"NAME", "KIND", "MODELS", "MACHINES", "SIZE", "LIMIT", "HEADROOM"}}};
    const cluster::Scaling& scaling = cluster.scaling();
    for (std::size_t index = 0; index < scaling.pools.size(); ++index) {
        const cluster::Pool& pool = scaling.pools[index];
        const auto [models, machines] = range_of(cluster, index, catalog);
        const bool has_model =
            filter.models.empty() ||
            std::ranges::any_of(models, [&](const catalog::Model* model) { return filter.admits(model); });
        if (!has_model || !filter.admits(pool.name)) {
            continue;
        }
        const Bounds bounds = bounds_of(cluster, pool);
        const bool is_stopped = pool.standstill && !pool.is_fixed;
        listing.rows.push_back({pool.name, std::string(pool.autoscaler->kind),
                                cell_of(catalog::names_of(models)), cell_of(machines),
                                std::to_string(pool.size), cell_of(bounds.most),
                                is_stopped ? "none" : cell_of(bounds.left)});
        listing.items.push(
            Node::map({{"name", pool.name},
                       {"kind", pool.autoscaler->kind},
                       {"models", Node::flow_list(catalog::names_of(models))},
                       {"machines", Node::flow_list(machines)},
                       {"size", Node::number(pool.size)},
                       {"limit", null_if_empty(bounds.most)},
                       {"headroom", null_if_empty(bounds.left)},
                       {"stopped", is_stopped ? Node(pool.standstill->reason) : Node::null()}}));
        if (is_stopped) {
            listing.appendix +=
                fmt::format("{}{} {}.\n", listing.appendix.empty() ? "\n" : "", report::printable(pool.title),
                            report::printable(pool.standstill->reason));
        }
    }
    if (scaling.pools.empty()) {
        listing.if_empty =
            scaling.hidden
                ? cluster::Explanation{"the only pools are " + scaling.hidden->reason, scaling.hidden->cure}
                : cluster::Explanation{
                      "the snapshot has no pools",
                      "save its NodePools or ComputeClasses too; " + cluster::cloud_pools_cure()};
    }
    if (scaling.hidden) {
        listing.appendix += fmt::format("\nNot listed: {}.\n", report::printable(scaling.hidden->reason));
    }
    return listing;
}

}  // namespace gpuspec::commands
