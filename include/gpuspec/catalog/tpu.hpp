#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "gpuspec/catalog/accelerators.hpp"
#include "gpuspec/catalog/machines.hpp"

namespace gpuspec::catalog {

struct TpuSlice {
    std::int64_t chips_per_host = 0;
    std::int64_t hosts = 0;
};

/// The ways to build that topology of a TPU, the fewest hosts first; none if it has no such topology.
std::vector<TpuSlice> tpu_slices(const Model& model, std::string_view topology);

/// Whether machines of that type make up such a slice. Some are only ever alone, and some never are.
bool can_form(const Machine& host, const TpuSlice& slice);

/// All its topologies, or for the three-dimensional ones the first few. The single-host ones come first.
Strings tpu_topologies(const Model& model);

}  // namespace gpuspec::catalog
