#pragma once

#include <span>

#include "gpuspec/render/workload.hpp"
#include "gpuspec/spec/values.hpp"
#include "pod_overlay.hpp"

namespace gpuspec::render {

/// Pods that work as one.
struct Peers {
    std::int64_t nodes = 1;
    std::int64_t processes = 1;  ///< In each pod.
};

/// What goes into the objects of any kind.
struct WorkloadParts {
    const spec::Workload& workload;
    const platform::Resolution& resolution;
    std::int64_t replicas;  ///< Of pods, or for a kind that repeats its group, of groups.
    std::optional<Peers> peers;
    Node selector;  ///< The labels that find its pods.
    kube::Labels pod_annotations;
    Node pod_spec;  ///< Its first container is the workload's own.
    spec::Faults& faults;

    [[nodiscard]] Node object(const char* api_version, const char* kind, Node spec,
                              const kube::Labels& more_annotations = {}) const;
    [[nodiscard]] Node pod_metadata() const;
    [[nodiscard]] Node pod_template(Node spec) const;
};

/// Of a pod spec that comes from `WorkloadParts`.
inline Node& own_container(Node& spec) {
    return spec.edit("containers").items().front();
}

constexpr std::int64_t rendezvous_port = 29500;

/// Where the peers of a kind meet, and how each knows its rank.
struct Rendezvous {
    Node rank;  ///< The `value` or `valueFrom` of a variable. Missing if the controller sets all the
                ///< variables.
    std::string leader;
    std::int64_t port = rendezvous_port;
};

enum class Grouping {
    None,
    OnRequest,  ///< With `--nodes`. Without, its replicas have only names.
    Always,
    Repeated,  ///< And `--replicas` counts the groups.
};

struct WorkloadKind {
    spec::Kind kind;
    std::string_view title;
    spec::Range replicas{1, 1};
    bool restarts = false;  ///< A container that ends is started again.
    Grouping grouping = Grouping::None;
    std::string_view container = main_container;
    bool runs_ray = false;  ///< Its controller starts Ray in the container, and gives it a /dev/shm.
    bool takes_claims = true;
    /// Null for a kind without ranks.
    Rendezvous (*rendezvous)(const std::string& name) = nullptr;
    /// The longest name that leaves room for what its controller appends. Null without peers.
    std::size_t (*longest_name)(std::int64_t nodes, std::int64_t replicas) = nullptr;
    void (*add_objects)(const WorkloadParts& parts, Objects& objects);
};

std::span<const WorkloadKind> workload_kinds();

Node metadata_of(const spec::Workload& workload, const kube::Labels& annotations = {});
/// A variable's source, for a field of its own pod.
Node from_pod_field(std::string_view path);
/// Without its `template`.
Node indexed_job(std::int64_t pods);

// The kinds of other projects' controllers.
void add_job_set(const WorkloadParts& parts, Objects& objects);
void add_leader_worker_set(const WorkloadParts& parts, Objects& objects);
void add_ray_cluster(const WorkloadParts& parts, Objects& objects);
void add_pytorch_job(const WorkloadParts& parts, Objects& objects);
void add_train_job(const WorkloadParts& parts, Objects& objects);

/// The name of a JobSet's one job. It is also what Kubeflow's runtimes call theirs, and its container.
constexpr std::string_view node_job = "node";

}  // namespace gpuspec::render
