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
// clang-format on

}  // namespace

const GkeFamily* gke_family_of(std::string_view machine) {
    const auto* found = std::ranges::find_if(
        family_rows, [&](const GkeFamily& row) { return machine.starts_with(row.prefix); });
    return found == std::end(family_rows) ? nullptr : found;
}

std::int64_t gke_storage_gib(std::int64_t disk_gib) {
    const auto reserved = std::min<std::int64_t>({disk_gib / 2, 6 + disk_gib * 35 / 100, 100});
    // A tenth is the eviction threshold. A twentieth and 5 GiB are a margin for the image and the file
    // system.
    return disk_gib * 85 / 100 - 5 - reserved;
}

}  // namespace gpuspec::catalog
