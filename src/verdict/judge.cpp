#include "gpuspec/verdict/judge.hpp"

#include "completion.hpp"
#include "precedents.hpp"

namespace gpuspec::verdict {
namespace {

/// Takes the pods of one template through the stages, until one stops them for ever.
void follow(Journey& journey, bool is_new, Usage& now) {
    const Setting& setting = journey.setting;
    if (setting.workload.progress == Progress::Bound) {
        journey.scheduled.placed = journey.scheduled.replicas;
        journey.results.push_back(stay_on_node(setting, setting.pod_set.pod));
        return;
    }
    Passage admitted = admit(setting, setting.pod_set.pod);
    journey.pod = std::move(admitted.pod);
    if (journey.results.emplace_back(std::move(admitted.result)).is_final()) {
        return;
    }
    const QuotaClaim& quota = journey.quota.emplace(setting, journey.pod, is_new);
    if (quota.outlook().is_final()) {
        journey.results.push_back(quota.outlook());
        return;
    }
    const Ticket& ticket = journey.ticket;
    journey.pod.may_preempt = journey.pod.may_preempt && preempts_by_priority(journey.pod);
    if (std::ranges::none_of(ticket.results, &StageResult::is_final)) {
        journey.scheduled =
            schedule(setting, journey.pod, std::min(quota.allowance(now), ticket.admitted), now);
        // Only the scheduler's filters tell how many pods a DaemonSet makes, so the quota is charged last.
        journey.results.push_back(quota.charge(journey.scheduled.replicas, now));
    }
    std::ranges::copy(ticket.results, std::back_inserter(journey.results));
    journey.results.insert(journey.results.end(), {check_scheduler(journey.pod), journey.scheduled.result});
    if (!journey.has_ended()) {
        journey.results.push_back(start_on_node(setting, journey.pod, journey.scheduled, now));
    }
}

std::int64_t count_devices(const Journey* journey) {
    std::int64_t count = 0;
    for (const cluster::ContainerAsk& ask : journey->setting.pod_set.pod.asks) {
        for (const auto& amount : ask.amounts) {
            count += std::min<std::int64_t>(amount.second, INT32_MAX);
        }
    }
    return count;
}

/// The largest pods first, so that a small one takes no node that a large one needs. Pods that want to be
/// near others keep the order of the object.
std::vector<Journey*> placing_order(std::deque<Journey>& journeys) {
    std::vector<Journey*> order;
    std::ranges::transform(journeys, std::back_inserter(order), [](Journey& journey) { return &journey; });
    if (std::ranges::all_of(
            journeys, [](const Journey& journey) { return journey.setting.pod_set.pod.affinity.empty(); })) {
        // What the others cannot run without comes first all the same.
        const auto is_needed = [](const Journey* journey) {
            return journey->setting.pod_set.gang.value_or(kube::GangShare()).pods > 0;
        };
        std::ranges::stable_sort(order, std::greater(), [&](const Journey* journey) {
            return std::pair(is_needed(journey), count_devices(journey));
        });
    }
    return order;
}

/// A workload as its queues have left it, or without tickets as it is.
struct Departure {
    const Workload& workload;
    std::span<const Ticket> tickets;
};

std::deque<Journey> start_journeys(const Scene& scene, const Departure& departure) {
    std::deque<Journey> journeys;
    for (const PodSet& pod_set : departure.workload.pod_sets) {
        journeys.push_back(
            {.setting = scene.setting_of(departure.workload, pod_set),
             .ticket = departure.tickets.empty() ? Ticket() : departure.tickets[journeys.size()],
             .scheduled = {.replicas = pod_set.replicas.value}});
    }
    return journeys;
}

bool waits_for_pool(const Journey& journey) {
    const StageResult* result = journey.deciding();
    return result != nullptr && result->stage == Stage::Autoscaler && result->stop &&
           result->stop->verdict == Verdict::Busy;
}

/// The first role's machines may use a limit up that another role's would have shared, so a few orders are
/// tried.
std::deque<Journey> follow_all(const Scene& scene, const Departure& departure, bool is_new, Usage& now) {
    constexpr std::size_t most_orders = 4;
    const auto follow_from = [&](std::size_t first, Usage& usage) {
        std::deque<Journey> journeys = start_journeys(scene, departure);
        std::vector<Journey*> order = placing_order(journeys);
        std::ranges::rotate(order, order.begin() + static_cast<std::ptrdiff_t>(first));
        for (Journey* journey : order) {
            follow(*journey, is_new, usage);
        }
        return journeys;
    };
    const std::size_t orders = scene.cluster.scaling().limits.empty()
                                   ? 1
                                   : std::min(departure.workload.pod_sets.size(), most_orders);
    const Usage before = orders > 1 ? now : Usage();
    std::deque<Journey> journeys = follow_from(0, now);
    for (std::size_t first = 1; first < orders && std::ranges::any_of(journeys, waits_for_pool); ++first) {
        Usage trial = before;
        std::deque<Journey> other = follow_from(first, trial);
        if (std::ranges::all_of(other,
                                [](const Journey& journey) { return journey.deciding() == nullptr; })) {
            now = std::move(trial);
            return other;
        }
    }
    return journeys;
}

/// Frees what the running pods of the object hold, and returns them.
std::vector<const cluster::RunningPod*> release_own_pods(const Scene& scene, const Workload& workload,
                                                         Usage& now) {
    if (workload.progress != Progress::Unapplied) {
        return {};
    }
    std::vector<kube::ClaimKey> claims;
    for (const PodSet& pod_set : workload.pod_sets) {
        std::ranges::copy(pod_set.pod.claims, std::back_inserter(claims));
    }
    std::vector<const cluster::RunningPod*> own = scene.cluster.release(workload.object, claims, now);
    for (const PodSet& pod_set : workload.pod_sets) {
        if (pod_set.object) {
            std::ranges::copy(scene.cluster.release(*pod_set.object, claims, now), std::back_inserter(own));
        }
    }
    refund_quotas(scene.cluster, scene.objects, own, now);
    return own;
}

/// For each object, in the order in which they first appear, the indices of all its definitions.
std::vector<std::vector<std::size_t>> group_definitions(const std::vector<Workload>& workloads) {
    std::vector<std::vector<std::size_t>> groups;
    std::map<std::string, std::size_t> group_of;
    for (std::size_t index = 0; index < workloads.size(); ++index) {
        const ObjectRef& object = workloads[index].object;
        const std::string key = workloads[index].has_own_name ? object.namespace_name + "/" + object.title()
                                                              : std::to_string(index);
        const auto [entry, is_new] = group_of.try_emplace(key, groups.size());
        (is_new ? groups.emplace_back() : groups[entry->second]).push_back(index);
    }
    return groups;
}

}  // namespace

std::vector<Row> judge_workload(const Scene& scene, const Queues& queues, const Workload& workload,
                                Usage& now) {
    const std::vector<const cluster::RunningPod*> own = release_own_pods(scene, workload, now);
    const auto travel = [&](const std::optional<Queued>& queued, Usage& usage) {
        std::deque<Journey> journeys =
            follow_all(scene, queued ? Departure{queued->workload, queued->tickets} : Departure{workload},
                       own.empty() && workload.progress == Progress::Unapplied, usage);
        judge_gangs(journeys, usage);
        rejoin(journeys, workload.pod_sets.size());
        return journeys;
    };
    const std::optional<Queued> queued = queues.enqueue(workload, {own, now.quota_charges, Moment::Now});
    std::deque<Journey> journeys = travel(queued, now);
    if (queued && queued->depends_on_usage && std::ranges::any_of(journeys, &Journey::has_ended)) {
        Usage trial = now;
        const std::optional<Queued> later =
            queues.enqueue(workload, {own, trial.quota_charges, Moment::Emptied});
        weigh_against_emptied(journeys, travel(later, trial));
    }

    std::vector<Row> rows;
    for (const Journey& journey : journeys) {
        if (journey.setting.pod_set.wants_accelerator) {
            Row& row = rows.emplace_back(Row{.reported = journey.setting.pod_set.reported});
            row.judgement = conclude(journey, row.findings);
        }
    }
    return rows;
}

Judge::Judge(const cluster::Cluster& cluster, Company company)
    : cluster_(cluster),
      company_(company),
      now_(cluster.current()),
      precedents_(std::make_shared<Precedents>()) {}

std::vector<Judgement> Judge::judge(const std::vector<Workload>& stated, const Input& input,
                                    Diagnostics& diagnostics) {
    const KnownObjects objects(cluster_.snapshot().objects, input.objects);
    const std::optional<std::vector<Workload>> completed =
        complete(stated, objects, input.target.default_key);
    const std::vector<Workload>& workloads = completed ? *completed : stated;
    const Scene scene{cluster_, input, objects, workloads};
    const Queues queues(scene);
    std::vector<std::vector<Row>> answers(workloads.size());
    std::size_t done = 0;
    Usage trial;
    const auto try_out = [&](const Workload& workload) {
        trial = now_;
        return judge_workload(scene, queues, workload, trial);
    };
    Precedents of_input;
    Precedents& precedents = input.objects.all().empty() ? *precedents_ : of_input;
    for (const std::vector<std::size_t>& definitions : group_definitions(workloads)) {
        for (const std::size_t index : definitions) {
            const Workload& workload = workloads[index];
            // Of an object that is listed twice, only the last definition stays in the cluster.
            if (company_ == Company::Together && index == definitions.back()) {
                answers[index] = judge_workload(scene, queues, workload, now_);
            } else if (workload.wants_accelerator()) {
                answers[index] = company_ == Company::Alone && is_interchangeable(scene, queues, workload)
                                     ? precedents.follow(workload, input.target, try_out)
                                     : try_out(workload);
            }
            if (input.on_progress) {
                input.on_progress(++done);
            }
        }
    }
    std::vector<Judgement> judgements;
    for (std::vector<Row>& rows : answers) {
        for (Row& row : rows) {
            judgements.push_back(std::move(row.judgement));
            append(diagnostics, std::move(row.findings));
        }
    }
    return judgements;
}

}  // namespace gpuspec::verdict
