// A TrainJob has resources of its own; the rest of its pods is a patch to the runtime's job named `node`.
// Source: pkg/apis/trainer/v1alpha1/trainjob_types.go of kubeflow/trainer, at v2.0, v2.1 and v2.2.
#include "gpuspec/kube/kind_fields.hpp"
#include "kind_readers.hpp"

namespace gpuspec::kube {
namespace {

constexpr std::string_view trainer_job = "node";

/// Each release has a list of its own for patches, and knows no other.
enum class Release { V20, V21, V22 };
constexpr Choices<Release, 3> patch_lists{{"podSpecOverrides", "podTemplateOverrides", "runtimePatches"}};

bool is_train_job(const Node& object) {
    return is_kind(object, "trainer.kubeflow.org", "TrainJob");
}

Release release_of(const Node& object) {
    for (const Release release : {Release::V22, Release::V21, Release::V20}) {
        if (object["spec"].has(patch_lists[release])) {
            return release;
        }
    }
    return Release::V22;
}

struct Patch {
    Path spec;
    Path metadata;
    bool is_shared = false;  ///< With other jobs of the runtime.
    std::vector<std::pair<Path, std::string>> scaffold;
};

Path jobs_of(const Path& runtime_patch) {
    return runtime_patch / "trainingRuntimeSpec" / "template" / "spec" / "replicatedJobs";
}

Patch patch_of_job(const Path& job) {
    const Path pod_template = job / "template" / "spec" / "template";
    return {pod_template / "spec", pod_template / "metadata"};
}

Patch patch_of_override(const Path& item, Release release) {
    return {release == Release::V20 ? item : item / "spec", item / "metadata"};
}

Patch new_patch(const Path& item, Release release) {
    const bool is_override = release != Release::V22;
    const Path job = (is_override ? item / "targetJobs" : jobs_of(item)) / std::size_t{0};
    Patch patch = is_override ? patch_of_override(item, release) : patch_of_job(job);
    if (!is_override) {
        patch.scaffold.emplace_back(item / "manager", "gpuspec/render");
    }
    patch.scaffold.emplace_back(job / "name", trainer_job);
    return patch;
}

/// Of several patches, the last that places the pods decides.
Patch find_patch(const Cursor& object) {
    const Release release = release_of(*object.node);
    const Cursor list = object / "spec" / patch_lists[release];
    std::vector<Patch> found;
    for (const Cursor& item : list.children()) {
        const Path path = release == Release::V22 ? jobs_of(item.path) : item.path / "targetJobs";
        const std::vector<Cursor> jobs = Cursor{&path.in(*object.node), path}.children();
        for (const Cursor& job : jobs) {
            if ((*job.node)["name"].text() == trainer_job) {
                found.push_back(release == Release::V22 ? patch_of_job(job.path)
                                                        : patch_of_override(item.path, release));
                found.back().is_shared = release != Release::V22 && jobs.size() > 1;
            }
        }
    }
    const auto selects_nodes = [&](const Patch& patch) {
        const Node& spec = patch.spec.in(*object.node);
        return spec.has("nodeSelector") || spec.has("affinity");
    };
    std::erase_if(found, [&](const Patch& patch) { return patch.is_shared && !selects_nodes(patch); });
    prefer(found, selects_nodes);
    return found.empty() ? new_patch(list.path / list.node->items().size(), release) : found.back();
}

}  // namespace

void read_train_job(const Cursor& object, Pods& pods) {
    Patch patch = find_patch(object);
    const Cursor trainer = object / "spec" / "trainer";
    PodView& pod = add_pod(pods, {&patch.spec.in(*object.node), patch.spec},
                           {&patch.metadata.in(*object.node), patch.metadata}, trainer.count("numNodes"),
                           Form::Fragment);
    pod.containers = {
        {trainer.node, trainer.path, ContainerType::App, std::string(trainer_job), "resourcesPerNode"}};
    pod.scaffold = std::move(patch.scaffold);
    pod.is_partial = true;
    pod.can_name_scheduler = false;
    pod.role = trainer_job;
    pod.gang = {.pods = pod.replicas.value};
}

bool has_pod_field(const Node& object, const PodView& pod, std::string_view field) {
    static constexpr std::array<std::string_view, 4> of_every_release{"nodeSelector", "tolerations",
                                                                      "volumes", "serviceAccountName"};
    if (!is_train_job(object)) {
        return pod.form != Form::Resources;
    }
    return pod.spec->has(field) || is_among(field, of_every_release) ||
           (field == "affinity" && release_of(object) != Release::V20);
}

bool has_container_field(const Node& object, std::string_view field) {
    return !is_train_job(object) || (field != "ports" && field != "envFrom");
}

bool has_pod_metadata(const Node& object) {
    return !is_train_job(object) || release_of(object) != Release::V20;
}

Path mounts_path(const Node& object, const PodView& pod, const Container& container) {
    if (!is_train_job(object)) {
        return container.path;
    }
    const std::vector<Node>& patched = (*pod.spec)["containers"].items();
    const auto found = std::ranges::find_if(
        patched, [&](const Node& each) { return each["name"].text() == container.name; });
    return pod.path / "containers" / static_cast<std::size_t>(found - patched.begin());
}

}  // namespace gpuspec::kube
