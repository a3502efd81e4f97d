// The filters that look at the node alone, so that no other pod changes their answer.
#pragma once

#include "filter.hpp"

namespace gpuspec::verdict {

/// The reason follows "has".
Explanation explain_taint(const kube::Taint& taint);
/// Of a node that does not meet the requirement.
Distance distance_of(const kube::Requirement& unmet);
/// For nodes that have one of `values` instead. `other_cure` comes first where each is another model.
std::string cure_selector(const kube::Requirement& unmet, Strings values, const std::string& other_cure);

/// `nodeName`.
class NodeName final : public Filter {
public:
    NodeName(const Cluster& cluster, const Pod& pod) : cluster_(cluster), name_(pod.node_name) {}

    bool passes(Usage& usage, std::size_t host, Misses* why) const override;

private:
    const Cluster& cluster_;
    const std::string& name_;
};

/// `nodeSelector` and required node affinity.
class NodeAffinity final : public Filter {
public:
    NodeAffinity(const Cluster& cluster, const kube::Terms& terms);

    bool passes(Usage& usage, std::size_t host, Misses* why) const override;
    [[nodiscard]] Explanation explain(const Miss& miss, const Usage& usage,
                                      const Hosts& group) const override;
    /// The names that it tells nodes apart by.
    [[nodiscard]] Strings named_nodes() const;

private:
    struct Condition {
        const kube::Requirement* requirement;
        const std::vector<bool>* by_node;
        bool is_about_name;
        Distance distance;
    };

    [[nodiscard]] bool holds(const Condition& condition, const cluster::Host& host) const;

    const Cluster& cluster_;
    std::vector<Condition> conditions_;
    std::vector<std::vector<std::size_t>> terms_;  ///< Indices into `conditions_`.
};

/// Taints, and the cordon.
class TaintToleration final : public Filter {
public:
    TaintToleration(const Cluster& cluster, const Pod& pod);

    bool passes(Usage& usage, std::size_t host, Misses* why) const override;

private:
    const Cluster& cluster_;
    std::vector<std::vector<Explanation>> untolerated_;  ///< For each group of taints.
    bool minds_cordon_;
};

}  // namespace gpuspec::verdict
