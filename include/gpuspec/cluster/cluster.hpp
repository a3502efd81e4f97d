#pragma once

#include "gpuspec/catalog/accelerators.hpp"
#include "gpuspec/cluster/devices.hpp"
#include "gpuspec/spec/target.hpp"

namespace gpuspec::cluster {

struct CardLoad {
    std::int64_t tasks = 0;
    std::int64_t memory_mib = 0;
    std::int64_t cores = 0;
};

/// Everything that pods take.
struct Usage {
    std::vector<std::int64_t> amounts;  ///< For each node, one for each resource.
    std::vector<CardLoad> cards;
    DeviceUsage devices;
    /// The claims that were allocated since the snapshot, with their devices.
    std::map<kube::ClaimKey, std::vector<std::size_t>> placed_claims;
};

/// A snapshot, indexed for asking many questions. Not safe to share between threads.
class Cluster {
public:
    explicit Cluster(Snapshot snapshot);
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;

    [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
    /// In the order of their names.
    [[nodiscard]] const std::vector<ClusterNode>& nodes() const { return snapshot_.nodes; }
    [[nodiscard]] const Devices& devices() const { return devices_; }
    [[nodiscard]] std::optional<std::size_t> find_node(std::string_view name) const;

    /// The resources that some node advertises.
    [[nodiscard]] const Strings& resources() const { return resources_; }
    [[nodiscard]] std::optional<std::size_t> find_resource(std::string_view name) const;
    /// The place of a node's resource in `Usage::amounts`.
    [[nodiscard]] std::size_t slot(std::size_t node, std::size_t resource) const {
        return node * resources_.size() + resource;
    }
    [[nodiscard]] std::int64_t allocatable(std::size_t slot) const { return allocatable_[slot]; }
    /// The place of a node's first card in `Usage::cards`.
    [[nodiscard]] std::size_t first_card(std::size_t node) const { return first_card_[node]; }
    [[nodiscard]] bool has_cards() const { return first_card_.back() > 0; }
    [[nodiscard]] bool is_gke() const { return is_gke_; }

    [[nodiscard]] const Usage& empty() const { return empty_; }
    [[nodiscard]] const Usage& current() const { return current_; }
    /// Frees what the running pods of an object hold, but for the claims that it goes on using. `title` is as
    /// "Deployment/serve".
    void release(const std::string& namespace_name, const std::string& title,
                 const std::vector<kube::ClaimKey>& kept, Usage& usage) const;

    [[nodiscard]] const std::vector<const RunningPod*>& pods_on(std::size_t node) const {
        return pods_by_node_[node];
    }
    [[nodiscard]] const std::vector<const RunningPod*>& pods_that_repel() const { return repelling_; }
    [[nodiscard]] const Allocation* allocation_of(const kube::ClaimKey& claim) const;

    /// For each node, whether it meets the requirement. Worked out once for each.
    [[nodiscard]] const std::vector<bool>& matching(const kube::Requirement& requirement) const;
    /// Nodes with equal taints have equal numbers here, counted from 0 in node order.
    [[nodiscard]] std::size_t taint_group(std::size_t node) const { return taint_groups_[node]; }

private:
    void book(const RunningPod& pod, int sign, Usage& usage) const;

    Snapshot snapshot_;
    Devices devices_;
    Strings resources_;
    std::vector<std::int64_t> allocatable_;
    std::vector<std::size_t> first_card_;
    std::vector<std::size_t> taint_groups_;
    std::vector<std::vector<const RunningPod*>> pods_by_node_;
    std::vector<const RunningPod*> repelling_;
    std::unordered_multimap<std::string, const RunningPod*> pods_by_owner_;
    std::unordered_multimap<std::string, const Allocation*> allocations_by_first_user_;
    bool is_gke_ = false;
    Usage empty_;
    Usage current_;
    mutable std::unordered_map<std::string, std::vector<bool>> matching_;
};

/// One kind of accelerator on one node.
struct Offer {
    std::string key;  ///< A resource key, or a device class.
    const catalog::Model* model = nullptr;
    std::string product;  ///< As the node names it; may be empty.
    std::string partition;
    spec::Sharing sharing = spec::Sharing::None;

    spec::Allocator allocator = spec::Allocator::DevicePlugin;
    std::vector<std::size_t> devices;  ///< Under DRA.
};

std::vector<Offer> offers_of(const Cluster& cluster, std::size_t node, const catalog::Catalog& catalog);
spec::Platform platform_of(const ClusterNode& node);

/// How a node's device plugin shares the devices of a key.
spec::Sharing sharing_of(const ClusterNode& node, std::string_view key);
/// Whether that plugin refuses a container that asks for more than one of them.
bool gives_only_one(const ClusterNode& node, std::string_view key);

}  // namespace gpuspec::cluster
