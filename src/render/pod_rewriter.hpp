#pragma once

#include "claim_templates.hpp"
#include "pod_site.hpp"

namespace gpuspec::render {

/// Writes the changes to the containers of one pod template into `object`, of which `site` is a view as it
/// was. Init containers come last among the changes. Returns the claim templates that the pod has come to
/// use.
std::vector<NewTemplate> rewrite_pod(Node& object, const PodSite& site, const std::vector<Change>& changes);

}  // namespace gpuspec::render
