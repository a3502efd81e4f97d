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
            const Quantity of_pods = gang_.least_cost(costs_of(limit));
            const std::string subject =
                gang_.total == 1 ? "a pod needs" : fmt::format("the {} pods of its gang need", gang_.total);
            check_ceiling(limit, of_pods, subject, result);
            check_ceiling(limit, least_cost(limit), "its PodGroup's minResources are", result);
        }
        if (result.stop && gang_.total > 1) {
            result.stop->headline = "its pods are never all admitted";
        }
        if (!result.stop) {
            check_single_pods();
            admit(result);
        }
        queued_.add(indices_, std::move(result));
    }

private:
    static void check_ceiling(const QueueLimit& limit, Quantity needed, std::string_view subject,
                              StageResult& result) {
        if (needed > limit.most && limit.doubt.empty()) {
            hold_for_ever(
                fmt::format("{} can hold at most {} {}{}, and {} {}", limit.title, show(limit, limit.most),
                            limit.resource, limit.scope, subject, show(limit, needed)),
                limit.cure, result);
        }
    }

    /// The gang may start without a member that can never run.
    void check_single_pods() const {
        for (std::size_t member = 0; member < members_.size(); ++member) {
            StageResult own{Stage::Queue};
            for (const QueueLimit& limit : pods_.limits) {
                check_ceiling(limit, costs_of(limit)[member], "a pod needs", own);
            }
            queued_.add({indices_[member]}, std::move(own));
        }
    }

    [[nodiscard]] Quantity least_cost(const QueueLimit& limit) const {
        return std::max(gang_.least_cost(costs_of(limit)),
                        kube::quantity_in(pods_.stated_least, limit.resource));
    }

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
    [[nodiscard]] std::int64_t take(std::size_t member, std::int64_t count) const {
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

    /// A limit that has less left than all the pods need.
    struct Shortage {
        const QueueLimit* limit;
        Quantity needed;
        Occupancy held;
        Ending relief;
    };

    [[nodiscard]] Shortage shortage_of(const QueueLimit& limit, Quantity needed) const {
        QueueHolders found = limit.holders(queued_.workload);
        found.tally.add_rest(found.of_rest, limit.used);
        const Ending relief = needed > limit.most
                                  ? Ending::Never
                                  : found.tally.frees(needed - (limit.most - limit.used - charged(limit)));
        return {&limit, needed, std::move(found.held), relief};
    }

    /// Tells of the first, and advises what also gets the pods past the others.
    [[nodiscard]] Explanation explain(const std::vector<Shortage>& shortages) const {
        const QueueLimit& limit = *shortages.front().limit;
        const Strings& holders = shortages.front().held.holders;
        const Shortage& worst = *std::ranges::max_element(shortages, {}, &Shortage::relief);
        const bool is_too_many = std::ranges::any_of(
            shortages, [](const Shortage& each) { return each.needed > each.limit->most; });
        return {fmt::format("{} has {} of {} {} free{}, and it needs {}{}", limit.title,
                            show(limit, left(limit)), show(limit, limit.most), limit.resource, limit.scope,
                            show(limit, shortages.front().needed),
                            holders.empty() ? "" : "; the quota is held by " + first_few(holders)),
                either(is_too_many ? "" : worst.held.cure(worst.relief, queued_.workload), limit.cure)};
    }

    /// How many whole groups the certain limits hold.
    [[nodiscard]] std::int64_t count_groups() const {
        std::int64_t groups = INT32_MAX;
        for (const QueueLimit& limit : pods_.limits) {
            if (const Quantity each = gang_.least_cost(costs_of(limit));
                !each.is_zero() && limit.doubt.empty()) {
                groups = std::min(groups, left(limit).times_within(each));
            }
        }
        return groups;
    }

    /// What the gang has to have, and then more groups or single pods.
    [[nodiscard]] std::vector<std::int64_t> take_all() const {
        const bool has_groups = queued_.workload.submission.kind.kueue_unit == kube::KueueUnit::Group;
        const std::int64_t groups = has_groups ? count_groups() : 1;
        std::vector<std::int64_t> counts(members_.size());
        for (std::size_t member = 0; member < members_.size(); ++member) {
            counts[member] = take(member, std::min(gang_.members[member].needed * groups, wanted(member)));
        }
        for (std::size_t member = 0; member < members_.size() && !has_groups; ++member) {
            counts[member] += take(member, wanted(member) - counts[member]);
        }
        return counts;
    }

    void admit(StageResult& result) {
        std::vector<Shortage> shortages;
        bool starts = true;
        for (const QueueLimit& limit : pods_.limits) {
            const std::vector<Quantity> costs = costs_of(limit);
            Quantity of_pods;
            for (std::size_t member = 0; member < costs.size(); ++member) {
                of_pods += costs[member] * wanted(member);
            }
            const Quantity needed = std::max(of_pods, kube::quantity_in(pods_.stated_least, limit.resource));
            if (needed > left(limit) && !limit.doubt.empty()) {
                append_unique(result.unknowns, limit.doubt);
            } else if (needed > left(limit)) {
                shortages.push_back(shortage_of(limit, needed));
                starts = starts && least_cost(limit) <= left(limit);
            }
        }
        const Explanation why = shortages.empty() ? Explanation() : explain(shortages);
        const std::vector<std::int64_t> counts =
            starts ? take_all() : std::vector<std::int64_t>(members_.size());
        if (shortages.empty()) {
            return;
        }
        for (std::size_t member = 0; member < counts.size(); ++member) {
            queued_.tickets[indices_[member]].admitted = counts[member];
        }
        result.stop = {Verdict::Busy,
                       starts ? "only some of its pods are admitted now" : "it waits for quota", why};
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

std::optional<std::int64_t> count_pods(const Workload& workload, const Indices& pod_sets) {
    std::int64_t count = 0;
    for (const std::size_t index : pod_sets) {
        if (!workload.pod_sets[index].replicas.is_known()) {
            return std::nullopt;
        }
        count += workload.pod_sets[index].replicas.value;
    }
    return count;
}

void require_stated_gang(const Indices& pod_sets, std::string_view annotation, Queued& queued,
                         StageResult& result) {
    const std::int64_t least =
        parse_integer(kube::value_of(queued.workload.submission.annotations, annotation)).value_or(1);
    if (const std::int64_t count = count_pods(queued.workload, pod_sets).value_or(0);
        count > 0 && count < least) {
        hold_for_ever(
            fmt::format("{} makes it wait for {} pods, and it has {} at once", annotation, least, count),
            "lower that annotation", result);
    }
    require_gang(pod_sets, least, queued);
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
