#pragma once

#include "gpuspec/spec/pool.hpp"

namespace gpuspec::spec {

/// From `driver`, `sharedCapacity`, `sharedAttributes` and `publishes`.
Publication read_publication(Faults& faults);

}  // namespace gpuspec::spec
