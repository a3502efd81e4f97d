// The topics of `list-resources` that show single nodes and pods.
#include <fmt/core.h>

#include "gpuspec/cluster/survey.hpp"
#include "gpuspec/platform/nodes.hpp"
#include "gpuspec/report/terminal.hpp"
#include "listings.hpp"

namespace gpuspec::commands {
namespace {

using document::null_if_empty;

/// `item` has a field for each column, in their order, before any others.
bool add_if_admitted(const Node& item, const Filter& filter, Listing& listing) {
    Strings row;
    for (std::size_t column = 0; column < listing.rows.front().size(); ++column) {
        const Node& value = item.entries()[column].value;
        row.push_back(value.is_list() ? join(value.texts(), "; ") : value.text());
    }
    if (std::ranges::none_of(row, [&](const std::string& cell) { return filter.admits(cell); })) {
        return false;
    }
    listing.rows.push_back(std::move(row));
    listing.items.push(item);
    return true;
}

/// What a node has, advertised or not.
struct Hardware {
    Strings names;
    bool is_admitted = false;
};

Hardware hardware_of(const cluster::NodeStock& stock, const cluster::Cluster& cluster, const Filter& filter) {
    Hardware hardware{.is_admitted = filter.models.empty()};
    const auto add = [&](const catalog::Model* model, const std::string& otherwise) {
        append_unique(hardware.names, model != nullptr ? model->name : otherwise);
        hardware.is_admitted = hardware.is_admitted || filter.admits(model);
    };
    for (const cluster::Supply& supply : stock.supplies) {
        add(supply.offer.model, supply.offer.product);
    }
    if (const cluster::Silence* silence = cluster.silence_of(cluster.current()[stock.host].node)) {
        add(silence->model, "");
    }
    std::erase(hardware.names, "");
    return hardware;
}

std::string table_of_sums(const std::map<std::string, std::pair<std::int64_t, std::int64_t>>& sums) {
    std::vector<Strings> rows{{"NAMESPACE", "PODS", "COUNT"}};
    for (const auto& [name, sum] : sums) {
        rows.push_back({name, std::to_string(sum.first), std::to_string(sum.second)});
    }
    return "\n" + report::to_table(rows);
}

}  // namespace

Listing list_nodes(const cluster::Cluster& cluster, const catalog::Catalog& catalog, const Filter& filter) {
    Listing listing{.rows = {{"NAME", "MODEL", "POOL", "TOTAL", "USED", "FREE", "OBSTACLES"}},
                    .appendix = remark_on_usage(cluster)};
    const cluster::Usage& usage = cluster.current();
    const std::vector<cluster::NodeStock> stocks = cluster::take_stock_by_node(cluster, catalog);
    for (const cluster::NodeStock& stock : stocks) {
        const cluster::ClusterNode& node = cluster.node(usage[stock.host].node);
        const Hardware hardware = hardware_of(stock, cluster, filter);
        std::int64_t total = 0;
        std::int64_t free = 0;
        Strings keys;
        for (const cluster::Supply& supply : stock.supplies) {
            total += supply.is_echo ? 0 : supply.total;
            free += supply.is_echo ? 0 : supply.free;
            append_unique(keys, supply.offer.key);
        }
        Node item = Node::map(
            {{"name", ""},
             {"model", null_if_empty(join(hardware.names, ","))},
             {"pool", null_if_empty(node.pool.empty() ? platform::pool_of_node(node.labels) : node.pool)},
             {"total", Node::number(total)},
             {"used", Node::number(total - free)},
             {"free", Node::number(free)},
             {"obstacles", cluster::list_obstacles(cluster, stock)},
             {"keys", Node::flow_list(keys)}});
        const auto count =
            static_cast<std::size_t>(hardware.is_admitted ? usage[stock.host].members.count : 0);
        for (const std::string& name : cluster.first_names(usage, {stock.host}, count)) {
            item.set("name", name);
            add_if_admitted(item, filter, listing);
        }
    }
    if (stocks.empty()) {
        listing.if_empty = {"no node has accelerators",
                            "'gpuspec list-resources pools' shows those that could start"};
    }
    return listing;
}

Listing list_holders(const cluster::Cluster& cluster, const catalog::Catalog& catalog, const Filter& filter) {
    Listing listing{{{"NAMESPACE", "NAME", "OWNER", "NODE", "MODEL", "KEY", "COUNT"}}};
    const std::vector<cluster::Holding> holdings = cluster::list_holdings(cluster, catalog);
    std::map<std::string, std::pair<std::int64_t, std::int64_t>> sums;
    for (const cluster::Holding& holding : holdings) {
        const cluster::RunningPod& pod = *holding.pod;
        const Node item = Node::map({{"namespace", pod.namespace_name},
                                     {"name", pod.name},
                                     {"owner", null_if_empty(kube::top_owner(pod.owners))},
                                     {"node", pod.node},
                                     {"model", holding.model != nullptr ? holding.model->name : Node::null()},
                                     {"key", join(holding.keys, ",")},
                                     {"count", Node::number(holding.count)}});
        if ((filter.namespace_name.empty() || filter.namespace_name == pod.namespace_name) &&
            filter.admits(holding.model) && add_if_admitted(item, filter, listing)) {
            ++sums[pod.namespace_name].first;
            sums[pod.namespace_name].second += holding.count - holding.of_others_claims;
        }
    }
    listing.appendix = table_of_sums(sums) + remark_on_usage(cluster);
    if (holdings.empty()) {
        listing.if_empty = cluster.snapshot().has_pods
                               ? cluster::Explanation{"no pod holds an accelerator",
                                                      "'gpuspec list-resources nodes' shows what is free"}
                               : cluster::Explanation{"no pod that is saved holds an accelerator",
                                                      std::string(cluster::snapshot_cure)};
    }
    return listing;
}

}  // namespace gpuspec::commands
