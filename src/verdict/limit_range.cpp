// The admission plugin LimitRanger.
#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
#include "stages.hpp"

namespace gpuspec::verdict {
namespace {

using kube::Quantities;

std::optional<Quantity> find(const Quantities& amounts, const std::string& name) {
    const auto found = amounts.find(name);
    return found == amounts.end() ? std::nullopt : std::optional(found->second);
}

struct Defaults {
    Quantities limits;
    Quantities requests;
};

/// With what the API server fills in when it stores a LimitRange.
Defaults defaults_of(const Node& item) {
    Defaults defaults{kube::read_quantities(item["default"]), kube::read_quantities(item["defaultRequest"])};
    defaults.limits.merge(kube::read_quantities(item["max"]));
    defaults.requests.insert(defaults.limits.begin(), defaults.limits.end());
    defaults.requests.merge(kube::read_quantities(item["min"]));
    return defaults;
}

/// A container or a whole pod, against one item of a LimitRange.
class LimitCheck {
public:
    LimitCheck(const Setting& setting, const std::string& range, StageResult& result)
        : setting_(setting), range_(range), result_(result) {}

    void check(const Node& item, const std::string& subject, const Quantities& requests,
               const Quantities& limits) const {
        for (const auto& [name, least] : kube::read_quantities(item["min"])) {
            const std::string rule = fmt::format("at least {} of {}", least.to_string(), name);
            const auto request = find(requests, name);
            const auto limit = find(limits, name);
            if (!request) {
                lacks(rule, subject, "request");
            } else if (*request < least || (limit && *limit < least)) {
                breaks(rule, subject, "requests " + request->to_string());
            }
        }
        for (const auto& [name, most] : kube::read_quantities(item["max"])) {
            const std::string rule = fmt::format("at most {} of {}", most.to_string(), name);
            const auto limit = find(limits, name);
            if (!limit) {
                lacks(rule, subject, "limit");
            } else if (const Quantity largest = std::max(*limit, find(requests, name).value_or(Quantity()));
                       largest > most) {
                breaks(rule, subject, "asks for " + largest.to_string());
            }
        }
        for (const auto& [name, ratio] : kube::read_quantities(item["maxLimitRequestRatio"])) {
            check_ratio(name, ratio, subject, find(requests, name).value_or(Quantity()),
                        find(limits, name).value_or(Quantity()));
        }
    }

private:
    void check_ratio(const std::string& name, Quantity ratio, const std::string& subject, Quantity request,
                     Quantity limit) const {
        const std::string rule =
            fmt::format("a limit of {} that is at most {} times its request", name, ratio.to_string());
        if (request.is_zero() || limit.is_zero()) {
            lacks(rule, subject, request.is_zero() ? "request" : "limit");
        } else if (static_cast<double>(limit.milli()) / static_cast<double>(request.milli()) * 1000 >
                   static_cast<double>(ratio.milli())) {
            breaks(rule, subject, fmt::format("has {} and {}", limit.to_string(), request.to_string()));
        }
    }

    void breaks(const std::string& rule, const std::string& subject, const std::string& fault) const {
        result_.refuse(fmt::format("the LimitRange {} demands {}, and {} {}", range_, rule, subject, fault),
                       "change that amount, or the LimitRange");
    }

    void lacks(const std::string& rule, const std::string& subject, std::string_view what) const {
        if (setting_.pod_set.may_be_completed) {
            append_unique(
                result_.unknowns,
                fmt::format("the amounts that its controller adds, since the LimitRange {} demands {}",
                            range_, rule));
        } else {
            breaks(rule, subject, fmt::format("states no {}", what));
        }
    }

    const Setting& setting_;
    const std::string& range_;
    StageResult& result_;
};

/// The claims that are made for the pod. A claim has a request and no limit.
void check_claim_sizes(const LimitCheck& limits, const Node& item, const Pod& pod) {
    for (const VolumeUse& volume : pod.volumes) {
        if (const Quantities size = kube::read_quantities(volume.spec["resources"]["requests"]);
            !size.empty()) {
            limits.check(item, "the volume claim " + volume.claim, size, size);
        }
    }
}

void fill_in(const Quantities& defaults, const Quantities& stated, Quantities& amounts, StageResult& result) {
    for (const auto& [name, amount] : defaults) {
        const auto entry = amounts.emplace(name, amount).first;
        if (!stated.contains(name) && entry->second != amount) {
            append_unique(result.unknowns,
                          fmt::format("which LimitRange gives the default of {}, since two differ", name));
        }
    }
}

/// The API server derives the pod-level requests before any default reaches a container.
void settle_pod_level(kube::PodResources& resources) {
    if (resources.limits.empty()) {
        return;
    }
    for (const auto& [name, request] : resources.total_requests()) {
        if (name == "cpu" || name == "memory") {
            resources.requests.emplace(name, request);
        }
    }
}

}  // namespace

void default_limits(const Setting& setting, Pod& pod, StageResult& result) {
    if (!setting.objects.is_saved(ObjectKind::LimitRange, setting.namespace_name())) {
        result.assumed.push_back(not_saved("no LimitRange"));
    }
    std::vector<Defaults> all_defaults;
    for (const Lookup& range : setting.objects.all(ObjectKind::LimitRange, setting.namespace_name())) {
        if (range.object == nullptr) {
            result.unknowns.push_back(unreadable(ObjectKind::LimitRange, range));
            continue;
        }
        for (const Node& item : (*range.object)["spec"]["limits"].items()) {
            if (item["type"].text() == "Container") {
                all_defaults.push_back(defaults_of(item));
            }
        }
    }
    settle_pod_level(pod.resources);
    for (kube::ContainerResources& container : pod.resources.containers) {
        const kube::ContainerResources stated = container;
        for (const Defaults& defaults : all_defaults) {
            fill_in(defaults.limits, stated.limits, container.limits, result);
            fill_in(defaults.requests, stated.requests, container.requests, result);
        }
    }
}

void check_limits(const Setting& setting, const Pod& pod, StageResult& result) {
    for (const Lookup& range : setting.objects.all(ObjectKind::LimitRange, setting.namespace_name())) {
        if (range.object == nullptr) {
            continue;
        }
        const LimitCheck limits(setting, range.name, result);
        for (const Node& item : (*range.object)["spec"]["limits"].items()) {
            const std::string& type = item["type"].text();
            if (type == "Pod") {
                limits.check(item, "the pod", pod.resources.total_requests(), pod.resources.total_limits());
            } else if (type == "Container") {
                for (const kube::ContainerResources& container : pod.resources.containers) {
                    limits.check(item, "the container " + container.name, container.requests,
                                 container.limits);
                }
            } else if (type == "PersistentVolumeClaim") {
                check_claim_sizes(limits, item, pod);
            } else {
                result.unknowns.push_back(
                    fmt::format("the type {} of the LimitRange {}", quote(type), range.name));
            }
        }
    }
}

}  // namespace gpuspec::verdict
