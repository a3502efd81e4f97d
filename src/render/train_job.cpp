// A TrainJob takes some fields of a pod itself, and a few more as a patch of its runtime.
// Source: pkg/apis/trainer/v1alpha1/trainjob_types.go of kubeflow/trainer, at v2.2 and v2.3.
#include <fmt/core.h>

#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/platform/rules.hpp"
#include "workload_kinds.hpp"

namespace gpuspec::render {
namespace {

using spec::Field;

constexpr std::string_view trainer_fields[] = {"image", "command", "args", "env"};
constexpr std::string_view patched_container_fields[] = {"name", "volumeMounts", "securityContext"};
constexpr std::string_view patched_pod_fields[] = {
    "serviceAccountName", "volumes",  "containers",  "imagePullSecrets", "securityContext",
    "nodeSelector",       "affinity", "tolerations", "schedulingGates",  "terminationGracePeriodSeconds"};

/// What writes each field that has no place, unless a pod spec does.
constexpr std::pair<std::string_view, Field> causes[] = {{"ports", Field::Ports},
                                                         {"envFrom", Field::EnvFrom},
                                                         {"runtimeClassName", Field::RuntimeClass},
                                                         {"resourceClaims", Field::Allocator},
                                                         {"schedulerName", Field::Allocator},
                                                         {"hostIPC", Field::Sharing}};

void refuse(std::string_view field, std::string_view what, spec::Faults& faults) {
    const auto* cause = std::ranges::find(causes, field, &std::pair<std::string_view, Field>::first);
    const bool has_cause = cause != std::end(causes) && faults.settings().has(cause->second);
    faults.add(
        platform::unsupported_request, has_cause ? cause->second : Field::PodSpec,
        fmt::format("a TrainJob has no place for {}", what),
        fmt::format("put that in a runtime of your own, or use {}", faults.spell(Field::Kind, "jobset")));
}

}  // namespace

void add_train_job(const WorkloadParts& parts, Objects& objects) {
    const Peers peers = parts.peers.value_or(Peers());
    const std::vector<Node>& containers = parts.pod_spec["containers"].items();
    Node trainer = Node::map();
    Node patched = Node::map();
    for (const document::Entry& field : containers.front().entries()) {
        if (is_among(field.key, trainer_fields)) {
            trainer.set(field.key, field.value);
        } else if (is_among(field.key, patched_container_fields)) {
            patched.set(field.key, field.value);
        } else if (field.key != "resources") {
            refuse(field.key, "a container's " + field.key, parts.faults);
        }
    }
    trainer.set("numNodes", Node::number(peers.nodes));
    trainer.set("numProcPerNode", Node::number(peers.processes));
    trainer.set("resourcesPerNode", containers.front()["resources"]);

    Node patch = parts.pod_spec;
    if (patch["restartPolicy"].text() == "Never") {
        patch.erase("restartPolicy");
    }
    patch.set("containers", patched.entries().size() > 1 ? Node::list({patched}) : Node());
    for (const document::Entry& field : patch.entries()) {
        if (!is_among(field.key, patched_pod_fields)) {
            refuse(field.key, "a pod's " + field.key, parts.faults);
        }
    }
    if (containers.size() > 1) {
        refuse("containers", "a second container", parts.faults);
    }

    Node job = parts.object("trainer.kubeflow.org/v1alpha1", "TrainJob",
                            Node::map({{"runtimeRef", Node::map({{"name", kube::stock_torch_runtime}})},
                                       {"trainer", std::move(trainer)}}));
    const kube::PodView pod = kube::find_pods(job).front();
    for (const auto& [place, name] : pod.scaffold) {
        place.edit(job) = name;
    }
    pod.metadata_path.edit(job) = parts.pod_metadata();
    pod.path.edit(job) = std::move(patch);
    objects.push_back(std::move(job));
}

}  // namespace gpuspec::render
