#pragma once

#include "gpuspec/kube/pod.hpp"

// What a pod demands of the other pods around it.
namespace gpuspec::kube {

/// A required term of pod affinity or anti-affinity.
struct PodTerm {
    std::optional<Term> selector;  ///< Nothing selects no pod.
    Strings namespaces;
    std::optional<Term> namespace_selector;
    std::string topology_key;

    bool operator==(const PodTerm&) const = default;
};

/// `owner` is a pod's `podAffinity` or `podAntiAffinity`. The pod's own labels fill in `matchLabelKeys`.
std::vector<PodTerm> read_pod_terms(const Node& owner, const std::string& namespace_name,
                                    const Labels& labels);

/// A topology spread constraint that the scheduler enforces.
struct SpreadConstraint {
    std::optional<Term> selector;
    std::string topology_key;
    std::int64_t max_skew = 1;
    std::int64_t min_domains = 1;
    bool honors_affinity = true;
    bool honors_taints = false;

    bool operator==(const SpreadConstraint&) const = default;
};

std::vector<SpreadConstraint> read_spread_constraints(const PodView& pod, const Labels& labels);

struct HostPort {
    std::string address;  ///< Empty for every address.
    std::string protocol;
    std::int64_t port = 0;

    [[nodiscard]] bool conflicts_with(const HostPort& other) const {
        return port == other.port && protocol == other.protocol &&
               (address.empty() || other.address.empty() || address == other.address);
    }
    bool operator==(const HostPort&) const = default;
};

std::vector<HostPort> read_host_ports(const PodView& pod);

}  // namespace gpuspec::kube
