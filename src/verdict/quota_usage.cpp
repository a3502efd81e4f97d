#include "quota_usage.hpp"

#include "gpuspec/platform/dra.hpp"
#include "volumes.hpp"

namespace gpuspec::verdict {
namespace {

enum class Match { Yes, No, Unknown };

Match match_scope(const kube::Requirement& scope, const cluster::QuotaTraits& pod) {
    const std::pair<std::string_view, bool> plain[] = {
        {"Terminating", pod.has_deadline},
        {"NotTerminating", !pod.has_deadline},
        {"BestEffort", pod.is_best_effort},
        {"NotBestEffort", !pod.is_best_effort},
        {"CrossNamespacePodAffinity", pod.crosses_namespaces},
        {"VolumeAttributesClass", false},
        {"PriorityClass", scope.accepts(pod.priority_class.empty() ? nullptr : &pod.priority_class)}};
    for (const auto& [name, holds] : plain) {
        if (name == scope.key) {
            return holds ? Match::Yes : Match::No;
        }
    }
    return Match::Unknown;
}

}  // namespace

kube::Quantities pod_usage(const cluster::AmountList& requests, const cluster::AmountList& limits) {
    kube::Quantities usage{{"pods", Quantity::of(1)}, {"count/pods", Quantity::of(1)}};
    for (const auto& [name, amount] : requests) {
        usage["requests." + name] = kube::to_quantity(name, amount);
        if (!contains(name, "/")) {
            usage[name] = kube::to_quantity(name, amount);
        }
    }
    for (const auto& [name, amount] : limits) {
        usage["limits." + name] = kube::to_quantity(name, amount);
    }
    return usage;
}

kube::Quantities device_claim_usage(const kube::ClaimSpec& claim) {
    kube::Quantities usage{{"count/resourceclaims.resource.k8s.io", Quantity::of(1)}};
    for (const auto& alternatives : claim.requests) {
        // Any alternative may be chosen, so each class is charged for its largest.
        kube::Quantities largest;
        for (const kube::DeviceRequest& request : alternatives) {
            Quantity& count = largest[request.device_class + std::string(platform::class_quota_suffix)];
            count = std::max(count, Quantity::of(request.count.value_or(kube::most_claim_devices)));
        }
        kube::add(usage, largest);
    }
    return usage;
}

kube::Quantities volume_claim_usage(const Node& spec, const KnownObjects& objects) {
    const Quantity size = spec["resources"]["requests"]["storage"].quantity().value_or(Quantity());
    const std::string of_class = storage_class_of(spec, objects) + ".storageclass.storage.k8s.io/";
    return {{"persistentvolumeclaims", Quantity::of(1)},
            {"count/persistentvolumeclaims", Quantity::of(1)},
            {"requests.storage", size},
            {of_class + "persistentvolumeclaims", Quantity::of(1)},
            {of_class + "requests.storage", size}};
}

kube::Quantities usage_under(const Node& quota, const cluster::RunningPod& pod, const Cluster& cluster) {
    if (!match_scopes(quota, pod.quota_traits).matches) {
        return {};
    }
    kube::Quantities usage = pod_usage(pod.requests, pod.limits);
    const kube::Claims& claims = cluster.snapshot().claims;
    for (const std::string& name : pod.own_device_claims) {
        if (const auto claim = claims.find({false, pod.namespace_name, name});
            claim != claims.end() && !has_scopes(quota)) {
            kube::add(usage, device_claim_usage(claim->second));
        }
    }
    return usage;
}

bool has_scopes(const Node& quota) {
    return !quota["spec"]["scopes"].is_empty() ||
           !quota["spec"]["scopeSelector"]["matchExpressions"].is_empty();
}

ScopeMatch match_scopes(const Node& quota, const cluster::QuotaTraits& pod) {
    kube::Term scopes;
    for (const Node& name : quota["spec"]["scopes"].items()) {
        scopes.push_back({name.text(), kube::Operator::Exists});
    }
    for (const Node& expression : quota["spec"]["scopeSelector"]["matchExpressions"].items()) {
        scopes.emplace_back(kube::read_requirement(expression)).key = expression["scopeName"].text();
    }
    ScopeMatch result;
    for (const kube::Requirement& scope : scopes) {
        const Match match = match_scope(scope, pod);
        if (match == Match::No) {
            return {false};
        }
        if (match == Match::Unknown) {
            result = {false, scope.key};
        }
    }
    return result;
}

}  // namespace gpuspec::verdict
