#pragma once

#include "gpuspec/platform/read_back.hpp"

namespace gpuspec::platform {

/// What becomes of a node requirement when a pod gets a new resolution.
enum class Carryover {
    Kept,
    Doubtful,    ///< Kept, although the new nodes may not meet it.
    Replaced,    ///< The resolution says it anew.
    Obstructed,  ///< It is about the GPU, but neither read back nor valid on the new target.
};

Carryover carryover_of(const kube::Requirement& requirement, const Resolution& resolution,
                       const Reading& reading);

}  // namespace gpuspec::platform
