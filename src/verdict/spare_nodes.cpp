// From an option to the nodes that it would become.
#include <fmt/core.h>

#include "pool_match.hpp"

namespace gpuspec::verdict {
namespace {

using cluster::ClusterNode;

/// A value for each label that tells the option's nodes apart.
using Domain = std::vector<std::pair<std::string_view, std::string>>;

constexpr std::size_t most_domains = 64;
/// That a pool is taken to reach where nothing names its own.
constexpr int usual_zones = 3;

Wishes::Requirements narrowing(const Option& option) {
    Wishes::Requirements all = option.wishes->of_choices;
    std::ranges::copy_if(
        option.wishes->of_machines, std::back_inserter(all),
        [&](const kube::Requirement* each) { return option.shape->node.choices.contains(each->key); });
    return all;
}

std::set<std::string_view> topologies_of(const Pod& pod) {
    std::set<std::string_view> keys;
    for (const std::vector<kube::PodTerm>* terms : {&pod.affinity, &pod.anti_affinity}) {
        for (const kube::PodTerm& term : *terms) {
            keys.insert(kube::stable_label(term.topology_key));
        }
    }
    for (const kube::SpreadConstraint& constraint : pod.spread) {
        keys.insert(kube::stable_label(constraint.topology_key));
    }
    return keys;
}

/// Of a label that is left open, those that the cluster has, and made-up ones where those may not be enough.
Strings values_to_try(const Cluster& cluster, const Pod& pod, std::string_view key,
                      const kube::ValueSet& allowed) {
    if (std::optional<Strings> values = allowed.values()) {
        return std::move(*values);
    }
    Strings values = key == kube::zone_label ? cluster.scaling().zones : Strings();
    std::erase_if(values, [&](const std::string& zone) { return !allowed.has(zone); });
    const int least = topologies_of(pod).contains(key) ? usual_zones : 1;
    const int made_up = std::max(least - static_cast<int>(values.size()),
                                 key == kube::zone_label && !pod.volumes.empty() ? 1 : 0);
    for (int number = 0; number < made_up; ++number) {
        values.push_back(number == 0 ? std::string(cluster::any_zone)
                                     : fmt::format("{} {}", cluster::any_zone, number + 1));
    }
    return values;
}

std::vector<Domain> domains_of(const Cluster& cluster, const Pod& pod, const Option& option,
                               const Wishes::Requirements& requirements) {
    std::vector<Domain> domains(1);
    std::set<std::string_view> keys = topologies_of(pod);
    keys.insert(kube::zone_label);
    for (const std::string_view key : keys) {
        const kube::ValueSets& own = option.shape->node.choices;
        const kube::ValueSets& choices =
            own.contains(key) ? own : cluster.scaling().pools[option.pool].common.choices;
        const auto choice = choices.find(key);
        if (choice == choices.end()) {
            continue;
        }
        kube::ValueSet allowed = choice->second;
        for (const kube::Requirement* requirement : requirements) {
            if (requirement->key == key) {
                allowed.narrow(kube::ValueSet::of(*requirement));
            }
        }
        std::vector<Domain> finer;
        for (const std::string& value : values_to_try(cluster, pod, key, allowed)) {
            for (auto domain = domains.begin(); domain != domains.end() && finer.size() < most_domains;
                 ++domain) {
                finer.emplace_back(*domain).emplace_back(key, value);
            }
        }
        domains = std::move(finer);
    }
    return domains;
}

ClusterNode make_node(const Pool& pool, const Option& option, const Wishes::Requirements& requirements,
                      const Domain& domain) {
    ClusterNode node = pool.node_of(*option.shape);
    node.name = "a new node of " + pool.title;
    node.origin = {option.pool, option.shape->machine};
    for (const kube::Requirement* requirement : requirements) {
        if (const auto choice = node.choices.find(requirement->key); choice != node.choices.end()) {
            choice->second.narrow(kube::ValueSet::of(*requirement));
        }
    }
    for (const auto& [key, value] : domain) {
        node.labels[std::string(key)] = value;
        if (!value.starts_with(cluster::any_zone)) {
            node.choices.erase(std::string(key));
        }
    }
    node.labels.insert(option.wishes->ordered.begin(), option.wishes->ordered.end());
    node.taints.insert(node.taints.end(), option.wishes->taints.begin(), option.wishes->taints.end());
    for (auto& [resource, amount] : node.allocatable) {
        amount = option.allocatable(resource);
    }
    node.settle_choices();
    node.note_sharing();
    return node;
}

}  // namespace

Hosts add_spares(const Cluster& cluster, const Pod& pod, const Option& option, std::int64_t most,
                 Usage& usage, std::vector<std::size_t>* blocked) {
    const Pool& pool = cluster.scaling().pools[option.pool];
    const Wishes::Requirements requirements = narrowing(option);
    std::string stem =
        fmt::format("{} {} {}", option.pool, option.shape - pool.shapes.data(), option.wishes->taints.size());
    for (const kube::Requirement* requirement : requirements) {
        stem += fmt::format("\n{} {}\n{}", requirement->key, static_cast<int>(requirement->op),
                            join(requirement->values, "\n"));
    }
    for (const auto& [key, value] : option.wishes->ordered) {
        stem += fmt::format("\n{}={}", key, value);
    }
    Hosts hosts;
    for (const Domain& domain : domains_of(cluster, pod, option, requirements)) {
        std::string signature = stem;
        for (const auto& [key, value] : domain) {
            signature.append("\n").append(key).append(" is ").append(value);
        }
        const std::size_t node =
            cluster.new_node(signature, [&] { return make_node(pool, option, requirements, domain); });
        if (const std::int64_t count = std::min(most, cluster.headroom(cluster.node(node), usage));
            count > 0) {
            hosts.push_back(cluster.add_spare(node, count, usage));
        } else if (blocked != nullptr) {
            blocked->push_back(node);
        }
    }
    return hosts;
}

}  // namespace gpuspec::verdict
