#include "gpuspec/verdict/judge.hpp"

#include "stages.hpp"

namespace gpuspec::verdict {

const Rule never_schedulable({
    .name = "never-schedulable",
    .summary = "No node of the snapshot could take the pod, even if it were empty",
    .explanation =
        "The verdict `never`. Nodes are grouped by the reason that they fail, the nearest miss first.",
    .source = "Kubernetes' scheduler",
    .snapshot = one_gpu_node,
    .failing = "resources: {limits: {nvidia.com/gpu: 2}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule cluster_busy({
    .name = "cluster-busy",
    .severity = Severity::Warning,
    .summary = "The pods would fit if others left, or only some of them fit",
    .explanation = "The verdict `busy`. The message names the pods that hold what is lacking.",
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

struct Answer {
    std::vector<Judgement> judgements;
    Diagnostics diagnostics;
};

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

/// The one place where the stages' results become a verdict. A stop wins over what is unknown.
std::optional<Stop> conclude(const std::vector<StageResult>& results) {
    Strings unknowns;
    for (const StageResult& result : results) {
        if (result.stop) {
            return result.stop;
        }
        std::ranges::copy(result.unknowns, std::back_inserter(unknowns));
    }
    return unknowns.empty() ? std::nullopt : std::optional(cannot_tell(enumerate(unknowns, "and")));
}

/// Takes the pods of one template through the stages, and returns the result of each that they reach.
std::vector<StageResult> follow(const Setting& setting, Usage& now, Usage& empty, Judgement& judgement) {
    std::vector<StageResult> results;
    Pod pod = setting.pod_set.pod;
    for (const auto stage : {admit, enqueue}) {
        Passage passage = stage(setting, std::move(pod));
        pod = std::move(passage.pod);
        if (results.emplace_back(std::move(passage.result)).stop) {
            return results;
        }
    }
    const Scheduled scheduled = schedule(setting, pod, now, empty);
    judgement.replicas = scheduled.replicas;
    judgement.placed = scheduled.placed;
    judgement.node_count = scheduled.node_count;
    judgement.nodes = scheduled.node_names;
    results.push_back(scheduled.result);
    if (!scheduled.result.stop || scheduled.result.stop->verdict != Verdict::Never) {
        results.push_back(start_on_node(setting, pod, scheduled, now));
    }
    return results;
}

Answer judge_workload(const Cluster& cluster, const Input& input, const Workload& workload, Usage& now,
                      Usage& empty) {
    const ObjectRef& object = workload.object;
    std::vector<kube::ClaimKey> claims;
    for (const PodSet& pod_set : workload.pod_sets) {
        std::ranges::copy(pod_set.pod.claims, std::back_inserter(claims));
    }
    cluster.release(object, claims, now);

    Answer answer;
    for (const PodSet& pod_set : workload.pod_sets) {
        Judgement judgement{.file = pod_set.position.file,
                            .kind = object.kind,
                            .namespace_name = object.namespace_name,
                            .name = object.name,
                            .path = pod_set.path,
                            .verdict = Verdict::Fits,
                            .replicas = pod_set.replicas.value};
        const std::vector<StageResult> results =
            follow({cluster, input, workload, pod_set}, now, empty, judgement);
        if (!pod_set.wants_accelerator) {
            continue;
        }
        Diagnostics found;
        if (const std::optional<Stop> stop = conclude(results)) {
            judgement.verdict = stop->verdict;
            judgement.reason = stop->why.reason;
            found.push_back(diagnose(rule_of(stop->verdict), {}, stop->headline + ": " + stop->why.reason,
                                     stop->why.cure));
        }
        for (const StageResult& result : results) {
            append(found, result.warnings);
            if (judgement.verdict == Verdict::Fits) {
                append(found, result.warnings_if_fits);
            }
        }
        for (Diagnostic& diagnostic : found) {
            diagnostic.position = pod_set.position;
            diagnostic.object = object;
        }
        append(answer.diagnostics, std::move(found));
        answer.judgements.push_back(std::move(judgement));
    }
    return answer;
}

/// For each object, in the order in which they first appear, the indices of all its definitions.
std::vector<std::vector<std::size_t>> group_definitions(const std::vector<Workload>& workloads) {
    std::vector<std::vector<std::size_t>> groups;
    std::map<std::string, std::size_t> group_of;
    for (std::size_t index = 0; index < workloads.size(); ++index) {
        const ObjectRef& object = workloads[index].object;
        const std::string key = workloads[index].has_own_name ? object.namespace_name + "/" + object.title()
                                                              : std::to_string(index);
        const auto [entry, is_new] = group_of.try_emplace(key, groups.size());
        (is_new ? groups.emplace_back() : groups[entry->second]).push_back(index);
    }
    return groups;
}

}  // namespace

Stop cannot_tell(const std::string& subject) {
    return {Verdict::Unknown,
            "cannot tell whether it schedules",
            {"it depends on " + subject, "gpuspec does not evaluate that; check it in the cluster"}};
}

std::vector<Judgement> Judge::judge(const std::vector<Workload>& workloads, const Input& input,
                                    Diagnostics& diagnostics) {
    std::vector<Answer> answers(workloads.size());
    std::size_t done = 0;
    Usage trial;
    for (const std::vector<std::size_t>& definitions : group_definitions(workloads)) {
        for (const std::size_t index : definitions) {
            // Of an object that is listed twice, only the last definition stays in the cluster.
            if (company_ == Company::Together && index == definitions.back()) {
                answers[index] = judge_workload(cluster_, input, workloads[index], now_, empty_);
            } else if (workloads[index].wants_accelerator()) {
                trial = now_;
                answers[index] = judge_workload(cluster_, input, workloads[index], trial, empty_);
            }
            if (input.on_progress) {
                input.on_progress(++done);
            }
        }
    }
    std::vector<Judgement> judgements;
    for (Answer& answer : answers) {
        std::ranges::move(answer.judgements, std::back_inserter(judgements));
        append(diagnostics, std::move(answer.diagnostics));
    }
    return judgements;
}

}  // namespace gpuspec::verdict
