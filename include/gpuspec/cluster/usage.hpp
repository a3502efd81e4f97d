#pragma once

#include <set>
#include <span>

#include "gpuspec/cluster/cards.hpp"
#include "gpuspec/cluster/devices.hpp"
#include "gpuspec/cluster/shared_gpus.hpp"

namespace gpuspec::cluster {

/// A node, or several nodes of a pool that carry the same load. A pool starts as one host for each template,
/// and is split only where its nodes come to differ, so its size costs nothing.
struct Host {
    std::size_t node = 0;
    Members members;
    std::size_t first_card = 0;
    std::size_t ledger = 0;  ///< Of the node's own DRA devices.
    bool is_spare = false;   ///< Its nodes start only if a pod is placed on them.
};

using Hosts = std::vector<std::size_t>;

/// Pods that were placed on a host since the snapshot.
struct PlacedPods {
    std::shared_ptr<const RunningPod> pod;
    std::int64_t count = 0;  ///< On each node of the host.
};

/// A ResourceClaim that was allocated since the snapshot.
struct PlacedClaim {
    std::size_t host = 0;
    std::vector<std::size_t> devices;
};

/// What has been charged since the snapshot to each quota or queue, under a name that its ledger chooses.
using Charges = std::map<std::string, kube::Quantities>;

/// Everything that pods take. A copy is a separate state of the cluster, to try things on.
class Usage {
public:
    Usage() = default;
    /// With nothing running. Host N is node N.
    Usage(const std::vector<ClusterNode>& nodes, std::size_t resources, DeviceUsage devices);

    [[nodiscard]] const Host& operator[](std::size_t host) const { return hosts_[host]; }
    [[nodiscard]] std::size_t size() const { return hosts_.size(); }
    /// Those that have a node, in the order of the nodes.
    [[nodiscard]] Hosts hosts() const;
    [[nodiscard]] std::int64_t count_nodes(const Hosts& hosts) const;

    [[nodiscard]] std::int64_t amount(std::size_t host, std::size_t resource) const {
        return amounts_[host * resources_ + resource];
    }
    void add_amount(std::size_t host, std::size_t resource, std::int64_t amount);
    [[nodiscard]] std::span<CardLoad> cards(std::size_t host) {
        return {cards_.data() + hosts_[host].first_card, count_cards(host)};
    }
    [[nodiscard]] std::span<const CardLoad> cards(std::size_t host) const {
        return {cards_.data() + hosts_[host].first_card, count_cards(host)};
    }
    [[nodiscard]] DeviceUsage& devices() { return ledgers_.front(); }
    [[nodiscard]] DeviceLedgers devices(std::size_t host) {
        return {ledgers_[hosts_[host].ledger], devices()};
    }

    /// The host keeps its first `count` nodes. Returns the new host of the others.
    std::size_t split(std::size_t host, std::int64_t count);
    /// Gives the first `count` nodes of `rest`, which was split from `host`, the load that `host` has now.
    void widen(std::size_t host, std::size_t rest, std::int64_t count);
    /// The host of that node of a template alone; nothing if the template has no such node.
    std::optional<std::size_t> single_out(std::size_t node, std::int64_t number);
    void remove(std::size_t host) { hosts_[host].members.count = 0; }
    /// A host of up to `count` new nodes, which comes after all others in `hosts`.
    std::size_t add_spare(std::size_t node, std::int64_t count, std::size_t cards,
                          std::optional<DeviceUsage> devices);
    void start(std::size_t host) { hosts_[host].is_spare = false; }
    void remove_spares();

    std::multimap<std::size_t, PlacedPods> placed;  ///< By host.
    std::map<std::size_t, SharedGpus> shared_gpus;  ///< By host.
    std::map<kube::ClaimKey, PlacedClaim> placed_claims;
    std::set<const RunningPod*> released;  ///< The snapshot's pods that no longer count.
    bool has_passing_pods = true;          ///< If not, only DaemonSet and static pods count.
    /// The volumes that were bound since the snapshot, each with its claim if other pods may use that.
    std::map<const Node*, std::string> volume_holders;
    Charges quota_charges;
    /// What has been charged to each limit of the pools since the snapshot.
    std::map<std::size_t, std::int64_t> limit_charges;

    [[nodiscard]] bool counts(const RunningPod& pod) const {
        return (has_passing_pods || pod.tenure != Tenure::Passing) && !released.contains(&pod);
    }

private:
    [[nodiscard]] std::size_t count_cards(std::size_t host) const {
        return (host + 1 < hosts_.size() ? hosts_[host + 1].first_card : cards_.size()) -
               hosts_[host].first_card;
    }

    std::size_t nodes_ = 0;
    std::size_t resources_ = 0;
    std::int64_t new_members_ = 0;
    std::vector<Host> hosts_;
    std::vector<std::int64_t> amounts_;
    std::vector<CardLoad> cards_;
    std::vector<DeviceUsage> ledgers_;
};

}  // namespace gpuspec::cluster
