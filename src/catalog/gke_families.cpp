// Source: GoogleCloudPlatform/cluster-autoscaler, pkg/cloudprovider/gke. Which machines are not sold on
// demand is unconfirmed.
#include "gpuspec/catalog/gke_families.hpp"

#include <algorithm>

namespace gpuspec::catalog {
namespace {

using enum WorkloadPolicy;
constexpr std::string_view balanced = "pd-balanced";
constexpr std::string_view hyperdisk = newest_boot_disk;

// clang-format off
// The first that matches counts.
constexpr GkeFamily family_rows[] = {
    {"n1-",           ""},
    {"a2-",           ""},
    {"a3-highgpu-1g", balanced,  None,   true},
    {"a3-highgpu-2g", balanced,  None,   true},
    {"a3-highgpu-4g", balanced,  None,   true},
    {"a3-ultragpu-",  hyperdisk, None,   true},
    {"a3-",           balanced},
    {"a4-",           hyperdisk, None,   true},
    {"a4x-",          hyperdisk, Always, true},
    {"g2-",           balanced},
    {"g4-",           hyperdisk},
    {"ct3",           ""},
    {"ct4",           ""},
    {"ct5",           balanced},
    {"ct6e-",         hyperdisk},
    {"tpu7",          hyperdisk, ForSeveralHosts},
};

// Source: GKE's page "Resource requests in Autopilot".
constexpr int gib = 1024;
constexpr AutopilotBound autopilot_rows[] = {
    {"nvidia-tesla-t4", 1, 46, 287 * gib + 512},
    {"nvidia-tesla-t4", 2, 46, 287 * gib + 512},
    {"nvidia-tesla-t4", 4, 94, 587 * gib + 512},
    {"nvidia-l4", 1, 31, 115 * gib},
    {"nvidia-l4", 2, 23, 83 * gib},
    {"nvidia-l4", 4, 47, 177 * gib},
    {"nvidia-l4", 8, 95, 363 * gib},
    {"nvidia-tesla-a100", 1, 11, 74 * gib},
    {"nvidia-tesla-a100", 2, 22, 148 * gib},
    {"nvidia-tesla-a100", 4, 46, 310 * gib},
    {"nvidia-tesla-a100", 8, 94, 632 * gib},
    {"nvidia-tesla-a100", 16, 94, 1264 * gib},
    {"nvidia-a100-80gb", 1, 11, 148 * gib},
    {"nvidia-a100-80gb", 2, 22, 310 * gib},
    {"nvidia-a100-80gb", 4, 46, 632 * gib},
    {"nvidia-a100-80gb", 8, 94, 1264 * gib},
    {"nvidia-h100-80gb", 1},
    {"nvidia-h100-80gb", 2},
    {"nvidia-h100-80gb", 4},
    {"nvidia-h100-80gb", 8, 206, 1795 * gib},
    {"nvidia-h100-mega-80gb", 8, 206, 1795 * gib},
    {"nvidia-h200-141gb", 8, 220, 2810 * gib},
    {"nvidia-b200", 8, 220, 3800 * gib},
    {"nvidia-rtx-pro-6000", 1, 47, 164 * gib},
    {"nvidia-rtx-pro-6000", 2, 94, 330 * gib},
    {"nvidia-rtx-pro-6000", 4, 190, 675 * gib},
    {"nvidia-rtx-pro-6000", 8, 380, 1350 * gib},
};
// clang-format on

}  // namespace

std::string_view gke_family_name(std::string_view machine) {
    return machine.substr(0, machine.find('-'));
}

const GkeFamily* gke_family_of(std::string_view machine) {
    const auto* found = std::ranges::find_if(
        family_rows, [&](const GkeFamily& row) { return machine.starts_with(row.prefix); });
    return found == std::end(family_rows) ? nullptr : found;
}

std::span<const AutopilotBound> autopilot_bounds() {
    return autopilot_rows;
}

std::int64_t gke_storage_gib(std::int64_t disk_gib) {
    const auto reserved = std::min<std::int64_t>({disk_gib / 2, 6 + disk_gib * 35 / 100, 100});
    // A tenth is the eviction threshold. A twentieth and 5 GiB are a margin for the image and the file
    // system.
    return disk_gib * 85 / 100 - 5 - reserved;
}

}  // namespace gpuspec::catalog
