#include "provision.hpp"

#include <numeric>

namespace gpuspec::verdict {
namespace {

using cluster::amount_in;
using cluster::unlimited;

std::int64_t times(std::int64_t count, std::int64_t each) {
    return each > 0 && count > unlimited / each ? unlimited : count * each;
}

bool takes_node_alone(const Pod& pod) {
    return !pod.host_ports.empty() || std::ranges::any_of(pod.anti_affinity, [&](const kube::PodTerm& term) {
        return term.selector && kube::matches(*term.selector, pod.labels);
    });
}

}  // namespace

bool fails_alike(const Option& one, const Option& other) {
    const auto has_own_zones = [](const Option& option) {
        return option.shape->node.choices.contains(kube::zone_label);
    };
    const auto zones = [](const Option& option) {
        return option.shape->node.choices.find(kube::zone_label)->second.values();
    };
    const bool is_setup_alike = one.shape->node.labels.size() == other.shape->node.labels.size() &&
                                one.shape->node.daemons == nullptr;
    return &one == &other ||
           (one.wishes == other.wishes && is_setup_alike && has_own_zones(one) == has_own_zones(other) &&
            (!has_own_zones(one) || zones(one) == zones(other)));
}

Provisioning::Provisioning(const Setting& setting, const Pod& pod)
    : setting_(setting),
      cluster_(setting.cluster),
      pod_(pod),
      options_(pod.node_name.empty() && pod.unreadable.empty() ? cluster_.scaling().pools.size() : 0) {
    if (!options_.empty()) {
        terms_ = stable_terms(pod.selection);
    }
}

const std::vector<Option>& Provisioning::options_of(std::size_t pool) {
    std::optional<std::vector<Option>>& known = options_[pool];
    return known ? *known : known.emplace(PoolMatch(pod_, terms_, cluster_, pool).options());
}

std::vector<const Option*> Provisioning::certain_options() {
    std::vector<const Option*> all;
    for (std::size_t pool = 0; pool < options_.size(); ++pool) {
        for (const Option& option : options_of(pool)) {
            if (option.doubt.empty()) {
                all.push_back(&option);
            }
        }
    }
    return all;
}

/// A machine whose size is unknown has at least what the pod asks for.
kube::Amounts Provisioning::cost_of(const Option& option) const {
    kube::Amounts cost = option.shape->node.capacity;
    cost.insert(pod_.requests.begin(), pod_.requests.end());
    cost.emplace(cluster::nodes_resource, 1);
    return cost;
}

std::int64_t Provisioning::headroom(const Option& option, const Usage& usage) const {
    const Pool& pool = cluster_.scaling().pools[option.pool];
    return option.shape->knowledge == Shape::Knowledge::Known
               ? cluster_.headroom(pool, option.shape->node.capacity, nullptr, usage)
               : cluster_.headroom(pool, cost_of(option), nullptr, usage);
}

const Option* Provisioning::find_doubtful(const Usage& usage) {
    for (std::size_t pool = 0; pool < options_.size(); ++pool) {
        for (const Option& option : options_of(pool)) {
            if (!option.doubt.empty() && headroom(option, usage) > 0) {
                return &option;
            }
        }
    }
    return nullptr;
}

bool Provisioning::may_grow(const Usage& usage) {
    for (std::size_t pool = 0; pool < options_.size(); ++pool) {
        if (std::ranges::any_of(options_of(pool),
                                [&](const Option& option) { return headroom(option, usage) > 0; })) {
            return true;
        }
    }
    return hidden() != nullptr;
}

const Explanation* Provisioning::hidden() const {
    const cluster::Scaling& scaling = cluster_.scaling();
    const auto names_known_pools = [&](const kube::Requirement& requirement) {
        return requirement.op == kube::Operator::In &&
               std::ranges::all_of(requirement.values, [&](const std::string& name) {
                   return std::ranges::any_of(scaling.pools, [&](const Pool& pool) {
                       return pool.name_label == requirement.key && pool.name == name;
                   });
               });
    };
    const auto needs_known_pool = [&](const kube::Term& term) {
        return std::ranges::any_of(term, names_known_pools);
    };
    const bool may_use_them =
        scaling.hidden && pod_.node_name.empty() &&
        (pod_.selection.empty() || !std::ranges::all_of(pod_.selection, needs_known_pool));
    return may_use_them ? &*scaling.hidden : nullptr;
}

const Option* Provisioning::choose(const std::vector<const Option*>& options, std::int64_t wanted,
                                   const Usage& usage) const {
    const bool is_alone = takes_node_alone(pod_);
    const Option* best = nullptr;
    std::int64_t most = 0;
    for (auto option = options.begin(); option != options.end() && most < wanted; ++option) {
        if (const std::int64_t held = times(headroom(**option, usage), is_alone ? 1 : (*option)->pods);
            held > most) {
            best = *option;
            most = held;
        }
    }
    return best;
}

void Provisioning::grow_together(std::span<const std::size_t> pools, Usage& usage, std::int64_t first,
                                 std::int64_t end, const Usage* earlier, Placement& total) {
    std::vector<std::vector<const Option*>> left;
    for (const std::size_t pool : pools) {
        std::vector<const Option*>& own = left.emplace_back();
        for (const Option& option : options_of(pool)) {
            if (option.doubt.empty()) {
                own.push_back(&option);
            }
        }
    }
    while (first + total.placed < end) {
        const std::int64_t wanted = end - first - total.placed;
        std::vector<const Option*> tried;
        for (const std::vector<const Option*>& options : left) {
            if (const Option* option = choose(options, wanted, usage)) {
                add_spares(cluster_, pod_, *tried.emplace_back(option), wanted, usage);
            }
        }
        if (tried.empty()) {
            return;
        }
        Filters filters(setting_, pod_, usage, earlier, first + total.placed);
        const Placement placement = place(filters, filters.survey(), wanted);
        usage.remove_spares();
        total.add(placement);
        for (std::vector<const Option*>& options : left) {
            std::erase_if(options, [&](const Option* option) {
                return placement.placed == 0 && std::ranges::any_of(tried, [&](const Option* failed) {
                           return fails_alike(*failed, *option);
                       });
            });
        }
    }
}

Placement Provisioning::grow(Usage& usage, std::int64_t first, std::int64_t end, const Usage* earlier) {
    Placement total;
    if (setting_.pod_set.runs_on_every_node) {
        return total;
    }
    std::vector<std::size_t> pools(options_.size());
    std::iota(pools.begin(), pools.end(), 0);
    // Pools of one zone each must grow side by side, if the replicas are to spread over them.
    const bool spreads = std::ranges::any_of(pod_.spread, [](const kube::SpreadConstraint& each) {
        return each.topology_key != kube::hostname_label;
    });
    const std::size_t at_once = spreads ? pools.size() : 1;
    for (std::size_t pool = 0; pool < pools.size() && first + total.placed < end; pool += at_once) {
        grow_together(std::span(pools).subspan(pool, at_once), usage, first, end, earlier, total);
    }
    // The spare nodes that did not start hold back no replica any longer.
    if (!pod_.spread.empty() && total.placed > 0 && first + total.placed < end) {
        Filters filters(setting_, pod_, usage, earlier, first + total.placed);
        total.add(place(filters, filters.survey(), end - first - total.placed));
    }
    return total;
}

void recycle_nodes(const Cluster& cluster, const std::set<std::size_t>& kept, Usage& empty) {
    const std::vector<cluster::Limit>& limits = cluster.scaling().limits;
    for (std::size_t index = 0; index < limits.size(); ++index) {
        const cluster::Limit& limit = limits[index];
        if (limit.lasting >= limit.used) {
            continue;
        }
        std::int64_t used = limit.lasting;
        for (const auto& [name, amount] : limit.nodes) {
            if (const auto node = cluster.find_node(name); node && kept.contains(*node)) {
                used = std::min(used + amount, limit.used);
            } else if (node) {
                empty.remove(*node);
            }
        }
        empty.limit_charges[index] = used - limit.used;
    }
}

std::int64_t growth_bound(const Cluster& cluster, const std::vector<const Option*>& options,
                          std::string_view resource, const Usage& usage) {
    std::map<std::size_t, std::vector<const Option*>> by_pool;
    for (const Option* option : options) {
        by_pool[option->pool].push_back(option);
    }
    std::int64_t sum = 0;
    for (const auto& [index, own] : by_pool) {
        const Pool& pool = cluster.scaling().pools[index];
        std::int64_t most_nodes = 0;
        std::int64_t largest = 0;
        for (const Option* option : own) {
            const std::int64_t nodes = cluster.headroom(pool, option->shape->node.capacity, nullptr, usage);
            most_nodes = std::max(most_nodes, nodes);
            largest = std::max(largest, nodes > 0 ? option->allocatable(resource) : 0);
        }
        std::int64_t bound = times(most_nodes, largest);
        // Nor more than if all that is left of one limit went to the machine that makes the most of it.
        for (const std::size_t limit : pool.limits) {
            const cluster::Limit& whole = cluster.scaling().limits[limit];
            std::int64_t at_best = whole.zone.empty() ? 0 : unlimited;
            for (const Option* option : own) {
                const std::int64_t cost = amount_in(option->shape->node.capacity, whole.resource);
                const long double share =
                    cost > 0
                        ? static_cast<long double>(std::max<std::int64_t>(cluster.left_of(limit, usage), 0)) *
                              static_cast<long double>(option->allocatable(resource)) /
                              static_cast<long double>(cost)
                        : unlimited;
                at_best =
                    std::max(at_best, static_cast<std::int64_t>(std::min<long double>(share, unlimited)));
            }
            bound = std::min(bound, at_best);
        }
        sum = std::min(sum + bound, unlimited);
    }
    return sum;
}

}  // namespace gpuspec::verdict
