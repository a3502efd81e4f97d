#include "gpuspec/platform/rules.hpp"

namespace gpuspec::platform {

const Rule unavailable_hardware({
    .name = "unavailable-hardware",
    .summary = "The platform does not offer that model, partition or size",
    .explanation =
        "No node of the target can have this hardware. Where only some of several models are missing, the "
        "others are used, with a warning.",
    .source = "The clouds' lists of machines, and GKE's node software",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: A10G, platform: gke}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: L4, platform: gke}]\n",
});

const Rule too_many_devices({
    .name = "too-many-devices",
    .summary = "A pod asks for more devices than the selected machine has",
    .explanation =
        "A pod runs on one node. Spread the work over several replicas, or select a larger machine.",
    .source = "The clouds' lists of machines",
    .failing = "spec:\n"
               "  nodeSelector: {node.kubernetes.io/instance-type: g5.xlarge}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 2}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {node.kubernetes.io/instance-type: g5.12xlarge}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 2}}\n",
});

const Rule unknown_resource_key({
    .name = "unknown-resource-key",
    .summary = "A resource key is a near miss of a real one",
    .explanation =
        "The API server accepts any well-formed key, and the pod then waits for a node that advertises it. "
        "Keys of vendors that gpuspec does not know are left alone, as are the default key and the keys that "
        "a snapshot advertises.",
    .source = "The device plugins of each vendor",
    .failing = "resources: {limits: {nvidia.com/gpus: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule key_not_advertised({
    .name = "key-not-advertised",
    .summary = "The target never advertises that resource key",
    .explanation =
        "GKE and the single MIG strategy have no `nvidia.com/mig-*` keys, only HAMi knows "
        "`nvidia.com/gpumem`, and DRA hands out devices by claims. The rule needs a stated target, unless "
        "the pod's own selectors show it.",
    .source = "NVIDIA's device plugin, and GKE's",
    .flags = "--platform gke",
    .failing = "resources: {limits: {nvidia.com/mig-1g.5gb: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-gpu-partition-size: 1g.5gb}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule key_contradicts_request({
    .name = "key-contradicts-request",
    .severity = Severity::Warning,
    .summary = "An explicit key is not the one that the rest of the request needs",
    .explanation =
        "The explicit key wins. Leave it out to get the key of the partition, the sharing or the vendor.",
    .source = "The order in which gpuspec picks a key",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: A100, partition: 1g.5gb, key: nvidia.com/mig-2g.10gb}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: A100, partition: 1g.5gb}]\n",
});

const Rule unsupported_request({
    .name = "unsupported-request",
    .summary = "The platform or the allocator cannot express the request",
    .explanation =
        "Each way of handing out GPUs has limits of its own. The help line names the nearest thing that "
        "works.",
    .source = "NVIDIA's device plugin and DRA driver, GKE and HAMi",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: T4, gpuMemory: 8Gi}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: T4, gpuMemory: 8Gi, allocator: hami}]\n",
});

const Rule unconfirmed_setting({
    .name = "unconfirmed-setting",
    .severity = Severity::Warning,
    .summary = "The platform may refuse the request",
    .explanation = "Its documentation advises against the setting, or no source shows that it works.",
    .source = "GKE's documentation and node software",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: A100, partition: 1g.5gb, sharing: mps, platform: gke}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: A100, partition: 1g.5gb, sharing: time-slicing, platform: gke}]\n",
});

const Rule shared_replicas_as_gpus({
    .name = "shared-replicas-as-gpus",
    .severity = Severity::Warning,
    .summary = "Several shared devices may all be one GPU",
    .explanation =
        "Replicas of a shared GPU are counted like GPUs, but nothing keeps them on different cards, and a "
        "second replica brings no more compute. DRA with `distinctAttribute` and HAMi both guarantee "
        "different cards.",
    .source = "NVIDIA's device plugin, and the scheduler's DRA allocator",
    .failing = "resources: {limits: {nvidia.com/gpu.shared: 2}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu.shared: 1}}\n",
});

