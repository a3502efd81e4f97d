#pragma once

#include <deque>

#include "gpuspec/catalog/accelerators.hpp"

namespace gpuspec::catalog {

std::deque<Model> built_in_models();

}  // namespace gpuspec::catalog
