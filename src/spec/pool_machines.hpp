#pragma once

#include "gpuspec/spec/pool.hpp"

namespace gpuspec::spec {

/// Gives a pool of one model its sizes, its machine, and the count of GPUs if none is stated.
void choose_machines(Faults& faults, Pool& pool);

}  // namespace gpuspec::spec
