#pragma once

#include "stages.hpp"

namespace gpuspec::verdict {

using Occupants = std::vector<const cluster::RunningPod*>;

/// What would free the room that those pods hold, as "wait for those pods to end". Empty if they are all the
/// workload's own.
std::string cure_occupied(const Occupants& occupants, const Workload& workload);

/// "FIRST, or SECOND", or only the second if the first is empty.
inline std::string either(const std::string& first, const std::string& second) {
    return first.empty() ? second : first + ", or " + second;
}

}  // namespace gpuspec::verdict
