#pragma once

#include "gpuspec/kube/pod.hpp"

namespace gpuspec::kube {

/// Whether work ends by itself, and so whether waiting for it helps. From the best to the worst.
enum class Ending {
    Certain,
    Possible,  ///< The snapshot does not show whether it does.
    Never,
};

/// Of a pod or a queue's object with those `owners_of` and labels.
Ending ending_of(const Strings& owners, const Labels& labels);

}  // namespace gpuspec::kube
