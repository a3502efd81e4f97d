#pragma once

#include "pod_site.hpp"

namespace gpuspec::render {

/// The claim template that a container has after a change to a claim. One that it had keeps its metadata and
/// all that is not about the GPUs, and gets a new name if its spec changes.
Node revise_claim_template(const PodSite& site, const Change& change);

}  // namespace gpuspec::render
