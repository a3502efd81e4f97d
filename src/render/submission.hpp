#pragma once

#include "gpuspec/render/workload.hpp"

namespace gpuspec::render {

/// Hands an object of any kind to a queue, in place of the one that it had. `needed_scheduler` is that of its
/// resolution.
void submit(Node& object, const spec::Queue& queue, std::string needed_scheduler, spec::Faults& faults);

/// Reports an allocator whose pods the queue's scheduler would take away.
void check_queue(const spec::Workload& workload, const platform::Resolution& resolution,
                 spec::Faults& faults);

}  // namespace gpuspec::render
