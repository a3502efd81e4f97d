// The workload kinds that gpuspec renders.
#include "workload_kinds.hpp"

namespace gpuspec::render {
namespace {

using document::unless_empty;

Node object(const char* api_version, const char* kind, const spec::Workload& workload,
            const kube::Labels& annotations, const Node& spec) {
    const Node metadata = Node::map({{"name", workload.name},
                                     {"namespace", unless_empty(workload.namespace_name)},
                                     {"labels", kube::to_node(workload.labels)},
                                     {"annotations", unless_empty(kube::to_node(annotations))}});
    return Node::map({{"apiVersion", api_version}, {"kind", kind}, {"metadata", metadata}, {"spec", spec}});
}

Node pod_template(const WorkloadParts& parts) {
    return Node::map(
        {{"metadata", Node::map({{"labels", kube::to_node(parts.workload.labels)},
                                 {"annotations", unless_empty(kube::to_node(parts.pod_annotations))}})},
         {"spec", parts.pod_spec}});
}

void add_pod(const WorkloadParts& parts, Objects& objects) {
    objects.push_back(object("v1", "Pod", parts.workload, parts.pod_annotations, parts.pod_spec));
}

void add_job(const WorkloadParts& parts, Objects& objects) {
    Node job = Node::map();
    if (parts.replicas > 1) {
        const Node replicas = Node::number(parts.replicas);
        objects.push_back(object("v1", "Service", parts.workload, {},
                                 Node::map({{"clusterIP", "None"},
                                            {"publishNotReadyAddresses", Node::boolean(true)},
                                            {"selector", parts.selector}})));
        job =
            Node::map({{"completionMode", "Indexed"}, {"completions", replicas}, {"parallelism", replicas}});
    }
    job.set("backoffLimit", Node::number(0));
    job.set("template", pod_template(parts));
    objects.push_back(object("batch/v1", "Job", parts.workload, parts.workload.annotations, job));
}

void add_deployment(const WorkloadParts& parts, Objects& objects) {
    // The default strategy starts a new pod first, and waits for ever where no GPU is spare.
    const Node strategy = Node::map(
        {{"type", "RollingUpdate"},
         {"rollingUpdate", Node::map({{"maxSurge", Node::number(0)}, {"maxUnavailable", Node::number(1)}})}});
    objects.push_back(object("apps/v1", "Deployment", parts.workload, parts.workload.annotations,
                             Node::map({{"replicas", Node::number(parts.replicas)},
                                        {"selector", Node::map({{"matchLabels", parts.selector}})},
                                        {"strategy", parts.wants_accelerator ? strategy : Node()},
                                        {"template", pod_template(parts)}})));
}

constexpr WorkloadKind rows[] = {
    {.kind = spec::Kind::Pod, .title = "Pod", .replicas = {1, 1}, .add_objects = add_pod},
    {.kind = spec::Kind::Job, .title = "Job", .replicas = {1}, .has_peers = true, .add_objects = add_job},
    {.kind = spec::Kind::Deployment,
     .title = "Deployment",
     .replicas = {0},
     .restarts = true,
     .add_objects = add_deployment},
};
static_assert(std::size(rows) == static_cast<std::size_t>(spec::first_pool_kind));

}  // namespace

std::span<const WorkloadKind> workload_kinds() {
    return rows;
}

}  // namespace gpuspec::render
