#pragma once

#include "stages.hpp"

namespace gpuspec::verdict {

/// The pods that one template gives to a gang.
struct GangMember {
    const Setting* setting = nullptr;
    const Pod* pod = nullptr;
    std::int64_t needed = 0;  ///< In any case.
    std::int64_t most = 0;    ///< That it can give to the gang's total.
};

/// Pods that run together or not at all.
struct Gang {
    std::vector<GangMember> members;
    std::int64_t total = 0;  ///< At least the sum of what is needed of each.

    /// With the counts of its members alone.
    static Gang of(const std::vector<const PodSet*>& pod_sets);

    /// The least that any choice of `total` pods costs. `costs` has one for a pod of each member.
    [[nodiscard]] Quantity least_cost(const std::vector<Quantity>& costs) const;
};

}  // namespace gpuspec::verdict
