#include <fmt/core.h>

#include "filters.hpp"

namespace gpuspec::verdict {
namespace {

const Rule rolling_update_stalls({
    .name = "rolling-update-stalls",
    .severity = Severity::Warning,
    .summary = "A rolling update has no spare GPU for its first new pod",
    .explanation =
        "With fewer than four replicas, the default strategy stops no old pod until a new one is ready, and "
        "the new one waits for the GPU of an old one.",
    .source = "Kubernetes' Deployment controller",
    .snapshot = one_gpu_node,
    .failing = "apiVersion: apps/v1\n"
               "kind: Deployment\n"
               "metadata: {name: serve}\n"
               "spec:\n"
               "  selector: {matchLabels: {app: serve}}\n"
               "  template:\n"
               "    metadata: {labels: {app: serve}}\n"
               "    spec:\n"
               "      containers:\n"
               "      - {name: main, image: example.com/serve:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .passing = "apiVersion: apps/v1\n"
               "kind: Deployment\n"
               "metadata: {name: serve}\n"
               "spec:\n"
               "  strategy: {type: Recreate}\n"
               "  selector: {matchLabels: {app: serve}}\n"
               "  template:\n"
               "    metadata: {labels: {app: serve}}\n"
               "    spec:\n"
               "      containers:\n"
               "      - {name: main, image: example.com/serve:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
});

constexpr std::size_t most_named_nodes = 20;

Stop never(const Filters& filters, const std::optional<Explanation>& abort) {
    Explanation why = abort ? *abort : explain_never(filters);
    if (!abort && std::ranges::any_of(filters.cluster.nodes(), &cluster::ClusterNode::shows_autoscaler)) {
        why.cure +=
            "; the nodes show signs of an autoscaler, and a snapshot cannot show a pool that has scaled "
            "to zero: describe such a pool under pools in a config file, and pass that with a second "
            "--cluster";
    }
    return {Verdict::Never, "no node can take this pod", std::move(why)};
}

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

Stop busy(const Filters& filters, const Scheduled& scheduled, std::int64_t wanted, const Hosts& capable,
          const Trouble& trouble) {
    Stop stop{Verdict::Busy,
              scheduled.placed == 0
                  ? "no replica fits now"
                  : fmt::format("only {} of {} replicas fit now", scheduled.placed, scheduled.replicas),
              trouble.abort ? *trouble.abort : explain_busy(filters, capable)};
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

/// Tells `never` from `busy` by trying the emptied cluster. No stop if no more replicas are wanted, and one
/// could run.
void explain_shortfall(const Filters& filters, std::int64_t wanted, const Trouble& trouble,
                       Scheduled& scheduled) {
    Usage empty = emptied_for(filters.setting, filters.pod);
    const Filters on_empty(filters.setting, filters.pod, empty, &filters.usage);
    const Survey left = filters.survey();
    const Survey when_empty = on_empty.survey();
    const Hosts capable = capable_hosts(scheduled, left, filters.usage, when_empty, empty);
    const std::string& doubt = when_empty.trouble.doubt.empty() ? trouble.doubt : when_empty.trouble.doubt;
    StageResult& result = scheduled.result;
    if (capable.empty() && (when_empty.trouble.abort || doubt.empty() || !when_empty.has_counted_room)) {
        result.stop = never(on_empty, when_empty.trouble.abort);
        if (!when_empty.refusing.empty()) {
            result.stage = Stage::Node;
        }
    } else if (capable.empty() || (!trouble.doubt.empty() && left.has_counted_room)) {
        result.stop = cannot_tell(doubt, "its selectors and tolerations leave " +
                                             count_of(filters.usage.count_nodes(left.eligible), "node"));
    } else if (scheduled.placed < wanted) {
        result.stop = busy(filters, scheduled, wanted, capable, trouble);
    }
}

/// A volume that is made before any node is chosen may come to stand in a zone without room.
bool may_miss_zone(const Filters& filters, const Binding& binding, const Hosts& open) {
    if (!binding.is_immediate || !binding.is_provisioned || binding.bound) {
        return false;
    }
    const auto& zones = filters.cluster.domains(std::string(kube::zone_label));
    std::set<std::optional<std::int32_t>> without_room;
    for (std::size_t node = 0; node < zones.size(); ++node) {
        if (zones[node] && filters.cluster.nodes()[node].meets(binding.allowed)) {
            without_room.insert(zones[node]);
        }
    }
    for (const std::size_t host : open) {
        without_room.erase(zones[filters.usage[host].node]);
    }
    return !without_room.empty();
}

/// What the filters could not evaluate for the first replica.
void note_open_questions(const Filters& filters, const Hosts& open, StageResult& result) {
    result.unknowns = filters.pod.unevaluated;
    std::ranges::copy(filters.pod_affinity.doubts(), std::back_inserter(result.unknowns));
    for (const Binding& binding : filters.volumes.bindings()) {
        if (!binding.doubt.empty()) {
            append_unique(result.unknowns, binding.doubt);
        } else if (may_miss_zone(filters, binding, open)) {
            result.unknowns.push_back(
                fmt::format("the zone in which the volume of the claim {} is made, since its class does not "
                            "wait for the pod",
                            binding.claim));
        }
        if (binding.doubt.empty() && binding.is_shared && filters.setting.pod_set.replicas.value > 1) {
            result.assumed.push_back(fmt::format(
                "the volume of the claim {} can be attached to the nodes of all replicas", binding.claim));
        }
    }
    if (!filters.cluster.snapshot().has_pods) {
        result.assumed.push_back(not_saved("no running pods"));
    }
}

}  // namespace

Scheduled schedule(const Setting& setting, const Pod& pod, std::int64_t admitted, Usage& now) {
    const PodSet& pod_set = setting.pod_set;
    if (!pod.unreadable.empty()) {
        return {.result = {Stage::Scheduler, cannot_tell(pod.unreadable)},
                .replicas = pod_set.replicas.value};
    }
    Filters filters(setting, pod, now);
    Survey survey = filters.survey();
    Scheduled scheduled{
        .result = {Stage::Scheduler},
        .replicas = pod_set.runs_on_every_node ? now.count_nodes(survey.eligible) : pod_set.replicas.value,
        .node_count = now.count_nodes(survey.open),
        .node_names = setting.cluster.first_names(now, survey.open, most_named_nodes),
        .open = survey.open,
        .refusing = survey.refusing};
    StageResult& result = scheduled.result;
    note_open_questions(filters, survey.open, result);

    const std::int64_t wanted = std::min(scheduled.replicas, admitted);
    const Placement placement = place(filters, survey, wanted);
    scheduled.placed = placement.placed;
    survey.trouble.add(placement.trouble);
    if (scheduled.placed < wanted || survey.open.empty()) {
        explain_shortfall(filters, wanted, survey.trouble, scheduled);
    }
    if (!survey.trouble.doubt.empty()) {
        result.unknowns.push_back(survey.trouble.doubt);
    }
    if (!placement.tie.empty()) {
        result.unknowns.push_back(
            fmt::format("the node that the first replica gets, since {}", placement.tie));
    }
    if (!result.stop && pod_set.stalls_without_spare && filters.survey().open.empty()) {
        result.warnings_if_fits.push_back(diagnose(
            rolling_update_stalls, {},
            "the replicas leave no room for one more, so a rolling update would wait for ever for its first "
            "new pod",
            "set strategy.rollingUpdate to {maxSurge: 0, maxUnavailable: 1}, or strategy.type to Recreate"));
    }
    return scheduled;
}

}  // namespace gpuspec::verdict
