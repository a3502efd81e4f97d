// The KAI scheduler's queues and its webhook. Source: pkg/podgrouper, pkg/admission and
// pkg/scheduler/plugins/proportion of kai-scheduler/KAI-Scheduler.
#include <cmath>

#include <fmt/core.h>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/catalog/mig.hpp"
#include "queue_limits.hpp"

namespace gpuspec::verdict {
namespace {

using kube::Quantities;

constexpr std::string_view queue_title = "KAI queue";
constexpr std::string_view parent_field = "parentQueue";
constexpr std::string_view preemptibility_label = "kai.scheduler/preemptibility";
constexpr std::int64_t least_non_preemptible = 100;
constexpr std::pair<std::string_view, std::int64_t> stock_priorities[] = {
    {"train", 50}, {"build-preemptible", 75}, {"build", 100}, {"inference", 125}};

struct CountedResource {
    std::string_view field;
    std::string_view key;
    double thousandths;  ///< In one unit of a queue's numbers.
};

constexpr CountedResource counted_resources[] = {
    {"gpu", catalog::nvidia_key, 1e3}, {"cpu", "cpu", 1}, {"memory", "memory", 1e9}};

/// Nothing for no limit. A number that is left out is 0.
std::optional<Quantity> read_bound(const Lookup& queue, const CountedResource& resource,
                                   std::string_view field) {
    constexpr double most = 9e18;
    const std::optional<Quantity> stated =
        (*queue.object)["spec"]["resources"][resource.field][field].quantity();
    if (stated && stated->is_negative()) {
        return std::nullopt;
    }
    const double units = static_cast<double>(stated.value_or(Quantity()).milli()) / 1000;
    return Quantity::of_milli(std::llround(std::min(units * resource.thousandths, most)));
}

std::string_view find_label(const Workload& workload, const PodSet& pod_set, std::string_view key) {
    return kube::value_of(
        workload.submission.labels.contains(key) ? workload.submission.labels : pod_set.pod.labels, key);
}

std::string queue_of(const Workload& workload, const PodSet& pod_set) {
    if (pod_set.pod.scheduler != kube::kai_scheduler) {
        return "";
    }
    for (const std::string_view key : {kube::kai_queue_label, std::string_view("project")}) {
        if (const std::string_view name = find_label(workload, pod_set, key); !name.empty()) {
            return std::string(name);
        }
    }
    return "default-queue";
}

std::string title_of(const Lookup& queue) {
    return fmt::format("the {} {}", queue_title, queue.name);
}

/// Whether a running pod shows itself to be non-preemptible. A service without a class is taken to be, as a
/// Deployment is by default.
bool is_protected(const cluster::RunningPod& pod) {
    if (const std::string_view stated = kube::value_of(pod.labels, preemptibility_label); !stated.empty()) {
        return stated == "non-preemptible";
    }
    return pod.priority >= least_non_preemptible ||
           (pod.quota_traits.priority_class.empty() && pod.is_service());
}

class Kai final : public Ledger {
public:
    explicit Kai(const Scene& scene) : scene_(scene) {}

    [[nodiscard]] bool takes(const Workload& workload) const override {
        return std::ranges::any_of(workload.pod_sets, [](const PodSet& pod_set) {
            return pod_set.pod.scheduler == kube::kai_scheduler;
        });
    }

    void admit(Queued& queued, const Arrival& arrival) const override {
        const Workload& workload = queued.workload;
        for (const auto& [name, pod_sets] :
             by_queue(workload, [&](const PodSet& each) { return queue_of(workload, each); })) {
            require_counts(pod_sets, &kube::QueuedCounts::kai, queued);
            StageResult result{Stage::Queue};
            if (workload.submission.kind.makes_batch_job) {
                require_stated_gang(pod_sets, kube::kai_gang_annotation, queued, result);
            }
            for (const std::size_t index : pod_sets) {
                queued.add({index}, add_runtime_class(queued.workload.pod_sets[index].pod));
            }
            const std::vector<Lookup> line = open_queue(workload, name, result);
            const bool is_open = !line.empty() && !result.stop;
            const LimitedPods pods =
                is_open ? limit(workload, pod_sets, line, arrival, result) : LimitedPods();
            queued.add(pod_sets, std::move(result));
            for (const std::size_t index : line.empty() ? Indices() : pod_sets) {
                Ticket& ticket = queued.tickets[index];
                ticket.place = ticket.place.value_or(
                    QueuePlace{name,
                               title_of(line.front()),
                               {},
                               is_open && goes_over_quota(workload, pods, line.front(), arrival)});
                ticket.established = title_of(line.front()) + " has room";
            }
            charge_limits(pods, queued, arrival);
        }
    }

private:
    /// The webhook gives one to a pod with a share.
    [[nodiscard]] StageResult add_runtime_class(Pod& pod) const {
        StageResult result;
        if (!pod.share || !pod.runtime_class.empty()) {
            return result;
        }
        const std::vector<const Node*> configs = scene_.objects.everywhere(ObjectKind::KaiConfig);
        std::string name = "nvidia";
        for (const char* field : {"gpuPodRuntimeClassName", "gpuFractionRuntimeClassName"}) {
            if (!configs.empty() && (*configs.front())["spec"]["admission"].has(field)) {
                name = (*configs.front())["spec"]["admission"][field].text();
            }
        }
        if (name.empty() ||
            scene_.objects.find(ObjectKind::RuntimeClass, name).presence != Presence::Absent) {
            pod.runtime_class = name;
        } else if (configs.empty()) {
            result.unknowns.emplace_back(
                "KAI's Config, by whose default the pod gets the runtime class nvidia, which the cluster "
                "lacks");
        } else {
            result.refuse(fmt::format("KAI gives a pod with a share the runtime class {}, and the cluster "
                                      "has no such RuntimeClass",
                                      name),
                          "create it, name another in runtimeClassName, or empty gpuFractionRuntimeClassName "
                          "in KAI's Config");
        }
        return result;
    }

