// How much a pool's limits let its machines hold.
#include "provision.hpp"

namespace gpuspec::verdict {
namespace {

using cluster::amount_in;
using cluster::unlimited;

std::int64_t times(std::int64_t count, std::int64_t each) {
    return each > 0 && count > unlimited / each ? unlimited : count * each;
}

bool selects_itself(const kube::PodTerm& term, const Pod& pod) {
    return term.selector && kube::matches(*term.selector, pod.labels);
}

bool needs_one_node(const Pod& pod) {
    return std::ranges::any_of(pod.affinity, [&](const kube::PodTerm& term) {
        return term.topology_key == kube::hostname_label && selects_itself(term, pod);
    });
}

bool takes_node_alone(const Pod& pod) {
    return !pod.host_ports.empty() || std::ranges::any_of(pod.anti_affinity, [&](const kube::PodTerm& term) {
        return selects_itself(term, pod);
    });
}

/// What one node takes of each limit, and the replicas that it holds.
struct Candidate {
    const Option* option;
    std::vector<std::int64_t> costs;
    std::int64_t pods;

    [[nodiscard]] std::int64_t nodes_within(const std::vector<std::int64_t>& left) const {
        std::int64_t nodes = unlimited;
        for (std::size_t index = 0; index < costs.size(); ++index) {
            nodes = costs[index] > 0 ? std::min(nodes, left[index] / costs[index]) : nodes;
        }
        return nodes;
    }
};

/// Tries some nodes of one machine with as many as then fit of another.
Choice best_mix(const std::vector<Candidate>& candidates, const std::vector<std::int64_t>& left,
                std::int64_t wanted, Choice best) {
    constexpr std::int64_t most_nodes = 64;
    std::int64_t most = best.replicas;
    for (const Candidate& first : candidates) {
        std::vector<std::int64_t> rest = left;
        for (std::int64_t count = 1; count <= most_nodes && most < wanted && first.nodes_within(rest) > 0;
             ++count) {
            std::ranges::transform(rest, first.costs, rest.begin(), std::minus());
            for (const Candidate& second : candidates) {
                if (const std::int64_t held =
                        times(count, first.pods) + times(second.nodes_within(rest), second.pods);
                    held > most && most < wanted) {
                    most = held;
                    best = {first.option, times(count, first.pods)};
                }
            }
        }
    }
    return best;
}

/// If all that is left of a limit that binds every option went to the machine that makes the most of it.
std::int64_t bound_by_common_limits(const Cluster& cluster, const std::vector<const Option*>& options,
                                    std::string_view resource, const Usage& usage) {
    const cluster::Scaling& scaling = cluster.scaling();
    std::int64_t bound = unlimited;
    for (const std::size_t index : scaling.pools[options.front()->pool].limits) {
        const cluster::Limit& limit = scaling.limits[index];
        const auto left = static_cast<long double>(std::max<std::int64_t>(cluster.left_of(index, usage), 0));
        long double at_best = 0;
        for (const Option* option : options) {
            const auto cost =
                static_cast<long double>(amount_in(option->shape->node.capacity, limit.resource));
            const bool is_bound =
                cost > 0 && limit.zone.empty() && is_among(index, scaling.pools[option->pool].limits);
            at_best = std::max(
                at_best,
                is_bound ? left * static_cast<long double>(option->allocatable(resource)) / cost : unlimited);
        }
        bound = std::min(bound, static_cast<std::int64_t>(std::min<long double>(at_best, unlimited)));
    }
    return bound;
}

}  // namespace

Choice choose_machine(const Cluster& cluster, const Pod& pod, const std::vector<const Option*>& options,
                      std::int64_t wanted, const Usage& usage) {
    if (options.empty()) {
        return {};
    }
    const Pool& pool = cluster.scaling().pools[options.front()->pool];
    const bool is_alone = takes_node_alone(pod);
    const std::int64_t most_nodes = needs_one_node(pod) ? 1 : unlimited;
    Choice best;
    std::vector<Candidate> candidates;
    for (const Option* option : options) {
        const kube::Amounts& capacity = option->shape->node.capacity;
        const std::int64_t pods = is_alone ? 1 : option->pods;
        const std::int64_t held =
            times(std::min(cluster.headroom(pool, capacity, nullptr, usage), most_nodes), pods);
        if (held >= wanted) {
            return {option, wanted};
        }
        best = held > best.replicas ? Choice{option, held} : best;
        if (held > 0 && most_nodes > 1) {
            std::vector<std::int64_t>& costs = candidates.emplace_back(Candidate{option, {}, pods}).costs;
            for (const std::size_t index : pool.limits) {
                const cluster::Limit& limit = cluster.scaling().limits[index];
                costs.push_back(limit.zone.empty() ? amount_in(capacity, limit.resource) : 0);
            }
        }
    }
    std::vector<std::int64_t> left;
    std::ranges::transform(pool.limits, std::back_inserter(left),
                           [&](std::size_t index) { return cluster.left_of(index, usage); });
    return candidates.size() > 1 ? best_mix(candidates, left, wanted, best) : best;
}

std::int64_t growth_bound(const Cluster& cluster, const std::vector<const Option*>& options,
                          std::string_view resource, const Usage& usage) {
    std::map<std::size_t, std::vector<const Option*>> by_pool;
    std::vector<const Option*> startable;
    for (const Option* option : options) {
        if (cluster.headroom(cluster.scaling().pools[option->pool], option->shape->node.capacity, nullptr,
                             usage) > 0) {
            by_pool[option->pool].push_back(startable.emplace_back(option));
        }
    }
    std::int64_t sum = 0;
    for (const auto& [index, own] : by_pool) {
        std::int64_t most_nodes = 0;
        std::int64_t largest = 0;
        for (const Option* option : own) {
            const std::int64_t nodes = cluster.headroom(cluster.scaling().pools[index],
                                                        option->shape->node.capacity, nullptr, usage);
            most_nodes = std::max(most_nodes, nodes);
            largest = std::max(largest, option->allocatable(resource));
        }
        sum = std::min(
            sum + std::min(times(most_nodes, largest), bound_by_common_limits(cluster, own, resource, usage)),
            unlimited);
    }
    return startable.empty() ? 0 : std::min(sum, bound_by_common_limits(cluster, startable, resource, usage));
}

}  // namespace gpuspec::verdict