const Rule refused_device_count({
    .name = "refused-device-count",
    .summary = "The node refuses that many shared devices for one container",
    .explanation =
        "The pod is scheduled and then fails with UnexpectedAdmissionError. GKE's time-sharing and MPS under "
        "NVIDIA's plugin allow one device for a container; GKE's MPS allows more only on a node with one "
        "physical device.",
    .source = "NVIDIA's device plugin, and GKE's",
    .failing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-gpu-sharing-strategy: time-sharing}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 2}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-gpu-sharing-strategy: time-sharing}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule slice_over_limit({
    .name = "slice-over-limit",
    .summary = "A ResourceSlice holds more than the API allows",
    .explanation =
        "The limits on devices and counters depend on the Kubernetes version. Without a stated version, only "
        "a slice that every version rejects is reported.",
    .source = "The resource.k8s.io API",
    .proof = Proof::ApiServerRejects,
    .failing =
        "apiVersion: resource.k8s.io/v1\n"
        "kind: ResourceSlice\n"
        "metadata: {name: a}\n"
        "spec:\n"
        "  driver: gpu.example.com\n"
        "  nodeName: a\n"
        "  pool: {name: a, generation: 1, resourceSliceCount: 1}\n"
        "  sharedCounters:\n"
        "  - name: card\n"
        "    counters: {c0: {value: 1}, c1: {value: 1}, c2: {value: 1}, c3: {value: 1}, c4: {value: 1}, c5: "
        "{value: 1}, c6: {value: 1}, c7: {value: 1}, c8: {value: 1}, c9: {value: 1}, c10: {value: 1}, c11: "
        "{value: 1}, c12: {value: 1}, c13: {value: 1}, c14: {value: 1}, c15: {value: 1}, c16: {value: 1}, "
        "c17: {value: 1}, c18: {value: 1}, c19: {value: 1}, c20: {value: 1}, c21: {value: 1}, c22: {value: "
        "1}, c23: {value: 1}, c24: {value: 1}, c25: {value: 1}, c26: {value: 1}, c27: {value: 1}, c28: "
        "{value: 1}, c29: {value: 1}, c30: {value: 1}, c31: {value: 1}, c32: {value: 1}}\n",
    .passing =
        "apiVersion: resource.k8s.io/v1\n"
        "kind: ResourceSlice\n"
        "metadata: {name: a}\n"
        "spec:\n"
        "  driver: gpu.example.com\n"
        "  nodeName: a\n"
        "  pool: {name: a, generation: 1, resourceSliceCount: 1}\n"
        "  sharedCounters:\n"
        "  - name: card\n"
        "    counters: {c0: {value: 1}, c1: {value: 1}, c2: {value: 1}, c3: {value: 1}, c4: {value: 1}, c5: "
        "{value: 1}, c6: {value: 1}, c7: {value: 1}, c8: {value: 1}, c9: {value: 1}, c10: {value: 1}, c11: "
        "{value: 1}, c12: {value: 1}, c13: {value: 1}, c14: {value: 1}, c15: {value: 1}, c16: {value: 1}, "
        "c17: {value: 1}, c18: {value: 1}, c19: {value: 1}, c20: {value: 1}, c21: {value: 1}, c22: {value: "
        "1}, c23: {value: 1}, c24: {value: 1}, c25: {value: 1}, c26: {value: 1}, c27: {value: 1}, c28: "
        "{value: 1}, c29: {value: 1}, c30: {value: 1}, c31: {value: 1}}\n",
});

const Rule assumption({
    .name = "assumption",
    .severity = Severity::Note,
    .summary = "Something that gpuspec chose, left out, or needs you to do",
    .explanation =
        "These notes go with the output of `render`: the image of a smoke test, the node label that "
        "activates a ConfigMap, comments that a changed document loses.",
    .source = "gpuspec itself",
    .command = "render -f -",
    .failing = "apiVersion: gpuspec/v1\nworkloads: [{gpu: T4}]\n",
    .passing = "apiVersion: gpuspec/v1\nworkloads: [{gpu: T4, image: example.com/train:1}]\n",
});

const Rule unreadable_request({
    .name = "unreadable-request",
    .summary = "The GPU request of a template cannot be read back or carried over",
    .explanation =
        "What the new target cannot express is never dropped in silence. Give the request with flags, or "
        "change the manifest.",
    .source = "gpuspec itself",
    .command = "render --template -",
    .failing = "resources: {limits: {nvidia.com/gpu: 1, amd.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule ambiguous_target({
    .name = "ambiguous-target",
    .summary = "It is not clear which container, object or kind of node is meant",
    .explanation = "The message lists the choices and names the flag that decides.",
    .source = "gpuspec itself",
    .command = "render --template -",
    .flags = "--gpu T4",
    .failing = "spec:\n"
               "  containers:\n"
               "  - {name: main, image: example.com/train:1}\n"
               "  - {name: log, image: example.com/log:1}\n",
    .passing = "spec:\n"
               "  containers:\n"
               "  - {name: main, image: example.com/train:1, resources: {limits: {nvidia.com/gpu: 1}}}\n"
               "  - {name: log, image: example.com/log:1}\n",
});

}  // namespace gpuspec::platform
