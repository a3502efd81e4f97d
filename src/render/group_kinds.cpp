// JobSet, LeaderWorkerSet, RayCluster and PyTorchJob. Sources: each project's API types and controller.
#include <fmt/core.h>

#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/platform/description.hpp"
#include "pod_editor.hpp"
#include "workload_kinds.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;

Peers peers_of(const WorkloadParts& parts) {
    return parts.peers.value_or(Peers());
}

bool spans_slice(const WorkloadParts& parts) {
    return parts.resolution.request.hosts > 1;
}

/// Each TPU slice is a node pool, and a group must have one to itself.
kube::Labels own_slice(const WorkloadParts& parts, const char* annotation) {
    const std::string pool_label(platform::describe(parts.resolution.target.platform).pool_label);
    return spans_slice(parts) ? kube::Labels{{annotation, pool_label}} : kube::Labels();
}

/// The workers' pod, less all that is about their hardware. It keeps their tolerations, so that it also runs
/// where all nodes have GPUs.
Node ray_head(const WorkloadParts& parts) {
    Node spec = parts.pod_spec;
    for (const char* field : {"resourceClaims", "nodeSelector", "affinity", "runtimeClassName", "hostIPC"}) {
        spec.erase(field);
    }
    for (const char* field : {"initContainers", "containers"}) {
        edit_field(spec, field, [](Node& containers) {
            for (Node& container : containers.items()) {
                container.erase("resources");
            }
        });
    }
    Node pod = parts.pod_template(std::move(spec));
    pod.edit("metadata").set("annotations", unless_empty(kube::to_node(parts.workload.annotations)));
    return Node::map({{"rayStartParams", Node::map({{"num-cpus", "0"}})}, {"template", std::move(pod)}});
}

/// GKE tells the hosts of a slice about each other only in an Indexed Job. The Master comes last, so that a
/// Worker's number is its own index.
void name_tpu_hosts(const WorkloadParts& parts, Node id, Node& spec) {
    Strings hosts;
    for (std::int64_t index = 0; index + 1 < peers_of(parts).nodes; ++index) {
        hosts.push_back(fmt::format("{}-worker-{}", parts.workload.name, index));
    }
    hosts.push_back(parts.workload.name + "-master-0");
    id.entries().insert(id.entries().begin(), {"name", "TPU_WORKER_ID"});
    Node& variables = own_container(spec).edit("env");
    for (const Node& variable :
         {id, Node::map({{"name", "TPU_WORKER_HOSTNAMES"}, {"value", join(hosts, ",")}})}) {
        if (std::ranges::none_of(variables.items(),
                                 [&](const Node& own) { return own["name"] == variable["name"]; })) {
            variables.push(variable);
        }
    }
}

Node pytorch_role(const WorkloadParts& parts, std::int64_t replicas, Node tpu_id) {
    // The operator overwrites the pod's own policy with the role's.
    Node spec = parts.pod_spec;
    const Node policy = spec["restartPolicy"];
    spec.erase("restartPolicy");
    if (spans_slice(parts)) {
        name_tpu_hosts(parts, std::move(tpu_id), spec);
    }
    return Node::map({{"replicas", Node::number(replicas)},
                      {"restartPolicy", policy},
                      {"template", parts.pod_template(std::move(spec))}});
}

}  // namespace

void add_job_set(const WorkloadParts& parts, Objects& objects) {
    const std::int64_t nodes = peers_of(parts).nodes;
    Node job = indexed_job(nodes);
    job.set("template", parts.pod_template(parts.pod_spec));
    // Volcano takes the size of a gang from the owner of its pods.
    const bool tells_volcano =
        nodes > 1 && parts.workload.queue && parts.workload.queue->system == kube::QueueSystem::Volcano;
    const Node gang = Node::map({{std::string(kube::volcano_gang_annotation), std::to_string(nodes)}});
    const Node replicated = Node::map(
        {{"name", node_job},
         {"replicas", Node::number(1)},
         {"template", Node::map({{"metadata", tells_volcano ? Node::map({{"annotations", gang}}) : Node()},
                                 {"spec", std::move(job)}})}});
    objects.push_back(parts.object("jobset.x-k8s.io/v1alpha2", "JobSet",
                                   Node::map({{"replicatedJobs", Node::list({replicated})}}),
                                   own_slice(parts, "alpha.jobset.sigs.k8s.io/exclusive-topology")));
}

void add_leader_worker_set(const WorkloadParts& parts, Objects& objects) {
    const Node group = Node::map({{"size", Node::number(peers_of(parts).nodes)},
                                  {"workerTemplate", parts.pod_template(parts.pod_spec)}});
    objects.push_back(
        parts.object("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
                     Node::map({{"replicas", Node::number(parts.replicas)}, {"leaderWorkerTemplate", group}}),
                     own_slice(parts, "leaderworkerset.sigs.k8s.io/exclusive-topology")));
}

void add_ray_cluster(const WorkloadParts& parts, Objects& objects) {
    const std::int64_t nodes = peers_of(parts).nodes;
    const Node replicas = Node::number(spans_slice(parts) ? 1 : nodes);
    const Node gpus =
        must_tell_ray(parts.resolution) ? std::to_string(parts.resolution.request.quantity) : Node();
    const Node workers = Node::map({{"groupName", "workers"},
                                    {"replicas", replicas},
                                    {"minReplicas", replicas},
                                    {"maxReplicas", replicas},
                                    {"numOfHosts", spans_slice(parts) ? Node::number(nodes) : Node()},
                                    {"rayStartParams", Node::map({{"num-gpus", gpus}})},
                                    {"template", parts.pod_template(parts.pod_spec)}});
    objects.push_back(parts.object(
        "ray.io/v1", "RayCluster",
        Node::map({{"headGroupSpec", ray_head(parts)}, {"workerGroupSpecs", Node::list({workers})}})));
}

void add_pytorch_job(const WorkloadParts& parts, Objects& objects) {
    const auto [nodes, processes] = peers_of(parts);
    Node roles =
        Node::map({{"Master", pytorch_role(parts, 1, Node::map({{"value", std::to_string(nodes - 1)}}))}});
    if (nodes > 1) {
        roles.set("Worker",
                  pytorch_role(parts, nodes - 1,
                               from_pod_field("metadata.labels['training.kubeflow.org/replica-index']")));
    }
    objects.push_back(parts.object(
        "kubeflow.org/v1", "PyTorchJob",
        Node::map({{"nprocPerNode", std::to_string(processes)}, {"pytorchReplicaSpecs", std::move(roles)}})));
}

}  // namespace gpuspec::render
