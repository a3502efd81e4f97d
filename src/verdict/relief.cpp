// Whether waiting gives replicas a node: they are tried on the cluster without the pods that end.
#include <utility>

#include "provision.hpp"

namespace gpuspec::verdict {
namespace {

using cluster::RunningPod;

/// An autoscaler moves a pod that needs no accelerator off a node that has some.
bool keeps_its_node(const RunningPod& pod, const cluster::ClusterNode& node) {
    const auto is_device = [](const auto& request) { return catalog::mentions_accelerator(request.first); };
    return pod.tenure == cluster::Tenure::Passing &&
           (!node.has_accelerators() || pod.share || std::ranges::any_of(pod.requests, is_device));
}

/// A copy of the cluster, from which work leaves.
class Future {
public:
    Future(const Filters& filters, std::int64_t placed, std::int64_t wanted)
        : now_(filters), cluster_(filters.cluster), usage_(filters.usage), placed_(placed), wanted_(wanted) {}

    /// Lets all work go that ends at least so surely, or as much of it as gives the replicas room.
    bool has_room_after(Ending ending, const Hosts& capable) {
        constexpr std::size_t growth = 8;
        free_claims(ending);
        // The first few nodes are usually enough, however large the cluster is.
        std::size_t next_try = growth;
        for (std::size_t at = 0; at < capable.size(); ++at) {
            vacate(capable[at], ending);
            if (at + 1 == next_try || at + 1 == capable.size()) {
                next_try *= growth;
                if (has_room(nullptr)) {
                    return true;
                }
            }
        }
        return false;
    }

    /// Lets the work on the other nodes go too, which may repel the pod, hold its volume or use a limit up.
    bool has_room_after_all(Ending ending, Provisioning* pools) {
        for (const RunningPod& pod : cluster_.snapshot().pods) {
            let_go(pod, ending);
        }
        is_changed_ = usage_.released.size() > now_.usage.released.size();
        return has_room(pools);
    }

private:
    /// Passes over a host on which that makes no room.
    void vacate(std::size_t host, Ending ending) {
        const auto leaves = [&](const RunningPod& pod) {
            return ending_of(pod, now_.setting.workload) <= ending;
        };
        if (now_.resources.may_gain_from(leaves, usage_, host)) {
            for (const RunningPod* pod : cluster_.pods_on(host)) {
                let_go(*pod, ending);
            }
        }
    }

    void let_go(const RunningPod& pod, Ending ending) {
        if (ending_of(pod, now_.setting.workload) <= ending && usage_.counts(pod)) {
            cluster_.evict(pod, usage_);
            is_changed_ = true;
        }
    }

    /// A claim keeps its devices until its last user has ended, and without users until it is deleted.
    [[nodiscard]] Ending ending_of_claim(const cluster::Allocation& allocation) const {
        Ending last = allocation.users.empty() ? Ending::Never : Ending::Certain;
        for (const std::string& name : allocation.users) {
            const RunningPod* user = cluster_.find_pod(allocation.claim.namespace_name, name);
            if (user != nullptr && !now_.usage.counts(*user)) {
                return Ending::Never;
            }
            last =
                std::max(last, user != nullptr ? ending_of(*user, now_.setting.workload) : Ending::Possible);
        }
        return last;
    }

    void free_claims(Ending ending) {
        if (now_.pod.claims.empty()) {
            return;
        }
        for (const cluster::Allocation& allocation : cluster_.snapshot().allocations) {
            if (ending_of_claim(allocation) == ending && !is_among(allocation.claim, now_.pod.claims)) {
                cluster_.devices().book(allocation, -1, usage_.devices());
                is_changed_ = true;
            }
        }
    }

    /// Gives the pools' limits back what the nodes take whose work has all left.
    void remove_vacated_nodes(Usage& usage) const {
        std::set<std::size_t> kept;
        for (const std::size_t host : usage.hosts()) {
            const auto stays = [&](const RunningPod* pod) {
                return usage.counts(*pod) && keeps_its_node(*pod, cluster_.node(usage[host].node));
            };
            const auto has_left = [&](const RunningPod* pod) { return !usage.counts(*pod); };
            if (usage.placed.contains(host) || std::ranges::any_of(cluster_.pods_on(host), stays) ||
                std::ranges::none_of(cluster_.pods_on(host), has_left)) {
                kept.insert(usage[host].node);
            }
        }
        const auto of_new_nodes = std::exchange(usage.limit_charges, {});
        recycle_nodes(cluster_, kept, usage);
        for (const auto& [limit, amount] : of_new_nodes) {
            usage.limit_charges[limit] += amount;
        }
    }

    /// False without a trial if nothing has left since the last. `pools` may be null.
    bool has_room(Provisioning* pools) {
        if (!std::exchange(is_changed_, false)) {
            return false;
        }
        Usage trial = usage_;
        Filters filters(now_.setting, now_.pod, trial, nullptr, placed_);
        Survey survey = filters.survey();
        if (now_.setting.pod_set.runs_on_every_node) {
            const auto is_served = [&](std::size_t host) { return has_replica(host); };
            std::erase_if(survey.open, is_served);
            std::erase_if(survey.eligible, is_served);
        }
        std::int64_t placed = placed_ + place(filters, survey, wanted_ - placed_).placed;
        if (pools != nullptr && placed < wanted_) {
            remove_vacated_nodes(trial);
            placed += pools->grow(trial, placed, wanted_).placed;
        }
        return placed >= wanted_;
    }

    [[nodiscard]] bool has_replica(std::size_t host) const {
        const auto [first, end] = usage_.placed.equal_range(host);
        return std::any_of(first, end, [&](const auto& entry) {
            return entry.second.pod->name == now_.setting.workload.object.name &&
                   entry.second.pod->namespace_name == now_.setting.namespace_name();
        });
    }

    const Filters& now_;
    const Cluster& cluster_;
    Usage usage_;
    std::int64_t placed_;
    std::int64_t wanted_;
    bool is_changed_ = false;
};

}  // namespace

Ending weigh_waiting(const Filters& filters, Provisioning* pools, const Hosts& capable, std::int64_t placed,
                     std::int64_t wanted) {
    Future future(filters, placed, wanted);
    const Pod& pod = filters.pod;
    const bool other_nodes_matter = pools != nullptr || !pod.volumes.empty() || !pod.anti_affinity.empty() ||
                                    !pod.spread.empty() ||
                                    !filters.cluster.pod_index().repelling(pod.labels).empty();
    for (const Ending ending : {Ending::Certain, Ending::Possible}) {
        if (future.has_room_after(ending, capable) ||
            (other_nodes_matter && future.has_room_after_all(ending, pools))) {
            return ending;
        }
    }
    return Ending::Never;
}

}  // namespace gpuspec::verdict
