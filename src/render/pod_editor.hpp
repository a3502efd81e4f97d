#pragma once

#include "gpuspec/kube/pod.hpp"
#include "gpuspec/render/workload.hpp"
#include "in_place.hpp"

// Puts a resolution and a workload's settings into a pod. New pods and templates both go through here.
namespace gpuspec::render {

constexpr std::string_view resource_annotation = "gpuspec/resource";
constexpr std::string_view fractional_annotation = "gpuspec/is-fractional";

/// Replaces the list's item that has the same `identity` field, or adds this one.
void put_item(Node& list, std::string_view identity, Node item);

void put_labels(Node& owner, std::string_view field, const kube::Labels& labels);

/// The resolution's annotations, and those that record its named resource.
kube::Labels annotations_of(const platform::Resolution& resolution);

/// `claim` names the entry of the pod's `resourceClaims`, or is empty.
void put_resources(Node& resources, const platform::Resolution& resolution, const std::string& claim);
void put_container_settings(Node& container, const spec::Workload& workload);

constexpr std::string_view new_shm_volume = "shm";

/// The volume that is at the container's /dev/shm, unless it also serves another path; else a name that is
/// free, or that of another container's shared memory.
std::string choose_shm_volume(const kube::PodView& pod, const Node& container);
void put_mounts(Node& container, const Node& old_volumes, const spec::Workload& workload,
                const spec::Request& request, std::string_view shm_volume);
void put_volumes(Node& spec, const Node& old_volumes, const spec::Workload& workload,
                 const spec::Request& request, std::string_view shm_volume);

/// A new field goes before the containers.
void put_scheduler(Node& spec, std::string_view scheduler);
void put_toleration(Node& spec, const kube::Toleration& toleration);
/// The scheduler, selectors and tolerations of a new pod.
void put_placement(Node& spec, const platform::Resolution& resolution);
void put_pod_settings(Node& spec, const spec::Workload& workload);

bool is_gpu_to_ray(const platform::Resolution& resolution);
/// Whether Ray would see none of the request's GPUs unless its group states their count.
bool must_tell_ray(const platform::Resolution& resolution);

/// Reports a node selector of the user's that no node with the requested hardware can meet.
void check_node_selector(const kube::Labels& selector, const kube::Terms& required, spec::Faults& faults);
/// Its node selector and its terms together.
kube::Terms selection_of(const platform::Resolution& resolution);

/// It ends in a hash of the template's spec, since the API server lets nobody change that.
std::string claim_template_name(const std::string& owner, const Node& spec);
Node claim_template(const platform::Resolution& resolution, const std::string& owner,
                    const std::string& namespace_name);

}  // namespace gpuspec::render
