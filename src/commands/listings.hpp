#pragma once

#include "gpuspec/cluster/cluster.hpp"
#include "task.hpp"

namespace gpuspec::commands {

/// One topic of `list-resources`, for people and for programs.
struct Listing {
    std::vector<Strings> rows;  ///< The heading first.
    Node items = Node::list();
    std::string appendix;  ///< Follows the table.
    cluster::Explanation if_empty{"nothing matches", "leave out the pattern or --gpu to see all"};
};

struct Filter {
    std::string pattern;
    catalog::Models models;      ///< None for all.
    std::string namespace_name;  ///< Empty for all.

    /// A pattern with `*` or `?` is a glob, and any other a part of the name. Case does not count.
    [[nodiscard]] bool admits(std::string_view name) const;
    [[nodiscard]] bool admits(const catalog::Model* model) const {
        return models.empty() || is_among(model, models);
    }
};

Listing list_gpus(const catalog::Catalog& catalog, const Filter& filter);
Listing list_partitions(const catalog::Catalog& catalog, const Filter& filter);
Listing list_named(const spec::Site& site, const Filter& filter);
Listing list_machines(const catalog::Catalog& catalog, const Filter& filter);
Listing list_platforms(const Filter& filter);
Listing list_rules(const Filter& filter);
Listing list_cluster(const cluster::Cluster& cluster, const catalog::Catalog& catalog, const Filter& filter);
Listing list_pools(const cluster::Cluster& cluster, const catalog::Catalog& catalog, const Filter& filter);
Listing list_nodes(const cluster::Cluster& cluster, const catalog::Catalog& catalog, const Filter& filter);
Listing list_holders(const cluster::Cluster& cluster, const catalog::Catalog& catalog, const Filter& filter);

/// For the appendix of a listing that shows usage; empty if that is known.
std::string remark_on_usage(const cluster::Cluster& cluster);

}  // namespace gpuspec::commands
