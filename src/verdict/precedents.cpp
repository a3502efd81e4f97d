#include "precedents.hpp"

namespace gpuspec::verdict {
namespace {

/// Each workload is compared with all of them.
constexpr std::size_t most_precedents = 64;

Workload without_identity(Workload workload) {
    workload.object = {.kind = workload.object.kind, .namespace_name = workload.object.namespace_name};
    workload.submission.labels.clear();
    workload.submission.annotations.clear();
    for (PodSet& pod_set : workload.pod_sets) {
        pod_set.position = {};
        pod_set.pod.labels.clear();
    }
    return workload;
}

bool fits_plainly(const Row& row) {
    return row.judgement.verdict == Verdict::Fits && row.findings.empty();
}

}  // namespace

bool is_interchangeable(const Scene& scene, const Queues& queues, const Workload& workload) {
    const auto stands_alone = [&](const PodSet& pod_set) {
        const Pod& pod = pod_set.pod;
        return !pod_set.object && !pod_set.runs_on_every_node && pod.claims.empty() && pod.volumes.empty() &&
               pod.affinity.empty() && pod.anti_affinity.empty() && pod.spread.empty() &&
               scene.cluster.pod_index().repelling(pod.labels).empty();
    };
    return std::ranges::all_of(workload.pod_sets, stands_alone) && !queues.take(workload) &&
           scene.cluster.pods_of(workload.object).empty();
}

std::vector<Row> Precedents::follow(const Workload& workload, const spec::StatedTarget& target,
                                    const Trial& trial) {
    Workload nameless = without_identity(workload);
    const auto known = std::ranges::find_if(
        latest_, [&](const Precedent& each) { return each.nameless == nameless && each.target == target; });
    if (known != latest_.end()) {
        std::vector<Row> rows = known->rows;
        for (Row& row : rows) {
            row.judgement.object = workload.object;
        }
        return rows;
    }
    std::vector<Row> rows = trial(workload);
    if (std::ranges::all_of(rows, fits_plainly)) {
        latest_.push_front({std::move(nameless), target, rows});
        latest_.resize(std::min(latest_.size(), most_precedents));
    }
    return rows;
}

}  // namespace gpuspec::verdict
