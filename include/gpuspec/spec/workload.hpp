#pragma once

#include "gpuspec/kube/queues.hpp"
#include "gpuspec/kube/scheduling.hpp"
#include "gpuspec/spec/request.hpp"

namespace gpuspec::spec {

enum class Kind {
    Pod,
    Job,
    Deployment,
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
constexpr Choices<Kind, 12> kinds{{"pod", "job", "deployment", "node-pool", "compute-class", "node-overlay",
                                   "queue", "device-plugin-config", "mig-config", "resource-slice", "node",
                                   "snapshot"}};

constexpr Kind first_pool_kind = Kind::NodePool;

constexpr bool is_pool_kind(Kind kind) {
    return kind >= first_pool_kind && kind != Kind::Snapshot;
}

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

struct EnvVariable {
    std::string name;
    std::string value;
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
    kube::Tolerations tolerations;
    std::string runtime_class;
    std::string service_account;
    std::optional<Queue> queue;
};

Workload read_workload(Faults& faults);

}  // namespace gpuspec::spec
