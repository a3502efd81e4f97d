#pragma once

#include "gpuspec/kube/dra.hpp"
#include "gpuspec/kube/requests.hpp"

namespace gpuspec::cluster {

using document::Node;

/// One container's part of the devices, which the node's plugin or HAMi judges on its own.
struct ContainerAsk {
    kube::Amounts amounts;    ///< Its accelerator keys.
    bool ends_first = false;  ///< An init container.
};

/// What one pod template needs of a node. It owns its data, so that the object need not be kept.
struct Demand {
    std::string path;
    bool wants_accelerator = false;
    std::optional<std::int64_t> replicas;
    bool runs_on_every_node = false;
    kube::Amounts requests;
    std::vector<ContainerAsk> asks;
    std::string node_name;
    kube::Terms selection;
    kube::Tolerations tolerations;
    kube::Labels labels;
    kube::Labels hami_annotations;
    std::vector<kube::ClaimKey> claims;
    bool may_preempt = false;
    bool stalls_without_spare = false;  ///< A rolling update that starts a pod before it stops one.

    /// What else decides whether it schedules, and can only rule nodes out.
    Strings unevaluated;
    /// What will add to the pod before it is scheduled, so that a missing toleration proves nothing.
    std::string completed_by;
    /// What makes the request itself unknown.
    std::string obscured_by;
};

/// `default_key` counts as an accelerator too.
Demand demand_of(const Node& object, const kube::PodView& pod, const std::string& namespace_name,
                 std::string_view default_key);

}  // namespace gpuspec::cluster
