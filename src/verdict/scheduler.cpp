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

Stop never(const Filters& filters, const std::optional<Explanation>& abort, Usage& empty) {
    Explanation why = abort ? *abort : explain_never(filters, empty);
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

/// Tells `never` from `busy` by trying the empty cluster. Nothing if no replica is wanted, and one could run.
std::optional<Stop> explain_shortfall(const Filters& filters, const Scheduled& scheduled,
                                      const Trouble& trouble, Usage& now, Usage& empty) {
    const Survey left = filters.survey(now);
    const Survey when_empty = filters.survey(empty);
    const Hosts capable = capable_hosts(scheduled, left, now, when_empty, empty);
    const std::string& doubt = when_empty.trouble.doubt.empty() ? trouble.doubt : when_empty.trouble.doubt;
    if (capable.empty()) {
        const bool is_certain = when_empty.trouble.abort || doubt.empty() || !when_empty.has_counted_room;
        return is_certain ? never(filters, when_empty.trouble.abort, empty) : cannot_tell(doubt);
    }
    if (!trouble.doubt.empty() && left.has_counted_room) {
        return cannot_tell(doubt);
    }
    if (scheduled.placed == scheduled.replicas) {
        return std::nullopt;
    }
    return Stop{Verdict::Busy,
                scheduled.placed == 0
                    ? "no replica fits now"
                    : fmt::format("only {} of {} replicas fit now", scheduled.placed, scheduled.replicas),
                trouble.abort ? *trouble.abort : explain_busy(filters, capable, now)};
}

Strings open_questions(const Filters& filters, const Placement& placement, const Trouble& trouble) {
    Strings questions = filters.pod.unevaluated;
    if (!trouble.doubt.empty()) {
        questions.push_back(trouble.doubt);
    }
    if (placement.depends_on_first_node) {
        questions.emplace_back(
            "the node that the first replica gets, since the others must follow the claim that they share, "
            "and not every node has room for all");
    }
    for (const cluster::RunningPod* pod : filters.cluster.pods_that_repel()) {
        if (std::ranges::any_of(pod->repelled, [&](const kube::Term& term) {
                return kube::matches(term, filters.pod.labels);
            })) {
            questions.push_back("the anti-affinity of the running pod " + pod->title());
            break;
        }
    }
    return questions;
}

}  // namespace

Scheduled schedule(const Setting& setting, const Pod& pod, Usage& now, Usage& empty) {
    const PodSet& pod_set = setting.pod_set;
    if (!pod.unreadable.empty()) {
        return {.result = {cannot_tell(pod.unreadable)}, .replicas = pod_set.replicas.value};
    }
    const Filters filters(setting, pod);
    Survey survey = filters.survey(now);
    Scheduled scheduled{
        .replicas = pod_set.runs_on_every_node ? now.count_nodes(survey.eligible) : pod_set.replicas.value,
        .node_count = now.count_nodes(survey.open),
        .node_names = setting.cluster.first_names(now, survey.open, most_named_nodes),
        .open = survey.open,
        .refusing = survey.refusing};
    const Placement placement = place(filters, setting.workload.object, survey.open, scheduled.replicas,
                                      pod_set.runs_on_every_node ? 1 : INT64_MAX, now);
    scheduled.placed = placement.placed;
    survey.trouble.add(placement.trouble);

    StageResult& result = scheduled.result;
    if (scheduled.placed < scheduled.replicas || survey.open.empty()) {
        result.stop = explain_shortfall(filters, scheduled, survey.trouble, now, empty);
    }
    result.unknowns = open_questions(filters, placement, survey.trouble);
    if (!result.stop && pod_set.stalls_without_spare && filters.survey(now).open.empty()) {
        result.warnings_if_fits.push_back(diagnose(
            rolling_update_stalls, {},
            "the replicas leave no room for one more, so a rolling update would wait for ever for its first "
            "new pod",
            "set strategy.rollingUpdate to {maxSurge: 0, maxUnavailable: 1}, or strategy.type to Recreate"));
    }
    return scheduled;
}

}  // namespace gpuspec::verdict
