#include "gpuspec/cluster/rules.hpp"

namespace gpuspec::cluster {

constexpr std::string_view one_gpu_node =
    "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
    "status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110, nvidia.com/gpu: 1}}\n";

const Rule never_schedulable({
    .name = "never-schedulable",
    .summary = "No node of the snapshot could take the pod, even if it were empty",
    .explanation =
        "The verdict `never`. Nodes are grouped by the reason that they fail, the nearest miss first.",
    .source = "Kubernetes' scheduler",
    .snapshot = one_gpu_node,
    .failing = "resources: {limits: {nvidia.com/gpu: 2}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule cluster_busy({
    .name = "cluster-busy",
    .severity = Severity::Warning,
    .summary = "The pods would fit if others left, or only some of them fit",
    .explanation = "The verdict `busy`. The message names the pods that hold what is lacking.",
    .source = "Kubernetes' scheduler",
    .snapshot = one_gpu_node,
    .failing = "apiVersion: apps/v1\n"
               "kind: Deployment\n"
               "metadata: {name: serve}\n"
               "spec:\n"
               "  replicas: 2\n"
               "  strategy: {type: Recreate}\n"
               "  selector: {matchLabels: {app: serve}}\n"
               "  template:\n"
               "    metadata: {labels: {app: serve}}\n"
               "    spec:\n"
               "      containers:\n"
               "      - {name: main, image: example.com/serve:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .passing = "apiVersion: apps/v1\n"
               "kind: Deployment\n"
               "metadata: {name: serve}\n"
               "spec:\n"
               "  strategy: {type: Recreate}\n"
               "  selector: {matchLabels: {app: serve}}\n"
               "  template:\n"
               "    metadata: {labels: {app: serve}}\n"
               "    spec:\n"
               "      containers:\n"
               "      - {name: main, image: example.com/serve:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
});

const Rule fit_unknown({
    .name = "fit-unknown",
    .severity = Severity::Note,
    .summary = "Whether the pod schedules depends on something that gpuspec does not evaluate",
    .explanation = "The verdict `unknown`. The message names what it depends on.",
    .source = "Kubernetes' scheduler",
    .snapshot = one_gpu_node,
    .failing = "spec:\n"
               "  schedulerName: other\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule rolling_update_stalls({
    .name = "rolling-update-stalls",
    .severity = Severity::Warning,
    .summary = "A rolling update has no spare GPU for its first new pod",
    .explanation =
        "With fewer than four replicas, the default strategy stops no old pod until a new one is ready, and "
        "the new one waits for the GPU of an old one.",
    .source = "Kubernetes' Deployment controller",
    .snapshot = one_gpu_node,
    .failing = "apiVersion: apps/v1\n"
               "kind: Deployment\n"
               "metadata: {name: serve}\n"
               "spec:\n"
               "  selector: {matchLabels: {app: serve}}\n"
               "  template:\n"
               "    metadata: {labels: {app: serve}}\n"
               "    spec:\n"
               "      containers:\n"
               "      - {name: main, image: example.com/serve:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
    .passing = "apiVersion: apps/v1\n"
               "kind: Deployment\n"
               "metadata: {name: serve}\n"
               "spec:\n"
               "  strategy: {type: Recreate}\n"
               "  selector: {matchLabels: {app: serve}}\n"
               "  template:\n"
               "    metadata: {labels: {app: serve}}\n"
               "    spec:\n"
               "      containers:\n"
               "      - {name: main, image: example.com/serve:1, resources: {limits: {nvidia.com/gpu: 1}}}\n",
});

const Rule usage_unknown({
    .name = "usage-unknown",
    .severity = Severity::Note,
    .summary = "The snapshot has no pods, so every node counts as empty",
    .explanation =
        "`never` still holds, but `fits` may be `busy` in the real cluster. Add `pods` to the `kubectl get` "
        "command.",
    .source = "gpuspec itself",
    .command = "validate --cluster -",
    .flags = "--quantity 1",
    .failing = "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
               "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}}\n",
    .passing = "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
               "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}}\n"
               "---\napiVersion: v1\nkind: Pod\nmetadata: {name: other}\n"
               "spec: {nodeName: gpu-a, containers: [{name: main}]}\n",
});

const Rule invalid_snapshot({
    .name = "invalid-snapshot",
    .summary = "A snapshot is cut off, malformed, or has no nodes",
    .explanation = "No verdict is given from such a file, and the exit code is 2.",
    .source = "gpuspec itself",
    .command = "validate --cluster -",
    .flags = "--quantity 1",
    .failing = "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
               "status: {allocatable: {pods: 110, nvidia.com/gpu: one}}\n"
               "---\napiVersion: v1\nkind: Pod\nmetadata: {name: other}\n"
               "spec: {nodeName: gpu-a, containers: [{name: main}]}\n",
    .passing = "apiVersion: v1\nkind: Node\nmetadata: {name: gpu-a}\n"
               "status: {allocatable: {pods: 110, nvidia.com/gpu: 1}}\n"
               "---\napiVersion: v1\nkind: Pod\nmetadata: {name: other}\n"
               "spec: {nodeName: gpu-a, containers: [{name: main}]}\n",
});

}  // namespace gpuspec::cluster
