// What node auto-provisioning and ComputeClasses share.
#pragma once

#include "gke.hpp"

namespace gpuspec::autoscale {

constexpr std::string_view default_class_name = "default";

/// What holds for every pool that GKE creates.
struct Provisioned {
    const cluster::GkeCluster& gke;
    const std::vector<std::size_t>& limits;

    /// Gives a pool the cluster's zones, limits and DaemonSets.
    void finish(Reading& reading, Pool& pool) const;
};

/// What auto-provisioning may pick from.
std::vector<Shape> any_machine();
LabelSource source_for_pod(const Pool& pool, std::string_view label);
std::string provisioning_label_cure(const Pool& pool, std::string_view label);

/// Where the nodes are labelled for NVIDIA's DRA driver, its devices take the place of the plugin's key.
void foresee_devices(Reading& reading, Pool& pool);

void add_compute_classes(Reading& reading, const Provisioned& provisioned);

}  // namespace gpuspec::autoscale
