// The API server's validation of a pod's amounts, once admission has filled in its defaults.
#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
#include "stages.hpp"

namespace gpuspec::verdict {
namespace {

/// Before it, the API server drops a pod's own `resources`.
constexpr kube::Version first_pod_level_version{1, 34};

void check_container(const kube::ContainerResources& container, const kube::ContainerResources& stated,
                     StageResult& result) {
    for (const auto& [name, limit] : container.limits) {
        const auto request = container.requests.find(name);
        if (request == container.requests.end() || request->second == limit ||
            (request->second < limit && extended_resource_fault(name))) {
            continue;
        }
        const bool is_stated = stated.limits.contains(name);
        result.refuse(
            fmt::format("the container {} requests {} of {}, and {} {}", container.name,
                        request->second.to_string(), name,
                        is_stated ? "has the limit" : "a LimitRange gives it the limit", limit.to_string()),
            is_stated ? "make the request and the limit agree" : "state a limit of " + name);
    }
}

void check_within(const std::string& subject, const kube::Quantities& amounts, const kube::Quantities& of_pod,
                  std::string_view bound, StageResult& result) {
    for (const auto& [name, amount] : amounts) {
        if (const auto most = of_pod.find(name); most != of_pod.end() && amount > most->second) {
            result.refuse(
                fmt::format("{} {} of {}, and the pod-level {} is {}", subject, amount.to_string(), name,
                            bound, most->second.to_string()),
                "raise the pod-level amount, or state lower ones where a LimitRange would give its defaults");
        }
    }
}

void check_pod_level(const kube::PodResources& pod, StageResult& result) {
    check_within("the pod requests", pod.requests, pod.limits, "limit", result);
    check_within("its containers request", kube::PodResources{.containers = pod.containers}.total_requests(),
                 pod.requests, "request", result);
    for (const kube::ContainerResources& container : pod.containers) {
        if (container.type == kube::ContainerType::App) {
            check_within("the container " + container.name + " has a limit of", container.limits, pod.limits,
                         "limit", result);
        }
    }
}

}  // namespace

void check_amounts(const Setting& setting, const Pod& pod, StageResult& result) {
    if (setting.pod_set.may_be_completed) {
        return;
    }
    const kube::PodResources& stated = setting.pod_set.pod.resources;
    for (std::size_t index = 0; index < stated.containers.size(); ++index) {
        check_container(pod.resources.containers[index], stated.containers[index], result);
    }
    if (setting.input.target.kube_version.value_or(first_pod_level_version) >= first_pod_level_version) {
        check_pod_level(pod.resources, result);
    }
}

}  // namespace gpuspec::verdict
