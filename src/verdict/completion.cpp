// Source for TrainJobs: pkg/runtime/core of kubeflow/trainer.
#include "completion.hpp"

#include <fmt/core.h>

namespace gpuspec::verdict {
namespace {

const Node* find_runtime(const Workload& workload, const KnownObjects& objects) {
    const Node& reference = workload.train_job["spec"]["runtimeRef"];
    return reference["kind"].text() == title_of(ObjectKind::TrainingRuntime)
               ? objects
                     .find(ObjectKind::TrainingRuntime, reference["name"].text(),
                           workload.object.namespace_name)
                     .object
               : objects.find(ObjectKind::ClusterTrainingRuntime, reference["name"].text()).object;
}

/// Whether its patches hold no more than the placement of the job `node`, which is all that is merged.
bool has_plain_patches(const Node& train_job, const kube::PodView& view) {
    const Node& patches = train_job["spec"]["runtimePatches"];
    const Node& jobs =
        patches.is_empty()
            ? patches
            : patches.items().front()["trainingRuntimeSpec"]["template"]["spec"]["replicatedJobs"];
    const auto is_placement = [](const document::Entry& field) {
        return field.key == "nodeSelector" || field.key == "affinity" || field.key == "tolerations";
    };
    return patches.items().size() <= 1 && jobs.items().size() == (view.scaffold.empty() ? 1 : 0) &&
           std::ranges::all_of(view.spec->entries(), is_placement) &&
           !train_job["spec"].has("podTemplateOverrides") && !train_job["spec"].has("podSpecOverrides");
}

void merge_map(const Node& more, Node& owner, std::string_view field) {
    for (const document::Entry& entry : more.entries()) {
        owner.edit(field).set(entry.key, entry.value);
    }
}

void patch_trainer(const kube::PodView& patch, Node& spec) {
    merge_map(patch.field("nodeSelector"), spec, "nodeSelector");
    merge_map(patch.field("affinity"), spec, "affinity");
    if (patch.field("tolerations").is_set()) {
        spec.set("tolerations", patch.field("tolerations"));
    }
    for (Node& container : spec.edit("containers").items()) {
        for (const char* field : {"requests", "limits"}) {
            if (container["name"].text() == patch.role) {
                merge_map(patch.containers.front().resources()[field], container.edit("resources"), field);
            }
        }
    }
}

/// A TrainJob whose runtime is absent, or is not a plain one, stays as it is.
void add_runtime(Workload& workload, const KnownObjects& objects, std::string_view default_key) {
    const Node* runtime = find_runtime(workload, objects);
    const std::vector<kube::PodView> own = kube::find_pods(workload.train_job);
    if (runtime == nullptr || own.size() != 1 || workload.pod_sets.size() != 1 ||
        !has_plain_patches(workload.train_job, own.front()) || (*runtime)["spec"]["mlPolicy"].has("mpi")) {
        return;
    }
    const Node& stated = workload.train_job["spec"]["trainer"]["numNodes"];
    const Node& nodes = stated.is_set() ? stated : (*runtime)["spec"]["mlPolicy"]["numNodes"];
    Node job_set = Node::map({{"apiVersion", "jobset.x-k8s.io/v1alpha2"},
                              {"kind", "JobSet"},
                              {"metadata", workload.train_job["metadata"]},
                              {"spec", (*runtime)["spec"]["template"]["spec"]}});
    std::vector<Node>& jobs = job_set.edit("spec").edit("replicatedJobs").items();
    const auto trainer =
        std::ranges::find_if(jobs, [&](const Node& job) { return job["name"].text() == own.front().role; });
    const auto is_trainer = [&](const Node& container) {
        return container["name"].text() == own.front().role;
    };
    if (trainer == jobs.end() ||
        std::ranges::none_of((*trainer)["template"]["spec"]["template"]["spec"]["containers"].items(),
                             is_trainer)) {
        return;
    }
    Node& job = trainer->edit("template").edit("spec");
    job.set("parallelism", nodes);
    job.set("completions", nodes);
    patch_trainer(own.front(), job.edit("template").edit("spec"));
    std::vector<PodSet> pod_sets =
        expand(job_set, kube::find_pods(job_set), workload.object, nullptr, default_key).pod_sets;
    for (PodSet& pod_set : pod_sets) {
        pod_set.path = workload.pod_sets.front().path;
        pod_set.position = workload.pod_sets.front().position;
    }
    workload.pod_sets = std::move(pod_sets);
}

/// Empty for anything but a Pod of a group.
std::string group_of(const Workload& workload) {
    if (workload.object.kind != "Pod" || workload.pod_sets.size() != 1) {
        return "";
    }
    const std::string_view of_kueue = kube::value_of(workload.submission.labels, kube::kueue_pod_group_label);
    const std::string_view of_volcano =
        kube::value_of(workload.submission.annotations, kube::volcano_pod_group_annotation);
    return of_kueue.empty() && of_volcano.empty()
               ? ""
               : fmt::format("{}/{}/{}", workload.object.namespace_name, of_kueue, of_volcano);
}

/// Of a Pod that is listed twice, the last definition stays.
void join_group(Workload& first, Workload& member) {
    PodSet pod_set = std::move(member.pod_sets.front());
    member.pod_sets.clear();
    pod_set.object = member.object;
    std::erase_if(first.pod_sets, [&](const PodSet& earlier) {
        return member.has_own_name && earlier.object.value_or(ObjectRef()).name == member.object.name;
    });
    first.pod_sets.push_back(std::move(pod_set));
    first.rejection = first.rejection.empty() ? member.rejection : first.rejection;
    member.has_own_name = false;
}

}  // namespace

std::optional<std::vector<Workload>> complete(const std::vector<Workload>& workloads,
                                              const KnownObjects& objects, std::string_view default_key) {
    if (std::ranges::none_of(workloads, [](const Workload& workload) {
            return workload.train_job.is_set() || !group_of(workload).empty();
        })) {
        return std::nullopt;
    }
    std::vector<Workload> completed = workloads;
    std::map<std::string, Workload*> first_of_group;
    for (Workload& workload : completed) {
        if (const std::string group = group_of(workload); !group.empty()) {
            join_group(*first_of_group.emplace(group, &workload).first->second, workload);
        } else if (workload.train_job.is_set()) {
            add_runtime(workload, objects, default_key);
        }
    }
    return completed;
}

}  // namespace gpuspec::verdict
