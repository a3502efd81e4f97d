#pragma once

#include "pod_site.hpp"

namespace gpuspec::render {

/// Whether the resolution's share is in the pod's annotations, which can give one only to a single container.
bool has_pod_share(const Resolution& resolution);

/// Reports what the changes lose, and what the pod has no place for. Returns whether they can be written.
bool check_changes(const PodSite& site, const std::vector<Change>& changes);

}  // namespace gpuspec::render
