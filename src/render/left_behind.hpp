#pragma once

#include "manifests.hpp"
#include "pod_site.hpp"

// What a move does not change, although it served only the old target.
namespace gpuspec::render {

extern const Rule left_behind;

/// Reports another cloud's annotations, host paths and volume drivers, and a runtime class that may be gone.
void check_pod_leftovers(const PodSite& site, const Resolution& resolution);

bool is_quota(const Node& object);
/// Reports the quotas that counted the container's devices, and now do not.
void check_quotas(const PodSite& site, const Change& change, const std::vector<Manifest>& quotas);

}  // namespace gpuspec::render
