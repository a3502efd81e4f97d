#pragma once

#include <functional>

#include "occupants.hpp"
#include "queue.hpp"

// What the queues of Volcano and KAI share: plain limits on what their pods hold.
namespace gpuspec::verdict {

/// Who holds what a limit counts.
struct QueueHolders {
    Occupancy held;
    Tally tally;
    Ending of_rest = Ending::Possible;  ///< Of what is used beyond the tally.
};

struct QueueLimit {
    std::string title;  ///< "the KAI queue team"
    std::string scope;  ///< Follows the amount: " by its capability".
    std::string resource;
    Quantity most;
    Quantity used;  ///< By others, at the time of the snapshot.
    std::string cure;
    std::string doubt;  ///< What decides whether it binds at all; empty if it does.
    std::function<QueueHolders(const Workload&)> holders;
};

/// Pod sets that go to one queue.
struct LimitedPods {
    Indices pod_sets;
    std::vector<kube::Quantities> costs;  ///< Of a pod of each.
    std::vector<QueueLimit> limits;
    kube::Quantities stated_least;  ///< What its PodGroup says that it needs to start.
};

/// The pod as the scheduler gets it from the API server.
inline Pod admitted(const Scene& scene, const Workload& workload, const PodSet& pod_set) {
    return admit(scene.setting_of(workload, pod_set), pod_set.pod).pod;
}

/// Stops the gangs that the limits cannot hold, now or for ever, and charges the pods that they admit.
void charge_limits(const LimitedPods& pods, Queued& queued, const Arrival& arrival);

/// The pod sets for which `queue_of` gives a name, by that name.
std::map<std::string, Indices> by_queue(const Workload& workload,
                                        const std::function<std::string(const PodSet&)>& queue_of);

/// Makes a gang of any `least` pods of the pod sets, beside those that it has to have.
void require_gang(const Indices& pod_sets, std::int64_t least, Queued& queued);
/// The same, from the object's annotation. A gang above all its pods is stopped.
void require_stated_gang(const Indices& pod_sets, std::string_view annotation, Queued& queued,
                         StageResult& result);
/// Nothing if they cannot be counted.
std::optional<std::int64_t> count_pods(const Workload& workload, const Indices& pod_sets);
/// Gives each pod set the share of its gang that its kind has under that system, if it has one.
void require_counts(const Indices& pod_sets, kube::Count kube::QueuedCounts::* system, Queued& queued);

/// The snapshot's pods on nodes that have one of those values of the label, but for the arrival's own.
std::vector<const cluster::RunningPod*> pods_labelled(const Cluster& cluster, std::string_view label,
                                                      const Strings& values, const Arrival& arrival);

/// The queue and then its ancestors, as far as they are found. `result` has a stop for a cycle or an absent
/// one.
std::vector<Lookup> find_line(const KnownObjects& objects, Wanted wanted, std::string_view parent_field,
                              StageResult& result);
/// The names of the queues that name it as their parent.
Strings children_of(const KnownObjects& objects, ObjectKind kind, const std::string& name,
                    std::string_view parent_field);

}  // namespace gpuspec::verdict
