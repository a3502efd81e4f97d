#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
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

/// The admission plugin ExtendedResourceToleration, where the platform runs it.
void tolerate_requested_resources(const Setting& setting, Pod& pod) {
    const auto runs_it = [](spec::Platform platform) {
        return platform::describe(platform).tolerates_requested_resources;
    };
    const std::optional<spec::Platform> stated = setting.input.target.platform;
    if (stated ? !runs_it(*stated) : std::ranges::none_of(setting.cluster.platforms(), runs_it)) {
        return;
    }
    for (const auto& request : pod.requests) {
        if (!extended_resource_fault(request.first)) {
            pod.tolerations.push_back({request.first, std::nullopt, "NoSchedule"});
        }
    }
}

}  // namespace

Passage admit(const Setting& setting, Pod pod) {
    StageResult result;
    if (const std::string& rejection = setting.workload.rejection; !rejection.empty()) {
        result.stop = {Verdict::Never,
                       "this pod is never created",
                       {"the API server rejects it: " + rejection,
                        "correct that; ignoring its rule does not make it valid"}};
    }
    add_implicit_tolerations(setting.pod_set, pod.tolerations);
    tolerate_requested_resources(setting, pod);
    if (setting.pod_set.is_partial) {
        pod.may_gain_tolerations = true;
        result.unknowns.emplace_back("the rest of the pod, which this object does not hold");
    }
    if (setting.pod_set.replicas.state == kube::Count::State::Unreadable) {
        result.unknowns.emplace_back("the count of replicas, which is no number yet");
    }
    return {std::move(pod), std::move(result)};
}

}  // namespace gpuspec::verdict
