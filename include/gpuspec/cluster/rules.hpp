#pragma once

#include "gpuspec/core/rule.hpp"

namespace gpuspec::cluster {

extern const Rule never_schedulable;
extern const Rule cluster_busy;
extern const Rule fit_unknown;
extern const Rule rolling_update_stalls;
extern const Rule usage_unknown;
extern const Rule invalid_snapshot;

constexpr std::string_view snapshot_cure =
    "save it again with: kubectl get nodes,pods,resourceslices,resourceclaims,deviceclasses -A -o json";

}  // namespace gpuspec::cluster
