#include "queue_limits.hpp"

#include <fmt/core.h>

#include "gang.hpp"

namespace gpuspec::verdict {
namespace {

std::string show(const QueueLimit& limit, Quantity amount) {
    return kube::show_amount(limit.resource, amount);
}

/// The pod sets of one gang, or one pod set whose pods go singly.
class GangCharge {
public:
    GangCharge(const LimitedPods& pods, const Indices& members, Queued& queued, const Arrival& arrival)
        : pods_(pods), members_(members), queued_(queued), arrival_(arrival) {
        std::vector<const PodSet*> pod_sets;
        for (const std::size_t member : members) {
            indices_.push_back(pods.pod_sets[member]);
            pod_sets.push_back(&queued.workload.pod_sets[indices_.back()]);
        }
        gang_ = Gang::of(pod_sets);
        if (gang_.total == 0 && members.size() == 1) {
            gang_ = {{{.needed = 1, .most = 1}}, 1};
        }
    }

    void run() {
        StageResult result{Stage::Queue};
        for (const QueueLimit& limit : pods_.limits) {
            const Quantity needed = gang_.least_cost(costs_of(limit));
            if (needed > limit.most && limit.doubt.empty()) {
                hold_for_ever(
                    fmt::format("{} can hold at most {} {}{}, and {} {}", limit.title,
                                show(limit, limit.most), limit.resource, limit.scope,
                                gang_.total == 1 ? "a pod needs"
                                                 : fmt::format("the {} pods of its gang need", gang_.total),
                                show(limit, needed)),
                    limit.cure, result);
            }
        }
        if (!result.stop) {
            admit(result);
        }
        queued_.add(indices_, std::move(result));
    }

private:
    [[nodiscard]] std::vector<Quantity> costs_of(const QueueLimit& limit) const {
        std::vector<Quantity> costs;
        for (const std::size_t member : members_) {
            costs.push_back(kube::quantity_in(pods_.costs[member], limit.resource));
        }
        return costs;
    }

    [[nodiscard]] Quantity& charged(const QueueLimit& limit) const {
        return arrival_.charges[limit.title + limit.scope][limit.resource];
    }

    [[nodiscard]] Quantity left(const QueueLimit& limit) const {
        return std::clamp(limit.most - limit.used - charged(limit), Quantity(), limit.most);
    }

    [[nodiscard]] std::int64_t wanted(std::size_t member) const {
        const std::size_t index = indices_[member];
        return std::min(queued_.workload.pod_sets[index].replicas.value, queued_.tickets[index].admitted);
    }

    /// Charges as many of `count` pods as the certain limits hold, and returns how many.
    std::int64_t take(std::size_t member, std::int64_t count) const {
        for (const QueueLimit& limit : pods_.limits) {
            if (const Quantity each = costs_of(limit)[member]; !each.is_zero() && limit.doubt.empty()) {
                count = std::min(count, left(limit).times_within(each));
            }
        }
        for (const QueueLimit& limit : pods_.limits) {
            charged(limit) += costs_of(limit)[member] * count;
        }
        return count;
    }

    [[nodiscard]] Explanation explain(const QueueLimit& limit, Quantity needed) const {
        const Strings holders = limit.holders ? limit.holders() : Strings();
        return {
            fmt::format("{} has {} of {} {} free{}, and it needs {}{}", limit.title, show(limit, left(limit)),
                        show(limit, limit.most), limit.resource, limit.scope, show(limit, needed),
                        holders.empty() ? "" : "; the quota is held by " + first_few(holders)),
            (left(limit) < limit.most ? "wait for that work to end, or " : "") + limit.cure};
    }

    void admit(StageResult& result) {
        std::optional<Explanation> shortage;
        bool starts = true;
        for (const QueueLimit& limit : pods_.limits) {
            const std::vector<Quantity> costs = costs_of(limit);
            Quantity needed;
            for (std::size_t member = 0; member < costs.size(); ++member) {
                needed += costs[member] * wanted(member);
            }
            if (needed > left(limit) && !limit.doubt.empty()) {
                append_unique(result.unknowns, limit.doubt);
            } else if (needed > left(limit)) {
                shortage = shortage ? shortage : explain(limit, needed);
                starts = starts && gang_.least_cost(costs) <= left(limit);
            }
        }
        std::vector<std::int64_t> counts(members_.size());
        for (const bool is_needed : {true, false}) {
            for (std::size_t member = 0; member < counts.size() && starts; ++member) {
                counts[member] += take(member, std::min(is_needed ? gang_.members[member].needed : INT64_MAX,
                                                        wanted(member) - counts[member]));
            }
        }
        if (!shortage) {
            return;
        }
        for (std::size_t member = 0; member < counts.size(); ++member) {
            queued_.tickets[indices_[member]].admitted = counts[member];
        }
        result.stop = {Verdict::Busy,
                       starts ? "only some of its pods are admitted now" : "it waits for quota", *shortage};
    }

