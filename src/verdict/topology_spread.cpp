#include "topology_spread.hpp"

#include <unordered_set>

#include <fmt/core.h>

namespace gpuspec::verdict {

SpreadFilter::SpreadFilter(const Setting& setting, const Pod& pod, Usage& usage,
                           const NodeAffinity& node_affinity)
    : setting_(setting), pod_(pod) {
    if (!pod.node_name.empty()) {
        return;
    }
    for (const kube::SpreadConstraint& constraint : pod.spread) {
        // One domain is the most lenient, unless there are others or must be.
        const bool needs_several = constraint.min_domains > 1 || !setting.cluster.scaling().zones.empty();
        spreads_.push_back(
            {&constraint,
             {setting.cluster, constraint.topology_key,
              needs_several ? DomainCounts::Unsettled::Apart : DomainCounts::Unsettled::Together},
             constraint.selector && kube::matches(*constraint.selector, pod.labels)});
    }
    for (Spread& spread : spreads_) {
        count_domains(spread, usage, node_affinity);
    }
}

void SpreadFilter::count_domains(Spread& spread, Usage& usage, const NodeAffinity& node_affinity) const {
    const Cluster& cluster = setting_.cluster;
    const kube::SpreadConstraint& constraint = *spread.constraint;
    const auto repels = [&](const kube::Taint& taint) {
        return taint.repels() && !kube::is_tolerated(taint, pod_.tolerations);
    };
    const Hosts hosts = usage.hosts();
    spread.is_included.resize(usage.size());
    for (const std::size_t host : hosts) {
        spread.is_included[host] =
            std::ranges::all_of(
                spreads_,
                [&](const Spread& each) { return each.counts.domain_of(usage, host).has_value(); }) &&
            (!constraint.honors_affinity || node_affinity.passes(usage, host, nullptr)) &&
            (!constraint.honors_taints ||
             std::ranges::none_of(cluster.node(usage[host].node).taints, repels));
    }
    if (constraint.selector) {
        for_each_pod(cluster, usage, cluster.pod_index().candidates(*constraint.selector),
                     [&](const cluster::RunningPod& other, std::size_t host, std::int64_t count) {
                         if (counts(spread, other, host)) {
                             spread.counts.add(usage, host, count);
                         }
                     });
    }
    std::unordered_set<std::optional<std::int64_t>> seen;
    for (const std::size_t host : hosts) {
        if (spread.is_included[host] && seen.insert(spread.counts.domain_of(usage, host)).second) {
            const std::int64_t domains =
                spread.counts.is_own_domain(usage, host) ? usage[host].members.count : 1;
            spread.domains_by_count[spread.counts.at(usage, host)] += domains;
            spread.domains += domains;
        }
    }
}

bool SpreadFilter::counts(const Spread& spread, const cluster::RunningPod& pod, std::size_t host) const {
    // The scheduler counts no pod for an empty selector.
    const std::optional<kube::Term>& selector = spread.constraint->selector;
    return spread.is_included[host] && selector && !selector->empty() && !pod.is_terminating &&
           pod.namespace_name == setting_.namespace_name() && kube::matches(*selector, pod.labels);
}

void SpreadFilter::account(const cluster::RunningPod& pod, const Usage& usage, std::size_t host,
                           std::int64_t count) {
    for (Spread& spread : spreads_) {
        if (!counts(spread, pod, host)) {
            continue;
        }
        const std::int64_t domains = spread.counts.is_own_domain(usage, host) ? usage[host].members.count : 1;
        const std::int64_t before = spread.counts.at(usage, host);
        spread.counts.add(usage, host, count);
        spread.domains_by_count[spread.counts.at(usage, host)] += domains;
        spread.domains_by_count[before] -= domains;
        if (spread.domains_by_count[before] == 0) {
            spread.domains_by_count.erase(before);
        }
    }
}

void SpreadFilter::follow_split(std::size_t host, std::size_t rest) {
    for (Spread& spread : spreads_) {
        spread.counts.follow_split(host, rest);
        spread.is_included.resize(rest + 1);
        spread.is_included[rest] = spread.is_included[host];
    }
}

bool SpreadFilter::passes(Usage& usage, std::size_t host, Misses* why) const {
    for (std::size_t index = 0; index < spreads_.size(); ++index) {
        const Spread& spread = spreads_[index];
        const kube::SpreadConstraint& constraint = *spread.constraint;
        if (!spread.counts.domain_of(usage, host)) {
            return fail(why, [&] {
                return Miss{
                    this,
                    index,
                    {fmt::format("no label {}, over which the pod must spread", constraint.topology_key),
                     "correct the topologyKey, or use ScheduleAnyway"}};
            });
        }
        const std::int64_t least = spread.domains < std::max<std::int64_t>(constraint.min_domains, 1)
                                       ? 0
                                       : spread.domains_by_count.begin()->first;
        if (spread.counts.at(usage, host) + (spread.counts_itself ? 1 : 0) - least > constraint.max_skew) {
            return fail(why, [&] {
                return Miss{this,
                            index,
                            {fmt::format("too many such pods in the same {} for the maxSkew of {}",
                                         constraint.topology_key, constraint.max_skew),
                             "raise maxSkew, or use ScheduleAnyway"}};
            });
        }
    }
    return true;
}

Shortage SpreadFilter::shortage(const Miss& miss, const Usage& /*usage*/, std::size_t /*host*/) const {
    const kube::SpreadConstraint& constraint = *spreads_[miss.index].constraint;
    return {fmt::format("a place within the maxSkew of {} over {}", constraint.max_skew,
                        constraint.topology_key)};
}

Strings SpreadFilter::topologies() const {
    Strings keys;
    for (const Spread& spread : spreads_) {
        if (spread.counts_itself) {
            append_unique(keys, spread.constraint->topology_key);
        }
    }
    return keys;
}

}  // namespace gpuspec::verdict
