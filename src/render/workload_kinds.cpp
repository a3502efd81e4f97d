// The workload kinds that gpuspec renders.
#include "workload_kinds.hpp"

#include <fmt/core.h>

namespace gpuspec::render {
namespace {

using document::unless_empty;

constexpr std::size_t longest_label = 63;

Node make_object(const char* api_version, const char* kind, Node metadata, Node spec) {
    return Node::map({{"apiVersion", api_version},
                      {"kind", kind},
                      {"metadata", std::move(metadata)},
                      {"spec", std::move(spec)}});
}

void add_pod(const WorkloadParts& parts, Objects& objects) {
    objects.push_back(parts.object("v1", "Pod", parts.pod_spec, parts.pod_annotations));
}

void add_job(const WorkloadParts& parts, Objects& objects) {
    Node job = Node::map({{"backoffLimit", Node::number(0)}});
    if (parts.peers || parts.replicas > 1) {
        objects.push_back(make_object("v1", "Service", metadata_of(parts.workload),
                                      Node::map({{"clusterIP", "None"},
                                                 {"publishNotReadyAddresses", Node::boolean(true)},
                                                 {"selector", parts.selector}})));
        job = indexed_job(parts.replicas);
    }
    job.set("template", parts.pod_template(parts.pod_spec));
    objects.push_back(parts.object("batch/v1", "Job", job));
}

void add_deployment(const WorkloadParts& parts, Objects& objects) {
    // The default strategy starts a new pod first, and waits for ever where no GPU is spare.
    const Node strategy = Node::map(
        {{"type", "RollingUpdate"},
         {"rollingUpdate", Node::map({{"maxSurge", Node::number(0)}, {"maxUnavailable", Node::number(1)}})}});
    objects.push_back(
        parts.object("apps/v1", "Deployment",
                     Node::map({{"replicas", Node::number(parts.replicas)},
                                {"selector", Node::map({{"matchLabels", parts.selector}})},
                                {"strategy", parts.resolution.request.wants_accelerator ? strategy : Node()},
                                {"template", parts.pod_template(parts.pod_spec)}})));
}

/// JOB_COMPLETION_INDEX comes after all other variables, so none can refer to it.
Node completion_index() {
    return from_pod_field("metadata.annotations['batch.kubernetes.io/job-completion-index']");
}

Rendezvous meet_in_job(const std::string& name) {
    return {completion_index(), fmt::format("{0}-0.{0}", name)};
}

Rendezvous meet_in_job_set(const std::string& name) {
    return {completion_index(), fmt::format("{0}-{1}-0-0.{0}", name, node_job)};
}

Rendezvous meet_at_leader(const std::string& /*name*/) {
    return {Node::map({{"value", "$(LWS_WORKER_INDEX)"}}), "$(LWS_LEADER_ADDRESS)"};
}

Rendezvous meet_at_master(const std::string& name) {
    constexpr std::int64_t operators_port = 23456;
    return {{}, name + "-master-0", operators_port};
}

Rendezvous meet_in_train_job(const std::string& name) {
    return {{}, meet_in_job_set(name).leader};
}

std::size_t room_before(const std::string& suffix) {
    return longest_label - suffix.size();
}

std::size_t longest_job(std::int64_t nodes, std::int64_t /*replicas*/) {
    return room_before(fmt::format("-{}", nodes - 1));
}

/// Its webhook leaves room for a pod's random suffix.
std::size_t longest_job_set(std::int64_t nodes, std::int64_t /*replicas*/) {
    return room_before(fmt::format("-{}-0-{}-xxxxx", node_job, nodes - 1));
}

/// A group's workers are a StatefulSet, whose pods get its name and a hash of up to ten characters as a
/// label.
std::size_t longest_leader_worker_set(std::int64_t /*nodes*/, std::int64_t replicas) {
    return room_before(fmt::format("-{}-xxxxxxxxxx", std::max<std::int64_t>(replicas - 1, 0)));
}

std::size_t longest_ray_cluster(std::int64_t /*nodes*/, std::int64_t /*replicas*/) {
    return room_before("-serve-svc");
}

std::size_t longest_pytorch_job(std::int64_t nodes, std::int64_t /*replicas*/) {
    return room_before(fmt::format("-worker-{}", std::max<std::int64_t>(nodes - 2, 0)));
}

using spec::Kind;

// clang-format off
constexpr WorkloadKind rows[] = {
    {.kind = Kind::Pod, .title = "Pod", .add_objects = add_pod},
    {.kind = Kind::Job, .title = "Job", .replicas = {1}, .grouping = Grouping::OnRequest,
     .rendezvous = meet_in_job, .longest_name = longest_job, .add_objects = add_job},
    {.kind = Kind::Deployment, .title = "Deployment", .replicas = {0}, .restarts = true, .add_objects = add_deployment},
    {.kind = Kind::JobSet, .title = "JobSet", .grouping = Grouping::Always,
     .rendezvous = meet_in_job_set, .longest_name = longest_job_set, .add_objects = add_job_set},
    {.kind = Kind::LeaderWorkerSet, .title = "LeaderWorkerSet", .replicas = {0}, .restarts = true, .grouping = Grouping::Repeated,
     .rendezvous = meet_at_leader, .longest_name = longest_leader_worker_set, .add_objects = add_leader_worker_set},
    {.kind = Kind::RayCluster, .title = "RayCluster", .restarts = true, .grouping = Grouping::Always, .runs_ray = true,
     .longest_name = longest_ray_cluster, .add_objects = add_ray_cluster},
    {.kind = Kind::PyTorchJob, .title = "PyTorchJob", .grouping = Grouping::Always, .container = "pytorch",
     .rendezvous = meet_at_master, .longest_name = longest_pytorch_job, .add_objects = add_pytorch_job},
    {.kind = Kind::TrainJob, .title = "TrainJob", .grouping = Grouping::Always, .container = node_job, .takes_claims = false,
     .rendezvous = meet_in_train_job, .longest_name = longest_job_set, .add_objects = add_train_job},
};
// clang-format on
static_assert(std::size(rows) == static_cast<std::size_t>(spec::first_pool_kind));

}  // namespace

std::span<const WorkloadKind> workload_kinds() {
    return rows;
}

Node metadata_of(const spec::Workload& workload, const kube::Labels& annotations) {
    return Node::map({{"name", workload.name},
                      {"namespace", unless_empty(workload.namespace_name)},
                      {"labels", kube::to_node(workload.labels)},
                      {"annotations", unless_empty(kube::to_node(annotations))}});
}

Node from_pod_field(std::string_view path) {
    return Node::map({{"valueFrom", Node::map({{"fieldRef", Node::map({{"fieldPath", path}})}})}});
}

Node indexed_job(std::int64_t pods) {
    // A Job replaces single pods, which the others would not take back.
    return Node::map({{"completionMode", "Indexed"},
                      {"completions", Node::number(pods)},
                      {"parallelism", Node::number(pods)},
                      {"backoffLimit", Node::number(0)}});
}

Node WorkloadParts::object(const char* api_version, const char* kind, Node spec,
                           const kube::Labels& more_annotations) const {
    kube::Labels annotations = workload.annotations;
    annotations.insert(more_annotations.begin(), more_annotations.end());
    return make_object(api_version, kind, metadata_of(workload, annotations), std::move(spec));
}

Node WorkloadParts::pod_metadata() const {
    return Node::map({{"labels", kube::to_node(workload.labels)},
                      {"annotations", unless_empty(kube::to_node(pod_annotations))}});
}

Node WorkloadParts::pod_template(Node spec) const {
    return Node::map({{"metadata", pod_metadata()}, {"spec", std::move(spec)}});
}

}  // namespace gpuspec::render
