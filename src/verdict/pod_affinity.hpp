#pragma once

#include "domain_counts.hpp"
#include "filter.hpp"

namespace gpuspec::verdict {

/// Required pod affinity and anti-affinity: the pod's own, and that of the pods that are there.
class PodAffinityFilter final : public Filter {
public:
    /// `before` is the cluster with its pods, if `usage` is the emptied one: those that the pod wants to be
    /// near need not leave.
    PodAffinityFilter(const Setting& setting, const Pod& pod, const Usage& usage, const Usage* before);

    bool passes(Usage& usage, std::size_t host, Misses* why) const override;
    [[nodiscard]] Shortage shortage(const Miss& miss, const Usage& usage, std::size_t host) const override;
    void account(const cluster::RunningPod& pod, const Usage& usage, std::size_t host,
                 std::int64_t count) override;
    void follow_split(std::size_t host, std::size_t rest) override;

    [[nodiscard]] const Strings& doubts() const { return doubts_; }
    /// The topologies in which one replica keeps the next one out.
    [[nodiscard]] Strings exclusive_topologies() const;
    /// Where the first replica decides the domain of all: that topology. Else null.
    [[nodiscard]] const DomainCounts* tie() const;

private:
    struct CountedTerm {
        const kube::PodTerm* term;
        DomainCounts counts;
    };

    [[nodiscard]] bool selects(const kube::PodTerm& term, const std::string& namespace_name,
                               const kube::Labels& labels) const;
    [[nodiscard]] bool is_wanted(const std::string& namespace_name, const kube::Labels& labels) const;
    [[nodiscard]] bool has_company() const;
    [[nodiscard]] bool is_near_company(const Usage& usage, std::size_t host, std::size_t index) const;
    void find_company(const Usage& usage, const Usage* before);
    void account_repelling(const cluster::RunningPod& pod, const Usage& usage, std::size_t host,
                           std::int64_t count);

    const Setting& setting_;
    const Pod& pod_;
    std::vector<CountedTerm> wanted_;
    std::vector<CountedTerm> avoided_;
    std::map<std::string, DomainCounts> repelled_;                        ///< By topology key.
    std::vector<std::set<std::optional<std::int32_t>>> earlier_company_;  ///< For each wanted term.
    bool wants_itself_ = false;
    Strings doubts_;
};

}  // namespace gpuspec::verdict
