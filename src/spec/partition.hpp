#pragma once

#include "gpuspec/spec/request.hpp"

namespace gpuspec::spec {

/// Fills in the partition, and for a TPU the chips and hosts. The models, vendor and key are read already.
void read_partition(Faults& faults, const catalog::Catalog& catalog, Request& request);

}  // namespace gpuspec::spec
