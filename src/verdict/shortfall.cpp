// Why replicas are left without a node: for now, for ever, or as far as gpuspec can tell.
#include <fmt/core.h>

#include "provision.hpp"

namespace gpuspec::verdict {
namespace {

constexpr const char* never_headline = "no node can take this pod";

/// The hosts of `now` that were open, or whose nodes would be if they were empty.
Hosts capable_hosts(const Scheduled& scheduled, const Survey& left, const Usage& now,
                    const Survey& when_empty, const Usage& empty) {
    std::set<std::size_t> nodes;
    for (const std::size_t host : when_empty.open) {
        nodes.insert(empty[host].node);
    }
    Hosts capable;
    std::ranges::copy_if(left.eligible, std::back_inserter(capable),
                         [&](std::size_t host) { return nodes.contains(now[host].node); });
    return capable.empty() ? scheduled.open : capable;
}

/// How many more replicas a preemption must let in to be of use.
std::int64_t least_gain(const PodSet& pod_set, std::int64_t placed) {
    return std::max<std::int64_t>(pod_set.gang ? pod_set.gang->pods - placed : 1, 1);
}

std::string busy_headline(const Scheduled& scheduled) {
    return scheduled.placed == 0
               ? "no replica fits now"
               : fmt::format("only {} of {} replicas fit {}", scheduled.placed, scheduled.replicas,
                             scheduled.needs_scale_up ? "after a scale-up" : "now");
}

/// The replicas of the template that have a node already, and need their room too.
std::int64_t count_siblings(const Setting& setting) {
    const auto is_sibling = [&](const cluster::RunningPod& pod) {
        return !pod.node.empty() && !pod.is_terminating && is_own(pod, setting.workload) &&
               !setting.workload.is_replacing(pod) && kube::role_of(pod.labels) == setting.pod_set.role;
    };
    return setting.workload.progress == Progress::Unapplied
               ? 0
               : std::ranges::count_if(setting.cluster.pods_in(setting.namespace_name()), is_sibling);
}

/// Places the replicas on the emptied cluster, to see whether waiting could help them all.
void try_when_empty(Filters& on_empty, const Survey& survey, Provisioning& pools, const Prospect& of_pools,
                    std::int64_t wanted, Crowding& crowding) {
    const Setting& setting = on_empty.setting;
    wanted += count_siblings(setting);
    if (wanted < 2 || setting.pod_set.runs_on_every_node || of_pools.hidden != nullptr ||
        runs_in_waves(setting.workload)) {
        return;
    }
    Placement placement = place(on_empty, survey, wanted);
    const bool may_grow = of_pools.kind != Prospect::Kind::None;
    if (may_grow && placement.placed < wanted) {
        placement.add(pools.grow(on_empty.usage, placement.placed, wanted, on_empty.earlier));
    }
    crowding.is_too_many =
        placement.placed < wanted && placement.tie.empty() && placement.trouble.doubt.empty();
    // An autoscaler may exchange its machines for others that hold more.
    if (crowding.is_too_many && !may_grow) {
        crowding.most_when_empty = placement.placed;
    }
}

/// Whether waiting gets all replicas a node, or of those that run in waves enough to go on.
Ending find_relief(const Filters& filters, Provisioning& pools, const Prospect& of_pools,
                   const Crowding& crowding, std::int64_t placed, std::int64_t wanted) {
    if (crowding.is_too_many) {
        return Ending::Never;
    }
    if (runs_in_waves(filters.setting.workload)) {
        wanted = std::min(placed + least_gain(filters.setting.pod_set, placed), wanted);
    }
    return weigh_waiting(filters, of_pools.kind == Prospect::Kind::None ? nullptr : &pools, crowding.capable,
                         placed, wanted);
}

/// An open question if a node that the pod could use may yet advertise its devices; else empty.
std::string find_coming_plugin(const Filters& filters, const Hosts& eligible) {
    for (const std::size_t host : eligible) {
        if (std::string question =
                filters.resources.find_coming_plugin(filters.setting.objects, filters.usage[host].node);
            !question.empty()) {
            return question;
        }
    }
    return "";
}

Stop busy(const Filters& filters, const Scheduled& scheduled, std::int64_t wanted, const Crowding& crowding,
          const Trouble& trouble) {
    Stop stop{Verdict::Busy, busy_headline(scheduled),
              trouble.abort ? *trouble.abort : explain_busy(filters, crowding)};
    const Preemption preemption =
        trouble.abort ? Preemption() : try_preemption(filters, wanted - scheduled.placed);
    if (preemption.gained >= least_gain(filters.setting.pod_set, scheduled.placed) &&
        !preemption.victims.empty()) {
        stop.after = {Prerequisite::Preemption};
        stop.why.reason +=
            fmt::format("; its priority could evict {}, which makes room for {}",
                        first_few(preemption.victims), count_of(preemption.gained, "more pod"));
        stop.why.cure = "let it preempt those pods, or add nodes";
    }
    return stop;
}

/// The words of two findings, either of which may be empty.
Explanation both(Explanation first, const Explanation& second) {
    first.reason += (first.reason.empty() || second.reason.empty() ? "" : "; ") + second.reason;
    if (first.cure.empty()) {
        first.cure = second.cure;
    }
    return first;
}

void stop_as_unknown(const Explanation& open, const Scheduled& scheduled, const std::string& established,
                     StageResult& result) {
    Stop stop = cannot_tell(open.reason,
                            scheduled.placed > 0
                                ? fmt::format("{} of {} replicas fit", scheduled.placed, scheduled.replicas)
                                : established);
    stop.why.cure = open.cure.empty() ? stop.why.cure : open.cure;
    result.stage = Stage::Autoscaler;
    result.stop = std::move(stop);
}

/// Neither a node nor a pool of the snapshot could ever take the pod.
void stop_for_ever(const Cluster& cluster, const NearMiss& of_nodes, const Prospect& of_pools,
                   Scheduled& scheduled) {
    StageResult& result = scheduled.result;
    const bool is_pool_nearer = !of_pools.why.reason.empty() && (of_pools.distance <= of_nodes.distance ||
                                                                 of_nodes.distance >= Objection::unrelated);
    const NearMiss pools{of_pools.distance, of_pools.why};
    const NearMiss& nearer = is_pool_nearer ? pools : of_nodes;
    const NearMiss& farther = is_pool_nearer ? of_nodes : pools;
    // A pool's nodes fail as its next one would.
    const bool is_echo = is_pool_nearer && of_nodes.distance == pools.distance && !cluster.has_live_nodes();
    Explanation why = !is_echo && (farther.distance < Objection::far ||
                                   (farther.distance < INT_MAX && nearer.distance >= Objection::unrelated))
                          ? both(nearer.why, farther.why)
                          : nearer.why;
    if (const Explanation* hidden = of_pools.hidden) {
        stop_as_unknown(*hidden, scheduled, why.reason, result);
        return;
    }
    why.cure += cluster.scaling().hint.empty() ? "" : "; " + cluster.scaling().hint;
    result.stop = {Verdict::Never,
                   of_pools.why.reason.empty() ? never_headline
                                               : "no node can take this pod, and none would start for it",
                   std::move(why)};
    result.stage = is_pool_nearer ? Stage::Autoscaler : result.stage;
}

/// Puts the limit that is used up, or whatever else holds a pool back, before the nodes' reasons.
void lead_with_pool(Prospect of_pools, bool has_full_nodes, Stop& stop) {
    const Strings& holders = of_pools.held.holders;
    if (!has_full_nodes && stop.after.empty()) {
        stop.why = {holders.empty() ? "" : "the accelerators there are held by " + first_few(holders)};
    }
    stop.why = both(std::move(of_pools.why), stop.why);
}

void stop_for_now(const Filters& filters, const Crowding& crowding, Stop stop, Prospect of_pools,
                  StageResult& result) {
    const Explanation* hidden = of_pools.hidden;
    if (of_pools.kind == Prospect::Kind::Later && !of_pools.why.reason.empty()) {
        const auto is_named = [&](std::size_t host) {
            const cluster::ClusterNode& node = filters.cluster.node(filters.usage[host].node);
            return node.origin || is_among(node.name, of_pools.nodes);
        };
        const bool has_other_nodes = !std::ranges::all_of(crowding.capable, is_named);
        const std::string freeing = crowding.cure(of_pools.held, filters.setting.workload);
        of_pools.why.cure = either(of_pools.why.cure, freeing);
        lead_with_pool(std::move(of_pools), has_other_nodes, stop);
        result.stage = Stage::Autoscaler;
    } else if (of_pools.distance < Objection::far && !of_pools.why.reason.empty()) {
        stop.why.reason += "; " + of_pools.why.reason;
        stop.why.cure += "; for a new node, " + of_pools.why.cure;
    }
    if (hidden != nullptr) {
        result.assumed.push_back("no node comes from " + hidden->reason);
        stop.why.cure += fmt::format("; a node may also come from {}: {}", hidden->reason, hidden->cure);
    }
    result.stop = std::move(stop);
}

}  // namespace

void explain_shortfall(const Filters& filters, Provisioning& pools, std::int64_t wanted,
                       const Trouble& trouble, Scheduled& scheduled) {
    Usage empty = emptied_for(filters.setting, filters.pod);
    Filters on_empty(filters.setting, filters.pod, empty, &filters.usage);
    const Survey left = filters.survey();
    const Survey when_empty = on_empty.survey();
    const Hosts capable = capable_hosts(scheduled, left, filters.usage, when_empty, empty);
    const std::string& doubt = when_empty.trouble.doubt.empty() ? trouble.doubt : when_empty.trouble.doubt;
    StageResult& result = scheduled.result;
    if (capable.empty() && when_empty.trouble.abort) {
        result.stop = {Verdict::Never, never_headline, *when_empty.trouble.abort};
        return;
    }
    if (capable.empty() ? !doubt.empty() && when_empty.has_counted_room
                        : !trouble.doubt.empty() && left.has_counted_room) {
        result.stop = cannot_tell(doubt, "its selectors and tolerations leave " +
                                             count_of(filters.usage.count_nodes(left.eligible), "node"));
        return;
    }
    const bool is_short = scheduled.placed < wanted;
    if (!capable.empty() && !is_short) {
        return;
    }
    if (const std::string plugin = find_coming_plugin(filters, left.eligible); !plugin.empty()) {
        tell_of_idle_devices(filters, left.eligible, result.stop.emplace(cannot_tell(plugin)).why);
        return;
    }
    const bool needs_pools =
        capable.empty() || (!trouble.abort && !filters.setting.pod_set.runs_on_every_node);
    Prospect prospect = needs_pools ? pools.prospect(filters.usage, empty, scheduled.placed) : Prospect();
    if (capable.empty() && prospect.kind == Prospect::Kind::None) {
        result.stage = when_empty.refusing.empty() ? result.stage : Stage::Node;
        stop_for_ever(filters.cluster, explain_never(on_empty), prospect, scheduled);
        return;
    }
    if (prospect.kind == Prospect::Kind::Unknown) {
        stop_as_unknown(prospect.why, scheduled, "no node can take it now", result);
    } else if (is_short) {
        const Explanation without_nodes{"a pool could start a node for one such pod, but not for these",
                                        "check what the replicas demand of each other"};
        Crowding crowding{left.eligible, capable};
        try_when_empty(on_empty, when_empty, pools, prospect, wanted, crowding);
        crowding.relief = find_relief(filters, pools, prospect, crowding, scheduled.placed, wanted);
        stop_for_now(filters, crowding,
                     capable.empty() ? Stop{Verdict::Busy, busy_headline(scheduled), without_nodes}
                                     : busy(filters, scheduled, wanted, crowding, trouble),
                     std::move(prospect), result);
    }
    if (result.stop) {
        tell_of_idle_devices(filters, left.eligible, result.stop->why);
    }
}

}  // namespace gpuspec::verdict
