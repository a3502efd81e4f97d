// What a running pod belongs to.
#include "kind_readers.hpp"

namespace gpuspec::kube {
namespace {

/// A CronJob counts from 1970, and was past the numbers that look like a date before Kubernetes existed.
bool is_minute_of_schedule(std::string_view suffix) {
    return suffix.size() >= 8 && parse_integer(suffix) && !suffix.starts_with("20");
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
    const auto find = [&](std::string_view kind) {
        return std::ranges::find_if(
            owners, [&](std::string_view owner) { return owner.substr(0, owner.find('/')) == kind; });
    };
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
    return is_among(owner.substr(0, owner.find('/')),
                    std::array{"ReplicaSet", "StatefulSet", "ReplicationController", "DaemonSet",
                               "LeaderWorkerSet", "RayService"});
}

bool needs_all_its_pods(std::string_view owner) {
    return is_among(owner.substr(0, owner.find('/')), std::array{"JobSet", "PyTorchJob", "MPIJob", "TFJob"});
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
