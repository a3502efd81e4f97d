// The topic `cluster` of `list-resources`: the stock of each model, and the demand for it.
#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/cluster/survey.hpp"
#include "gpuspec/report/terminal.hpp"
#include "gpuspec/verdict/waiting.hpp"
#include "listings.hpp"

namespace gpuspec::commands {
namespace {

using document::null_if_empty;

/// What the pods of one template wait for.
struct Demand {
    const verdict::Pod* pod;
    kube::Amounts amounts;  ///< By key or device class.
};

/// A share of an accelerator counts as one. A claim that pods share counts once, for the first of them.
kube::Amounts devices_of(const verdict::PodSet& pod_set, const cluster::Cluster& cluster,
                         std::set<kube::ClaimKey>& counted) {
    const verdict::Pod& pod = pod_set.pod;
    kube::Amounts devices;
    const auto add = [&](std::string_view key, std::int64_t each, std::int64_t pods) {
        devices[std::string(key)] +=
            std::min<std::int64_t>(std::min<std::int64_t>(each, INT32_MAX) * pods, INT32_MAX);
    };
    for (const auto& [key, amount] : pod.requests) {
        if (cluster::counts_accelerators(key)) {
            add(key, amount, pod_set.replicas.value);
        }
    }
    if (pod.share) {
        add(catalog::nvidia_key, pod.share->devices, pod_set.replicas.value);
    }
    const kube::Claims& claims = cluster.snapshot().claims;
    for (const kube::ClaimKey& key : pod.claims) {
        if (claims.contains(key) && cluster.allocation_of(key) == nullptr &&
            (key.is_template || counted.insert(key).second)) {
            for (const std::vector<kube::DeviceRequest>& alternatives : claims.at(key).requests) {
                add(alternatives.front().device_class, alternatives.front().count.value_or(1),
                    key.is_template ? pod_set.replicas.value : 1);
            }
        }
    }
    return devices;
}

std::vector<Demand> demands_of(const std::vector<verdict::Workload>& waiting,
                               const cluster::Cluster& cluster) {
    std::vector<Demand> demands;
    std::set<kube::ClaimKey> counted;
    for (const verdict::Workload& workload : waiting) {
        for (const verdict::PodSet& pod_set : workload.pod_sets) {
            // What a pod with a node asks for counts as used.
            if (workload.progress != verdict::Progress::Bound) {
                demands.push_back({&pod_set.pod, devices_of(pod_set, cluster, counted)});
            }
        }
    }
    return demands;
}

std::int64_t count_waiting(const std::vector<Demand>& demands, const cluster::Stock& stock,
                           const cluster::Cluster& cluster) {
    std::int64_t sum = 0;
    for (const Demand& demand : demands) {
        const auto is_selected = [&](std::size_t node) {
            return cluster.node(node).meets(demand.pod->selection);
        };
        if (const std::int64_t amount = cluster::amount_in(demand.amounts, stock.offer.key);
            amount > 0 && std::ranges::any_of(stock.node_indices, is_selected)) {
            sum += amount;
        }
    }
    return sum;
}

std::string remark_on_demand(const std::vector<Demand>& demands) {
    kube::Amounts sums;
    for (const Demand& demand : demands) {
        for (const auto& [key, amount] : demand.amounts) {
            sums[key] += amount;
        }
    }
    Strings parts;
    for (const auto& [key, sum] : sums) {
        parts.push_back(fmt::format("{} of {}", sum, report::printable(key)));
    }
    return parts.empty() ? ""
                         : fmt::format("\nWaiting in all: {}. 'gpuspec validate --pending' says why.\n",
                                       enumerate(parts, "and"));
}

}  // namespace

std::string remark_on_usage(const cluster::Cluster& cluster) {
    if (cluster.snapshot().has_pods) {
        return "";
    }
    const Strings seen = cluster.snapshot().objects.saved.namespaces_of(cluster::ObjectKind::Pod);
    return seen.empty() ? "\nThe snapshot has no pods, so usage is unknown.\n"
                        : fmt::format("\nOnly the pods of the namespace {} are counted.\n",
                                      report::printable(enumerate(seen, "and")));
}

Listing list_cluster(const cluster::Cluster& cluster, const catalog::Catalog& catalog, const Filter& filter) {
    Listing listing{{{"NAME", "PARTITION", "KEY", "ALLOCATOR", "SHARING", "NODES", "TOTAL", "USED", "FREE",
                      "LARGEST", "WAITING"}}};
    const std::vector<verdict::Workload> waiting = verdict::find_waiting(cluster, filter.namespace_name, "");
    const std::vector<Demand> demands = demands_of(waiting, cluster);
    for (const cluster::Stock& stock : cluster::take_stock(cluster, catalog)) {
        const cluster::Offer& offer = stock.offer;
        const std::string& unknown = offer.product.empty() ? offer.key : offer.product;
        const std::string& name = offer.model != nullptr ? offer.model->name : unknown;
        if (!filter.admits(offer.model) || !filter.admits(name)) {
            continue;
        }
        const Node item = Node::map({{"name", name},
                                     {"partition", null_if_empty(offer.partition)},
                                     {"key", offer.key},
                                     {"allocator", offer.allocator()},
                                     {"sharing", spec::sharings[offer.sharing]},
                                     {"nodes", Node::number(stock.nodes)},
                                     {"total", Node::number(stock.total)},
                                     {"used", Node::number(stock.total - stock.free)},
                                     {"free", Node::number(stock.free)},
                                     {"largest", Node::number(stock.largest)},
                                     {"waiting", Node::number(count_waiting(demands, stock, cluster))}});
        Strings& row = listing.rows.emplace_back();
        for (const document::Entry& field : item.entries()) {
            row.push_back(field.value.text());
        }
        listing.items.push(item);
    }
    listing.appendix = remark_on_demand(demands) + remark_on_usage(cluster);
    if (filter.pattern.empty() && filter.models.empty()) {
        listing.if_empty = {"no node advertises an accelerator" +
                                (demands.empty() ? std::string() : ", and work waits for one"),
                            "the topic nodes shows those that have one, and pools those that could start"};
    }
    return listing;
}

}  // namespace gpuspec::commands
