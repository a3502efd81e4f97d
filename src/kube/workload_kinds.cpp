// Where each kind keeps its pods. Sources: the API types of Kubernetes and of each project.

#include "gpuspec/document/reader.hpp"
#include "gpuspec/kube/positions.hpp"
#include "gpuspec/kube/queues.hpp"
#include "kind_readers.hpp"

namespace gpuspec::kube {
namespace {

void read_pod(const Cursor& object, Pods& pods) {
    add_template(pods, object, one);
}

void read_pod_template(const Cursor& object, Pods& pods) {
    add_template(pods, object / "template", unstated);
}

void read_replicated(const Cursor& object, Pods& pods) {
    const Cursor spec = object / "spec";
    add_template(pods, spec / "template", spec.count("replicas"));
}

void read_daemon_set(const Cursor& object, Pods& pods) {
    add_template(pods, object / "spec" / "template", unstated);
    for (PodView& pod : pods) {
        pod.runs_on_every_node = true;
    }
}

void read_job(const Cursor& object, Pods& pods) {
    add_template(pods, object / "spec" / "template", job_size(object));
    if (!pods.empty() && (*object.node)["spec"]["completionMode"].text() == "Indexed") {
        if (const std::int64_t size = rendezvous_size(pods.back()); size > 1) {
            pods.back().gang = {.pods = size};
        }
    }
}

void read_cron_job(const Cursor& object, Pods& pods) {
    read_job(object / "spec" / "jobTemplate", pods);
}

void add_argo_patch(Pods& pods, const Cursor& owner) {
    const Cursor text = owner / "podSpecPatch";
    if (text.node->is_string()) {
        auto patch = std::make_shared<const Node>(
            placed_at(document::parse_embedded(text.node->text()), text.node->offset()));
        PodView& pod = add_pod(pods, {patch.get(), text.path}, owner / "metadata", unstated, Form::Patch);
        pod.is_partial = true;
        pod.owned = std::move(patch);
    }
}

void read_argo_workflow(const Cursor& object, Pods& pods) {
    const Cursor spec =
        (*object.node)["spec"].has("workflowSpec") ? object / "spec" / "workflowSpec" : object / "spec";
    std::vector<Cursor> steps = (spec / "templates").children();
    steps.push_back(spec / "templateDefaults");
    for (const Cursor& step : steps) {
        PodView& pod = add_pod(pods, step, step / "metadata", unstated, Form::Fragment);
        pod.defaults = spec.node;
        pod.role = (*step.node)["name"].text();
        add_container(pod, step / "container", ContainerType::App, "main");
        add_container(pod, step / "script", ContainerType::App, "main");
        add_containers(pod, step, "sidecars", ContainerType::App);
        add_containers(pod, step / "containerSet", "containers", ContainerType::App);
        if (pod.containers.empty()) {
            pods.pop_back();
        }
        add_argo_patch(pods, step);
    }
    add_argo_patch(pods, spec);
}

void read_single_template(const Cursor& object, Pods& pods) {
    add_template(pods, object / "spec" / "template", unstated);
}

bool has_amounts(const Node& resources) {
    return resources["limits"].is_map() || resources["requests"].is_map();
}

void read_nothing(const Cursor& /*object*/, Pods& /*pods*/) {}

struct WorkloadKind {
    std::string_view group;
    std::string_view kind;
    void (*read)(const Cursor& object, Pods& pods);
    Queueing queueing;
    std::string_view pod_label;          ///< Names the object on its pods, where they have another owner.
    bool group_supplies_images = false;  ///< So a container without an image is no sign of a patch.
};

constexpr Queueing as_job{KueueUnit::Object};
constexpr Queueing as_kubeflow_job{KueueUnit::Object, VolcanoPlace::SchedulingPolicy};
constexpr Queueing as_ray_object{KueueUnit::Object, VolcanoPlace::ObjectLabel};

constexpr WorkloadKind workload_kinds[] = {
    {"", "Pod", read_pod, {KueueUnit::Pod}},
    {"", "PodTemplate", read_pod_template},
    {"", "ReplicationController", read_replicated},
    {"apps", "Deployment", read_replicated, {.kueue_unit = KueueUnit::Pod, .kai_priority = "inference"}},
    {"apps", "StatefulSet", read_replicated, as_job},
    {"apps", "ReplicaSet", read_replicated},
    {"apps", "DaemonSet", read_daemon_set},
    {"batch", "Job", read_job, {.kueue_unit = KueueUnit::Object, .makes_batch_job = true}, "job-name"},
    {"batch",
     "CronJob",
     read_cron_job,
     {.kueue_unit = KueueUnit::Object, .makes_batch_job = true, .queues_job_template = true}},
    {"jobset.x-k8s.io", "JobSet", read_job_set, as_job, "jobset.sigs.k8s.io/jobset-name"},
    {"leaderworkerset.x-k8s.io",
     "LeaderWorkerSet",
     read_leader_worker_set,
     {KueueUnit::Group},
     "leaderworkerset.sigs.k8s.io/name"},
    {"kubeflow.org", "PyTorchJob", read_kubeflow_job, as_kubeflow_job},
    {"kubeflow.org", "MPIJob", read_kubeflow_job, as_kubeflow_job},
    {"kubeflow.org", "TFJob", read_kubeflow_job, as_kubeflow_job},
    {"kubeflow.org", "Notebook", read_single_template, {.kai_priority = "build"}},
    {"trainer.kubeflow.org", "TrainJob", read_train_job, as_job, "jobset.sigs.k8s.io/jobset-name"},
    {"trainer.kubeflow.org", "TrainingRuntime", read_training_runtime},
    {"trainer.kubeflow.org", "ClusterTrainingRuntime", read_training_runtime},
    {"ray.io", "RayCluster", read_ray_cluster, as_ray_object},
    {"ray.io", "RayJob", read_ray_job, as_ray_object},
    {"ray.io", "RayService", read_ray_service, as_ray_object},
    {"batch.volcano.sh", "Job", read_volcano_job, {.volcano_place = VolcanoPlace::Spec}},
    {"argoproj.io", "Workflow", read_argo_workflow},
    {"argoproj.io", "WorkflowTemplate", read_argo_workflow},
    {"argoproj.io", "ClusterWorkflowTemplate", read_argo_workflow},
    {"argoproj.io", "CronWorkflow", read_argo_workflow},
    {"serving.kserve.io",
     "InferenceService",
     read_inference_service,
     {},
     "serving.kserve.io/inferenceservice",
     true},
    {"serving.knative.dev",
     "Service",
     read_single_template,
     {.kai_priority = "inference"},
     "serving.knative.dev/service"},
    // Schemas and policies mention pod fields without making pods.
    {"apiextensions.k8s.io", "CustomResourceDefinition", read_nothing},
    {"kyverno.io", "ClusterPolicy", read_nothing},
    {"kyverno.io", "Policy", read_nothing},
    {"", "PersistentVolumeClaim", read_nothing},
};

/// A Kustomize patch names containers without their images, or a controller without its selector and labels.
bool looks_like_patch(const Node& object, const PodView& pod) {
    const bool lacks_selector =
        group_of(object) == "apps" && !object["spec"].has("selector") && !pod.metadata->has("labels");
    return lacks_selector || !pod.spec->has("containers") ||
           std::any_of(pod.containers.begin(), pod.containers.end(),
                       [](const Container& c) { return !c.node->has("image"); });
}

const WorkloadKind* find_kind(const Node& object) {
    const std::string_view group = group_of(object);
    const std::string& kind = object["kind"].text();
    const auto* found = std::ranges::find_if(
        workload_kinds, [&](const WorkloadKind& row) { return row.kind == kind && row.group == group; });
    return found == std::end(workload_kinds) ? nullptr : found;
}

}  // namespace

void read_by_shape(const Cursor& at, const Cursor& parent, Pods& pods) {
    const Node& node = *at.node;
    const auto& containers = node["containers"].items();
    if (!containers.empty() && containers.front().is_map()) {
        const bool is_inline = &(*parent.node)["spec"] != &node;
        add_pod(pods, at, is_inline ? at : parent / "metadata", unstated);
        return;
    }
    if (has_amounts(node["resources"])) {
        const bool selects_nodes =
            node.has("nodeSelector") || node.has("affinity") || node.has("tolerations");
        add_container(add_pod(pods, at, at, unstated, selects_nodes ? Form::Fragment : Form::Resources), at,
                      ContainerType::App);
        pods.back().is_partial = true;
        pods.back().is_custom_schema = true;
    }
    for (std::size_t i = 0; i < node.items().size(); ++i) {
        if (node.items()[i].is_map()) {
            read_by_shape({&node.items()[i], at.path / i}, at, pods);
        }
    }
    for (const document::Entry& entry : node.entries()) {
        if ((entry.value.is_map() || entry.value.is_list()) && entry.key != "metadata" &&
            entry.key != "status") {
            read_by_shape({&entry.value, at.path / entry.key}, at, pods);
        }
    }
}

std::vector<PodView> find_pods(const Node& object) {
    const Cursor root{&object, {}};
    const std::string_view group = group_of(object);
    Pods pods;
    const WorkloadKind* known = find_kind(object);
    const bool is_known = known != nullptr;
    if (is_known) {
        known->read(root, pods);
    } else {
        read_by_shape(root, root, pods);
    }
    const bool supplies_images = std::ranges::any_of(workload_kinds, [&](const WorkloadKind& row) {
        return row.group_supplies_images && row.group == group;
    });
    for (PodView& pod : pods) {
        pod.is_known_kind = is_known;
        pod.is_built_in = is_known && !contains(group, ".");
        pod.may_be_completed = !is_known || group.starts_with("serving.") || pod.form != Form::PodSpec;

        if (pod.form == Form::PodSpec && !supplies_images) {
            pod.is_partial = looks_like_patch(object, pod);
        }
    }
    return pods;
}

std::string_view pod_label_of(const Node& object) {
    const WorkloadKind* known = find_kind(object);
    return known != nullptr ? known->pod_label : "";
}

Queueing queueing_of(const Node& object) {
    const WorkloadKind* known = find_kind(object);
    return known != nullptr ? known->queueing : Queueing{.is_known = false};
}

std::span<const OwnerLabel> owner_labels() {
    static const std::vector<OwnerLabel> labels = [] {
        std::vector<OwnerLabel> found;
        for (const WorkloadKind& row : workload_kinds) {
            if (!row.pod_label.empty()) {
                found.push_back({row.kind, row.pod_label});
            }
        }
        return found;
    }();
    return labels;
}

}  // namespace gpuspec::kube
