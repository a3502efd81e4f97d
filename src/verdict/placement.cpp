#include <deque>
#include <utility>

#include <fmt/core.h>

#include "filters.hpp"

namespace gpuspec::verdict {
namespace {

/// Beyond this, replicas that must be placed one by one are not followed.
constexpr std::int64_t most_single_steps = 200'000;

/// Fills one node of the host, and then as many of its other nodes alike as the replicas need.
std::int64_t fill_host(Filters& filters, std::size_t host, std::int64_t most, Trouble& trouble) {
    Usage& usage = filters.usage;
    const std::int64_t per_node = filters.setting.pod_set.runs_on_every_node ? 1 : most;
    std::int64_t placed = 0;
    while (placed < most && usage[host].members.count > 1) {
        const std::size_t rest = filters.split(host, 1);
        const std::int64_t each = filters.book(host, std::min(per_node, most - placed), trouble);
        if (each == 0) {
            return placed;
        }
        placed += each;
        if (filters.devices.is_local(usage[host].node)) {
            placed +=
                each * filters.widen(host, rest, std::min(usage[rest].members.count, (most - placed) / each));
        }
        host = rest;
    }
    return usage[host].members.count == 1
               ? placed + filters.book(host, std::min(per_node, most - placed), trouble)
               : placed;
}

/// Each replica sees those before it. A host that had to be passed over may open again, as under a spread
/// constraint, so the hosts are gone through until a round places none.
Placement place_one_by_one(Filters& filters, const Hosts& hosts, std::int64_t replicas) {
    Placement placement;
    Usage& usage = filters.usage;
    std::deque<std::size_t> queue(hosts.begin(), hosts.end());
    for (std::size_t passed_over = 0; passed_over < queue.size() && placement.placed < replicas;) {
        const std::size_t host = queue.front();
        queue.pop_front();
        if (filters.resources.room(usage, host) == 0 || !filters.plugin.passes(usage, host, nullptr)) {
            continue;
        }
        if (!filters.has_room(host)) {
            queue.push_back(host);
            ++passed_over;
            continue;
        }
        const std::optional<std::size_t> rest =
            usage[host].members.count > 1 ? std::optional(filters.split(host, 1)) : std::nullopt;
        if (filters.book(host, 1, placement.trouble) == 0) {
            continue;
        }
        passed_over = 0;
        if (rest) {
            queue.push_front(*rest);
        }
        if (!filters.setting.pod_set.runs_on_every_node) {
            queue.push_front(host);
        }
        if (++placement.placed == most_single_steps && replicas > most_single_steps) {
            placement.trouble.doubt =
                fmt::format("more than {} replicas that see each other", most_single_steps);
            break;
        }
    }
    return placement;
}

Placement place_from(Filters& filters, const Survey& survey, std::size_t first, std::int64_t replicas) {
    const bool is_one_by_one = filters.replicas_interact();
    Hosts hosts = is_one_by_one ? survey.eligible : survey.open;
    const auto at = std::ranges::find(hosts, first);
    std::rotate(hosts.begin(), at, at + 1);
    Placement placement = is_one_by_one ? place_one_by_one(filters, hosts, replicas) : Placement();
    for (auto host = hosts.begin(); !is_one_by_one && host != hosts.end() && placement.placed < replicas;
         ++host) {
        placement.placed += fill_host(filters, *host, replicas - placement.placed, placement.trouble);
    }
    placement.new_nodes = std::exchange(filters.new_nodes, {});
    return placement;
}

/// A shared claim on a node's own devices ties every replica to the node that the first one gets. Returns how
/// many would fit on each open host, or nothing if the claim ties none.
std::vector<std::int64_t> room_with_claim(const Filters& filters, const Hosts& open, std::int64_t replicas) {
    const cluster::Devices& devices = filters.cluster.devices();
    const auto is_local = [&](std::size_t device) { return devices.is_local(device); };
    Usage trial = filters.usage;
    Filters on_trial(filters.setting, filters.pod, trial, filters.earlier, filters.first_replica);
    const auto ties = [&](const kube::ClaimKey& claim) {
        const auto placed = trial.placed_claims.find(claim);
        return placed != trial.placed_claims.end() && std::ranges::any_of(placed->second.devices, is_local);
    };
    std::vector<std::int64_t> counts;
    for (const std::size_t host : open) {
        Trouble unused;
        counts.push_back(fill_host(on_trial, host, replicas, unused));
        if (std::ranges::none_of(filters.pod.claims, ties)) {
            return {};
        }
        // A trial on one node changes nothing for the next, unless they reach the same devices.
        trial.placed_claims = filters.usage.placed_claims;
        if (!std::ranges::all_of(devices.on_node(trial[host].node), is_local)) {
            trial.devices() = filters.usage.devices();
        }
    }
    return counts;
}

/// For each open host, about how many replicas its domain holds. Without a topology, each node is one.
std::vector<std::int64_t> room_in_domains(const Filters& filters, const Hosts& open,
                                          const DomainCounts* topology, std::int64_t replicas) {
    const Usage& usage = filters.usage;
    const bool takes_one = !filters.pod.host_ports.empty() ||
                           is_among(kube::hostname_label, filters.pod_affinity.exclusive_topologies());
    const auto room_on = [&](std::size_t host) {
        return std::min(filters.resources.room(usage, host), takes_one ? 1 : replicas);
    };
    std::map<std::optional<std::int64_t>, std::int64_t> by_domain;
    std::vector<std::int64_t> counts;
    if (topology == nullptr) {
        std::ranges::transform(open, std::back_inserter(counts), room_on);
        return counts;
    }
    for (const std::size_t host : open) {
        by_domain[topology->domain_of(usage, host)] +=
            room_on(host) * (topology->is_own_domain(usage, host) ? 1 : usage[host].members.count);
    }
    std::ranges::transform(open, std::back_inserter(counts),
                           [&](std::size_t host) { return by_domain[topology->domain_of(usage, host)]; });
    return counts;
}

struct Tie {
    std::string_view cause;
    std::vector<std::int64_t>
        room;  ///< For each open host, if the first replica gets it. Empty without a tie.
};

Tie find_tie(const Filters& filters, const Hosts& open, std::int64_t replicas) {
    if (replicas < 2 || filters.setting.pod_set.runs_on_every_node) {
        return {};
    }
    if (filters.devices.shares_new_claim(filters.usage)) {
        if (std::vector<std::int64_t> room = room_with_claim(filters, open, replicas); !room.empty()) {
            return {"the others must follow the claim that they share, and not every node has room for all",
                    std::move(room)};
        }
    }
    if (const DomainCounts* topology = filters.pod_affinity.tie()) {
        return {"the others must follow it by their pod affinity, and not every domain has room for all",
                room_in_domains(filters, open, topology, replicas)};
    }
    if (filters.volumes.ties_replicas(filters.usage)) {
        return {
            "the others must follow the volume that they share, and not all have room beside every volume",
            room_in_domains(filters, open, nullptr, replicas)};
    }
    return {};
}

}  // namespace

void Placement::add(const Placement& later) {
    placed += later.placed;
    tie = tie.empty() ? later.tie : tie;
    trouble.add(later.trouble);
    for (const auto& [node, count] : later.new_nodes.started) {
        new_nodes.started[node] += count;
    }
    new_nodes.are_used = new_nodes.are_used || later.new_nodes.are_used;
}

Placement place(Filters& filters, const Survey& survey, std::int64_t replicas) {
    if (survey.open.empty() || replicas == 0) {
        return {};
    }
    const Tie tie = find_tie(filters, survey.open, replicas);
    if (tie.room.empty()) {
        return place_from(filters, survey, survey.open.front(), replicas);
    }
    const auto host_with = [&](auto room) {
        return survey.open[static_cast<std::size_t>(room - tie.room.begin())];
    };
    Usage trial = filters.usage;
    Filters on_trial(filters.setting, filters.pod, trial, filters.earlier, filters.first_replica);
    const Placement worst =
        place_from(on_trial, survey, host_with(std::ranges::min_element(tie.room)), replicas);
    Placement best = place_from(filters, survey, host_with(std::ranges::max_element(tie.room)), replicas);
    if (worst.placed != best.placed) {
        best.tie = tie.cause;
    }
    return best;
}

}  // namespace gpuspec::verdict
