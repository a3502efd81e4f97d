#include "journey.hpp"

namespace gpuspec::verdict {

const Rule never_schedulable({
    .name = "never-schedulable",
    .summary = "The pods are refused, or would not run even if all other work left",
    .explanation =
        "The verdict `never`: admission or a queue refuses the pod, no node could take it and no pool would "
        "start one, or the pods of a gang cannot "
        "all run at once. Nodes are grouped by the reason that they fail, the nearest miss first.",
    .source = "Kubernetes' scheduler",
    .snapshot = one_gpu_node,
    .failing = "resources: {limits: {nvidia.com/gpu.shared: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
    .fix = "Where a pod asks for one GPU, and the nodes that it selects advertise that only with `.shared` "
           "or only without, writes their key.",
});

const Rule cluster_busy({
    .name = "cluster-busy",
    .severity = Severity::Warning,
    .summary = "The pods would fit if others left, or only some of them fit",
    .explanation = "The verdict `busy`. The message names the pods that hold the nodes, the quota or a "
                   "pool's limit, and "
                   "those that its priority could evict.",
    .source = "Kubernetes' scheduler",
    .snapshot = one_gpu_node,
    .failing = "apiVersion: apps/v1\n"
               "kind: Deployment\n"
               "metadata: {name: serve}\n"
               "spec:\n"
               "  replicas: 2\n"
               "  strategy: {type: Recreate}\n"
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

const Rule fit_unknown({
    .name = "fit-unknown",
    .severity = Severity::Note,
    .summary = "Whether the pod schedules depends on something that gpuspec does not evaluate",
    .explanation = "The verdict `unknown`. The message names what it depends on.",
    .source = "Kubernetes' scheduler",
    .snapshot = one_gpu_node,
    .failing = "spec:\n"
               "  schedulerName: other\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

namespace {

const Rule& rule_of(Verdict verdict) {
    switch (verdict) {
    case Verdict::Never:
        return never_schedulable;
    case Verdict::Busy:
        return cluster_busy;
    case Verdict::Fits:
    case Verdict::Unknown:
        break;
    }
    return fit_unknown;
}

/// Where nothing stops the pods, what is not evaluated still may.
std::optional<StageResult> open_questions(const Journey& journey) {
    StageResult open;
    for (const StageResult& result : journey.results) {
        if (open.unknowns.empty()) {
            open.stage = result.stage;
        }
        for (const std::string& unknown : result.unknowns) {
            append_unique(open.unknowns, unknown);
        }
    }
    if (open.unknowns.empty()) {
        return std::nullopt;
    }
    Strings established;
    if (!journey.ticket.established.empty()) {
        established.push_back(journey.ticket.established);
    }
    if (journey.scheduled.needs_scale_up) {
        established.emplace_back("the GPUs fit after a scale-up");
    } else if (const std::int64_t nodes = journey.scheduled.node_count; nodes > 0) {
        established.push_back("the GPUs fit on " + count_of(nodes, "node"));
    }
    open.stop = cannot_tell(enumerate(open.unknowns, "and"), join(established, ", and "));
    return open;
}

}  // namespace

Stop cannot_tell(const std::string& subject, const std::string& established) {
    return {Verdict::Unknown,
            "cannot tell whether it schedules",
            {(established.empty() ? "" : established + "; ") + "it depends on " + subject,
             "check that in the cluster, or add what the snapshot lacks"}};
}

const StageResult* Journey::deciding() const {
    for (const Verdict verdict : {Verdict::Never, Verdict::Busy, Verdict::Unknown}) {
        for (const StageResult& result : results) {
            if (result.stop && result.stop->verdict == verdict) {
                return &result;
            }
        }
    }
    return nullptr;
}

Judgement conclude(const Journey& journey, Diagnostics& diagnostics) {
    const PodSet& pod_set = journey.setting.pod_set;
    const Scheduled& scheduled = journey.scheduled;
    Judgement judgement{.object = pod_set.object.value_or(journey.setting.workload.object),
                        .path = pod_set.path,
                        .role = pod_set.role,
                        .queue = journey.ticket.place,
                        .replicas = scheduled.replicas,
                        .placed = scheduled.placed,
                        .node_count = scheduled.node_count,
                        .nodes = scheduled.node_names};
    Diagnostics found;
    const std::optional<StageResult> decision =
        journey.deciding() != nullptr ? *journey.deciding() : open_questions(journey);
    if (decision && decision->stop) {
        const Stop& stop = *decision->stop;
        judgement.verdict = stop.verdict;
        judgement.stage = decision->stage;
        judgement.after = stop.after;
        judgement.reason = stop.why.reason;
        if (!stop.is_echo) {
            found.push_back(
                diagnose(rule_of(stop.verdict), {}, stop.headline + ": " + stop.why.reason, stop.why.cure));
        }
    }
    if (judgement.verdict == Verdict::Never) {
        judgement.placed = 0;
    } else if (judgement.verdict == Verdict::Fits && scheduled.needs_scale_up) {
        judgement.after = {Prerequisite::ScaleUp};
        judgement.new_nodes = scheduled.new_nodes;
    }
    for (const StageResult& result : journey.results) {
        for (const std::string& assumed : result.assumed) {
            append_unique(judgement.assumed, assumed);
        }
        if (judgement.verdict != Verdict::Never) {
            append(found, result.warnings);
        }
        if (judgement.verdict == Verdict::Fits) {
            append(found, result.warnings_if_fits);
        }
    }
    for (Diagnostic& diagnostic : found) {
        diagnostic.position = pod_set.position;
        diagnostic.object = judgement.object;
        if (!pod_set.role.empty()) {
            diagnostic.message.insert(0, pod_set.role + ": ");
        }
    }
    append(diagnostics, std::move(found));
    return judgement;
}

}  // namespace gpuspec::verdict
