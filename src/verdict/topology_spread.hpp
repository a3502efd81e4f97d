#pragma once

#include "domain_counts.hpp"
#include "node_filters.hpp"

namespace gpuspec::verdict {

/// The topology spread constraints that say `DoNotSchedule`.
class SpreadFilter final : public Filter {
public:
    SpreadFilter(const Setting& setting, const Pod& pod, Usage& usage, const NodeAffinity& node_affinity);

    bool passes(Usage& usage, std::size_t host, Misses* why) const override;
    [[nodiscard]] Shortage shortage(const Miss& miss, const Usage& usage, std::size_t host) const override;
    void account(const cluster::RunningPod& pod, const Usage& usage, std::size_t host,
                 std::int64_t count) override;
    void follow_split(std::size_t host, std::size_t rest) override;

    /// Those over which the replicas themselves are spread.
    [[nodiscard]] Strings topologies() const;

private:
    struct Spread {
        const kube::SpreadConstraint* constraint;
        DomainCounts counts;
        bool counts_itself = false;
        std::vector<bool> is_included;  ///< For each host: whether its domain and its pods count.
        std::map<std::int64_t, std::int64_t> domains_by_count;
        std::int64_t domains = 0;
    };

    void count_domains(Spread& spread, Usage& usage, const NodeAffinity& node_affinity) const;
    [[nodiscard]] bool counts(const Spread& spread, const cluster::RunningPod& pod, std::size_t host) const;

    const Setting& setting_;
    const Pod& pod_;
    std::vector<Spread> spreads_;
};

}  // namespace gpuspec::verdict
