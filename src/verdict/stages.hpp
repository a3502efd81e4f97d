// The way of a pod after `expand`. Each stage takes the pod as the last one left it, and returns a value.
#pragma once

#include "gpuspec/verdict/judge.hpp"

namespace gpuspec::verdict {

using cluster::Cluster;
using cluster::Explanation;
using cluster::Hosts;
using cluster::Usage;

/// A pod goes no further: for now, for ever, or as far as gpuspec can tell.
struct Stop {
    Verdict verdict = Verdict::Never;
    std::string headline;
    Explanation why;
};

/// What a stage makes of a pod. Without a stop, the pod goes on to the next.
struct StageResult {
    std::optional<Stop> stop;
    Strings unknowns;              ///< What could still stop it, and was not evaluated.
    Diagnostics warnings;          ///< Without a position or an object.
    Diagnostics warnings_if_fits;  ///< Likewise, but idle under any other verdict.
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
    const Workload& workload;
    const PodSet& pod_set;
};

/// The snapshot for the examples of this module's rules.
constexpr std::string_view one_gpu_node =
    "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
    "status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110, nvidia.com/gpu: 1}}\n";

Stop cannot_tell(const std::string& subject);

/// The API server: what it refuses, and what its plugins add.
Passage admit(const Setting& setting, Pod pod);
/// Whatever stands between the API server and the default scheduler.
Passage enqueue(const Setting& setting, Pod pod);

struct Scheduled {
    StageResult result;
    std::int64_t replicas = 0;
    std::int64_t placed = 0;
    std::int64_t node_count = 0;
    Strings node_names;
    Hosts open;      ///< Those that could take one replica before any was placed.
    Hosts refusing;  ///< Those that the scheduler may pick, and whose plugin would then refuse the pod.
};

/// The scheduler. Books the replicas that fit in `now`; `empty` is the cluster without its pods.
Scheduled schedule(const Setting& setting, const Pod& pod, Usage& now, Usage& empty);

/// The node: what its device plugin makes of the pod.
StageResult start_on_node(const Setting& setting, const Pod& pod, const Scheduled& scheduled,
                          const Usage& now);

}  // namespace gpuspec::verdict
