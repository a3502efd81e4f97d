#pragma once

#include "gpuspec/spec/request.hpp"

namespace gpuspec::spec {

/// An amount of a device's memory, of at least one MiB.
std::optional<Quantity> read_gpu_memory(Faults& faults, Field field);

/// Keeps the models and boards that have the memory asked for. The request has its machine and partition.
void read_min_gpu_memory(Faults& faults, const catalog::Catalog& catalog, Request& request);

}  // namespace gpuspec::spec
