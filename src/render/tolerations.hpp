#pragma once

#include "change.hpp"

namespace gpuspec::render {

/// Whether the new nodes may have other taints than the old.
bool changes_tolerations(const Change& change);

/// A toleration that serves the new target stays, one that served only the old goes, and the lacking come.
void move_tolerations(Node& spec, const Change& change, const platform::Reading& reading);

}  // namespace gpuspec::render
