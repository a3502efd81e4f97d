#include "occupants.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict {
namespace {

/// What a user would stop to be rid of the pod.
std::string title_of_work(const cluster::RunningPod& pod) {
    const std::string owner = kube::top_owner(pod.owners);
    return owner.empty() ? "Pod/" + pod.name : owner;
}

/// The first few of others' work that ends so, as "A or B"; may be empty.
std::string name_work(const Occupancy& held, Ending ending, const Workload& workload) {
    Strings names;
    for (const cluster::RunningPod* pod : held.occupants) {
        if (names.size() <= most_names && !is_own(*pod, workload) && ending_of(*pod) == ending) {
            append_unique(names, title_of_work(*pod));
        }
    }
    for (const Work& work : held.other_work) {
        if (names.size() <= most_names && work.ending == ending && !work.title.empty()) {
            append_unique(names, work.title);
        }
    }
    if (names.size() > most_names) {
        names.back() = "others";
    }
    return enumerate(names);
}

}  // namespace

bool is_own(const cluster::RunningPod& pod, const Workload& workload) {
    return pod.namespace_name == workload.object.namespace_name &&
           is_among(workload.object.title(), pod.owners);
}

bool runs_in_waves(const Workload& workload) {
    return is_among(workload.object.kind, std::array{"Job", "CronJob"});
}

Ending ending_of(const cluster::RunningPod& pod) {
    if (pod.tenure != cluster::Tenure::Passing) {
        return Ending::Never;
    }
    if (pod.is_terminating || (pod.owners.empty() && pod.quota_traits.has_deadline)) {
        return Ending::Certain;
    }
    if (pod.is_service()) {
        return Ending::Never;
    }
    // JupyterHub's servers have no owner, and run until their user or a culler stops them.
    if (pod.owners.empty()) {
        return kube::value_of(pod.labels, "component") == "singleuser-server" ? Ending::Possible
                                                                              : Ending::Certain;
    }
    return kube::ending_of(pod.owners, pod.labels);
}

Ending ending_of(const cluster::RunningPod& pod, const Workload& workload) {
    if (pod.is_terminating || !is_own(pod, workload)) {
        return ending_of(pod);
    }
    // A Job runs in waves, unless its pods are numbered and so may wait for each other.
    return runs_in_waves(workload) && !pod.labels.contains("batch.kubernetes.io/job-completion-index")
               ? Ending::Certain
               : Ending::Never;
}

Work work_of(const Node& object, const Cluster& cluster) {
    const Strings owners = kube::owners_of(object["metadata"]);
    if (const cluster::RunningPod* pod =
            !owners.empty() && owners.front().starts_with("Pod/")
                ? cluster.find_pod(kube::namespace_of(object), owners.front().substr(4))
                : nullptr) {
        return {title_of_work(*pod), ending_of(*pod)};
    }
    return {kube::top_owner(owners), kube::ending_of(owners, {})};
}

void Tally::add(Ending ending, Quantity amount) {
    certain_ += ending == Ending::Certain ? amount : Quantity();
    possible_ += ending != Ending::Never ? amount : Quantity();
    all_ += amount;
}

void Tally::add_rest(Ending ending, Quantity total) {
    add(ending, std::max(total - all_, Quantity()));
}

Ending Tally::frees(Quantity lacking) const {
    if (lacking <= certain_) {
        return Ending::Certain;
    }
    return lacking <= possible_ ? Ending::Possible : Ending::Never;
}

void Occupancy::add(Occupancy more) {
    for (std::string& holder : more.holders) {
        append_unique(holders, std::move(holder));
    }
    std::ranges::copy(more.occupants, std::back_inserter(occupants));
    std::ranges::move(more.other_work, std::back_inserter(other_work));
    for (std::string& claim : more.unused_claims) {
        append_unique(unused_claims, std::move(claim));
    }
}

std::string Occupancy::cure(Ending relief, const Workload& workload) const {
    if (relief == Ending::Certain) {
        return occupants.empty() ? "wait for that work to end" : "wait for those pods to end";
    }
    if (std::ranges::any_of(occupants, [&](const cluster::RunningPod* pod) {
            return is_own(*pod, workload) && workload.is_replacing(*pod);
        })) {
        return "let the old pods go first, with strategy.rollingUpdate {maxSurge: 0, maxUnavailable: 1}";
    }
    if (relief == Ending::Possible) {
        const std::string names = name_work(*this, Ending::Possible, workload);
        return stop_or_wait(names.empty() ? "the work that holds it" : names);
    }
    const std::string services = name_work(*this, Ending::Never, workload);
    return either(unused_claims.empty()
                      ? ""
                      : fmt::format("delete the claim {}, which no pod uses", first_few(unused_claims, "or")),
                  services.empty()
                      ? ""
                      : fmt::format("stop or scale down {}, whose pods do not end by themselves", services));
}

std::string stop_or_wait(std::string_view work) {
    return fmt::format("stop or scale down {}, or wait if you know that it ends by itself", work);
}

}  // namespace gpuspec::verdict
