#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// What GKE asks of a pool, by the family of its machine.
namespace gpuspec::catalog {

/// The only type that the newest families boot from, and so the guess for one that the catalog lacks.
constexpr std::string_view newest_boot_disk = "hyperdisk-balanced";

enum class WorkloadPolicy { None, ForSeveralHosts, Always };

struct GkeFamily {
    std::string_view prefix;     ///< Of its machines' names.
    std::string_view boot_disk;  ///< The plainest type that it boots from; empty for pd-standard.
    WorkloadPolicy policy = WorkloadPolicy::None;
    bool may_lack_on_demand = false;  ///< Suspected to be sold only as spot, flex-start or a reservation.
};

/// As the node's label has it: `a2` for `a2-highgpu-1g`.
std::string_view gke_family_name(std::string_view machine);

/// Null for a family that the catalog lacks.
const GkeFamily* gke_family_of(std::string_view machine);

/// What a boot disk of that many GiB leaves as ephemeral storage for pods.
std::int64_t gke_storage_gib(std::int64_t disk_gib);

/// The most that Autopilot lets a pod with so many GPUs of a type request.
struct AutopilotBound {
    std::string_view type;
    int gpus = 0;
    int cpus = 0;  ///< 0 where no source confirms a bound.
    int memory_mib = 0;
};

/// By type, the fewest GPUs first.
std::span<const AutopilotBound> autopilot_bounds();

}  // namespace gpuspec::catalog
