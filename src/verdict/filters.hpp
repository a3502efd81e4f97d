#pragma once

#include <climits>

#include "device_plugin.hpp"
#include "host_ports.hpp"
#include "node_filters.hpp"
#include "pod_affinity.hpp"
#include "resource_filter.hpp"
#include "topology_spread.hpp"
#include "volume_filter.hpp"

namespace gpuspec::verdict {

/// The nodes of one state of the cluster, as one pod finds them.
struct Survey {
    Hosts eligible;                 ///< By name, selectors and taints.
    Hosts open;                     ///< Those of them that could take one replica.
    Hosts refusing;                 ///< Those with room, whose plugin would refuse it.
    bool has_counted_room = false;  ///< Some eligible node has room, but perhaps for its devices.
    Trouble trouble;
};

/// The nodes that replicas get and that do not exist yet.
struct NewNodes {
    std::map<std::size_t, std::int64_t> started;  ///< For these replicas, by node.
    bool are_used = false;                        ///< Those, or some that start for other pods.
};

/// Every filter, prepared for one pod and one state of the cluster. That state changes only through them.
class Filters {
public:
    /// `before` is the cluster with its pods, if `usage` is the emptied one. The replica `first` is next.
    Filters(const Setting& for_setting, const Pod& for_pod, Usage& state, const Usage* before = nullptr,
            std::int64_t first = 0);

    [[nodiscard]] Survey survey() const;
    /// Whether the host passes those that other pods change, but for the devices.
    [[nodiscard]] bool has_room(std::size_t host) const;
    /// Every reason against the host that is worth telling.
    [[nodiscard]] Misses misses(std::size_t host) const;
    /// Whether a replica can keep the next one from a node that has room for it, or let it in.
    [[nodiscard]] bool replicas_interact() const;

    /// Takes one of the snapshot's pods off its host, or puts it back.
    void evict(const cluster::RunningPod& other, std::size_t host);
    void restore(const cluster::RunningPod& other, std::size_t host);
    /// As `Usage::split`.
    std::size_t split(std::size_t host, std::int64_t count);
    /// As `Usage::widen`, for as many of `most` nodes as may start. Returns how many that are.
    std::int64_t widen(std::size_t host, std::size_t rest, std::int64_t most);
    /// Books up to `most` replicas on a host of one node that has room, and returns how many.
    std::int64_t book(std::size_t host, std::int64_t most, Trouble& trouble);

    const Setting& setting;
    const Cluster& cluster;
    const Pod& pod;
    const Usage* const earlier;
    const std::int64_t first_replica;
    const NodeName node_name;
    const NodeAffinity node_affinity;
    Usage& usage;
    const TaintToleration taints;
    const DeviceFilter devices;
    const ResourceFilter resources;
    const PluginFilter plugin;
    const HostPortFilter ports;
    VolumeFilter volumes;
    PodAffinityFilter pod_affinity;
    SpreadFilter spread;
    NewNodes new_nodes;  ///< That the replicas booked so far have got.

private:
    void account(const cluster::RunningPod& other, std::size_t host, std::int64_t count);
    void start(std::size_t node, std::int64_t count);

    std::shared_ptr<const cluster::RunningPod> record_;  ///< Of a replica, for the pods that come later.
};

/// The cluster as it would be if all other work left: with the pods that stay, less those that the pod
/// evicts.
Usage emptied_for(const Setting& setting, const Pod& pod);

struct NearMiss {
    int distance = INT_MAX;
    Explanation why;
};

/// The nodes, grouped by why they fail even when empty, the nearest miss first.
NearMiss explain_never(const Filters& on_empty);

/// The hosts on which some replicas find no room now.
struct Crowding {
    Hosts eligible;
    Hosts capable;                                ///< Those that could take the pod if they were empty.
    bool is_too_many = false;                     ///< Not even the emptied cluster holds them all.
    std::optional<std::int64_t> most_when_empty;  ///< How many it then holds, if that is certain.
    Ending relief = Ending::Never;                ///< Whether waiting makes room for them.

    /// What those who hold the room could do to free it; may be empty.
    [[nodiscard]] std::string cure(const Occupancy& held, const Workload& workload) const {
        return is_too_many || held.holders.empty() ? "" : held.cure(relief, workload);
    }
};

/// What is lacking there, and who holds it.
Explanation explain_busy(const Filters& filters, const Crowding& crowding);
/// Adds the first of those nodes that offer fewer devices than they have, if there are any.
void tell_of_idle_devices(const Filters& filters, const Hosts& eligible, Explanation& why);

struct Placement {
    std::int64_t placed = 0;
    /// Why fewer would fit if the first replica got another node; empty if that changes nothing.
    std::string_view tie;
    Trouble trouble;
    NewNodes new_nodes;

    void add(const Placement& later);
};

/// Books up to `replicas` pods on the hosts of the survey. Where the first one's node matters, it gets the
/// best.
Placement place(Filters& filters, const Survey& survey, std::int64_t replicas);

inline bool can_preempt(const Pod& pod, const Cluster& cluster) {
    return pod.may_preempt && pod.node_name.empty() && pod.priority > cluster.lowest_priority();
}

struct Preemption {
    std::int64_t gained = 0;
    Strings victims;
};

/// How many of `wanted` more replicas would fit if pods of a lower priority were evicted. `filters` stay as
/// they are.
Preemption try_preemption(const Filters& filters, std::int64_t wanted);

}  // namespace gpuspec::verdict
