#pragma once

#include <span>

#include "gpuspec/kube/value_set.hpp"

// Karpenter's NodePool, in v1 and v1beta1.
namespace gpuspec::kube {

/// An entry of a pool's `requirements`, or one of its template's labels.
struct PoolRequirement {
    std::string key;  ///< The stable one, where the pool has a beta label.
    ValueSet allowed;
    std::string text;  ///< "kubernetes.io/arch In [amd64]"
    Offset offset = 0;
    std::int64_t min_values = 0;  ///< How many of the values the machines that suit a pod must have.
};

struct NodePool {
    std::string name;
    /// Of its node class. In v1beta1 both may be empty.
    std::string class_group;
    std::string class_kind;
    std::string class_name;
    /// Without those that are malformed or hold a placeholder.
    std::vector<PoolRequirement> requirements;
    bool has_unread_requirements = false;  ///< So the pool may allow less than `requirements` do.
    Taints taints;
    std::map<std::string, Quantity, std::less<>> limits;  ///< Those that are quantities.

    [[nodiscard]] bool states_class() const { return !class_group.empty() || !class_kind.empty(); }
};

bool is_node_pool(const Node& object);
NodePool read_node_pool(const Node& object);

/// Nothing if it is malformed or holds a placeholder.
std::optional<PoolRequirement> read_pool_requirement(const Node& expression);

/// The key that stands for a beta label or a storage driver's label of the zone; any other key as it is.
std::string_view stable_label(std::string_view key);

/// What the requirements leave to each label that they name.
ValueSets intersect(std::span<const PoolRequirement> requirements);

}  // namespace gpuspec::kube