    /// The queue and its ancestors.
    std::vector<Lookup> open_queue(const Workload& workload, const std::string& name,
                                   StageResult& result) const {
        check_taken(workload, kube::QueueSystem::Kai, result);
        std::vector<Lookup> line =
            find_line(scene_.objects, {ObjectKind::KaiQueue, queue_title, name}, parent_field, result);
        if (const Strings children = children_of(scene_.objects, ObjectKind::KaiQueue, name, parent_field);
            !line.empty() && !children.empty()) {
            hold_for_ever(title_of(line.front()) + " is a parent of queues, and KAI runs work only in a leaf",
                          "use " + first_few(children, "or"), result);
        }
        return line;
    }

    /// The class that keeps the workload from being preempted, as "the priority class build"; else empty.
    [[nodiscard]] std::string find_protection(const Workload& workload, const PodSet& pod_set,
                                              StageResult& result) const {
        if (const std::string_view stated = find_label(workload, pod_set, preemptibility_label);
            stated == "preemptible" || stated == "non-preemptible") {
            return stated == "preemptible" ? "" : "its label kai.scheduler/preemptibility";
        }
        std::string name(find_label(workload, pod_set, "priorityClassName"));
        name = name.empty() ? admitted(scene_, workload, pod_set).quota_traits.priority_class : name;
        name = name.empty() ? workload.submission.kind.kai_priority : name;
        const Lookup found = scene_.objects.find(ObjectKind::PriorityClass, name);
        const auto* stock =
            std::ranges::find(stock_priorities, name, &std::pair<std::string_view, std::int64_t>::first);
        std::int64_t value = stock != std::end(stock_priorities) ? stock->second : 0;
        if (found.object != nullptr) {
            value = (*found.object)["value"].integer().value_or(0);
        } else if (value == 0 && !found.is_certain()) {
            result.assumed.push_back(
                assumed_of(found, fmt::format("the PriorityClass {} is below 100", name)));
        }
        return value >= least_non_preemptible ? "its priority class " + name : "";
    }

    [[nodiscard]] std::int64_t largest_memory_mib() const {
        if (!largest_memory_mib_) {
            std::int64_t largest = 0;
            for (const cluster::ClusterNode& node : scene_.cluster.nodes()) {
                largest = std::max(largest, cluster::kai_memory_mib(node).value_or(0));
            }
            largest_memory_mib_ = largest;
        }
        return *largest_memory_mib_;
    }

    /// A share of memory is the smallest part of a GPU that it can be on these nodes.
    [[nodiscard]] Quantity cost_of(const platform::KaiShare& share) const {
        std::int64_t hundredths = std::llround(share.fraction * 100);
        if (share.memory_mib > 0) {
            const std::int64_t largest = largest_memory_mib();
            hundredths = largest < share.memory_mib ? 1 : (share.memory_mib * 100 + largest - 1) / largest;
        }
        return Quantity::of_milli(hundredths * 10) * share.devices;
    }

    /// A MIG instance counts as one GPU for each of its slices.
    template <class Requests>
    [[nodiscard]] Quantities cost_of(const Requests& requests,
                                     const std::optional<platform::KaiShare>& share) const {
        Quantities cost = kube::to_quantities({requests.begin(), requests.end()});
        Quantity gpus = share ? cost_of(*share) : Quantity();
        for (const auto& [name, amount] : cost) {
            const std::optional<catalog::KeyInfo> key = catalog::describe_key(name);
            const auto profile = catalog::ProfileName::parse(key ? key->partition : "");
            gpus += profile ? amount * profile->slices : Quantity();
        }
        cost[std::string(catalog::nvidia_key)] += gpus;
        return cost;
    }

    [[nodiscard]] Quantity held_by(const std::vector<const cluster::RunningPod*>& pods,
                                   std::string_view resource) const {
        Quantity sum;
        for (const cluster::RunningPod* pod : pods) {
            sum += pod->node.empty() ? Quantity()
                                     : kube::quantity_in(cost_of(pod->requests, pod->share), resource);
        }
        return sum;
    }

