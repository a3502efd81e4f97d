#pragma once

#include "stages.hpp"

// From a pod's claims to the volumes that they have, or could get.
namespace gpuspec::verdict {

/// The claim that the replica with that number uses, as far as it exists before the pod does.
Lookup find_claim(const Setting& setting, const VolumeUse& use, std::int64_t replica);
/// The one that a claim names, or else the default; empty for none.
std::string storage_class_of(const Node& claim_spec, const KnownObjects& objects);

/// A PersistentVolume, and the nodes that can attach it.
struct Volume {
    const Node* object = nullptr;
    kube::Terms nodes;
    kube::Term zones;  ///< From its labels. They hold only on nodes that have a zone or a region.

    explicit Volume(const Node& volume);
    [[nodiscard]] bool reaches(const cluster::ClusterNode& node) const;
    /// "topology.kubernetes.io/zone=a"
    [[nodiscard]] std::string where() const;
};

/// How a claim gets its volume.
struct Binding {
    std::string claim;
    std::optional<Explanation> failure;  ///< It gets none, on any node.
    std::string doubt;
    bool is_exclusive = false;  ///< ReadWriteOncePod.
    bool is_shared = false;     ///< Every replica uses it.
    std::optional<Volume> bound;
    std::vector<Volume> candidates;  ///< Those that it could take, smallest first.
    bool is_provisioned = false;     ///< Its class makes a volume where `allowed` says.
    bool is_immediate = false;       ///< Before any node is chosen.
    kube::Terms allowed;
    std::string selected_node;
};

Binding find_binding(const Setting& setting, const VolumeUse& use, std::int64_t replica);

}  // namespace gpuspec::verdict
