// What a running pod belongs to.
#include "gpuspec/kube/ending.hpp"
#include "kind_readers.hpp"

namespace gpuspec::kube {
namespace {

/// A CronJob counts from 1970, and was past the numbers that look like a date before Kubernetes existed.
bool is_minute_of_schedule(std::string_view suffix) {
    return suffix.size() >= 8 && parse_integer(suffix) && !suffix.starts_with("20");
}

std::string_view kind_of_owner(std::string_view owner) {
    return owner.substr(0, owner.find('/'));
}

/// Also those that leave the making of pods to another kind.
bool is_service(std::string_view owner) {
    return keeps_its_pods(owner) ||
           is_among(kind_of_owner(owner), std::array{"Deployment", "Rollout", "Notebook", "InferenceService",
                                                     "Service", "VirtualMachineInstance"});
}

/// By convention, an operator's kind that runs to completion is named as a job.
bool is_batch(std::string_view owner) {
    const std::string_view kind = kind_of_owner(owner);
    return kind.ends_with("Job") || is_among(kind, std::array{"JobSet", "Workflow", "TaskRun"});
}

}  // namespace

Strings owners_of(const Node& metadata) {
    Strings owners;
    for (const Node& reference : metadata["ownerReferences"].items()) {
        const std::string& kind = reference["kind"].text();
        const std::string& name = reference["name"].text();
        owners.push_back(kind + "/" + name);
        // A snapshot has no ReplicaSets, nor every Job, but their names are their owners' with a suffix.
        const std::string stem = name.substr(0, name.rfind('-'));
        const std::string suffix = name.substr(std::min(stem.size() + 1, name.size()));
        if (kind == "ReplicaSet" && !suffix.empty()) {
            owners.push_back(
                (metadata["labels"].has("rollouts-pod-template-hash") ? "Rollout/" : "Deployment/") + stem);
        } else if (kind == "Job" && is_minute_of_schedule(suffix)) {
            owners.push_back("CronJob/" + stem);
        }
    }
    for (const OwnerLabel& row : owner_labels()) {
        if (const Node& name = metadata["labels"][row.label]; name.is_set()) {
            append_unique(owners, std::string(row.kind) + "/" + name.text());
        }
    }
    return owners;
}

std::string top_owner(const Strings& owners) {
    const auto find = [&](std::string_view kind) { return std::ranges::find(owners, kind, kind_of_owner); };
    for (const OwnerLabel& row : owner_labels()) {
        if (row.kind != "Job" && find(row.kind) != owners.end()) {
            return *find(row.kind);
        }
    }
    for (const char* kind : {"Deployment", "Rollout", "CronJob"}) {
        if (find(kind) != owners.end()) {
            return *find(kind);
        }
    }
    // A static pod's owner is its node.
    return owners.empty() || find("Node") != owners.end() ? "" : owners.front();
}

bool keeps_its_pods(std::string_view owner) {
    return is_among(kind_of_owner(owner), std::array{"ReplicaSet", "StatefulSet", "ReplicationController",
                                                     "DaemonSet", "LeaderWorkerSet", "RayService"});
}

Ending ending_of(const Strings& owners, const Labels& labels) {
    // KubeRay labels the pods of a RayService so. Those of a RayJob look like those of any other RayCluster.
    if (std::ranges::any_of(owners, is_service) || labels.contains("ray.io/serve")) {
        return Ending::Never;
    }
    return std::ranges::any_of(owners, is_batch) ? Ending::Certain : Ending::Possible;
}

bool needs_all_its_pods(std::string_view owner) {
    return is_among(kind_of_owner(owner), std::array{"JobSet", "PyTorchJob", "MPIJob", "TFJob"});
}

std::string role_of(const Labels& labels) {
    for (const char* label : {"jobset.sigs.k8s.io/replicatedjob-name", "training.kubeflow.org/replica-type",
                              "ray.io/group", "volcano.sh/task-spec"}) {
        if (labels.contains(label)) {
            return std::string(value_of(labels, label));
        }
    }
    const std::string_view index = value_of(labels, "leaderworkerset.sigs.k8s.io/worker-index");
    if (index.empty()) {
        return "";
    }
    return index == "0" ? "leader" : "worker";
}

}  // namespace gpuspec::kube
