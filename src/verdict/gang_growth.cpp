// A gang on a cluster whose pools can grow, and trade their nodes for others.
#include "gang_packing.hpp"

namespace gpuspec::verdict {
namespace {

std::set<std::size_t> usable_nodes(const Gang& gang, Usage empty, const Usage& now) {
    std::set<std::size_t> nodes;
    for (const GangMember& member : gang.members) {
        for (const std::size_t host : Filters(*member.setting, *member.pod, empty, &now).survey().open) {
            nodes.insert(empty[host].node);
        }
    }
    return nodes;
}

/// The limit of those that pass which leaves the option the fewest nodes, with that count over all its zones.
template <class Predicate>
std::pair<std::int64_t, const cluster::Limit*> tightest_limit(const Cluster& cluster, const Option& option,
                                                              Predicate passes) {
    std::pair<std::int64_t, const cluster::Limit*> tightest{cluster::unlimited, nullptr};
    const std::vector<cluster::Limit>& all = cluster.scaling().limits;
    const std::vector<std::size_t>& own = cluster.scaling().pools[option.pool].limits;
    const auto zones =
        std::ranges::count_if(own, [&](std::size_t index) { return !all[index].zone.empty(); });
    for (const std::size_t index : own) {
        const cluster::Limit& limit = all[index];
        if (const std::int64_t cost = cluster::amount_in(option.shape->node.capacity, limit.resource);
            cost > 0 && passes(limit)) {
            const std::int64_t nodes = limit.most / cost * (limit.zone.empty() ? 1 : zones);
            tightest = nodes < tightest.first ? std::pair(nodes, &limit) : tightest;
        }
    }
    return tightest;
}

/// Adds the limits that bind: the cluster's, or else that of each pool that the gang could use.
void name_limits(const Cluster& cluster, const Options& options, Stop& stop) {
    std::vector<std::pair<const cluster::Limit*, std::string>> limits;
    std::int64_t under_own = 0;
    std::set<std::size_t> seen;
    for (const Option* option : options) {
        if (seen.insert(option->pool).second) {
            const auto [nodes, limit] =
                tightest_limit(cluster, *option, [](const cluster::Limit& each) { return !each.is_shared; });
            under_own = std::min(under_own + nodes, cluster::unlimited);
            if (limit != nullptr) {
                limits.emplace_back(limit, cluster.scaling().pools[option->pool].title);
            }
        }
    }
    if (const auto [nodes, shared] = tightest_limit(
            cluster, *options.front(), [](const cluster::Limit& each) { return each.is_shared; });
        nodes < under_own) {
        limits = {{shared, ""}};
    }
    Strings reasons;
    std::ranges::transform(limits, std::back_inserter(reasons),
                           [](const auto& each) { return each.first->show_for(each.second); });
    if (!limits.empty()) {
        stop.why = {stop.why.reason + ", since " + first_few(reasons),
                    limits.front().first->cure + ", or make the job smaller"};
    }
}

}  // namespace

std::optional<Unpacked> pack_gang(const Gang& gang, const Usage& now) {
    const GangMember& strongest = *std::ranges::max_element(
        gang.members, {}, [](const GangMember& member) { return member.pod->priority; });
    const Cluster& cluster = strongest.setting->cluster;
    Usage empty = emptied_for(*strongest.setting, *strongest.pod);
    std::deque<Provisioning> pools;
    Options options;
    for (const GangMember& member : gang.members) {
        std::ranges::copy(pools.emplace_back(*member.setting, *member.pod).certain_options(),
                          std::back_inserter(options));
    }
    if (cluster.scaling().limits.empty() && options.empty()) {
        const std::optional<Stop> stop = pack_on(gang, pools, options, empty, now);
        return stop ? std::optional(Unpacked{Stage::Scheduler, *stop}) : std::nullopt;
    }
    // The pools may keep the nodes that the gang can use, or trade them for other machines.
    Usage traded = empty;
    recycle_nodes(cluster, {}, traded);
    recycle_nodes(cluster, usable_nodes(gang, empty, now), empty);
    std::optional<Stop> stop = pack_on(gang, pools, options, empty, now);
    const std::optional<Stop> after_trade = stop ? pack_on(gang, pools, options, traded, now) : std::nullopt;
    if (!stop || !after_trade) {
        return std::nullopt;
    }
    if (after_trade->verdict != Verdict::Never) {
        stop = after_trade;
    }
    if (!options.empty() && stop->verdict == Verdict::Never) {
        name_limits(cluster, options, *stop);
    }
    return Unpacked{options.empty() ? Stage::Scheduler : Stage::Autoscaler, std::move(*stop)};
}

}  // namespace gpuspec::verdict
