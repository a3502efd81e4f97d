#pragma once

#include "task.hpp"

namespace gpuspec::commands {

/// The task's pod specs, parsed and checked, from the settings themselves or from the files that they name.
/// Throws CannotRun if such a file cannot be read.
std::vector<spec::Layer> read_pod_specs(const Invocation& invocation, Task& task);

}  // namespace gpuspec::commands
