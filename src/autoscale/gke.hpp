#pragma once

#include "gpuspec/platform/gke.hpp"
#include "parts.hpp"

namespace gpuspec::autoscale {

/// The machines with accelerators built in or attached, the plainest first.
const std::vector<catalog::Machine>& gke_machines();
std::string type_of(const catalog::Machine& machine);

/// With GKE's labels and taints. It counts against the limit of its type of accelerator.
Shape gke_shape(const catalog::Machine& machine);

/// What a node pool or a priority states of its nodes. Each part may be empty.
struct GkeMachine {
    std::string machine;
    std::string family;
    std::string type;  ///< Of its GPUs or TPUs.
    std::int64_t count = 0;
    std::int64_t least_cpus = 0;
    std::int64_t least_memory_gib = 0;

    [[nodiscard]] bool wants_accelerators() const;
    [[nodiscard]] bool is_met_by(const catalog::Machine& candidate) const;
    /// Those of the catalog, or else one that stands for what it lacks.
    [[nodiscard]] std::vector<Shape> shapes() const;
};

/// How a node's GPUs are cut and shared, in the words of GKE's API. Each part may be empty.
struct GpuSetup {
    std::string partition;
    std::string strategy;
    std::string clients;
    std::string driver;
};

/// Gives the shape the labels and the devices that follow.
void set_up_gpus(const GpuSetup& setup, Shape& shape);
std::int64_t gke_devices_per_gpu(const Shape& shape, const kube::Labels& labels);

/// The rest of what a node pool or a priority states.
struct HostSetup {
    std::string topology;
    const Node& taint_config;
    std::optional<std::int64_t> pods;
    std::optional<std::int64_t> disk_gib;  ///< Of the boot disk, if pods keep their files there.
};

void set_up_host(const HostSetup& setup, Shape& shape);

/// One of GKE's own, as against a label of the user's.
bool is_gke_label(std::string_view label);
/// Whether a node without it shows something: whole, unshared GPUs, or that it is no spot node.
bool is_told_by_absence(std::string_view label);

}  // namespace gpuspec::autoscale
