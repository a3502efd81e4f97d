#pragma once

#include "gpuspec/render/workload.hpp"

// Spot machines and zones.
namespace gpuspec::render {

/// Reports what the platform has no label for, and a node selector that says otherwise.
void check_location(const spec::Workload& workload, spec::Platform platform, spec::Faults& faults);

/// In place of what the pod said of either.
void put_location(Node& spec, const spec::Workload& workload, spec::Platform platform);

}  // namespace gpuspec::render
