#pragma once

#include "flavors.hpp"

// From an object to Kueue's Workloads.
namespace gpuspec::verdict::kueue {

/// Templates that go to a LocalQueue together.
struct Handover {
    std::string local_queue;
    kube::KueueUnit unit;  ///< None if it is not known whether Kueue manages them.
    Indices pod_sets;
    std::string priority_class;  ///< A WorkloadPriorityClass, or empty.
};

std::vector<Handover> find_handovers(const Workload& workload, const KnownObjects& objects);

/// The Workloads of one handover, which are all alike.
struct Order {
    Demands demands;
    std::int64_t workloads = 1;
    std::optional<std::int64_t> least_count;  ///< Of a Job that may shrink.
    bool is_in_any_order = false;             ///< Kueue sorts its pod sets by a hash.
    Strings doubts;                           ///< What may change its demands.
};

/// `result` gets what Kueue refuses in any queue.
Order read_order(const Scene& scene, const Workload& workload, const Handover& handover, StageResult& result);

}  // namespace gpuspec::verdict::kueue
