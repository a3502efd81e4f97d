// Sources: the integrations of kubernetes-sigs/kueue, and the batch schedulers of ray-project/kuberay.
#include "gpuspec/kube/queues.hpp"

#include "gpuspec/kube/requests.hpp"

namespace gpuspec::kube {
namespace {

Quantities ray_helper(std::int64_t memory_mib) {
    return {{"cpu", Quantity::of_milli(500)}, {"memory", Quantity::of_mib(memory_mib)}};
}

void read_ray_autoscaler(const Node& cluster, Submission& submission) {
    if (!cluster["enableInTreeAutoscaling"].is_true()) {
        return;
    }
    const Node& stated = cluster["autoscalerOptions"]["resources"];
    Quantities requests = stated.is_set() ? read_quantities(stated["requests"]) : ray_helper(512);
    requests.merge(read_quantities(stated["limits"]));
    add(submission.added_to_head, requests);
    if (const std::string key = kueue_key("elastic-job"); value_of(submission.annotations, key) != "true") {
        submission.refusals[QueueSystem::Kueue] =
            "Ray's autoscaler without the annotation " + key + ": \"true\"";
    }
}

void read_ray_job(const Node& spec, Submission& submission) {
    const std::string& mode = spec["submissionMode"].text();
    if (mode == "SidecarMode") {
        add(submission.added_to_head, ray_helper(200));
    } else if (mode.empty() || mode == "K8sJobMode") {
        submission.added_pod = spec.has("submitterPodTemplate") ? Quantities() : ray_helper(200);
        submission.refusals[QueueSystem::Kai] = "a RayJob in K8sJobMode, the default submissionMode";
    }
    if (const Node& shuts_down = spec["shutdownAfterJobFinishes"];
        !shuts_down.is_true() && !shuts_down.is_string()) {
        submission.refusals[QueueSystem::Kueue] = "a RayJob without shutdownAfterJobFinishes: true";
    }
    if (!spec["clusterSelector"].is_empty()) {
        submission.refusals[QueueSystem::Kueue] =
            "a RayJob with both a clusterSelector and a cluster of its own";
    }
}

void read_volcano_job(const Node& spec, Submission& submission) {
    Quantity replicas;
    for (const Node& task : spec["tasks"].items()) {
        replicas += Quantity::of(task.has("replicas") ? task["replicas"].integer().value_or(INT32_MAX) : 1);
    }
    if (Quantity::of(spec["minAvailable"].integer().value_or(0)) > replicas) {
        submission.refusals[QueueSystem::Volcano] = "a Job whose minAvailable is above all its replicas";
    }
}

}  // namespace

std::string kueue_key(std::string_view name) {
    return std::string(kueue_group).append("/").append(name);
}

Strings queue_annotations() {
    Strings keys;
    for (const char* name : {"pod-group-total-count", "job-min-parallelism", "podset-*"}) {
        keys.push_back(kueue_key(name));
    }
    for (const std::string_view key : {volcano_queue_annotation, volcano_gang_annotation,
                                       volcano_pod_group_annotation, kai_gang_annotation}) {
        keys.emplace_back(key);
    }
    return keys;
}

Path queued_path(const Node& object) {
    return queueing_of(object).queues_job_template ? Path() / "spec" / "jobTemplate" : Path();
}

std::optional<Path> volcano_queue_path(const Node& object) {
    switch (queueing_of(object).volcano_place) {
    case VolcanoPlace::ObjectLabel:
        return Path() / "metadata" / "labels" / volcano_queue_label;
    case VolcanoPlace::Spec:
        return Path() / "spec" / "queue";
    case VolcanoPlace::SchedulingPolicy:
        return Path() / "spec" / "runPolicy" / "schedulingPolicy" / "queue";
    case VolcanoPlace::PodAnnotation:
        break;
    }
    return std::nullopt;
}

Submission read_submission(const Node& object) {
    const Node& metadata = queued_path(object).in(object)["metadata"];
    Submission submission{.kind = queueing_of(object),
                          .is_built_in = !contains(group_of(object), "."),
                          .labels = read_labels(metadata["labels"]),
                          .annotations = read_labels(metadata["annotations"])};
    if (const std::optional<Path> path = volcano_queue_path(object)) {
        submission.volcano_queue = path->in(object).text();
    }
    if (submission.kind.volcano_place == VolcanoPlace::Spec) {
        read_volcano_job(object["spec"], submission);
    } else if (group_of(object) == "ray.io") {
        const Node& spec = object["spec"];
        for (const Node* cluster : {&spec, &spec["rayClusterSpec"], &spec["rayClusterConfig"]}) {
            read_ray_autoscaler(*cluster, submission);
        }
        if (spec.has("rayClusterSpec")) {
            read_ray_job(spec, submission);
        }
    }
    return submission;
}

}  // namespace gpuspec::kube
