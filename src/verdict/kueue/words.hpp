#pragma once

#include "demands.hpp"

// Why Kueue does not admit a Workload.
namespace gpuspec::verdict::kueue {

/// Nothing if the queue covers all that is asked for.
std::optional<Explanation> explain_uncovered(const ClusterQueue& queue, const Demands& demands);

/// For an assignment that has failed on empty queues. `subject` is "the job" or the like.
Explanation explain_never(const ClusterQueue& queue, const Demands& demands, const Assignment& failed,
                          std::string_view subject);

struct Holders {
    const QuotaTree& tree;
    const Workloads& workloads;
    const std::set<const Holder*>& own;
    const Books& books;  ///< Before the object came.
    bool has_admitted_part;
    bool is_too_many;  ///< Not all its replicas would be admitted even if they left.
};

Explanation explain_wait(const ClusterQueue& queue, const Assignment& failed, std::string_view subject,
                         const Holders& holders);

/// What the flavors add to a pod, and the others that it could ask for. Empty if they add no label.
Explanation explain_flavors(const ClusterQueue& queue, const Demand& demand, const Flavors& flavors);

}  // namespace gpuspec::verdict::kueue
