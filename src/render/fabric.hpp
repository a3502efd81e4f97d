#pragma once

#include "workload_kinds.hpp"

namespace gpuspec::render {

/// Joins the pod to its machines' fast network where that takes no names of the site's, and else says what to
/// add. What the settings state about it stays.
void add_fabric(const WorkloadKind& kind, WorkloadParts& parts, NewWorkload& out);

}  // namespace gpuspec::render
