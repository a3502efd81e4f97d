// Why the pools have started no more nodes for a pod, and whether they ever would.
#include <fmt/core.h>

#include "gpuspec/autoscale/autoscale.hpp"
#include "gpuspec/core/suggest.hpp"
#include "provision.hpp"

namespace gpuspec::verdict {
namespace {

Occupancy holders_on(const Cluster& cluster, const Strings& nodes, const Usage& usage) {
    Occupancy held;
    for (const std::string& name : nodes) {
        for (const cluster::RunningPod* pod : cluster.pods_on(cluster.find_node(name).value_or(SIZE_MAX))) {
            const auto is_device = [](const auto& request) {
                return catalog::mentions_accelerator(request.first);
            };
            if (pod->tenure == cluster::Tenure::Passing && usage.counts(*pod) &&
                std::ranges::any_of(pod->requests, is_device)) {
                held.blame(*pod);
            }
        }
    }
    return held;
}

/// Who has used a limit, as the end of a sentence.
std::string by_users(const Strings& nodes, bool has_new_nodes) {
    if (nodes.empty()) {
        return has_new_nodes ? " by the nodes that start for these pods" : "";
    }
    return " by " + first_few(nodes) + (has_new_nodes ? ", and by those that start for these pods" : "");
}

Prospect explain_doubt(const Option& option, const std::string& title) {
    const bool is_of_catalog =
        option.shape->knowledge != Shape::Knowledge::Known && option.doubt == option.shape->doubt;
    return {Prospect::Kind::Unknown,
            {contains(option.doubt, title) ? option.doubt : fmt::format("{}, for {}", option.doubt, title),
             is_of_catalog
                 ? "describe the pool under pools in a config file, and pass that with a second --cluster"
                 : ""}};
}

}  // namespace

Prospect Provisioning::explain_limit(const Option& option, const std::string* zone,
                                     const Usage& usage) const {
    const Pool& pool = cluster_.scaling().pools[option.pool];
    const kube::Amounts cost = cost_of(option);
    for (const std::size_t index : pool.limits) {
        const cluster::Limit& limit = cluster_.scaling().limits[index];
        const std::int64_t needed = cluster::amount_in(cost, limit.resource);
        const std::int64_t left = cluster_.left_of(index, usage);
        if ((needed <= std::max<std::int64_t>(left, 0) && !cluster_.is_overdrawn(index, usage)) ||
            (zone != nullptr && !limit.zone.empty() && limit.zone != *zone)) {
            continue;
        }
        const std::string machine = option.shape->machine.empty() ? "node" : option.shape->machine;
        std::string reason = limit.show_for(pool.title);
        if (needed > limit.most) {
            if (limit.most > 0) {
                reason += fmt::format(", and the smallest suitable {} takes {}",
                                      option.shape->machine.empty() ? machine : "machine, " + machine + ",",
                                      limit.show(needed));
            }
            return {.why = {reason, limit.cure}, .distance = 1};
        }
        Strings nodes;
        std::ranges::transform(limit.nodes, std::back_inserter(nodes),
                               [](const auto& node) { return node.first; });
        const std::string by = by_users(nodes, limit.most - left > limit.used);
        reason += left <= 0 ? ", which is used up" + by
                            : fmt::format(", of which {} is used{}, and one more {} takes {}",
                                          limit.show(limit.most - left), by, machine, limit.show(needed));
        return {.why = {reason, limit.cure},
                .distance = 1,
                .nodes = nodes,
                .held = holders_on(cluster_, nodes, usage)};
    }
    return {.distance = 1};
}

std::optional<Prospect> Provisioning::obstacle(const Option& option, Usage usage, const Usage* earlier,
                                               std::int64_t next) const {
    if (headroom(option, usage) == 0) {
        return explain_limit(option, nullptr, usage);
    }
    if (!option.doubt.empty()) {
        return std::nullopt;
    }
    std::vector<std::size_t> blocked;
    const Hosts spares = add_spares(cluster_, pod_, option, 1, usage, &blocked);
    const Filters filters(setting_, pod_, usage, earlier, next);
    std::optional<Misses> fewest;
    for (const std::size_t host : spares) {
        if (Misses misses = filters.misses(host); !fewest || misses.size() < fewest->size()) {
            fewest = std::move(misses);
        }
    }
    if (fewest && fewest->empty()) {
        return std::nullopt;
    }
    if (!blocked.empty()) {
        return explain_limit(option, cluster_.node(blocked.front()).label(kube::zone_label), usage);
    }
    const std::string& title = cluster_.scaling().pools[option.pool].title;
    if (!fewest) {
        return Prospect{
            .why = {title + " has no zone that the pod's selectors allow together", "change those selectors"},
            .distance = Objection::unselected};
    }
    const Explanation words = fewest->front().filter->explain(fewest->front(), usage, spares);
    return Prospect{.why = {fmt::format("a new node of {} would have {}", title, words.reason), words.cure},
                    .distance = static_cast<int>(fewest->front().distance)};
}

std::optional<Prospect> Provisioning::absent_pool() const {
    const std::vector<Pool>& pools = cluster_.scaling().pools;
    for (const autoscale::PoolLabel& label : autoscale::pool_labels()) {
        const Strings names = label.names_in(pod_.selection);
        Strings present;
        for (auto pool = pools.begin(); pool != pools.end() && !names.empty(); ++pool) {
            if (const std::string* name = pool->common.label(label.key)) {
                append_unique(present, *name);
            }
        }
        if (names.empty() ||
            std::ranges::any_of(names, [&](const std::string& name) { return is_among(name, present); })) {
            continue;
        }
        const std::string subject = fmt::format("{} {}", cluster::title_of(label.kind), enumerate(names));
        const Presence presence = setting_.objects.find(label.kind, names.front()).presence;
        const bool is_described_otherwise = std::ranges::any_of(
            cluster_.snapshot().groups,
            [&](const cluster::NodeGroup& group) { return group.pool.name_label == label.key; });
        if (presence == Presence::Ambiguous) {
            return Prospect{Prospect::Kind::Unknown,
                            {fmt::format("the {}, which the input defines in two ways", subject),
                             "validate one of them"}};
        }
        if (presence == Presence::NotSaved && !is_described_otherwise) {
            return Prospect{Prospect::Kind::Unknown,
                            {fmt::format("the {}, since the snapshot has not saved that kind", subject),
                             label.save_cure()}};
        }
        return Prospect{
            .why = {"the cluster has no " + subject,
                    did_you_mean(names.front(), present,
                                 "create it, or select one that is there: " + first_few(present))},
            .distance = Objection::near};
    }
    return std::nullopt;
}

Prospect Provisioning::nearest_miss(Prospect nearest) const {
    for (std::size_t index = 0; index < options_.size(); ++index) {
        const Pool& pool = cluster_.scaling().pools[index];
        const std::optional<std::vector<Option>>& options = options_[index];
        // The nodes of a pool that cannot grow speak for it.
        if ((pool.is_fixed && pool.size > 0) || (options && !options->empty())) {
            continue;
        }
        if (std::optional<NearMiss> miss =
                PoolMatch(setting_, pod_, terms_, index).nearest(nearest.distance)) {
            nearest = {.why = std::move(miss->why), .distance = miss->distance};
        }
    }
    // The pod names a pool that is not there, and that is as near as a selector gets.
    if (nearest.distance >= Objection::other_pool && nearest.distance < INT_MAX) {
        nearest.distance += Objection::unselected - Objection::other_pool;
    }
    return nearest;
}

Prospect Provisioning::prospect(const Usage& now, const Usage& empty, std::int64_t next) {
    if (!pod_.node_name.empty()) {
        return {};
    }
    if (const Option* option = find_doubtful(now)) {
        return explain_doubt(*option, cluster_.scaling().pools[option->pool].title);
    }
    if (std::optional<Prospect> absent = absent_pool()) {
        return std::move(*absent);
    }
    std::optional<Usage> recycled;
    Prospect nearest;
    for (std::size_t pool = 0; pool < options_.size(); ++pool) {
        const Option* last_failed = nullptr;
        for (const Option& option : options_of(pool)) {
            if (!recycled) {
                recycle_nodes(cluster_, {}, recycled.emplace(empty));
            }
            if (last_failed != nullptr && fails_alike(*last_failed, option)) {
                continue;
            }
            std::optional<Prospect> lasting = obstacle(option, *recycled, &now, 0);
            if (!lasting) {
                Prospect later = obstacle(option, now, nullptr, next).value_or(Prospect());
                later.kind = Prospect::Kind::Later;
                later.hidden = hidden();
                return later;
            }
            last_failed = headroom(option, *recycled) > 0 ? &option : last_failed;
            if (lasting->distance < nearest.distance) {
                nearest = std::move(*lasting);
            }
        }
    }
    nearest = nearest_miss(std::move(nearest));
    nearest.hidden = hidden();
    return nearest;
}

}  // namespace gpuspec::verdict
