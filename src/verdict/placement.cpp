#include "filters.hpp"

namespace gpuspec::verdict {
namespace {

class Placer {
public:
    Placer(const Filters& filters, const ObjectRef& owner, std::int64_t per_node)
        : filters_(filters),
          per_node_(per_node),
          record_(std::make_shared<const cluster::RunningPod>(
              cluster::RunningPod{.namespace_name = owner.namespace_name,
                                  .name = owner.name,
                                  .requests = {filters.pod.requests.begin(), filters.pod.requests.end()}})) {}

    /// Fills one node of the host, and then as many of its other nodes alike as the pods need.
    std::int64_t fill_host(std::size_t host, std::int64_t most, Usage& usage, Trouble& trouble) const {
        std::int64_t placed = 0;
        while (placed < most && usage[host].members.count > 1) {
            const std::size_t rest = usage.split(host, 1);
            const std::int64_t each = fill_node(host, most - placed, usage, trouble);
            if (each == 0) {
                return placed;
            }
            placed += each;
            if (filters_.devices.is_local(usage[host].node)) {
                const std::int64_t alike = std::min(usage[rest].members.count, (most - placed) / each);
                usage.widen(host, rest, alike);
                placed += alike * each;
            }
            host = rest;
        }
        return usage[host].members.count == 1 ? placed + fill_node(host, most - placed, usage, trouble)
                                              : placed;
    }

private:
    std::int64_t fill_node(std::size_t host, std::int64_t most, Usage& usage, Trouble& trouble) const {
        constexpr std::int64_t most_with_devices = 10'000;
        std::int64_t count = std::min({most, per_node_, filters_.resources.room(usage, host)});
        if (filters_.devices.is_needed(usage[host].node)) {
            const std::int64_t limit = std::min(count, most_with_devices);
            for (count = 0; count < limit; ++count) {
                const DeviceTrial trial = filters_.devices.take(usage, host, cluster::Devices::Booking::Keep);
                trouble.add(trial.trouble);
                if (trial.miss) {
                    break;
                }
            }
        }
        if (count > 0) {
            filters_.resources.book(usage, host, count);
            usage.placed.emplace(host, cluster::PlacedPods{record_, count});
        }
        return count;
    }

    const Filters& filters_;
    std::int64_t per_node_;
    std::shared_ptr<const cluster::RunningPod> record_;
};

/// A shared claim on a node's own devices ties every replica to the node that the first one gets. Returns how
/// many would fit from each host on, or nothing if the claim ties none.
std::vector<std::int64_t> try_each_first(const Filters& filters, const Placer& placer, const Hosts& open,
                                         std::int64_t replicas, const Usage& usage) {
    const cluster::Devices& devices = filters.cluster.devices();
    const auto is_local = [&](std::size_t device) { return devices.is_local(device); };
    Usage trial = usage;
    const auto ties = [&](const kube::ClaimKey& claim) {
        const auto placed = trial.placed_claims.find(claim);
        return placed != trial.placed_claims.end() && std::ranges::any_of(placed->second.devices, is_local);
    };
    std::vector<std::int64_t> counts;
    for (const std::size_t host : open) {
        Trouble unused;
        counts.push_back(placer.fill_host(host, replicas, trial, unused));
        if (std::ranges::none_of(filters.pod.claims, ties)) {
            return {};
        }
        // A trial on one node changes nothing for the next, unless they reach the same devices.
        if (std::ranges::all_of(devices.on_node(usage[host].node), is_local)) {
            trial.placed_claims = usage.placed_claims;
        } else {
            trial = usage;
        }
    }
    return counts;
}

}  // namespace

Placement place(const Filters& filters, const ObjectRef& owner, Hosts open, std::int64_t replicas,
                std::int64_t per_node, Usage& usage) {
    const Placer placer(filters, owner, per_node);
    Placement placement;
    // The replicas are alike, so their order does not change how many fit, unless they share a claim.
    if (replicas > 1 && per_node > 1 && filters.devices.shares_new_claim(usage)) {
        if (const std::vector<std::int64_t> counts = try_each_first(filters, placer, open, replicas, usage);
            !counts.empty()) {
            const auto most = std::ranges::max_element(counts);
            placement.depends_on_first_node = std::ranges::min(counts) < *most;
            std::iter_swap(open.begin(), open.begin() + (most - counts.begin()));
        }
    }
    for (auto host = open.begin(); host != open.end() && placement.placed < replicas; ++host) {
        placement.placed += placer.fill_host(*host, replicas - placement.placed, usage, placement.trouble);
    }
    return placement;
}

}  // namespace gpuspec::verdict
