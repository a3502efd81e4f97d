#include <fmt/core.h>

#include "filters.hpp"

namespace gpuspec::verdict {
namespace {

constexpr std::size_t most_groups = 3;

struct Group {
    Misses misses;
    Hosts hosts;
    int distance = 0;
};

std::vector<Group> group_by_misses(const Filters& filters) {
    std::map<Misses, std::size_t> index_of;
    std::vector<Group> groups;
    for (const std::size_t host : filters.usage.hosts()) {
        const auto [entry, is_new] = index_of.try_emplace(filters.misses(host), groups.size());
        if (is_new) {
            Group& group = groups.emplace_back(Group{entry->first});
            for (const Miss& miss : group.misses) {
                group.distance += static_cast<int>(miss.distance);
            }
        }
        groups[entry->second].hosts.push_back(host);
    }
    std::ranges::stable_sort(groups, {}, &Group::distance);
    return groups;
}

std::string subject_of(const Cluster& cluster, const Usage& usage, const Hosts& hosts) {
    const std::string name = cluster.first_names(usage, hosts, 1).front();
    const std::int64_t count = usage.count_nodes(hosts);
    return count == 1 ? fmt::format("1 node ({}) has", name)
                      : fmt::format("{} nodes ({}, ...) have", count, name);
}

/// The first nodes that the pod could use, and that offer fewer devices than they have.
std::optional<Explanation> explain_idle(const Filters& filters, const Hosts& eligible) {
    std::optional<Explanation> first;
    Hosts alike;
    for (const std::size_t host : eligible) {
        const std::optional<Explanation> own = filters.resources.explain_idle(filters.usage[host].node);
        first = first ? first : own;
        if (own && own == first) {
            alike.push_back(host);
        }
    }
    if (first) {
        first->reason.insert(0, subject_of(filters.cluster, filters.usage, alike) + " ");
    }
    return first;
}

/// All that the first few hosts are short of.
Shortage sum_shortages(const Filters& filters, const Hosts& capable) {
    Strings lacking;
    Shortage sum;
    for (std::size_t at = 0; at < capable.size() && at < most_names; ++at) {
        for (const Miss& miss : filters.misses(capable[at])) {
            Shortage shortage = miss.filter->shortage(miss, filters.usage, capable[at]);
            append_unique(lacking, std::move(shortage.what));
            for (std::string& holder : shortage.holders) {
                append_unique(sum.holders, std::move(holder));
            }
            sum.occupants.insert(sum.occupants.end(), shortage.occupants.begin(), shortage.occupants.end());
            sum.remark = sum.remark.reason.empty() ? shortage.remark : sum.remark;
        }
    }
    sum.what = enumerate(lacking, "and");
    return sum;
}

/// Empty if nothing that others hold would make room for all the replicas.
std::string cure_held(const Filters& filters, const Shortage& shortage, const Hosts& capable) {
    if (shortage.holders.empty()) {
        return "";
    }
    Occupants occupants = shortage.occupants;
    // A pod on a host beyond those that are named may end too.
    for (std::size_t at = most_names; at < capable.size(); ++at) {
        const Occupants more = sum_shortages(filters, {capable[at]}).occupants;
        if (!std::ranges::all_of(more, &cluster::RunningPod::is_service)) {
            occupants.insert(occupants.end(), more.begin(), more.end());
            break;
        }
    }
    return occupants.empty() ? "wait for those pods to end"
                             : cure_occupied(occupants, filters.setting.workload);
}

}  // namespace

NearMiss explain_never(const Filters& on_empty) {
    const Usage& empty = on_empty.usage;
    Strings reasons;
    Strings cures;
    std::int64_t others = 0;
    const std::vector<Group> groups = group_by_misses(on_empty);
    for (const Group& group : groups) {
        const std::int64_t count = empty.count_nodes(group.hosts);
        if (reasons.size() == most_groups) {
            others += count;
            continue;
        }
        Strings parts;
        for (const Miss& miss : group.misses) {
            Explanation words = miss.filter->explain(miss, empty, group.hosts);
            parts.push_back(count == 1 ? replace_all(words.reason, "but advertise it", "but advertises it")
                                       : words.reason);
            if (reasons.empty()) {
                append_unique(cures, std::move(words.cure));
            }
        }
        reasons.push_back(subject_of(on_empty.cluster, empty, group.hosts) + " " +
                          join(parts, ", and also "));
    }
    if (others > 0) {
        reasons.push_back(fmt::format("other reasons rule out {} more", others));
    }
    return {groups.empty() ? INT_MAX : groups.front().distance, {join(reasons, "; "), join(cures, "; ")}};
}

Explanation explain_busy(const Filters& filters, const Crowding& crowding) {
    const Shortage shortage = sum_shortages(filters, crowding.capable);
    const std::int64_t count = filters.usage.count_nodes(crowding.capable);
    std::string reason = fmt::format("the {} that could take the pod {} short of {}", count_of(count, "node"),
                                     count == 1 ? "is" : "are", shortage.what);
    if (!shortage.holders.empty()) {
        reason += fmt::format(", held by {}{}", first_few(shortage.holders),
                              crowding.capable.size() > most_names ? ", among others" : "");
    }
    const std::string freeing = crowding.is_too_many ? "" : cure_held(filters, shortage, crowding.capable);
    std::string cure = "add nodes, or lower the replicas or the request";
    if (!freeing.empty()) {
        cure = either(freeing, "add nodes") +
               (filters.pod.priority ? "" : "; the pod's priority may also preempt them");
    } else if (crowding.most_when_empty && !shortage.holders.empty()) {
        reason += fmt::format("; even without other work, only {} would fit", *crowding.most_when_empty);
    }
    for (const std::optional<Explanation>& remark :
         {std::optional(shortage.remark),
          filters.resources.explain_scattered(filters.usage, crowding.eligible),
          explain_idle(filters, crowding.eligible)}) {
        if (remark && !remark->reason.empty()) {
            reason += "; " + remark->reason;
            cure = remark->cure + "; or " + cure;
        }
    }
    return {reason, cure};
}

}  // namespace gpuspec::verdict
