// The way of a pod after `expand`. Each stage takes the pod as the last one left it, and returns a value.
#pragma once

#include "gpuspec/cluster/known_objects.hpp"
#include "gpuspec/verdict/judge.hpp"

namespace gpuspec::verdict {

using cluster::Cluster;
using cluster::Explanation;
using cluster::Hosts;
using cluster::KnownObjects;
using cluster::Lookup;
using cluster::not_saved;
using cluster::ObjectKind;
using cluster::Presence;
using cluster::Usage;

/// A pod goes no further: for now, for ever, or as far as gpuspec can tell.
struct Stop {
    Verdict verdict = Verdict::Never;
    std::string headline;
    Explanation why;
    std::vector<Prerequisite> after;
    bool is_echo = false;  ///< The finding of another template of the object tells it.
};

/// What a stage makes of a pod. Unless it stops the pod for ever, the pod goes on to the next.
struct StageResult {
    Stage stage = Stage::Admission;
    std::optional<Stop> stop;
    Strings unknowns;  ///< What could still stop it, and was not evaluated.
    Strings assumed;
    Diagnostics warnings;          ///< Without a position or an object.
    Diagnostics warnings_if_fits;  ///< Likewise, but idle under any other verdict.

    /// The first refusal stands.
    void refuse(std::string reason, std::string cure) {
        if (!stop) {
            stop = {Verdict::Never, "this pod is never created", {std::move(reason), std::move(cure)}};
        }
    }
    [[nodiscard]] bool is_final() const { return stop && stop->verdict == Verdict::Never; }
};

/// The result of a stage that may change the pod.
struct Passage {
    Pod pod;
    StageResult result;
};

/// What every stage may ask.
struct Setting {
    const Cluster& cluster;
    const Input& input;
    const KnownObjects& objects;
    const std::vector<Workload>& all_workloads;
    const Workload& workload;
    const PodSet& pod_set;

    [[nodiscard]] const std::string& namespace_name() const { return workload.object.namespace_name; }
};

/// What all the workloads of one call share.
struct Scene {
    const Cluster& cluster;
    const Input& input;
    const KnownObjects& objects;
    const std::vector<Workload>& workloads;

    [[nodiscard]] Setting setting_of(const Workload& workload, const PodSet& pod_set) const {
        return {cluster, input, objects, workloads, workload, pod_set};
    }
};

/// The snapshot for the examples of this module's rules.
constexpr std::string_view one_gpu_node =
    "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
    "status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110, nvidia.com/gpu: 1}}\n";

/// The open question about a template that is only a part.
constexpr std::string_view rest_of_pod = "the rest of the pod, which this object does not hold";

/// `established` says what is known all the same; it may be empty.
Stop cannot_tell(const std::string& subject, const std::string& established = "");

/// The API server: what it refuses, and what its plugins add.
Passage admit(const Setting& setting, Pod pod);
/// Its plugins and webhooks that have files of their own.
void default_limits(const Setting& setting, Pod& pod, StageResult& result);
void check_amounts(const Setting& setting, const Pod& pod, StageResult& result);
void check_limits(const Setting& setting, const Pod& pod, StageResult& result);
void check_pod_security(const Setting& setting, StageResult& result);
void apply_compute_class(const Setting& setting, Pod& pod);
void check_autopilot(const Setting& setting, const Pod& pod, StageResult& result);
void check_knative(const Setting& setting, StageResult& result);

struct Scheduled {
    StageResult result;
    std::int64_t replicas = 0;
    std::int64_t placed = 0;
    std::int64_t node_count = 0;
    Strings node_names;
    bool needs_scale_up = false;
    bool is_left_to_pools =
        false;  ///< It asks for no accelerator, and is taken to get a machine that the catalog lacks.
    std::vector<ScaleUp> new_nodes;
    Hosts open;  ///< Those that could take one replica before any was placed, and those that start for one.
    Hosts refusing;  ///< Those that the scheduler may pick, and whose plugin would then refuse the pod.
};

/// The scheduler, and then the autoscalers. Books the replicas that get a node in `now`, of the first
/// `admitted`.
Scheduled schedule(const Setting& setting, const Pod& pod, std::int64_t admitted, Usage& now);

/// The node: what its device plugin makes of the pod.
StageResult start_on_node(const Setting& setting, const Pod& pod, const Scheduled& scheduled,
                          const Usage& now);
/// For a pod that has its node already.
StageResult stay_on_node(const Setting& setting, const Pod& pod);
/// Warns of a pod that would start without its GPU on one of the hosts.
Diagnostics check_runtime(const Setting& setting, const Pod& pod, const Hosts& open, const Usage& now);

}  // namespace gpuspec::verdict
