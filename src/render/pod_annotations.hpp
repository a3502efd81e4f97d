#pragma once

#include "pod_site.hpp"

namespace gpuspec::render {

/// Writes the annotations of the pod's allocator and named resource, and those that the settings give.
void move_annotations(Node& metadata, const PodSite& site, const Change& change);

}  // namespace gpuspec::render
