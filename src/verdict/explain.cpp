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

/// What the first few hosts are short of.
Shortage sum_shortages(const Filters& filters, const Hosts& capable) {
    Strings lacking;
    Shortage sum;
    for (const std::size_t host : std::span(capable).first(std::min(capable.size(), most_names))) {
        for (const Miss& miss : filters.misses(host)) {
            Shortage own = miss.filter->shortage(miss, filters.usage, host);
            append_unique(lacking, std::move(own.what));
            sum.held.add(std::move(own.held));
            sum.remark = sum.remark.reason.empty() ? own.remark : sum.remark;
        }
    }
    sum.what = enumerate(lacking, "and");
    return sum;
}

/// Its cure comes first, since it needs nothing of anyone else.
void add_remark(const Explanation& remark, Explanation& why) {
    if (!remark.reason.empty()) {
        why = {why.reason + "; " + remark.reason, remark.cure + "; or " + why.cure};
    }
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
            append_unique(parts, count == 1
                                     ? replace_all(words.reason, "but advertise it", "but advertises it")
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
    const Strings& holders = shortage.held.holders;
    const std::int64_t count = filters.usage.count_nodes(crowding.capable);
    Explanation why{fmt::format("the {} that could take the pod {} short of {}", count_of(count, "node"),
                                count == 1 ? "is" : "are", shortage.what),
                    "add nodes, or lower the replicas or the request"};
    if (!holders.empty()) {
        why.reason += fmt::format(", held by {}{}", first_few(holders),
                                  crowding.capable.size() > most_names ? ", among others" : "");
    }
    if (const std::string freeing = crowding.cure(shortage.held, filters.setting.workload);
        !freeing.empty()) {
        why.cure = either(freeing, "add nodes") +
                   (filters.pod.priority ? "" : "; the pod's priority may also preempt them");
    } else if (crowding.most_when_empty && !holders.empty()) {
        why.reason += fmt::format("; even without other work, only {} would fit", *crowding.most_when_empty);
    }
    add_remark(shortage.remark, why);
    add_remark(filters.resources.explain_scattered(filters.usage, crowding.eligible).value_or(Explanation()),
               why);
    return why;
}

void tell_of_idle_devices(const Filters& filters, const Hosts& eligible, Explanation& why) {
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
        add_remark({subject_of(filters.cluster, filters.usage, alike) + " " + first->reason, first->cure},
                   why);
    }
}

}  // namespace gpuspec::verdict
