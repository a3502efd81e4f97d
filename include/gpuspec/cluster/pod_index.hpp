#pragma once

#include <unordered_map>

#include "gpuspec/cluster/snapshot.hpp"

namespace gpuspec::cluster {

/// Finds the few pods of a snapshot that a selector could match, and the few that could repel a pod.
class PodIndex {
public:
    using Pods = std::vector<const RunningPod*>;

    PodIndex() = default;
    explicit PodIndex(Pods pods);

    /// All that match, and perhaps others.
    [[nodiscard]] Pods candidates(const kube::Term& selector) const;
    /// All with a term of anti-affinity that selects those labels, and perhaps others.
    [[nodiscard]] Pods repelling(const kube::Labels& labels) const;

private:
    using ByValue = std::unordered_map<std::string_view, Pods>;

    [[nodiscard]] const ByValue& by_value(const std::string& key) const;

    Pods all_;
    std::unordered_map<std::string_view, ByValue> repelling_by_label_;
    Pods repelling_any_;
    mutable std::unordered_map<std::string, ByValue> by_label_;  ///< For the keys that were asked for.
};

}  // namespace gpuspec::cluster
