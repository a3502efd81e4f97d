// Where each kind keeps its pods. Sources: the API types of Kubernetes and of each project.
#include <functional>

#include "gpuspec/document/reader.hpp"
#include "gpuspec/kube/pod.hpp"

namespace gpuspec::kube {
namespace {

using Pods = std::vector<PodView>;

constexpr std::int64_t most_pods = 1'000'000'000;
constexpr Count unreadable{Count::State::Unreadable};
constexpr Count unstated;
constexpr Count one{Count::State::Known, 1};

struct Cursor {
    const Node* node;
    Path path;

    Cursor operator/(std::string_view key) const { return {&(*node)[key], path / key}; }

    /// The items of a list, or the values of a map.
    [[nodiscard]] std::vector<Cursor> children() const {
        std::vector<Cursor> all;
        for (const Node& item : node->items()) {
            all.push_back({&item, path / all.size()});
        }
        for (const document::Entry& entry : node->entries()) {
            all.push_back({&entry.value, path / entry.key});
        }
        return all;
    }

    [[nodiscard]] Count count(std::string_view key, Count otherwise = one) const {
        if (!node->has(key)) {
            return otherwise;
        }
        const auto stated = (*node)[key].integer();
        return stated && *stated >= 0 && *stated <= most_pods ? Count::of(*stated) : unreadable;
    }
};

template <class Operation>
Count combine(Count a, Count b, Operation operation) {
    return a.is_known() && b.is_known() ? Count::of(std::min(operation(a.value, b.value), most_pods))
                                        : unreadable;
}

Count times(Count a, Count b) {
    return combine(a, b, std::multiplies());
}

Count least(Count a, Count b) {
    return combine(a, b, std::ranges::min);
}

Count most(Count a, Count b) {
    return combine(a, b, std::ranges::max);
}

void add_container(PodView& pod, const Cursor& at, ContainerType type, std::string_view unnamed = "") {
    if (at.node->is_map()) {
        const bool keeps_running =
            type == ContainerType::Init && (*at.node)["restartPolicy"].text() == "Always";
        const std::string& name = (*at.node)["name"].text();
        pod.containers.push_back({at.node, at.path, keeps_running ? ContainerType::Sidecar : type,
                                  name.empty() ? std::string(unnamed) : name});
    }
}

void add_containers(PodView& pod, const Cursor& parent, std::string_view field, ContainerType type) {
    if ((*parent.node)[field].is_list()) {
        for (const Cursor& container : (parent / field).children()) {
            add_container(pod, container, type);
        }
    }
}

PodView& add_pod(Pods& pods, const Cursor& spec, const Cursor& metadata, Count replicas,
                 Form form = Form::PodSpec) {
    PodView& pod = pods.emplace_back(PodView{.form = form,
                                             .path = spec.path,
                                             .metadata_path = metadata.path,
                                             .spec = spec.node,
                                             .metadata = metadata.node,
                                             .replicas = replicas});
    add_containers(pod, spec, "initContainers", ContainerType::Init);
    add_containers(pod, spec, "containers", ContainerType::App);
    return pod;
}

void add_template(Pods& pods, const Cursor& pod_template, Count replicas) {
    if ((*pod_template.node)["spec"].is_map()) {
        add_pod(pods, pod_template / "spec", pod_template / "metadata", replicas);
    }
}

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

void add_job(Pods& pods, const Cursor& job, Count jobs) {
    const Cursor spec = job / "spec";
    const Count parallelism = spec.count("parallelism");
    const Count completions = spec.count("completions", parallelism);
    add_template(pods, spec / "template", times(jobs, least(parallelism, completions)));
}

void read_job(const Cursor& object, Pods& pods) {
    add_job(pods, object, one);
}

void read_cron_job(const Cursor& object, Pods& pods) {
    add_job(pods, object / "spec" / "jobTemplate", one);
}

void read_job_set(const Cursor& object, Pods& pods) {
    for (const Cursor& job : (object / "spec" / "replicatedJobs").children()) {
        add_job(pods, job / "template", job.count("replicas"));
    }
}

void read_leader_worker_set(const Cursor& object, Pods& pods) {
    const Cursor group = object / "spec" / "leaderWorkerTemplate";
    const Count groups = (object / "spec").count("replicas");
    const Count size = group.count("size");
    add_template(pods, group / "leaderTemplate", groups);
    const std::int64_t leaders = pods.empty() ? 0 : 1;
    add_template(pods, group / "workerTemplate",
                 times(groups, most(combine(size, Count::of(leaders), std::minus()), Count::of(0))));
}

void read_kubeflow_job(const Cursor& object, Pods& pods) {
    for (const document::Entry& entry : (*object.node)["spec"].entries()) {
        if (entry.key.ends_with("ReplicaSpecs")) {
            for (const Cursor& role : (object / "spec" / entry.key).children()) {
                add_template(pods, role / "template", role.count("replicas"));
            }
        }
    }
}

/// A TrainJob has resources of its own; the rest of its pods is a patch to the runtime's job named `node`.
void read_train_job(const Cursor& object, Pods& pods) {
    const Cursor patches = object / "spec" / "runtimePatches";
    const Path new_patch = patches.path / patches.node->items().size();
    const auto jobs_of = [](const Path& patch) {
        return patch / "trainingRuntimeSpec" / "template" / "spec" / "replicatedJobs";
    };
    Path job = jobs_of(new_patch) / std::size_t{0};
    std::vector<std::pair<Path, std::string>> scaffold{{new_patch / "manager", "gpuspec/render"},
                                                       {job / "name", "node"}};
    for (const Cursor& patch : patches.children()) {
        for (const Cursor& candidate :
             Cursor{&jobs_of(patch.path).in(*object.node), jobs_of(patch.path)}.children()) {
            if ((*candidate.node)["name"].text() == "node") {
                job = candidate.path;
                scaffold.clear();
            }
        }
    }
    const Cursor pod_template = Cursor{&job.in(*object.node), job} / "template" / "spec" / "template";
    const Cursor trainer = object / "spec" / "trainer";
    PodView& pod = add_pod(pods, pod_template / "spec", pod_template / "metadata", trainer.count("numNodes"),
                           Form::Fragment);
    pod.containers = {{trainer.node, trainer.path, ContainerType::App, "node", "resourcesPerNode"}};
    pod.scaffold = std::move(scaffold);
    pod.is_partial = true;
}

void read_training_runtime(const Cursor& object, Pods& pods) {
    const Cursor spec = object / "spec";
    for (const Cursor& job : (spec / "template" / "spec" / "replicatedJobs").children()) {
        const bool trains = (*job.node)["name"].text() == "node";
        add_template(pods, job / "template" / "spec" / "template",
                     trains ? (spec / "mlPolicy").count("numNodes") : one);
    }
}

void add_ray_cluster(Pods& pods, const Cursor& spec) {
    add_template(pods, spec / "headGroupSpec" / "template", one);
    for (const Cursor& group : (spec / "workerGroupSpecs").children()) {
        const Count replicas =
            most(group.count("replicas", Count::of(0)), group.count("minReplicas", Count::of(0)));
        add_template(pods, group / "template", times(replicas, group.count("numOfHosts")));
    }
}

void read_ray_cluster(const Cursor& object, Pods& pods) {
    add_ray_cluster(pods, object / "spec");
}

void read_ray_job(const Cursor& object, Pods& pods) {
    add_ray_cluster(pods, object / "spec" / "rayClusterSpec");
    add_template(pods, object / "spec" / "submitterPodTemplate", one);
}

void read_ray_service(const Cursor& object, Pods& pods) {
    add_ray_cluster(pods, object / "spec" / "rayClusterConfig");
}

void read_volcano_job(const Cursor& object, Pods& pods) {
    for (const Cursor& task : (object / "spec" / "tasks").children()) {
        add_template(pods, task / "template", task.count("replicas"));
    }
    const std::string& scheduler = (*object.node)["spec"]["schedulerName"].text();
    for (PodView& pod : pods) {
        pod.default_scheduler = scheduler.empty() ? "volcano" : scheduler;
    }
}

/// Gives every value the position of the string that held it.
Node placed_at(const Node& node, Offset offset) {
    Node copy(node.kind(), node.text(), offset);
    for (const Node& item : node.items()) {
        copy.items().push_back(placed_at(item, offset));
    }
    for (const document::Entry& entry : node.entries()) {
        copy.entries().push_back({entry.key, placed_at(entry.value, offset), offset});
    }
    return copy;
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

void read_inference_service(const Cursor& object, Pods& pods) {
    static constexpr std::array<std::string_view, 13> servers{
        "model",       "sklearn", "xgboost",  "tensorflow", "pytorch", "triton", "onnx",
        "huggingface", "pmml",    "lightgbm", "paddle",     "art",     "alibi"};
    const Cursor spec = object / "spec";
    for (const Cursor& component :
         {spec / "predictor", spec / "transformer", spec / "explainer", spec / "predictor" / "workerSpec"}) {
        if (!component.node->is_map()) {
            continue;
        }
        PodView& pod = add_pod(pods, component, component, component.count("minReplicas"));
        for (const std::string_view server : servers) {
            add_container(pod, component / server, ContainerType::App, "kserve-container");
        }
    }
}

void read_single_template(const Cursor& object, Pods& pods) {
    add_template(pods, object / "spec" / "template", unstated);
}

bool has_amounts(const Node& resources) {
    return resources["limits"].is_map() || resources["requests"].is_map();
}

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

void read_nothing(const Cursor& /*object*/, Pods& /*pods*/) {}

struct WorkloadKind {
    std::string_view group;
    std::string_view kind;
    void (*read)(const Cursor& object, Pods& pods);
    std::string_view pod_label;          ///< Names the object on its pods, where they have another owner.
    bool group_supplies_images = false;  ///< So a container without an image is no sign of a patch.
};

constexpr WorkloadKind workload_kinds[] = {
    {"", "Pod", read_pod},
    {"", "PodTemplate", read_pod_template},
    {"", "ReplicationController", read_replicated},
    {"apps", "Deployment", read_replicated},
    {"apps", "StatefulSet", read_replicated},
    {"apps", "ReplicaSet", read_replicated},
    {"apps", "DaemonSet", read_daemon_set},
    {"batch", "Job", read_job, "job-name"},
    {"batch", "CronJob", read_cron_job},
    {"jobset.x-k8s.io", "JobSet", read_job_set, "jobset.sigs.k8s.io/jobset-name"},
    {"leaderworkerset.x-k8s.io", "LeaderWorkerSet", read_leader_worker_set,
     "leaderworkerset.sigs.k8s.io/name"},
    {"kubeflow.org", "PyTorchJob", read_kubeflow_job},
    {"kubeflow.org", "MPIJob", read_kubeflow_job},
    {"kubeflow.org", "TFJob", read_kubeflow_job},
    {"kubeflow.org", "Notebook", read_single_template},
    {"trainer.kubeflow.org", "TrainJob", read_train_job, "jobset.sigs.k8s.io/jobset-name"},
    {"trainer.kubeflow.org", "TrainingRuntime", read_training_runtime},
    {"trainer.kubeflow.org", "ClusterTrainingRuntime", read_training_runtime},
    {"ray.io", "RayCluster", read_ray_cluster},
    {"ray.io", "RayJob", read_ray_job},
    {"ray.io", "RayService", read_ray_service},
    {"batch.volcano.sh", "Job", read_volcano_job},
    {"argoproj.io", "Workflow", read_argo_workflow},
    {"argoproj.io", "WorkflowTemplate", read_argo_workflow},
    {"argoproj.io", "ClusterWorkflowTemplate", read_argo_workflow},
    {"argoproj.io", "CronWorkflow", read_argo_workflow},
    {"serving.kserve.io", "InferenceService", read_inference_service, "serving.kserve.io/inferenceservice",
     true},
    {"serving.knative.dev", "Service", read_single_template, "serving.knative.dev/service"},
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

}  // namespace

std::vector<PodView> find_pods(const Node& object) {
    const Cursor root{&object, {}};
    const std::string_view group = group_of(object);
    const std::string& kind = object["kind"].text();
    Pods pods;
    const auto* known =
        std::find_if(std::begin(workload_kinds), std::end(workload_kinds),
                     [&](const WorkloadKind& row) { return row.kind == kind && row.group == group; });
    const bool is_known = known != std::end(workload_kinds);
    if (is_known) {
        known->read(root, pods);
    } else {
        read_by_shape(root, root, pods);
    }
    const bool supplies_images = std::ranges::any_of(workload_kinds, [&](const WorkloadKind& row) {
        return row.group_supplies_images && row.group == group;
    });
    for (PodView& pod : pods) {
        pod.is_built_in = is_known && !contains(group, ".");

        if (pod.form == Form::PodSpec && !supplies_images) {
            pod.is_partial = looks_like_patch(object, pod);
        }
    }
    return pods;
}

Strings owners_of(const Node& metadata) {
    Strings owners;
    for (const Node& reference : metadata["ownerReferences"].items()) {
        const std::string& kind = reference["kind"].text();
        const std::string& name = reference["name"].text();
        owners.push_back(kind + "/" + name);
        // A snapshot has no ReplicaSets or Jobs, but their names are their owners' with a suffix.
        const std::string stem = name.substr(0, name.rfind('-'));
        if (kind == "ReplicaSet" ||
            (kind == "Job" && name.size() > stem.size() + 8 && parse_integer(name.substr(stem.size() + 1)))) {
            owners.push_back((kind == "Job" ? "CronJob/" : "Deployment/") + stem);
        }
    }
    for (const WorkloadKind& row : workload_kinds) {
        if (const Node& name = metadata["labels"][row.pod_label]; !row.pod_label.empty() && name.is_set()) {
            append_unique(owners, std::string(row.kind) + "/" + name.text());
        }
    }
    return owners;
}

}  // namespace gpuspec::kube
