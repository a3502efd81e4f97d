#pragma once

#include "gpuspec/kube/pod.hpp"

namespace gpuspec::kube {

/// Resources as the scheduler counts them: millicores for CPU, whole units for all else.
using Amounts = std::map<std::string, std::int64_t, std::less<>>;

Amounts read_amounts(const Node& map);
std::string show_amount(std::string_view resource, std::int64_t amount);

/// What a pod holds on its node: limits stand in for requests, init containers run one at a time beside the
/// sidecars before them, and overhead and pod-level resources count. `status` is a running pod's, whose
/// containers may hold more than their spec says while they are resized.
Amounts effective_requests(const PodView& pod, const Node& status = {});

}  // namespace gpuspec::kube
