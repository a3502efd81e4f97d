#pragma once

#include "gpuspec/spec/named.hpp"

namespace gpuspec::spec {

/// The parts that `fractionals` asks for. `host` is the declaration's own request.
std::vector<Part> read_parts(Faults& faults, const Request& host);

/// The halves of `count` down to 1, each named by its count; none if it is no power of two.
std::vector<Part> powers_of_two(std::int64_t count);

}  // namespace gpuspec::spec
