#pragma once

#include "occupants.hpp"

namespace gpuspec::verdict {

class Filter;

/// How far a miss puts a node from being the one that was meant.
enum class Distance {
    Near = 2,
    Unselected = 3,
    OtherModel = 12,  ///< Beyond several nearer ones, whose cures keep the model that was asked for.
    Unrelated = 100
};

/// One reason for which a node cannot take a pod. Nodes with equal misses are explained together.
struct Miss {
    const Filter* filter = nullptr;
    std::size_t index = 0;  ///< Which of the filter's conditions.
    Explanation words;      ///< As far as they do not depend on the group. The reason follows "N nodes have".
    Distance distance = Distance::Near;

    auto operator<=>(const Miss&) const = default;
};

using Misses = std::vector<Miss>;

/// What a node is short of now, and who holds it.
struct Shortage {
    std::string what;
    Occupancy held;
    Explanation remark;  ///< What else makes it so, and would cure it; may be empty.
};

/// One of the scheduler's conditions, prepared for one pod and one state of the cluster.
class Filter {
public:
    Filter() = default;
    Filter(const Filter&) = delete;
    Filter& operator=(const Filter&) = delete;
    virtual ~Filter() = default;

    /// Whether the host passes. With `why`, each reason against it is added there. `usage` ends as it was.
    virtual bool passes(Usage& usage, std::size_t host, Misses* why) const = 0;

    /// For the hosts that share a miss.
    [[nodiscard]] virtual Explanation explain(const Miss& miss, const Usage& /*usage*/,
                                              const Hosts& /*group*/) const {
        return miss.words;
    }
    /// For a miss that goes away when other pods do.
    [[nodiscard]] virtual Shortage shortage(const Miss& miss, const Usage& /*usage*/,
                                            std::size_t /*host*/) const {
        return {miss.words.reason};
    }

    /// For a filter that keeps counts: so many of a pod have come to each node of the host, or left it.
    virtual void account(const cluster::RunningPod& /*pod*/, const Usage& /*usage*/, std::size_t /*host*/,
                         std::int64_t /*count*/) {}
    /// `rest` was split from `host`, and has its load.
    virtual void follow_split(std::size_t /*host*/, std::size_t /*rest*/) {}

protected:
    /// Always false. `make` gives the miss, and is called only if it is wanted.
    template <class Make>
    bool fail(Misses* why, Make make) const {
        if (why != nullptr) {
            why->push_back(make());
        }
        return false;
    }
};

}  // namespace gpuspec::verdict
