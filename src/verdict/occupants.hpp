// Whether waiting frees the room that other pods hold.
#pragma once

#include "gpuspec/kube/ending.hpp"
#include "stages.hpp"

namespace gpuspec::verdict {

using kube::Ending;
using Occupants = std::vector<const cluster::RunningPod*>;

bool is_own(const cluster::RunningPod& pod, const Workload& workload);
/// A Job's pods make room for each other as they end.
bool runs_in_waves(const Workload& workload);

Ending ending_of(const cluster::RunningPod& pod);
/// While the workload waits, which keeps most of its own pods from ending.
Ending ending_of(const cluster::RunningPod& pod, const Workload& workload);

/// Work that holds something, and is not known by its pods.
struct Work {
    std::string title;  ///< As "Deployment/web"; empty if nothing names it.
    Ending ending = Ending::Possible;
};

/// That for which a Workload of Kueue or a PodGroup stands.
Work work_of(const Node& object, const Cluster& cluster);

/// What is held of one resource, by how its holders end.
class Tally {
public:
    void add(Ending ending, Quantity amount);
    /// Counts what is not yet counted of `total`.
    void add_rest(Ending ending, Quantity total);
    /// Whether that much is given back.
    [[nodiscard]] Ending frees(Quantity lacking) const;

private:
    Quantity certain_;
    Quantity possible_;
    Quantity all_;
};

/// Who holds what a workload needs.
struct Occupancy {
    Strings holders;
    Occupants occupants;  ///< The pods among them.
    std::vector<Work> other_work;
    Strings unused_claims;

    /// `amount` may be empty.
    void blame(const cluster::RunningPod& pod, const std::string& amount = "") {
        holders.push_back(amount.empty() ? pod.title() : pod.title() + " (" + amount + ")");
        occupants.push_back(&pod);
    }
    void add(Occupancy more);
    /// What would free the room; empty if nothing that they could do would. `relief` is whether waiting frees
    /// enough.
    [[nodiscard]] std::string cure(Ending relief, const Workload& workload) const;
};

/// The cure where it is not known whether `work` ends.
std::string stop_or_wait(std::string_view work);

/// "FIRST, or SECOND", or only one if the other is empty.
inline std::string either(const std::string& first, const std::string& second) {
    return first + (first.empty() || second.empty() ? "" : ", or ") + second;
}

}  // namespace gpuspec::verdict
