#pragma once

#include "cluster_queue.hpp"

// Kueue's choice of flavors for one Workload.
namespace gpuspec::verdict::kueue {

/// One pod set of a Workload, as Kueue sees it.
struct Demand {
    Indices pod_sets;  ///< The templates that it stands for: none for a pod that a controller adds.
    std::string role;
    kube::Terms selection;
    kube::Tolerations tolerations;
    bool may_gain_tolerations = false;
    kube::Quantities each;
    std::int64_t count = 0;
};

using Demands = std::vector<Demand>;
using Flavors = std::vector<const Flavor*>;

struct Shortfall {
    Account account;
    Quantity needed;  ///< With the earlier pod sets of the Workload.
    Room room;
};

struct Assignment {
    std::vector<Flavors> flavors;  ///< For each demand, one of each group that it uses.
    Holdings holdings;
    bool borrows = false;
    std::vector<Shortfall> shortfalls;  ///< Of the flavors that were passed over, or that stopped it.
    /// The first demand and group that got no flavor. The shortfalls are then theirs alone.
    std::optional<std::pair<std::size_t, const ResourceGroup*>> failure;

    [[nodiscard]] bool fits() const { return !failure; }
};

/// Why a flavor does not suit the pod. `keys_of` are the flavors whose labels' keys count.
std::optional<Explanation> find_mismatch(const Demand& demand, const Flavor& flavor,
                                         std::span<const Flavor> keys_of);
inline std::optional<Explanation> find_mismatch(const Demand& demand, const Flavor& flavor) {
    return find_mismatch(demand, flavor, {&flavor, 1});
}

bool uses(const Demand& demand, const ResourceGroup& group);

/// Resources that the queue does not cover are passed over.
Assignment assign(const QuotaTree& tree, const ClusterQueue& queue, const Demands& demands,
                  const Books& books);

}  // namespace gpuspec::verdict::kueue
