#pragma once

#include <unordered_map>

#include "gpuspec/cluster/usage.hpp"

namespace gpuspec::cluster {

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
    /// Those that its nodes show.
    [[nodiscard]] const std::vector<catalog::Platform>& platforms() const { return platforms_; }
    [[nodiscard]] bool has_cards() const { return has_cards_; }

    /// The resources that some node advertises.
    [[nodiscard]] const Strings& resources() const { return resources_; }
    [[nodiscard]] std::optional<std::size_t> find_resource(std::string_view name) const;
    [[nodiscard]] std::int64_t allocatable(std::size_t node, std::size_t resource) const {
        return allocatable_[node * resources_.size() + resource];
    }

    [[nodiscard]] const Usage& empty() const { return empty_; }
    [[nodiscard]] const Usage& current() const { return current_; }

    /// The host of the node with that name alone. A pool's node is split from the others for it.
    std::optional<std::size_t> find_host(std::string_view name, Usage& usage) const;
    /// Of its first node.
    [[nodiscard]] std::string name_of(const Host& host) const;
    /// The first names, in their order, of the nodes of hosts that are in the order of `Usage::hosts`.
    [[nodiscard]] Strings first_names(const Usage& usage, const Hosts& hosts, std::size_t most) const;

    /// Frees what the running pods of an object still hold, but for the claims that it goes on using.
    void release(const ObjectRef& object, const std::vector<kube::ClaimKey>& kept, Usage& usage) const;

    /// The snapshot's pods.
    [[nodiscard]] std::span<const RunningPod* const> pods_on(std::size_t host) const;
    [[nodiscard]] const std::vector<const RunningPod*>& pods_that_repel() const { return repelling_; }
    [[nodiscard]] const Allocation* allocation_of(const kube::ClaimKey& claim) const;

    /// For each node, whether it meets the requirement. Worked out once for each.
    [[nodiscard]] const std::vector<bool>& matching(const kube::Requirement& requirement) const;
    /// Nodes with equal taints have equal numbers here, counted from 0 in node order.
    [[nodiscard]] std::size_t taint_group(std::size_t node) const { return taint_groups_[node]; }

private:
    void index_nodes();
    void index_pods();
    std::optional<std::size_t> find_pool_node(std::string_view name, Usage& usage) const;
    [[nodiscard]] std::vector<const RunningPod*> pods_of(const ObjectRef& object) const;
    void book(const RunningPod& pod, int sign, Usage& usage) const;

    Snapshot snapshot_;
    Devices devices_;
    Strings resources_;
    std::vector<std::int64_t> allocatable_;
    std::vector<std::size_t> taint_groups_;
    std::vector<catalog::Platform> platforms_;
    bool has_cards_ = false;
    std::multimap<std::string, std::size_t, std::less<>> templates_by_pool_;
    std::unordered_map<const RunningPod*, std::size_t> host_of_pod_;
    std::vector<std::vector<const RunningPod*>> pods_by_host_;
    std::vector<const RunningPod*> repelling_;
    std::unordered_multimap<std::string, const RunningPod*> pods_by_owner_;
    std::unordered_multimap<std::string, const Allocation*> allocations_by_first_user_;
    Usage empty_;
    Usage current_;
    mutable std::unordered_map<std::string, std::vector<bool>> matching_;
};

}  // namespace gpuspec::cluster
