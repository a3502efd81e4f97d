// A verdict meets every node, so workloads that ask for the same are judged once.
#pragma once

#include "journey.hpp"

namespace gpuspec::verdict {

/// Whether nothing in the cluster or the input can tell it from another workload by its name or its labels.
bool is_interchangeable(const Scene& scene, const Queues& queues, const Workload& workload);

/// The latest interchangeable workloads that fitted one state of a cluster without any finding.
class Precedents {
public:
    using Trial = std::function<std::vector<Row>(const Workload&)>;

    /// The rows of a workload that differs only in its name and labels, or else those that `trial` gives.
    std::vector<Row> follow(const Workload& workload, const spec::StatedTarget& target, const Trial& trial);

private:
    struct Precedent {
        Workload nameless;
        spec::StatedTarget target;
        std::vector<Row> rows;
    };

    std::deque<Precedent> latest_;
};

}  // namespace gpuspec::verdict
