#pragma once

#include "stages.hpp"

namespace gpuspec::verdict {

/// The workloads with what other objects hold of them; nothing if that changes none. A TrainJob gets its
/// runtime's pods. The first Pod of a group gets those of the others, which are left without any.
std::optional<std::vector<Workload>> complete(const std::vector<Workload>& workloads,
                                              const KnownObjects& objects, std::string_view default_key);

}  // namespace gpuspec::verdict
