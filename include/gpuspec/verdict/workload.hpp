#pragma once

#include "gpuspec/cluster/cards.hpp"
#include "gpuspec/kube/pod.hpp"

// The first stage: from an object to the pods that it makes.
namespace gpuspec::verdict {

using document::Node;

/// What a pod needs of a node. It owns its data, so that the object need not be kept.
struct Pod {
    kube::Amounts requests;
    std::vector<cluster::ContainerAsk> asks;
    std::string node_name;
    kube::Terms selection;
    kube::Tolerations tolerations;
    kube::Labels labels;
    kube::Labels allocator_annotations;
    std::vector<kube::ClaimKey> claims;
    std::string scheduler;
    bool may_preempt = false;
    /// Something will add to it before it is scheduled, so a missing toleration proves nothing.
    bool may_gain_tolerations = false;
    Strings unevaluated;     ///< What else decides whether it schedules, and can only rule nodes out.
    std::string unreadable;  ///< What makes the request itself unknown.
};

/// The pods of one template.
struct PodSet {
    std::string path;
    Position position;
    Pod pod;
    kube::Count replicas;
    bool wants_accelerator = false;
    bool runs_on_every_node = false;
    bool is_partial = false;            ///< Another object holds the rest of the pod.
    bool stalls_without_spare = false;  ///< A rolling update that starts a pod before it stops one.
};

/// An object whose pods are to be judged.
struct Workload {
    ObjectRef object;
    bool has_own_name = true;  ///< So another object of that name replaces it.
    kube::Labels labels;
    std::vector<PodSet> pod_sets;
    std::string rejection;  ///< Why the API server would not accept it; empty if it would.

    [[nodiscard]] bool wants_accelerator() const {
        return std::ranges::any_of(pod_sets, &PodSet::wants_accelerator);
    }
};

/// Without a source, each template has the position of `ref`. `default_key` counts as an accelerator too.
Workload expand(const Node& object, const std::vector<kube::PodView>& pods, ObjectRef ref,
                const Source* source, std::string_view default_key);

}  // namespace gpuspec::verdict
