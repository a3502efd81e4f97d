// The stage after the scheduler: the pools that could start a node for a pod.
#pragma once

#include "filters.hpp"
#include "pool_match.hpp"

namespace gpuspec::verdict {

/// What the pools could do for one more replica.
struct Prospect {
    enum class Kind {
        None,     ///< No pool would ever start a node for it.
        Later,    ///< One would, once other work has left.
        Unknown,  ///< One may do so now. The reason is what that depends on.
    };

    Kind kind = Kind::None;
    Explanation why;                      ///< May be empty.
    int distance = INT_MAX;               ///< Of the nearest pool, if none would.
    Strings nodes;                        ///< Those that use a limit up.
    Occupancy held;                       ///< By the pods on them.
    const Explanation* hidden = nullptr;  ///< As `Provisioning::hidden`.
};

/// One pod against all the pools. Each is matched only when it is needed.
class Provisioning {
public:
    Provisioning(const Setting& setting, const Pod& pod);
    Provisioning(const Provisioning&) = delete;
    Provisioning& operator=(const Provisioning&) = delete;

    /// Starts nodes for the replicas from `first` up to `end`, and places those there. `earlier` is as for
    /// `Filters`.
    Placement grow(Usage& usage, std::int64_t first, std::int64_t end, const Usage* earlier = nullptr);
    /// For the replica `next`. `empty` is the emptied cluster.
    Prospect prospect(const Usage& now, const Usage& empty, std::int64_t next);

    /// The pools that the snapshot does not show; null if there are none, or the pod could not use them.
    [[nodiscard]] const Explanation* hidden() const;
    /// An option that the limits allow, but that is in doubt; null if there is none.
    const Option* find_doubtful(const Usage& usage);
    /// Whether a pool, seen or not, may start one more node for it.
    bool may_grow(const Usage& usage);
    /// Whether another choice of machines or zones than that of `grow` might hold more replicas. `topologies`
    /// are those, beyond the node, over which they keep apart.
    bool is_greedy(const Strings& topologies);
    /// Those that are certain, of every pool.
    std::vector<const Option*> certain_options();

private:
    const std::vector<Option>& options_of(std::size_t pool);
    [[nodiscard]] std::int64_t headroom(const Option& option, const Usage& usage) const;
    [[nodiscard]] kube::Amounts cost_of(const Option& option) const;
    void grow_together(std::span<const std::size_t> pools, Usage& usage, std::int64_t first, std::int64_t end,
                       const Usage* earlier, Placement& total);

    /// Nothing if a node of the option could start, and take the replica.
    std::optional<Prospect> obstacle(const Option& option, Usage usage, const Usage* earlier,
                                     std::int64_t next) const;
    [[nodiscard]] Prospect explain_limit(const Option& option, const std::string* zone,
                                         const Usage& usage) const;
    [[nodiscard]] std::optional<Prospect> absent_pool() const;
    [[nodiscard]] Prospect nearest_miss(Prospect nearest) const;

    const Setting& setting_;
    const Cluster& cluster_;
    const Pod& pod_;
    kube::Terms terms_;
    std::vector<std::optional<std::vector<Option>>> options_;  ///< For each pool.
};

/// Gives `scheduled` its stop, by trying the emptied cluster and the pools. No stop if no more replicas are
/// wanted, and one could run.
void explain_shortfall(const Filters& filters, Provisioning& pools, std::int64_t wanted,
                       const Trouble& trouble, Scheduled& scheduled);

/// Whether the replicas from `placed` up to `wanted` get a node once other work has ended by itself.
/// `capable` is as in `Crowding`, and `pools` is null if none would start a node.
Ending weigh_waiting(const Filters& filters, Provisioning* pools, const Hosts& capable, std::int64_t placed,
                     std::int64_t wanted);

/// A machine to start, and the replicas to start it for.
struct Choice {
    const Option* option = nullptr;  ///< Null if none can start.
    std::int64_t replicas = 0;
};

/// Among the options of one pool: the first that holds all that are wanted, or else the start of the mix that
/// holds the most.
Choice choose_machine(const Cluster& cluster, const Pod& pod, const std::vector<const Option*>& options,
                      std::int64_t wanted, const Usage& usage);

/// Whether the filters that turned one option's nodes down would turn down the other's too.
bool fails_alike(const Option& one, const Option& other);

/// When all work has left, an autoscaler takes away the nodes of its pools, and can start others. Does so in
/// `empty` for all but the `kept` nodes.
void recycle_nodes(const Cluster& cluster, const std::set<std::size_t>& kept, Usage& empty);

/// No more than this of a resource can the pools add by those options.
std::int64_t growth_bound(const Cluster& cluster, const std::vector<const Option*>& options,
                          std::string_view resource, const Usage& usage);

}  // namespace gpuspec::verdict
