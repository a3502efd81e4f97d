#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "gpuspec/cluster/node_health.hpp"
#include "gpuspec/cluster/pod_index.hpp"
#include "gpuspec/cluster/usage.hpp"

namespace gpuspec::cluster {

/// A snapshot, indexed for asking many questions. Not safe to share between threads.
class Cluster {
public:
    explicit Cluster(Snapshot snapshot);
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;

    [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
    [[nodiscard]] const Scaling& scaling() const { return snapshot_.scaling; }
    /// The snapshot's, in the order of their names.
    [[nodiscard]] const std::vector<ClusterNode>& nodes() const { return snapshot_.nodes; }
    /// One of those, or of `new_node`'s.
    [[nodiscard]] const ClusterNode& node(std::size_t index) const {
        return index < nodes().size() ? nodes()[index] : new_nodes_[index - nodes().size()];
    }
    [[nodiscard]] std::size_t count_nodes() const { return nodes().size() + new_nodes_.size(); }
    [[nodiscard]] std::optional<std::size_t> find_node(std::string_view name) const;
    [[nodiscard]] const Devices& devices() const { return devices_; }
    /// The clouds that its nodes show to run it.
    [[nodiscard]] const std::vector<catalog::Platform>& platforms() const { return platforms_; }
    [[nodiscard]] bool has_cards_of(CardKeeper keeper) const { return is_among(keeper, card_keepers_); }
    /// If not, it is a cluster of pools alone.
    [[nodiscard]] bool has_live_nodes() const { return templates_by_pool_.size() < nodes().size(); }

    [[nodiscard]] const PluginSurvey& plugins() const;
    /// Null unless the node shows accelerators and offers none. Worked out once for each.
    [[nodiscard]] const Silence* silence_of(std::size_t index) const;
    /// Whether some pod runs on NVIDIA's GPUs without a RuntimeClass.
    [[nodiscard]] bool has_gpu_pod_on_default_runtime() const { return has_gpu_pod_on_default_runtime_; }

    /// The resources that some node advertises, or would.
    [[nodiscard]] const Strings& resources() const { return resources_; }
    [[nodiscard]] std::optional<std::size_t> find_resource(std::string_view name) const;
    [[nodiscard]] std::int64_t allocatable(std::size_t node, std::size_t resource) const {
        return allocatable_[node * resources_.size() + resource];
    }

    /// With the DaemonSet and static pods, which never leave.
    [[nodiscard]] const Usage& empty() const { return empty_; }
    [[nodiscard]] const Usage& current() const { return current_; }

    /// The number of a node that a pool could start, which is made once for each signature. It is in no
    /// `Usage` until it is added there, and what was worked out for all nodes before does not cover it.
    std::size_t new_node(const std::string& signature, const std::function<ClusterNode()>& make) const;
    /// Such a node of a pool, as it is whatever a pod asks.
    std::size_t node_of(std::size_t pool, const Shape& shape) const;
    /// As `Usage::add_spare`.
    std::size_t add_spare(std::size_t index, std::int64_t count, Usage& usage) const;
    /// Below 0 if more is used than the limit allows.
    [[nodiscard]] std::int64_t left_of(std::size_t limit, const Usage& usage) const;
    /// Such a limit of a pool stops every machine, even one that has none of the resource.
    [[nodiscard]] bool is_overdrawn(std::size_t limit, const Usage& usage) const {
        return !scaling().limits[limit].is_shared && scaling().limits[limit].zone.empty() &&
               left_of(limit, usage) < 0;
    }
    /// How many more nodes of that capacity the pool's limits allow in a zone, or without one in all.
    [[nodiscard]] std::int64_t headroom(const Pool& pool, const kube::Amounts& capacity,
                                        const std::string* zone, const Usage& usage) const;
    [[nodiscard]] std::int64_t headroom(const ClusterNode& node, const Usage& usage) const;
    /// Counts so many new nodes against their pool's limits.
    void charge(const ClusterNode& node, std::int64_t count, Usage& usage) const;

    /// The host of the node with that name alone. A pool's node is split from the others for it.
    std::optional<std::size_t> find_host(std::string_view name, Usage& usage) const;
    /// Of its first node.
    [[nodiscard]] std::string name_of(const Host& host) const;
    /// The first names, in their order, of the nodes of hosts that are in the order of `Usage::hosts`.
    [[nodiscard]] Strings first_names(const Usage& usage, const Hosts& hosts, std::size_t most) const;

    /// The running pods of an object.
    [[nodiscard]] std::vector<const RunningPod*> pods_of(const ObjectRef& object) const;
    /// Frees what the running pods of an object still hold, but for the claims that it goes on using.
    /// Returns those pods.
    std::vector<const RunningPod*> release(const ObjectRef& object, const std::vector<kube::ClaimKey>& kept,
                                           Usage& usage) const;
    /// Takes a pod off its node, or puts it back. Its claims keep their devices.
    void evict(const RunningPod& pod, Usage& usage) const;
    void restore(const RunningPod& pod, Usage& usage) const;

    /// The snapshot's pods.
    [[nodiscard]] std::span<const RunningPod* const> pods_on(std::size_t host) const;
    [[nodiscard]] std::span<const RunningPod> pods_in(const std::string& namespace_name) const;
    /// May be null.
    [[nodiscard]] const RunningPod* find_pod(const std::string& namespace_name,
                                             const std::string& name) const;
    /// Nothing for a pod without a known node.
    [[nodiscard]] std::optional<std::size_t> host_of(const RunningPod& pod) const {
        return host_of_pod_[static_cast<std::size_t>(&pod - snapshot_.pods.data())];
    }
    [[nodiscard]] const PodIndex& pod_index() const { return pod_index_; }
    [[nodiscard]] const std::vector<const RunningPod*>& daemon_pods() const { return daemon_pods_; }
    /// Of the pods that could be evicted.
    [[nodiscard]] std::int64_t lowest_priority() const { return lowest_priority_; }
    [[nodiscard]] const Allocation* allocation_of(const kube::ClaimKey& claim) const;

    /// For each node, whether it meets the requirement. Worked out once for each.
    [[nodiscard]] const std::vector<bool>& matching(const kube::Requirement& requirement) const;
    /// For each node, a number that those with the same value of the label share; nothing without the label.
    [[nodiscard]] const std::vector<std::optional<std::int32_t>>& domains(const std::string& label) const;
    /// Nodes with equal taints have equal numbers here, counted from 0 in node order.
    [[nodiscard]] std::size_t taint_group(std::size_t node) const { return taint_groups_[node]; }

private:
    struct Domains {
        std::unordered_map<std::string_view, std::int32_t> numbers;
        std::vector<std::optional<std::int32_t>> of_nodes;
    };

    void index_nodes();
    void index_node(const ClusterNode& node) const;
    void index_pods();
    std::optional<std::size_t> find_pool_node(std::string_view name, Usage& usage) const;
    void book(const RunningPod& pod, int sign, Usage& usage) const;

    Snapshot snapshot_;
    Strings resources_;
    // These grow with the new nodes.
    mutable Devices devices_;
    mutable std::deque<ClusterNode> new_nodes_;
    mutable std::unordered_map<std::string, std::size_t> new_nodes_by_signature_;
    mutable std::vector<std::int64_t> allocatable_;
    mutable std::vector<std::size_t> taint_groups_;
    mutable std::map<std::string, std::size_t> groups_of_taints_;

    std::vector<catalog::Platform> platforms_;
    std::vector<CardKeeper> card_keepers_;
    std::multimap<std::string, std::size_t, std::less<>> templates_by_pool_;
    std::vector<std::optional<std::size_t>> host_of_pod_;
    std::vector<std::vector<const RunningPod*>> pods_by_host_;
    std::vector<const RunningPod*> daemon_pods_;
    std::int64_t lowest_priority_ = INT64_MAX;
    bool has_gpu_pod_on_default_runtime_ = false;
    PodIndex pod_index_;
    std::unordered_multimap<std::string, const RunningPod*> pods_by_owner_;
    std::unordered_multimap<std::string, const Allocation*> allocations_by_first_user_;
    Usage empty_;
    Usage current_;
    mutable std::unordered_map<std::string, std::vector<bool>> matching_;
    mutable std::unordered_map<std::string, Domains> domains_;
    mutable std::optional<PluginSurvey> plugins_;
    mutable std::unordered_map<std::size_t, std::optional<Silence>> silences_;
};

}  // namespace gpuspec::cluster
