// Source: pkg/controller/jobs and pkg/workload of kubernetes-sigs/kueue.
#include "demands.hpp"

#include <numeric>

#include <fmt/core.h>

namespace gpuspec::verdict::kueue {
namespace {

using kube::KueueUnit;

constexpr std::string_view exempt_namespaces[] = {"kube-system", "kueue-system"};
constexpr std::string_view default_queue = "default";
/// The order of the pod sets of Kubeflow's jobs.
constexpr std::string_view replica_types[] = {"Launcher", "Chief", "Master", "PS", "Worker", "Evaluator"};

/// The API server gives a Job without labels those of its pods.
const kube::Labels& labels_of(const Workload& workload) {
    const bool inherits = workload.submission.kind.makes_batch_job && workload.submission.labels.empty();
    return inherits ? workload.pod_sets.front().pod.labels : workload.submission.labels;
}

/// In a template, a LimitRange's default request comes before the container's own limit.
Pod as_template(const Setting& setting, StageResult& result) {
    Pod pod = setting.pod_set.pod;
    std::vector<kube::ContainerResources>& containers = pod.resources.containers;
    for (std::size_t index = 0; index < pod.implied_requests.size(); ++index) {
        for (const std::string& resource : pod.implied_requests[index]) {
            containers[index].requests.erase(resource);
        }
    }
    StageResult told_by_admission;
    default_limits(setting, pod, told_by_admission);
    for (kube::ContainerResources& container : containers) {
        for (const auto& [resource, limit] : container.limits) {
            if (const Quantity request = container.requests.emplace(resource, limit).first->second;
                request > limit) {
                hold_for_ever(fmt::format("Kueue gives the container {} the LimitRange's default request of "
                                          "{} of {}, which is above its limit of {}",
                                          container.name, request.to_string(), resource, limit.to_string()),
                              "state a request of " + resource, result);
            }
        }
    }
    if (const Node* runtime = setting.objects.find(ObjectKind::RuntimeClass, pod.runtime_class).object) {
        pod.resources.overhead = kube::read_quantities((*runtime)["overhead"]["podFixed"]);
    }
    return pod;
}

Demand demand_of(const Setting& setting, KueueUnit unit, StageResult& result) {
    const PodSet& pod_set = setting.pod_set;
    Pod pod = unit == KueueUnit::Pod ? admit(setting, pod_set.pod).pod : as_template(setting, result);
    Demand demand{.role = pod_set.role,
                  .selection = std::move(pod.selection),
                  .tolerations = std::move(pod.tolerations),
                  .may_gain_tolerations = pod_set.is_partial,
                  .each = kube::to_quantities(pod.resources.effective_requests()),
                  .count = (pod_set.queued.kueue.is_known() ? pod_set.queued.kueue : pod_set.replicas).value};
    // Even an amount of 0 gets the pod a flavor.
    for (const auto& request : pod.resources.total_requests()) {
        demand.each.try_emplace(request.first);
    }
    if (unit != KueueUnit::Object) {
        demand.count = unit == KueueUnit::Pod ? 1 : pod_set.gang.value_or(kube::GangShare()).pods;
    }
    return demand;
}

/// The pods of a group that are alike are one pod set.
void add_demand(Demand demand, std::size_t pod_set, bool joins_its_like, Demands& demands) {
    const auto like = std::ranges::find_if(demands, [&](const Demand& other) {
        return joins_its_like && other.each == demand.each && other.selection == demand.selection &&
               other.tolerations == demand.tolerations;
    });
    if (like != demands.end()) {
        like->count += demand.count;
    }
    (like != demands.end() ? *like : demands.emplace_back(std::move(demand))).pod_sets.push_back(pod_set);
}

void add_doubts(const PodSet& pod_set, Strings& doubts) {
    if (!pod_set.pod.claims.empty()) {
        append_unique(doubts, "Kueue's deviceClassMappings, without which it admits no pod with claims");
    }
    if (pod_set.runs_on_every_node) {
        append_unique(doubts, "whether the quota holds a pod for every node");
    }
    if (pod_set.is_partial) {
        append_unique(doubts, std::string(rest_of_pod));
    }
    for (const char* kind : {"required", "preferred", "unconstrained", "slice-required"}) {
        if (pod_set.pod.annotations.contains(kube::kueue_key(fmt::format("podset-{}-topology", kind)))) {
            append_unique(doubts, "Kueue's topology-aware placement");
        }
    }
}

std::string priority_class_in(const kube::Labels& labels) {
    return std::string(kube::value_of(labels, kube::kueue_key("priority-class")));
}

/// Pods that are queued singly keep their own class, unless the object hands one down.
std::string priority_class_of(const Workload& workload) {
    const std::string own = priority_class_in(labels_of(workload));
    return own.empty() && workload.submission.kind.kueue_unit == KueueUnit::Pod
               ? priority_class_in(workload.pod_sets.front().pod.labels)
               : own;
}

void check_priority_class(const Scene& scene, const std::string& name, StageResult& result) {
    const Lookup found = scene.objects.find(ObjectKind::WorkloadPriorityClass, name);
    if (!name.empty() && found.is_certain()) {
        find_wanted(scene.objects, {ObjectKind::WorkloadPriorityClass, "WorkloadPriorityClass", name},
                    result);
    } else if (!name.empty()) {
        result.assumed.push_back(assumed_of(found, fmt::format("the WorkloadPriorityClass {} exists", name)));
    }
}

void read_group(const Workload& workload, Order& order, StageResult& result) {
    const std::string key = kube::kueue_key("pod-group-total-count");
    const std::string_view stated = kube::value_of(workload.submission.annotations, key);
    const std::int64_t total = parse_integer(stated).value_or(0);
    const std::int64_t present = std::ssize(workload.pod_sets);
    order.is_in_any_order = true;
    const Pod& first = workload.pod_sets.front().pod;
    if (std::ranges::any_of(workload.pod_sets, [&](const PodSet& each) {
            return kube::value_of(each.pod.annotations, key) != stated ||
                   kube::value_of(each.pod.labels, kube::kueue_queue_label) !=
                       kube::value_of(first.labels, kube::kueue_queue_label);
        })) {
        hold_for_ever(
            fmt::format("the pods of its group differ in {} or in {}", kube::kueue_queue_label, key),
            "give them all the same", result);
    }
    if (total < 1 && !kube::is_placeholder(stated)) {
        hold_for_ever("Kueue refuses a pod of a group without a count in the annotation " + key,
                      "give it the number of the group's pods", result);
    } else if (total != present) {
        order.doubts.push_back(fmt::format(
            "the rest of its pod group, which has {} in all and {} in the input", stated, present));
    }
}

}  // namespace

std::vector<Handover> find_handovers(const Workload& workload, const KnownObjects& objects) {
    const kube::Submission& submission = workload.submission;
    if (is_among(workload.object.namespace_name, exempt_namespaces) || workload.pod_sets.empty() ||
        workload.is_past_kueue()) {
        return {};
    }
    const Node* fallback =
        objects.find(ObjectKind::LocalQueue, std::string(default_queue), workload.object.namespace_name)
            .object;
    // A stopped one is no default: work without a label then bypasses Kueue.
    const bool has_default = fallback != nullptr && !is_stopped(*fallback);
    const auto queue_of = [&](const kube::Labels& labels, bool takes_default) {
        const std::string_view stated = kube::value_of(labels, kube::kueue_queue_label);
        return std::string(stated.empty() && takes_default ? default_queue : stated);
    };
    const KueueUnit unit = submission.kind.kueue_unit;
    // The controller of a custom kind may be one that Kueue knows, or hand the label down.
    if (const std::string name = queue_of(labels_of(workload), has_default && unit != KueueUnit::None);
        !name.empty() && (unit != KueueUnit::None || !submission.is_built_in)) {
        Indices all(workload.pod_sets.size());
        std::iota(all.begin(), all.end(), 0);
        return {{name, unit, std::move(all), priority_class_of(workload)}};
    }
    std::vector<Handover> handovers;
    for (std::size_t index = 0; index < workload.pod_sets.size(); ++index) {
        const kube::Labels& labels = workload.pod_sets[index].pod.labels;
        if (std::string name = queue_of(labels, has_default); !name.empty()) {
            handovers.push_back({std::move(name), KueueUnit::Pod, {index}, priority_class_in(labels)});
        }
    }
    return handovers;
}

Order read_order(const Scene& scene, const Workload& workload, const Handover& handover,
                 StageResult& result) {
    const kube::Submission& submission = workload.submission;
    const PodSet& first = workload.pod_sets[handover.pod_sets.front()];
    const bool is_group = first.object && submission.labels.contains(kube::kueue_pod_group_label);
    Order order;
    for (const std::size_t index : handover.pod_sets) {
        const PodSet& pod_set = workload.pod_sets[index];
        add_demand(demand_of(scene.setting_of(workload, pod_set), handover.unit, result), index, is_group,
                   order.demands);
        add_doubts(pod_set, order.doubts);
    }
    check_priority_class(scene, handover.priority_class, result);
    if (is_group) {
        read_group(workload, order, result);
    } else if (handover.unit == KueueUnit::Pod && first.pod.labels.contains(kube::kueue_pod_group_label)) {
        order.doubts.emplace_back("the pod group that its template names");
    }
    if (handover.unit != KueueUnit::Object) {
        order.workloads =
            first.replicas.value / std::max<std::int64_t>(is_group ? 1 : order.demands.front().count, 1);
        return order;
    }
    check_taken(workload, kube::QueueSystem::Kueue, result);
    kube::add(order.demands.front().each, submission.added_to_head);
    if (!submission.added_pod.empty()) {
        order.demands.push_back({.role = "submitter", .each = submission.added_pod, .count = 1});
    }
    if (std::ranges::all_of(order.demands,
                            [](const Demand& demand) { return is_among(demand.role, replica_types); })) {
        std::ranges::stable_sort(order.demands, {}, [](const Demand& demand) {
            return std::ranges::find(replica_types, demand.role);
        });
    }
    const auto least =
        parse_integer(kube::value_of(submission.annotations, kube::kueue_key("job-min-parallelism")));
    if (submission.kind.makes_batch_job && least > 0 && least < order.demands.front().count) {
        order.least_count = least;
    }
    return order;
}

}  // namespace gpuspec::verdict::kueue
