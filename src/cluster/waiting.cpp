#include "gpuspec/cluster/waiting.hpp"

#include "gpuspec/platform/allocators.hpp"
#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

bool holds(const Node& object, std::string_view condition) {
    return kube::find_condition(object, condition)["status"].text() == "True";
}

/// Any extended resource may be the site's key for a GPU.
bool is_device(std::string_view resource) {
    return contains(resource, "/") && !resource.starts_with("count/");
}

bool asks_for_devices(const kube::PodView& pod) {
    const auto has_device = [](const kube::Container& container) {
        return std::ranges::any_of(container.amounts(),
                                   [](const document::Entry* amount) { return is_device(amount->key); });
    };
    return std::ranges::any_of(pod.containers, has_device) || !pod.field("resourceClaims").is_empty() ||
           platform::has_annotation(pod.annotations(), platform::AnnotationRole::Share);
}

bool is_behind(ObjectKind kind, const Node& object) {
    const Node& status = object["status"];
    switch (kind) {
    case ObjectKind::Pod:
        return status.has("phase") ? status["phase"].text() == "Pending"
                                   : object["spec"]["nodeName"].is_empty();
    case ObjectKind::KueueWorkload:
        return !status.has("admission") ||
               kube::find_condition(object, "Admitted")["status"].text() == "False" ||
               (holds(object, "QuotaReserved") && !holds(object, "Admitted"));
    case ObjectKind::VolcanoJob:
        return status["state"]["phase"].text() == "Pending";
    case ObjectKind::VolcanoPodGroup:
        return status["phase"].text() == "Pending";
    case ObjectKind::Job:
        // Another controller, such as MultiKueue, makes its pods elsewhere.
        if (const Node& manager = object["spec"]["managedBy"];
            manager.is_set() && manager.text() != "kubernetes.io/job-controller") {
            return false;
        }
        if (object["spec"]["suspend"].is_true()) {
            return object["metadata"]["labels"].has(kube::kueue_queue_label) &&
                   status["active"].integer() <= 0;
        }
        [[fallthrough]];
    case ObjectKind::Deployment:
    case ObjectKind::StatefulSet:
        return count_missing_pods(kind, object) > 0;
    default:
        return false;
    }
}

}  // namespace

std::int64_t count_in(const Node& number, std::int64_t otherwise) {
    return std::clamp<std::int64_t>(number.integer().value_or(otherwise), 0, INT32_MAX);
}

bool has_ended(ObjectKind kind, const Node& object) {
    switch (kind) {
    case ObjectKind::Pod:
        return is_among(object["status"]["phase"].text(), std::array{"Succeeded", "Failed"});
    case ObjectKind::Job:
        return std::ranges::any_of(std::array{"Complete", "Failed", "FailureTarget", "SuccessCriteriaMet"},
                                   [&](const char* condition) { return holds(object, condition); });
    case ObjectKind::KueueWorkload:
        return holds(object, "Finished");
    default:
        return false;
    }
}

bool is_waiting(ObjectKind kind, const Node& object) {
    return is_behind(kind, object) && !has_ended(kind, object) &&
           !object["metadata"].has("deletionTimestamp") &&
           (std::ranges::any_of(kube::find_pods(object), asks_for_devices) ||
            std::ranges::any_of(object["spec"]["minResources"].entries(),
                                [](const document::Entry& amount) { return is_device(amount.key); }));
}

std::int64_t count_missing_pods(ObjectKind kind, const Node& object) {
    const Node& spec = object["spec"];
    const Node& status = object["status"];
    if (!status.is_set()) {
        return 0;
    }
    const std::int64_t replicas = count_in(spec["replicas"], 1);
    switch (kind) {
    case ObjectKind::Job: {
        const std::int64_t parallelism = count_in(spec["parallelism"], 1);
        const std::int64_t succeeded = count_in(status["succeeded"], 0);
        // Without completions, a Job starts no pod once one has succeeded.
        const std::int64_t left = count_in(spec["completions"], succeeded > 0 ? 0 : parallelism) - succeeded;
        return std::max<std::int64_t>(std::min(parallelism, left) - count_in(status["active"], 0), 0);
    }
    case ObjectKind::Deployment:
        return holds(object, "ReplicaFailure")
                   ? std::max<std::int64_t>(replicas - count_in(status["updatedReplicas"], 0), 1)
                   : 0;
    case ObjectKind::StatefulSet:
        return std::max<std::int64_t>(replicas - count_in(status["replicas"], 0), 0);
    default:
        return 0;
    }
}

std::string container_trouble(const Node& pod) {
    for (const char* field : {"initContainerStatuses", "containerStatuses"}) {
        for (const Node& container : pod["status"][field].items()) {
            const Node& state = container["state"];
            if (const std::string& reason =
                    state[state.has("waiting") ? "waiting" : "terminated"]["reason"].text();
                !reason.empty() && reason != "Completed") {
                return reason;
            }
        }
    }
    return "";
}

}  // namespace gpuspec::cluster
