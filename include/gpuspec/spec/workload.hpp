#pragma once

#include "gpuspec/kube/queues.hpp"
#include "gpuspec/kube/scheduling.hpp"
#include "gpuspec/spec/request.hpp"

namespace gpuspec::spec {

enum class Kind {
    Pod,
    Job,
    Deployment,
    JobSet,
    LeaderWorkerSet,
    RayCluster,
    PyTorchJob,
    TrainJob,
    NodePool,
    ComputeClass,
    NodeOverlay,
    Queue,
    DevicePluginConfig,
    MigConfig,
    ResourceSlice,
    Node,
    Snapshot
};
constexpr Choices<Kind, 17> kinds{{"pod", "job", "deployment", "jobset", "lws", "raycluster", "pytorchjob",
                                   "trainjob", "node-pool", "compute-class", "node-overlay", "queue",
                                   "device-plugin-config", "mig-config", "resource-slice", "node",
                                   "snapshot"}};

constexpr Kind first_pool_kind = Kind::NodePool;

constexpr bool is_pool_kind(Kind kind) {
    return kind >= first_pool_kind && kind != Kind::Snapshot;
}

enum class Fabric { Auto, None };
inline constexpr Choices<Fabric, 2> fabrics{{"auto", "none"}};

struct Volume {
    std::string claim;
    std::string path;
    bool read_only = false;
};

struct EnvSource {
    enum class From { Secret, ConfigMap };
    From from = From::Secret;
    std::string name;
};

struct SecretKey {
    std::string secret;
    std::string key;
};

struct EnvVariable {
    std::string name;
    std::string value;
    std::optional<SecretKey> source;  ///< In place of a value.
};

struct Queue {
    kube::QueueSystem system = kube::QueueSystem::Kueue;
    std::string name;
};

/// What surrounds a request in a manifest. Empty texts were not given.
struct Workload {
    Kind kind = Kind::Pod;
    std::string name;
    std::string namespace_name;
    std::optional<std::int64_t> replicas;
    std::optional<std::int64_t> nodes;
    std::optional<Fabric> fabric;
    std::string image;
    Strings command;
    Strings args;
    std::vector<std::int64_t> ports;
    std::vector<Volume> volumes;
    std::vector<EnvSource> env_from;
    std::vector<EnvVariable> env;
    kube::Labels labels;
    kube::Labels annotations;
    kube::Labels node_selector;
    bool spot = false;
    Strings zones;
    kube::Tolerations tolerations;
    std::string runtime_class;
    std::string service_account;
    std::optional<Queue> queue;
    /// Each holds some fields of a pod spec as its values. The weakest comes first.
    std::vector<Layer> pod_specs;
};

/// Leaves out the pod specs, which may be in files.
Workload read_workload(Faults& faults);

/// Whether a layer's values have the shape of a pod spec, as far as merging them depends on it.
bool check_pod_spec(const Layer& pod_spec, Faults& faults);
/// The field that tells the items of a pod spec's list apart; empty if the list has none.
std::string_view identity_in(std::string_view list);

}  // namespace gpuspec::spec