    const LimitedPods& pods_;
    const Indices& members_;
    Queued& queued_;
    const Arrival& arrival_;
    Indices indices_;
    Gang gang_;
};

}  // namespace

void charge_limits(const LimitedPods& pods, Queued& queued, const Arrival& arrival) {
    std::map<std::pair<bool, std::int64_t>, Indices> gangs;
    for (std::size_t member = 0; member < pods.pod_sets.size(); ++member) {
        const std::optional<kube::GangShare>& share = queued.workload.pod_sets[pods.pod_sets[member]].gang;
        const bool goes_singly = !share || (share->pods == 0 && share->total == 0);
        gangs[{goes_singly, goes_singly ? static_cast<std::int64_t>(member) : share->gang}].push_back(member);
    }
    for (const auto& gang : gangs) {
        GangCharge(pods, gang.second, queued, arrival).run();
    }
}

std::map<std::string, Indices> by_queue(const Workload& workload,
                                        const std::function<std::string(const PodSet&)>& queue_of) {
    std::map<std::string, Indices> found;
    for (std::size_t index = 0; index < workload.pod_sets.size(); ++index) {
        if (const std::string name = queue_of(workload.pod_sets[index]); !name.empty()) {
            found[name].push_back(index);
        }
    }
    return found;
}

void require_gang(const Indices& pod_sets, std::int64_t least, Queued& queued) {
    for (const std::size_t index : least > 1 ? pod_sets : Indices()) {
        PodSet& pod_set = queued.workload.pod_sets[index];
        kube::GangShare share = pod_set.gang.value_or(kube::GangShare());
        if (pod_sets.size() == 1) {
            share.pods = std::max(share.pods, std::min(least, pod_set.replicas.value));
        } else {
            share.total = std::max(share.total, least);
        }
        pod_set.gang = share;
    }
}

void require_counts(const Indices& pod_sets, kube::Count kube::QueuedCounts::* system, Queued& queued) {
    for (const std::size_t index : pod_sets) {
        PodSet& pod_set = queued.workload.pod_sets[index];
        if (const kube::Count count = pod_set.queued.*system; count.is_known() && pod_set.gang) {
            pod_set.gang->pods = std::max(pod_set.gang->pods, count.value);
        }
    }
}

std::vector<const cluster::RunningPod*> pods_labelled(const Cluster& cluster, std::string_view label,
                                                      const Strings& values, const Arrival& arrival) {
    std::vector<const cluster::RunningPod*> found;
    for (const cluster::RunningPod& pod : cluster.snapshot().pods) {
        if (!pod.node.empty() && is_among(kube::value_of(pod.labels, label), values) &&
            !is_among(&pod, arrival.own_pods)) {
            found.push_back(&pod);
        }
    }
    return found;
}

std::vector<Lookup> find_line(const KnownObjects& objects, Wanted wanted, std::string_view parent_field,
                              StageResult& result) {
    std::vector<Lookup> line;
    Strings names;
    while (!wanted.name.empty() && find_wanted(objects, wanted, result) != nullptr) {
        if (is_among(wanted.name, names)) {
            hold_for_ever(fmt::format("the parents of the {} {} form a cycle: {}", wanted.title,
                                      names.front(), first_few(names)),
                          fmt::format("remove the {} of one of them", parent_field), result);
            break;
        }
        names.push_back(wanted.name);
        wanted.name =
            (*line.emplace_back(objects.find(wanted.kind, wanted.name)).object)["spec"][parent_field].text();
    }
    return line;
}

Strings children_of(const KnownObjects& objects, ObjectKind kind, const std::string& name,
                    std::string_view parent_field) {
    Strings names;
    for (const Node* queue : objects.everywhere(kind)) {
        if ((*queue)["spec"][parent_field].text() == name) {
            names.push_back(kube::name_of(*queue));
        }
    }
    return names;
}

}  // namespace gpuspec::verdict
