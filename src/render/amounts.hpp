#pragma once

#include "pod_site.hpp"

// The requests and limits of a container.
namespace gpuspec::render {

/// `amount` in the type of `like`, so that a number stays a number.
Node typed_like(const Node& amount, const Node& like);

/// Whether a placeholder stands for the count, and the settings give none.
bool keeps_open_count(const Change& change, const platform::Reading& reading);

/// Writes the amounts that the change touches. A key that another replaces is renamed in place.
void move_amounts(Node& resources, const PodSite& site, const Change& change);

/// Fits the interfaces of a cloud's fast network to the machines that `selection`, the new one, admits.
void move_fabric(Node& resources, const PodSite& site, const Change& change, const kube::Terms& selection);

}  // namespace gpuspec::render
