#pragma once

#include "gpuspec/kube/pod.hpp"

// Parts of pods in documents of an unknown schema, such as a chart's values. They can be checked, but neither
// judged nor changed.
namespace gpuspec::kube {

/// How the keys of maps of amounts end, in any case: `limits`, `extra_resource_guarantees`...
constexpr std::array<std::string_view, 4> amount_map_endings{"limits", "requests", "guarantees", "resources"};
constexpr std::array<std::string_view, 2> node_selector_keys{"nodeSelector", "node_selector"};

/// Whatever has the shape of a pod spec or of `resources`, in a document that is no object.
std::vector<PodView> find_pods_in_values(const Node& values);

/// The amounts, selectors and tolerations in a document that none of `pods` holds.
std::vector<PodView> find_fragments(const Node& root, const std::vector<PodView>& pods);

/// Those of one map, and not of the maps within it.
std::vector<PodView> read_fragments(const Node& map);

}  // namespace gpuspec::kube
