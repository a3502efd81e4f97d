#pragma once

#include "gpuspec/render/pools.hpp"

// What a GKE node pool and a ComputeClass have in common.
namespace gpuspec::render {

/// A pool's settings in GKE's words, read from the labels that its nodes would get. Missing if they do not
/// apply.
struct GkeSettings {
    Node gpu_type;
    Node gpu_count;
    Node partition;
    Node sharing;           ///< As gcloud spells it.
    Node sharing_constant;  ///< As the API does.
    Node clients;
    Node tpu_type;
    Node multi_host_topology;
    Node disk_gib;
    Node workload_policy;  ///< Its name.
};

GkeSettings gke_settings_of(const spec::Pool& pool);

/// Reports what GKE cannot do with the pool's hardware, or may not, and what the user has yet to do.
void check_gke_hardware(const spec::Pool& pool, spec::Faults& faults);

}  // namespace gpuspec::render
