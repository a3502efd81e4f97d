#pragma once

#include "gpuspec/render/workload.hpp"

// Puts a resolution and a workload's settings into a pod. New pods and templates both go through here.
namespace gpuspec::render {

constexpr std::string_view resource_annotation = "gpuspec/resource";
constexpr std::string_view fractional_annotation = "gpuspec/is-fractional";

/// Runs `change` on a field, and removes the field if that empties it.
template <class Change>
void edit_field(Node& owner, std::string_view field, Change change) {
    if (!owner[field].is_empty()) {
        change(owner.edit(field));
        if (owner[field].is_empty()) {
            owner.erase(field);
        }
    }
}

/// Replaces the list's item that has the same `identity` field, or adds this one.
void put_item(Node& list, std::string_view identity, Node item);

void put_labels(Node& owner, std::string_view field, const kube::Labels& labels);

/// The resolution's annotations, and those that record its named resource.
kube::Labels annotations_of(const platform::Resolution& resolution);

/// `claim` names the entry of the pod's `resourceClaims`, or is empty.
void put_resources(Node& resources, const platform::Resolution& resolution, const std::string& claim);
void put_container_settings(Node& container, const spec::Workload& workload, const spec::Request& request);

/// A new field goes before the containers.
void put_scheduler(Node& spec, std::string_view scheduler);
/// The selectors and tolerations. Terms that `spec` already has still hold: each is joined with the new ones.
void put_placement(Node& spec, const platform::Resolution& resolution);
void put_pod_settings(Node& spec, const spec::Workload& workload, const spec::Request& request);

/// Reports a node selector of the user's that no node with the requested hardware can meet.
void check_node_selector(const kube::Labels& selector, const platform::Resolution& resolution,
                         spec::Faults& faults);

/// Its name ends in a hash of its spec, since the API server lets nobody change that.
Node claim_template(const platform::Resolution& resolution, const std::string& owner,
                    const std::string& namespace_name);

}  // namespace gpuspec::render
