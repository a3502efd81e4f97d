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

Explanation explain_busy(const Filters& filters, const Hosts& capable) {
    const Usage& now = filters.usage;
    Strings lacking;
    Strings holders;
    for (std::size_t at = 0; at < capable.size() && at < most_names; ++at) {
        for (const Miss& miss : filters.misses(capable[at])) {
            Shortage shortage = miss.filter->shortage(miss, now, capable[at]);
            append_unique(lacking, std::move(shortage.what));
            for (std::string& holder : shortage.holders) {
                append_unique(holders, std::move(holder));
            }
        }
    }
    const std::int64_t count = now.count_nodes(capable);
    const std::string shortage =
        fmt::format("the {} that could take the pod {} short of {}", count_of(count, "node"),
                    count == 1 ? "is" : "are", enumerate(lacking, "and"));
    if (holders.empty()) {
        return {shortage, "add nodes, or lower the replicas or the request"};
    }
    return {fmt::format("{}, held by {}{}", shortage, first_few(holders),
                        capable.size() > most_names ? ", among others" : ""),
            !filters.pod.priority
                ? "wait for those pods or add nodes; the pod's priority may also preempt them"
                : "wait for those pods to end, or add nodes"};
}

}  // namespace gpuspec::verdict
