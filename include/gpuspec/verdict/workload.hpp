#pragma once

#include "gpuspec/cluster/cards.hpp"
#include "gpuspec/kube/queues.hpp"

// The first stage: from an object to the pods that it makes.
namespace gpuspec::verdict {

using document::Node;

/// A claim on a persistent volume.
struct VolumeUse {
    enum class Sharing {
        ByAll,       ///< The pods name one claim.
        PerPod,      ///< A generic ephemeral volume.
        PerOrdinal,  ///< Of a StatefulSet: `claim` is followed by the pod's number, and may exist already.
    };

    Sharing sharing = Sharing::ByAll;
    std::string claim;
    Node spec;  ///< Of the claims that are made for the pods.

    bool operator==(const VolumeUse&) const = default;
};

/// What a pod has that the Pod Security Standards forbid, each as "hostIPC".
struct SecurityFaults {
    Strings baseline;
    Strings restricted;   ///< Beyond those.
    Strings missing;      ///< Settings that `restricted` demands.
    Strings unevaluated;  ///< Fields whose values gpuspec does not judge.

    bool operator==(const SecurityFaults&) const = default;
};

/// A pod on its way to a node. It owns its data, so that the object need not be kept.
struct Pod {
    kube::PodResources resources;
    kube::Amounts requests;                 ///< What `resources` come to.
    std::vector<Strings> implied_requests;  ///< For each container, those for which a limit stands in.
    std::vector<cluster::ContainerAsk> asks;
    std::string node_name;
    kube::Terms selection;
    kube::Labels node_selector;  ///< That part of `selection`.
    kube::Tolerations tolerations;
    kube::Labels labels;
    kube::Labels annotations;
    std::optional<platform::KaiShare> share;
    std::vector<kube::ClaimKey> claims;
    std::vector<VolumeUse> volumes;
    std::vector<kube::PodTerm> affinity;
    std::vector<kube::PodTerm> anti_affinity;
    std::vector<kube::SpreadConstraint> spread;
    std::vector<kube::HostPort> host_ports;
    std::string scheduler;
    std::string runtime_class;
    cluster::QuotaTraits quota_traits;
    std::optional<std::int64_t> priority;  ///< Nothing while its class is not known.
    bool may_preempt = true;
    /// By a config of NVIDIA's plugin in the same input, which a platform's own plugin does not read.
    bool may_take_several_replicas = false;
    /// Something will add to it before it is scheduled, so a missing toleration or selector proves nothing.
    bool may_gain_tolerations = false;
    Strings unevaluated;     ///< What else decides whether it schedules, and can only rule nodes out.
    std::string unreadable;  ///< What makes the request itself unknown.

    /// As admission and Kueue add to its `nodeSelector`.
    void select(const kube::Labels& more);
    bool operator==(const Pod&) const = default;
};

/// The pods of one template.
struct PodSet {
    std::string path;
    std::string role;
    Position position;
    std::optional<ObjectRef> object;  ///< Of a Pod that is judged with the others of its group.
    Pod pod;
    kube::Count replicas;
    std::int64_t first_ordinal = 0;
    std::optional<kube::GangShare> gang;
    kube::QueuedCounts queued;
    SecurityFaults security;
    Strings knative_features;  ///< The feature flags that its fields need.
    /// The domains under which an operator may add labels to the pods. "" is any; none for built-in kinds.
    Strings operator_domains;
    std::string reported;  ///< Why the cluster itself says that they wait.
    bool wants_accelerator = false;
    bool runs_on_every_node = false;
    bool is_partial = false;            ///< Another object holds the rest of the pod.
    bool may_be_completed = false;      ///< So what it lacks may yet be added.
    bool stalls_without_spare = false;  ///< A rolling update that starts a pod before it stops one.

    bool operator==(const PodSet&) const = default;
};

/// Whether Knative makes a workload's pods.
enum class Serving { Plain, Knative, ByKServeDefault };

/// How far the cluster has come with a workload.
enum class Progress {
    Unapplied,    ///< It is of the input, and will replace its own running pods.
    Queued,       ///< A queue holds it, so it has no pods yet.
    Creating,     ///< Its controller has yet to create these pods.
    Gated,        ///< They exist, and Kueue holds them.
    Unscheduled,  ///< They wait for a node.
    Bound,        ///< They have one.
};

/// An object whose pods are to be judged.
struct Workload {
    ObjectRef object;
    bool has_own_name = true;  ///< So another object of that name replaces it.
    Progress progress = Progress::Unapplied;
    Strings pod_names;  ///< Of the pods that it stands for, if they exist.
    std::string maker;  ///< Their direct owner, as "ReplicaSet/NAME".
    kube::Submission submission;
    Node train_job;      ///< The object itself, if a runtime holds the rest of its pods.
    Strings counted_as;  ///< The names under which quotas count it and the objects that it makes.
    Serving serving = Serving::Plain;
    std::vector<PodSet> pod_sets;
    std::string rejection;  ///< Why it would not be accepted; empty if it would.

    /// For one of its running pods: whether the waiting ones are a Deployment's next revision of it.
    [[nodiscard]] bool is_replacing(const cluster::RunningPod& own) const {
        return object.kind == "Deployment" && !maker.empty() && !is_among(maker, own.owners);
    }
    [[nodiscard]] bool is_past_admission() const { return progress >= Progress::Gated; }
    [[nodiscard]] bool is_past_kueue() const {
        return progress == Progress::Creating || progress >= Progress::Unscheduled;
    }
    [[nodiscard]] bool wants_accelerator() const {
        return std::ranges::any_of(pod_sets, &PodSet::wants_accelerator);
    }
    bool operator==(const Workload&) const = default;
};

/// Without a source, each template has the position of `ref`. `default_key` counts as an accelerator too.
Workload expand(const Node& object, const std::vector<kube::PodView>& pods, ObjectRef ref,
                const Source* source, std::string_view default_key);

}  // namespace gpuspec::verdict
