// The verdicts on a cluster's own waiting work: one for each owner and role.
#include <fmt/core.h>

#include "journey.hpp"

namespace gpuspec::verdict {
namespace {

const Rule no_obstacle({
    .name = "no-obstacle",
    .severity = Severity::Note,
    .summary = "Work of the cluster waits, and nothing is in its way",
    .explanation =
        "Under `--pending`: it waits for a node that a pool can start, or the cluster has yet to look "
        "at it. Where the cluster gives a reason that gpuspec cannot explain, the verdict is "
        "`unknown` instead.",
    .source = "gpuspec itself",
    .command = "validate --pending --cluster -",
    .failing = "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
               "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}}\n"
               "---\napiVersion: v1\nkind: Pod\nmetadata: {name: train}\n"
               "spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}\n"
               "status: {phase: Pending}\n",
    .passing =
        "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
        "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}}\n"
        "---\napiVersion: v1\nkind: Pod\nmetadata: {name: train}\n"
        "spec: {nodeName: gpu-a, containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}\n"
        "status: {phase: Running}\n",
});

/// Where the cluster keeps work that has come so far.
Stage stage_of(Progress progress) {
    switch (progress) {
    case Progress::Creating:
        return Stage::Admission;
    case Progress::Queued:
    case Progress::Gated:
        return Stage::Queue;
    case Progress::Bound:
        return Stage::Node;
    case Progress::Unapplied:
    case Progress::Unscheduled:
        break;
    }
    return Stage::Scheduler;
}

/// A controller may be about to create its pods, and a pod that has a node about to start.
bool is_worth_telling(const Row& row, Progress progress) {
    const bool may_be_on_its_way = progress == Progress::Creating || progress == Progress::Bound;
    return !may_be_on_its_way || !row.reported.empty() ||
           (row.judgement.stage == stage_of(progress) && row.judgement.verdict != Verdict::Unknown);
}

/// Adds the cluster's own reason where gpuspec has none, or has one only for a later stage.
void add_reported(const Cluster& cluster, Progress progress, Row& row) {
    Judgement& judgement = row.judgement;
    const std::string quoted = row.reported.empty() ? "the cluster gives no reason"
                                                    : fmt::format("the cluster says \"{}\"", row.reported);
    if (judgement.verdict != Verdict::Fits) {
        const bool misses_refusal = progress == Progress::Creating && judgement.stage != Stage::Admission;
        if (!row.reported.empty() && (judgement.verdict == Verdict::Unknown || misses_refusal)) {
            judgement.reason += "; " + quoted;
            if (!row.findings.empty()) {
                row.findings.front().message += "; " + quoted;
            }
        }
        return;
    }
    const auto is_starting = [&](const std::string& name) {
        const std::optional<std::size_t> node = cluster.find_node(name);
        return node && cluster.node(*node).is_starting;
    };
    const bool awaits_node = !judgement.after.empty() ||
                             (!judgement.nodes.empty() && std::ranges::all_of(judgement.nodes, is_starting));
    const bool is_unexplained = !row.reported.empty() && !awaits_node;
    const std::string reason = fmt::format("gpuspec finds no obstacle{}; {}",
                                           awaits_node ? " once a new node has started" : "", quoted);
    if (is_unexplained) {
        judgement.verdict = Verdict::Unknown;
        judgement.stage = stage_of(progress);
        judgement.reason = reason;
    }
    Diagnostic finding = diagnose(is_unexplained ? fit_unknown : no_obstacle, {},
                                  (judgement.role.empty() ? "" : judgement.role + ": ") + reason,
                                  fmt::format("if it goes on waiting, read {}'kubectl get events -n {}'",
                                              awaits_node ? "the autoscaler's log and " : "",
                                              shell_word(judgement.object.namespace_name)));
    finding.object = judgement.object;
    row.findings.insert(row.findings.begin(), std::move(finding));
}

/// The row that stands for others is the worst, and of equals the one that tells why.
std::pair<int, bool> weight_of(const Row& row) {
    constexpr std::array order{Verdict::Fits, Verdict::Unknown, Verdict::Busy, Verdict::Never};
    return {std::ranges::find(order, row.judgement.verdict) - order.begin(), !row.findings.empty()};
}

void merge(Row row, Row& into) {
    const std::int64_t replicas = into.judgement.replicas + row.judgement.replicas;
    const std::int64_t placed = into.judgement.placed + row.judgement.placed;
    if (weight_of(row) > weight_of(into)) {
        std::swap(row, into);
    }
    into.judgement.replicas = replicas;
    into.judgement.placed = placed;
    if (into.judgement.verdict != Verdict::Fits) {
        return;
    }
    for (const ScaleUp& step : row.judgement.new_nodes) {
        std::vector<ScaleUp>& steps = into.judgement.new_nodes;
        const auto same = std::ranges::find_if(steps, [&](const ScaleUp& each) {
            return each.pool == step.pool && each.machine == step.machine;
        });
        if (same != steps.end()) {
            same->count += step.count;
        } else {
            steps.push_back(step);
        }
        into.judgement.after = row.judgement.after;
    }
}

}  // namespace

std::vector<Judgement> Judge::judge_waiting(const std::vector<Workload>& waiting, const Input& input,
                                            Diagnostics& diagnostics) {
    const KnownObjects objects(cluster_.snapshot().objects, input.objects);
    const Scene scene{cluster_, input, objects, waiting};
    const Queues queues(scene);
    std::vector<Row> rows;
    std::map<std::tuple<std::string, std::string, std::string>, std::size_t> row_of;
    Usage trial;
    for (std::size_t index = 0; index < waiting.size(); ++index) {
        const Workload& workload = waiting[index];
        if (index == 0 || workload.object.identity() != waiting[index - 1].object.identity()) {
            trial = company_ == Company::Alone ? now_ : Usage();
        }
        for (Row& row : judge_workload(scene, queues, workload, company_ == Company::Alone ? trial : now_)) {
            if (!is_worth_telling(row, workload.progress)) {
                continue;
            }
            add_reported(cluster_, workload.progress, row);
            const auto [entry, is_new] = row_of.try_emplace(
                {workload.object.namespace_name, workload.object.title(), row.judgement.role}, rows.size());
            if (is_new) {
                rows.push_back(std::move(row));
            } else {
                merge(std::move(row), rows[entry->second]);
            }
        }
        if (input.on_progress) {
            input.on_progress(index + 1);
        }
    }
    std::vector<Judgement> judgements;
    for (Row& row : rows) {
        for (Diagnostic& finding : row.findings) {
            finding.message.insert(0,
                                   fmt::format("{} waiting in {}: ", count_of(row.judgement.replicas, "pod"),
                                               row.judgement.object.namespace_name));
        }
        append(diagnostics, std::move(row.findings));
        judgements.push_back(std::move(row.judgement));
    }
    return judgements;
}

}  // namespace gpuspec::verdict