    /// Those of the queue and of the queues below it.
    [[nodiscard]] std::vector<const cluster::RunningPod*> pods_in(const std::string& queue,
                                                                  const Arrival& arrival) const {
        Strings names{queue};
        for (std::size_t index = 0; index < names.size(); ++index) {
            for (const std::string& child :
                 children_of(scene_.objects, ObjectKind::KaiQueue, std::string(names[index]), parent_field)) {
                append_unique(names, child);
            }
        }
        return pods_labelled(scene_.cluster, kube::kai_queue_label, names, arrival);
    }

    [[nodiscard]] Quantity used_of(const Lookup& queue, std::string_view field, std::string_view resource,
                                   const Arrival& arrival) const {
        if (!queue.status().is_set()) {
            return field == "allocated" ? held_by(pods_in(queue.name, arrival), resource) : Quantity();
        }
        return std::max(queue.status()[field][resource].quantity().value_or(Quantity()) -
                            held_by(arrival.own_pods, resource),
                        Quantity());
    }

    [[nodiscard]] QueueLimit limit_of(const Lookup& queue, std::string_view field, std::string_view resource,
                                      Quantity most, const Arrival& arrival) const {
        const auto holders = [this, name = queue.name, field, resource, &arrival](const Workload& workload) {
            QueueHolders found;
            for (const cluster::RunningPod* pod : pods_in(name, arrival)) {
                if (const Quantity held = held_by({pod}, resource); !held.is_zero()) {
                    found.held.blame(*pod, kube::show_amount(resource, held));
                    found.tally.add(ending_of(*pod, workload),
                                    field == "allocated" || is_protected(*pod) ? held : Quantity());
                }
            }
            return found;
        };
        return {.title = title_of(queue),
                .resource = std::string(resource),
                .most = most,
                .used = used_of(queue, field, resource, arrival),
                .holders = holders};
    }

    void add_limits(const Lookup& queue, const std::string& protection, const Arrival& arrival,
                    LimitedPods& pods) const {
        for (const CountedResource& resource : counted_resources) {
            const std::string hint = (*queue.object)["spec"]["resources"].has(resource.field)
                                         ? ""
                                         : "; a resource that a queue leaves out is 0, and -1 is no limit";
            if (const auto most = read_bound(queue, resource, "limit")) {
                pods.limits.emplace_back(limit_of(queue, "allocated", resource.key, *most, arrival)).cure =
                    fmt::format("ask for less, or have the queue's limit of {} raised{}", resource.field,
                                hint);
            }
            if (const auto most = read_bound(queue, resource, "quota"); most && !protection.empty()) {
                QueueLimit& quota = pods.limits.emplace_back(
                    limit_of(queue, "allocatedNonPreemptible", resource.key, *most, arrival));
                quota.scope = " for non-preemptible work";
                quota.cure = fmt::format(
                    "{} makes it non-preemptible: give it a priority below 100, or have the queue's quota of "
                    "{} raised{}",
                    protection, resource.field, hint);
            }
        }
    }

    LimitedPods limit(const Workload& workload, const Indices& pod_sets, const std::vector<Lookup>& line,
                      const Arrival& arrival, StageResult& result) const {
        LimitedPods pods{pod_sets};
        const std::string protection = find_protection(workload, workload.pod_sets[pod_sets.front()], result);
        for (const Lookup& queue : line) {
            add_limits(queue, protection, arrival, pods);
        }
        for (const std::size_t index : pod_sets) {
            const PodSet& pod_set = workload.pod_sets[index];
            pods.costs.push_back(cost_of(admitted(scene_, workload, pod_set).requests, pod_set.pod.share));
            if (!pod_set.pod.claims.empty() &&
                std::ranges::count(pods.limits, catalog::nvidia_key, &QueueLimit::resource) > 0) {
                append_unique(result.unknowns, "how many GPUs KAI counts for its claims");
            }
        }
        return pods;
    }

    [[nodiscard]] bool goes_over_quota(const Workload& workload, const LimitedPods& pods, const Lookup& queue,
                                       const Arrival& arrival) const {
        return std::ranges::any_of(counted_resources, [&](const CountedResource& resource) {
            Quantity needed;
            for (std::size_t member = 0; member < pods.costs.size(); ++member) {
                needed += kube::quantity_in(pods.costs[member], resource.key) *
                          workload.pod_sets[pods.pod_sets[member]].replicas.value;
            }
            const std::optional<Quantity> quota = read_bound(queue, resource, "quota");
            return quota && !needed.is_zero() &&
                   needed + used_of(queue, "allocated", resource.key, arrival) > *quota;
        });
    }

    const Scene& scene_;
    mutable std::optional<std::int64_t> largest_memory_mib_;  ///< Once it is needed.
};

}  // namespace

std::unique_ptr<Ledger> open_kai(const Scene& scene) {
    return std::make_unique<Kai>(scene);
}

}  // namespace gpuspec::verdict
