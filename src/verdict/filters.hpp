#pragma once

#include "device_plugin.hpp"
#include "node_filters.hpp"
#include "resource_filter.hpp"

namespace gpuspec::verdict {

/// The nodes of one state of the cluster, as one pod finds them.
struct Survey {
    Hosts eligible;                 ///< By name, selectors and taints.
    Hosts open;                     ///< Those of them that could take one replica.
    Hosts refusing;                 ///< Those with room, whose plugin would refuse it.
    bool has_counted_room = false;  ///< Some eligible node has room, but perhaps for its devices.
    Trouble trouble;
};

/// Every filter, prepared for one pod.
class Filters {
public:
    Filters(const Setting& setting, const Pod& pod);

    [[nodiscard]] Survey survey(Usage& usage) const;
    /// Every reason against the host that is worth telling.
    [[nodiscard]] Misses misses(Usage& usage, std::size_t host) const;

    const Cluster& cluster;
    const Pod& pod;
    const NodeName node_name;
    const NodeAffinity node_affinity;
    const TaintToleration taints;
    const DeviceFilter devices;
    const ResourceFilter resources;
    const PluginFilter plugin;
};

/// The nodes, grouped by why they fail even when empty, the nearest miss first.
Explanation explain_never(const Filters& filters, Usage& empty);
/// What is lacking now on the hosts that could take the pod, and who holds it.
Explanation explain_busy(const Filters& filters, const Hosts& capable, Usage& now);

struct Placement {
    std::int64_t placed = 0;
    /// The replicas share a claim, and not every node that the first may get has room for all.
    bool depends_on_first_node = false;
    Trouble trouble;
};

/// Books up to `replicas` pods on the open hosts, at most `per_node` on each node, and records them in
/// `usage`.
Placement place(const Filters& filters, const ObjectRef& owner, Hosts open, std::int64_t replicas,
                std::int64_t per_node, Usage& usage);

}  // namespace gpuspec::verdict
