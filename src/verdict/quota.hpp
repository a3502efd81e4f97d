#pragma once

#include "stages.hpp"

namespace gpuspec::verdict {

/// What a workload's pods would take of the ResourceQuotas of their namespace.
class QuotaClaim {
public:
    /// `is_new` says that the workload has no pods yet, so that the object itself is yet to be counted.
    QuotaClaim(const Setting& setting, const Pod& pod, bool is_new);

    /// Stops a pod that no quota could ever admit.
    [[nodiscard]] const StageResult& outlook() const { return outlook_; }
    /// How many of the pods the quotas admit now.
    [[nodiscard]] std::int64_t allowance(const Usage& usage) const;
    /// Charges as many of `replicas` as are admitted, and stops the others.
    StageResult charge(std::int64_t replicas, Usage& usage) const;

    /// One limit of one quota.
    struct Limit {
        Lookup quota;
        std::string resource;
        Quantity hard;
        Quantity each;  ///< For every pod.
        Quantity once;  ///< For the workload.
        Quantity used;  ///< At the time of the snapshot.
    };

    [[nodiscard]] const std::vector<Limit>& limits() const { return limits_; }

private:
    void add_quota(const Lookup& quota, const Pod& pod, bool is_new);
    /// Below 0 if more is used than the limit allows.
    [[nodiscard]] Quantity balance(const Limit& limit, const Usage& usage) const;
    [[nodiscard]] Quantity left(const Limit& limit, const Usage& usage) const;
    [[nodiscard]] std::int64_t allowance(const Limit& limit, const Usage& usage) const;
    /// What would make room for the replicas under every limit; may be empty.
    [[nodiscard]] std::string find_cure(std::int64_t replicas, const Usage& usage) const;

    const Setting& setting_;
    std::vector<Limit> limits_;
    StageResult outlook_;
};

/// Gives the quotas back what pods that are replaced have held.
void refund_quotas(const Cluster& cluster, const KnownObjects& objects,
                   const std::vector<const cluster::RunningPod*>& pods, Usage& usage);

}  // namespace gpuspec::verdict
