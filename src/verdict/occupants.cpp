#include "occupants.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict {
namespace {

bool is_own(const cluster::RunningPod& pod, const Workload& workload) {
    return pod.namespace_name == workload.object.namespace_name &&
           is_among(workload.object.title(), pod.owners);
}

}  // namespace

bool may_end(const cluster::RunningPod& pod, const Workload& workload) {
    if (pod.is_terminating || !is_own(pod, workload)) {
        return !pod.is_service();
    }
    // A Job runs in waves, unless its pods are numbered and so may wait for each other.
    return is_among(workload.object.kind, std::array{"Job", "CronJob"}) &&
           !pod.labels.contains("batch.kubernetes.io/job-completion-index");
}

bool Occupancy::frees_itself(const Workload& workload) const {
    return !holders.empty() && !needs_more &&
           (occupants.empty() || std::ranges::any_of(occupants, [&](const cluster::RunningPod* pod) {
                return may_end(*pod, workload);
            }));
}

std::string Occupancy::cure(const Workload& workload) const {
    if (frees_itself(workload)) {
        return "wait for those pods to end";
    }
    Strings services;
    for (const cluster::RunningPod* pod : occupants) {
        if (is_own(*pod, workload) && workload.is_replacing(*pod)) {
            return "let the old pods go first, with strategy.rollingUpdate {maxSurge: 0, maxUnavailable: 1}";
        }
        if (pod->is_service() && !is_own(*pod, workload) && services.size() <= most_names) {
            append_unique(services, pod->owners.empty() ? "Pod/" + pod->name : kube::top_owner(pod->owners));
        }
    }
    if (services.size() > most_names) {
        services.back() = "others";
    }
    return services.empty() ? ""
                            : fmt::format("stop or scale down {}, whose pods do not end by themselves",
                                          enumerate(services));
}

}  // namespace gpuspec::verdict
