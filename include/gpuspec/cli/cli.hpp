#pragma once

#include "gpuspec/core/text.hpp"

namespace gpuspec::cli {

/// Runs a command line, prints its results and returns the exit code.
int run(const Strings& arguments, std::string_view version);

}  // namespace gpuspec::cli
