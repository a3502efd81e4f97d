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
};

struct NodePool {
    std::string name;
    /// Of its node class. In v1beta1 both may be empty.
    std::string class_group;
    std::string class_kind;
    /// Without those that are malformed or hold a placeholder.
    std::vector<PoolRequirement> requirements;
    bool has_unread_requirements = false;  ///< So the pool may allow less than `requirements` do.
    Taints taints;
    std::map<std::string, Quantity, std::less<>> limits;  ///< Those that are quantities.
};

bool is_node_pool(const Node& object);
NodePool read_node_pool(const Node& object);

/// The key that Karpenter reads in place of a beta label; any other key as it is.
std::string_view stable_label(std::string_view key);

/// What the requirements leave to each label that they name.
ValueSets intersect(std::span<const PoolRequirement> requirements);

}  // namespace gpuspec::kube
