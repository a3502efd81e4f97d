#pragma once

#include <deque>

#include "provision.hpp"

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

using Options = std::vector<const Option*>;

/// Why the gang cannot run on `empty`, or `unknown` where it may not; nothing if it can, or nothing is known.
/// `pools` has one for each member, and `options` are all of theirs.
std::optional<Stop> pack_on(const Gang& gang, std::deque<Provisioning>& pools, const Options& options,
                            const Usage& empty, const Usage& now);

struct Unpacked {
    Stage stage;
    Stop stop;
};

/// The same for the emptied cluster, with every pool at its limit.
std::optional<Unpacked> pack_gang(const Gang& gang, const Usage& now);

}  // namespace gpuspec::verdict
