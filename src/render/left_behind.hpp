#pragma once

#include <set>

#include "manifests.hpp"
#include "pod_site.hpp"

// What a move does not change, although it served only the old target.
namespace gpuspec::render {

extern const Rule left_behind;

/// Reports another cloud's annotations, host paths and volume drivers, and a runtime class that may be gone.
void check_pod_leftovers(const PodSite& site, const Resolution& resolution);

/// Reports what the pods need in order to find each other, where a new name or namespace parts them from it.
void check_peers(const PodSite& site);
/// `channel_templates` are those of the input's ComputeDomains.
void check_compute_domains(const PodSite& site, const Change& change,
                           const std::set<std::string>& channel_templates);

bool is_quota(const Node& object);
/// Reports the quotas that counted the container's devices, and now do not.
void check_quotas(const PodSite& site, const Change& change, const std::vector<Manifest>& quotas);

}  // namespace gpuspec::render
