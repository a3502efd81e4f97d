// Whether waiting frees the room that other pods hold.
#pragma once

#include "stages.hpp"

namespace gpuspec::verdict {

using Occupants = std::vector<const cluster::RunningPod*>;

/// Who holds what a workload needs.
struct Occupancy {
    Strings holders;
    Occupants occupants;      ///< The pods among them.
    bool needs_more = false;  ///< Than those that end by themselves would free.

    /// `amount` may be empty.
    void blame(const cluster::RunningPod& pod, const std::string& amount = "") {
        holders.push_back(amount.empty() ? pod.title() : pod.title() + " (" + amount + ")");
        occupants.push_back(&pod);
    }
    /// A holder of which no pod is known is taken to end.
    [[nodiscard]] bool frees_itself(const Workload& workload) const;
    /// What would free the room, as "wait for those pods to end". Empty if only the workload itself holds it.
    [[nodiscard]] std::string cure(const Workload& workload) const;
};

/// Whether the pod ends by itself while the workload waits.
bool may_end(const cluster::RunningPod& pod, const Workload& workload);

/// "FIRST, or SECOND", or only the second if the first is empty.
inline std::string either(const std::string& first, const std::string& second) {
    return first.empty() ? second : first + ", or " + second;
}

}  // namespace gpuspec::verdict
