#pragma once

#include "stages.hpp"

namespace gpuspec::verdict {

/// The pods that one template gives to a gang.
struct GangMember {
    const Setting* setting;
    const Pod* pod;
    std::int64_t needed = 0;  ///< In any case.
    std::int64_t most = 0;    ///< That it can give to the gang's total.
};

/// Pods that run together or not at all.
struct Gang {
    std::vector<GangMember> members;
    std::int64_t total = 0;  ///< At least the sum of what is needed of each.

    /// The least that any choice of `total` pods costs. `costs` has one for a pod of each member.
    [[nodiscard]] Quantity least_cost(const std::vector<Quantity>& costs) const;
};

struct Unpacked {
    Stage stage;
    Stop stop;
};

/// Why the gang cannot run even on the emptied cluster, with every pool at its limit; nothing unless that is
/// proven.
std::optional<Unpacked> pack_gang(const Gang& gang, const Usage& now);

}  // namespace gpuspec::verdict
