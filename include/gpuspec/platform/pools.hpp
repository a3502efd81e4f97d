#pragma once

#include "gpuspec/spec/pool.hpp"

namespace gpuspec::platform {

/// Reports what the pool's platform and allocator cannot do.
void check_pool(const spec::Pool& pool, spec::Faults& faults);

/// A node of a pool, as the cluster would show it.
struct AdvertisedNode {
    std::string name;
    kube::Labels labels;
    kube::Labels annotations;
    kube::Taints taints;
    kube::Quantities capacity;
    kube::Quantities allocatable;
    Strings assumed;  ///< Resources whose amounts neither the pool nor its machine gives.
};

/// As its platform knows it, which may be shorter than a default name.
std::string platform_name(const spec::Pool& pool);
std::string node_name(std::string_view pool, std::int64_t index);
AdvertisedNode advertise(const spec::Pool& pool, std::int64_t index);

/// Whether its nodes differ in size, each as large as its pods need.
bool has_several_sizes(const spec::Pool& pool);
/// The most of each resource that one of its nodes leaves to pods.
kube::Quantities largest_allocatable(const spec::Pool& pool);
/// The platform's GPU taints and the pool's own.
kube::Taints pool_taints(const spec::Pool& pool);

/// Those of them that the pool's definition must state, since the platform does not set them.
kube::Taints declared_taints(const spec::Pool& pool);
/// Likewise for labels. An autoscaler starts a node only for a pod whose selectors they meet, so those of GPU
/// Feature Discovery that a pod selects on are among them.
kube::Labels declared_labels(const spec::Pool& pool);
/// The resources that pods can ask of one node, beyond CPU, memory and disk. Under DRA they are device
/// classes.
kube::Quantities offered_amounts(const spec::Pool& pool);
/// Lets a workload that names the pool run on any of its nodes, unless it names a machine itself.
void join_pool(const spec::Pool& pool, const spec::Settings& settings, spec::Request& request,
               spec::Target& target);
/// What the DRA driver publishes on that node.
spec::Publication publish(const spec::Pool& pool, const std::string& node);

/// The key of a pool's devices of that profile, as it is before renaming.
std::string plugin_key(const spec::Pool& pool, const std::string& profile);

/// The plugin's `migStrategy`: `none` for MPS, which does not start under `mixed`.
std::string_view plugin_strategy(const spec::Pool& pool);

}  // namespace gpuspec::platform
