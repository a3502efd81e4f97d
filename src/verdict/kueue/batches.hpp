#pragma once

#include "demands.hpp"

// Which of an object's Workloads Kueue admits, one after another.
namespace gpuspec::verdict::kueue {

/// Workloads that get the same flavors.
struct Batch {
    Assignment assignment;
    std::int64_t workloads = 0;
    std::optional<std::int64_t> shrunk_to;
};

struct Admissions {
    std::vector<Batch> admitted;
    /// The others, with the assignment that has failed.
    Batch waiting;
    /// Whether another order of the pod sets would give other flavors.
    bool depends_on_order = false;
};

/// Charges those that it admits.
Admissions admit_all(const QuotaTree& tree, const ClusterQueue& queue, const Order& order, Books& books);

}  // namespace gpuspec::verdict::kueue
