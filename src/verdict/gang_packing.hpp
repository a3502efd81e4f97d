#pragma once

#include <deque>

#include "gang.hpp"
#include "provision.hpp"

namespace gpuspec::verdict {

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
