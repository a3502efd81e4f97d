#pragma once

#include "gpuspec/spec/pool.hpp"

namespace gpuspec::spec {

/// Adds to `values` the settings that a workload takes from its pool. `stated` are the workload's own.
void describe_member(const Pool& pool, const Settings& stated, const catalog::Catalog& catalog, Node& values);

}  // namespace gpuspec::spec
