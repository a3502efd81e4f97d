#pragma once

#include "stages.hpp"

// What Kubernetes' quota evaluators count.
namespace gpuspec::verdict {

// Each gives amounts under the names that a ResourceQuota has for them.

/// Of the pod itself, which the scopes of a quota may exclude.
kube::Quantities pod_usage(const cluster::AmountList& requests, const cluster::AmountList& limits);
kube::Quantities device_claim_usage(const kube::ClaimSpec& claim);
kube::Quantities volume_claim_usage(const Node& spec, const KnownObjects& objects);
/// Of a pod of the snapshot and the claims that were made for it; nothing if the quota does not count it.
kube::Quantities usage_under(const Node& quota, const cluster::RunningPod& pod, const Cluster& cluster);

struct ScopeMatch {
    bool matches = true;
    std::string unknown_scope;
};

bool has_scopes(const Node& quota);
ScopeMatch match_scopes(const Node& quota, const cluster::QuotaTraits& pod);

}  // namespace gpuspec::verdict
