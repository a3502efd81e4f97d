#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/platform/description.hpp"
#include "stages.hpp"

namespace gpuspec::verdict {
namespace {

/// Those of the admission plugin DefaultTolerationSeconds, and of the DaemonSet controller.
void add_implicit_tolerations(const PodSet& pod_set, kube::Tolerations& tolerations) {
    for (const char* condition : {"not-ready", "unreachable"}) {
        const std::string key = fmt::format("node.kubernetes.io/{}", condition);
        // The plugin gives way to the pod's own toleration of that key, even one whose value matches nothing.
        const auto is_own = [&](const kube::Toleration& own) {
            return own.tolerates({key, own.value.value_or(""), "NoExecute"});
        };
        if (pod_set.runs_on_every_node || std::ranges::none_of(tolerations, is_own)) {
            tolerations.push_back({key, std::nullopt, "NoExecute"});
        }
    }
    if (pod_set.runs_on_every_node) {
        for (const char* condition : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
            tolerations.push_back(
                {fmt::format("node.kubernetes.io/{}", condition), std::nullopt, "NoSchedule"});
        }
    }
}

bool platform_does(const Setting& setting, bool platform::Description::* habit) {
    const auto does_it = [&](spec::Platform platform) { return platform::describe(platform).*habit; };
    const std::optional<spec::Platform> stated = setting.input.target.platform;
    return stated ? does_it(*stated) : std::ranges::any_of(setting.cluster.platforms(), does_it);
}

void tolerate_selected_arch(const Setting& setting, Pod& pod) {
    const kube::Taint taint = platform::arm_taint();
    const auto selects_it = [&](const kube::Term& term) {
        return std::ranges::any_of(term, [&](const kube::Requirement& requirement) {
            return requirement.key == taint.key && requirement.op == kube::Operator::In &&
                   is_among(taint.value, requirement.values);
        });
    };
    if (std::ranges::any_of(pod.selection, selects_it) &&
        platform_does(setting, &platform::Description::taints_arm_nodes)) {
        pod.tolerations.push_back(kube::toleration_of(taint));
    }
}

/// The admission plugin ExtendedResourceToleration, where the platform runs it.
void tolerate_requested_resources(const Setting& setting, Pod& pod) {
    if (!platform_does(setting, &platform::Description::tolerates_requested_resources)) {
        return;
    }
    for (const auto& request : pod.requests) {
        if (!extended_resource_fault(request.first)) {
            pod.tolerations.push_back({request.first, std::nullopt, "NoSchedule"});
        }
    }
}

/// The class that the pod names; null if it is not found, which `result` then shows.
const Node* find_class(const Setting& setting, ObjectKind kind, const std::string& name,
                       StageResult& result) {
    const Lookup found = setting.objects.find(kind, name);
    const std::string_view title = cluster::title_of(kind);
    if (found.presence == Presence::Absent) {
        const Strings names = setting.objects.names(kind);
        result.refuse(fmt::format("the cluster has no {} {}", title, name),
                      did_you_mean(name, names, "create it, or use one that is there: " + first_few(names)));
    } else if (found.presence == Presence::Unreadable) {
        result.unknowns.push_back(unreadable(kind, found));
    } else if (!found.is_certain()) {
        result.assumed.push_back(
            assumed_of(found, fmt::format("the {} {} exists, and changes nothing", title, name)));
    }
    return found.object;
}

/// Of several defaults, the lowest counts.
const Node* default_priority_class(const KnownObjects& objects) {
    const Node* lowest = nullptr;
    for (const Lookup& each : objects.all(ObjectKind::PriorityClass)) {
        if (each.object != nullptr && (*each.object)["globalDefault"].is_true() &&
            (lowest == nullptr || (*each.object)["value"].integer() < (*lowest)["value"].integer())) {
            lowest = each.object;
        }
    }
    return lowest;
}

void apply_priority_class(const Setting& setting, Pod& pod, StageResult& result) {
    constexpr std::int64_t cluster_critical = 2'000'000'000;
    std::string& name = pod.quota_traits.priority_class;
    if (name == "system-cluster-critical" || name == "system-node-critical") {
        pod.priority = cluster_critical + (name == "system-node-critical" ? 1000 : 0);
        return;
    }
    const Node* found = name.empty() ? default_priority_class(setting.objects)
                                     : find_class(setting, ObjectKind::PriorityClass, name, result);
    if (found != nullptr) {
        name = kube::name_of(*found);
        pod.priority = (*found)["value"].integer().value_or(0);
        pod.may_preempt = (*found)["preemptionPolicy"].text() != "Never";
    } else if (name.empty()) {
        pod.priority = 0;
    }
}

void apply_runtime_class(const Setting& setting, Pod& pod, StageResult& result) {
    const Node* found = pod.runtime_class.empty()
                            ? nullptr
                            : find_class(setting, ObjectKind::RuntimeClass, pod.runtime_class, result);
    if (found == nullptr) {
        return;
    }
    const kube::Quantities overhead = kube::read_quantities((*found)["overhead"]["podFixed"]);
    if (!pod.resources.overhead.empty() && pod.resources.overhead != overhead) {
        result.refuse("its overhead is not that of the RuntimeClass " + pod.runtime_class,
                      "remove overhead: admission sets it");
    }
    pod.resources.overhead = overhead;
    const Node& scheduling = (*found)["scheduling"];
    const kube::Labels selector = kube::read_labels(scheduling["nodeSelector"]);
    for (const auto& [key, value] : selector) {
        if (const auto own = pod.node_selector.find(key);
            own != pod.node_selector.end() && own->second != value) {
            result.refuse(fmt::format("it selects {0}={1}, and its RuntimeClass {2} selects {0}={3}", key,
                                      own->second, pod.runtime_class, value),
                          "remove that selector, or use another RuntimeClass");
        }
    }
    pod.select(selector);
    std::ranges::move(kube::read_tolerations(scheduling["tolerations"]), std::back_inserter(pod.tolerations));
}

/// As in the API server, the plugins that change a pod come before those that only judge it.
void run_plugins(const Setting& setting, Pod& pod, StageResult& result) {
    check_knative(setting, result);
    const std::size_t earlier_doubts = result.unknowns.size();
    default_limits(setting, pod, result);
    if (result.unknowns.size() == earlier_doubts) {
        check_amounts(setting, pod, result);
    }
    pod.requests = pod.resources.effective_requests();
    apply_priority_class(setting, pod, result);
    add_implicit_tolerations(setting.pod_set, pod.tolerations);
    tolerate_requested_resources(setting, pod);
    tolerate_selected_arch(setting, pod);
    apply_runtime_class(setting, pod, result);
    pod.requests = pod.resources.effective_requests();
    pod.quota_traits.is_best_effort = pod.resources.is_best_effort();
    apply_compute_class(setting, pod);
    check_limits(setting, pod, result);
    check_autopilot(setting, pod, result);
    check_pod_security(setting, result);
}

}  // namespace

Passage admit(const Setting& setting, Pod pod) {
    StageResult result;
    if (setting.workload.is_past_admission()) {
        if (StageResult too_late; !pod.priority) {
            apply_priority_class(setting, pod, too_late);
        }
        return {std::move(pod)};
    }
    if (!setting.workload.rejection.empty()) {
        result.refuse(setting.workload.rejection, "correct that; ignoring a rule does not make it valid");
    }
    if (pod.unreadable.empty()) {
        run_plugins(setting, pod, result);
    }
    if (setting.pod_set.is_partial) {
        pod.may_gain_tolerations = true;
        result.unknowns.emplace_back(rest_of_pod);
    }
    if (setting.pod_set.replicas.state == kube::Count::State::Unreadable) {
        result.unknowns.emplace_back("the count of replicas, which is no number yet");
    }
    return {std::move(pod), std::move(result)};
}

}  // namespace gpuspec::verdict
