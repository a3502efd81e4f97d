#pragma once

#include "pod_site.hpp"

// The node selector and the node affinity of a pod.
namespace gpuspec::render {

/// Terms that `spec` already has still hold: each is joined with the new ones.
void put_terms(Node& spec, const kube::Terms& terms);

/// Turns the old GPU requirements into those of the changes. A term that has models of its own keeps them.
void move_selection(Node& spec, const PodSite& site, const std::vector<Change>& changes);

/// Removes the old GPU requirements, and reports nothing.
void strip_selection(Node& spec, const Resolution& resolution, const platform::Reading& reading);

/// Makes a node meet one of the choices, in place of all that the pod required of their labels.
void require_one_of(Node& spec, const kube::Term& choices);
/// Makes a node meet one of these `nodeSelectorTerms` too.
void require_terms(Node& spec, const std::vector<Node>& terms);

}  // namespace gpuspec::render
