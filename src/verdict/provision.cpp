#include "provision.hpp"

#include <numeric>

namespace gpuspec::verdict {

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
    return known ? *known : known.emplace(PoolMatch(setting_, pod_, terms_, pool).options());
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

bool Provisioning::is_greedy(const Strings& topologies) {
    const std::vector<const Option*> options = certain_options();
    const std::vector<cluster::Limit>& limits = cluster_.scaling().limits;
    return std::ranges::any_of(options, [&](const Option* option) {
        const Pool& pool = cluster_.scaling().pools[option->pool];
        const cluster::ClusterNode node = pool.node_of(*option->shape);
        const auto is_unsettled = [&](const std::string& key) {
            const auto choice = node.choices.find(kube::stable_label(key));
            return choice != node.choices.end() ? !choice->second.values()
                                                : pool.machine_labels.contains(key) && pool.shapes.size() > 1;
        };
        const auto whole_limits = std::ranges::count_if(pool.limits, [&](std::size_t index) {
            return limits[index].zone.empty() &&
                   cluster::amount_in(node.capacity, limits[index].resource) > 0;
        });
        return !pod_.affinity.empty() || std::ranges::any_of(topologies, is_unsettled) ||
               (whole_limits > 1 && options.size() > 1);
    });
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
    while (first + total.placed < end && total.trouble.doubt.empty()) {
        const std::int64_t wanted = end - first - total.placed;
        std::int64_t meant = 0;
        std::vector<const Option*> tried;
        for (const std::vector<const Option*>& options : left) {
            if (const auto [option, replicas] = choose_machine(cluster_, pod_, options, wanted, usage);
                option != nullptr) {
                add_spares(cluster_, pod_, *tried.emplace_back(option), wanted, usage);
                meant = std::min(meant + replicas, wanted);
            }
        }
        if (tried.empty()) {
            return;
        }
        Filters filters(setting_, pod_, usage, earlier, first + total.placed);
        const Placement placement = place(filters, filters.survey(), meant);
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
    if (!pod_.spread.empty() && total.trouble.doubt.empty() && total.placed > 0 &&
        first + total.placed < end) {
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

}  // namespace gpuspec::verdict
