#pragma once

#include "stages.hpp"

namespace gpuspec::verdict {

/// How many pods of some sort there are in each domain of a topology, such as each zone.
class DomainCounts {
public:
    /// How the existing nodes of a pool stand, where the pool does not say in which domains.
    enum class Unsettled { Together, Apart };

    DomainCounts(const Cluster& cluster, const std::string& key, Unsettled unsettled = Unsettled::Together)
        : cluster_(&cluster),
          domains_(&cluster.domains(key)),
          is_by_node_(key == kube::hostname_label),
          unsettled_key_(unsettled == Unsettled::Apart && !cluster.scaling().pools.empty()
                             ? kube::stable_label(key)
                             : "") {}

    /// Nothing if the node lacks the label. The nodes of a pool's host count as one, since they are alike.
    [[nodiscard]] std::optional<std::int64_t> domain_of(const Usage& usage, std::size_t host) const {
        if (is_own_domain(usage, host)) {
            return own_domain(host);
        }
        return (*domains_)[usage[host].node];
    }
    /// Whether each node of the host is a domain by itself.
    [[nodiscard]] bool is_own_domain(const Usage& usage, std::size_t host) const {
        if (!is_by_node_ && unsettled_key_.empty()) {
            return false;
        }
        const cluster::ClusterNode& node = cluster_->node(usage[host].node);
        return !node.pool.empty() && (is_by_node_ || (!node.origin && node.choices.contains(unsettled_key_)));
    }

    [[nodiscard]] std::int64_t at(const Usage& usage, std::size_t host) const {
        const auto domain = counts_.empty() ? std::nullopt : domain_of(usage, host);
        const auto found = domain ? counts_.find(*domain) : counts_.end();
        return found == counts_.end() ? 0 : found->second;
    }
    [[nodiscard]] bool has_any() const { return !counts_.empty(); }

    /// So many on each node of the host.
    void add(const Usage& usage, std::size_t host, std::int64_t count) {
        if (const auto domain = domain_of(usage, host)) {
            counts_[*domain] += count * (is_own_domain(usage, host) ? 1 : usage[host].members.count);
            if (counts_[*domain] == 0) {
                counts_.erase(*domain);
            }
        }
    }

    void follow_split(std::size_t host, std::size_t rest) {
        if (const auto found = counts_.find(own_domain(host)); found != counts_.end()) {
            counts_.emplace(own_domain(rest), found->second);
        }
    }

private:
    static std::int64_t own_domain(std::size_t host) { return -1 - static_cast<std::int64_t>(host); }

    const Cluster* cluster_;
    const std::vector<std::optional<std::int32_t>>* domains_;
    bool is_by_node_;
    std::string unsettled_key_;
    std::unordered_map<std::int64_t, std::int64_t> counts_;
};

/// Calls `visit` with each pod on a node, its host and its count there: those among `candidates` that still
/// count, and all that were placed since the snapshot.
template <class Visit>
void for_each_pod(const Cluster& cluster, const Usage& usage, const cluster::PodIndex::Pods& candidates,
                  Visit visit) {
    for (const cluster::RunningPod* pod : candidates) {
        if (const auto host = cluster.host_of(*pod); host && usage.counts(*pod)) {
            visit(*pod, *host, 1);
        }
    }
    for (const auto& [host, placed] : usage.placed) {
        visit(*placed.pod, host, placed.count);
    }
}

}  // namespace gpuspec::verdict
