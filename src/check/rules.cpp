#include "gpuspec/check/rules.hpp"

namespace gpuspec::check {

const Rule invalid_resource_key({
    .name = "invalid-resource-key",
    .summary = "A resource key is not well formed",
    .explanation =
        "A device's key is a lower-case vendor domain, a '/', and a name of letters, digits, '-', '_' and "
        "'.'. A '+' in a MIG profile is written as '.'.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {limits: {gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule retired_resource_key({
    .name = "retired-resource-key",
    .summary = "Current device plugins no longer advertise that key",
    .explanation =
        "`alpha.kubernetes.io/nvidia-gpu` went in Kubernetes 1.11 and `aws.amazon.com/neurondevice` in "
        "Neuron 2.20. The pod is accepted and stays Pending.",
    .source = "Kubernetes' and AWS Neuron's release notes",
    .failing = "resources: {limits: {alpha.kubernetes.io/nvidia-gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule invalid_quantity({
    .name = "invalid-quantity",
    .summary = "An amount is no quantity, or is negative",
    .explanation = "This covers every amount of a container that asks for an accelerator.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {limits: {nvidia.com/gpu: 1, memory: 16GB}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1, memory: 16Gi}}\n",
});

const Rule fractional_device_count({
    .name = "fractional-device-count",
    .summary = "A count of devices is not whole",
    .explanation = "A part of a GPU takes sharing or a partition, never a fraction.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {limits: {nvidia.com/gpu: 0.5}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule request_without_limit({
    .name = "request-without-limit",
    .summary = "A device is requested without a limit",
    .explanation =
        "Devices cannot be overcommitted, so a request needs an equal limit. A limit alone is enough.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {requests: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule request_unequal_to_limit({
    .name = "request-unequal-to-limit",
    .summary = "The request and the limit of a device differ",
    .explanation = "Devices cannot be overcommitted, so the two must be equal.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 2}}\n",
    .passing = "resources: {requests: {nvidia.com/gpu: 2}, limits: {nvidia.com/gpu: 2}}\n",
});

const Rule misread_device_count({
    .name = "misread-device-count",
    .severity = Severity::Warning,
    .summary = "kubectl reads a count as another number than it shows",
    .explanation =
        "An empty count is 0, so the container gets no device. A count with a leading zero is octal.",
    .source = "kubectl 1.34",
    .failing = "resources: {limits: {nvidia.com/gpu: 010}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 10}}\n",
});

const Rule share_out_of_range({
    .name = "share-out-of-range",
    .summary = "A share of a GPU is in the wrong unit or out of range",
    .explanation =
        "HAMi and Volcano count memory in MiB, as a plain number, and cores in percent. `8Gi` is over eight "
        "billion MiB. HAMi lowers a percentage above 100 to 100, so that is a warning.",
    .source = "HAMi 2.10, and Volcano's vGPU plugin",
    .failing = "resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 8Gi}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 8192}}\n",
});

const Rule misplaced_device_amount({
    .name = "misplaced-device-amount",
    .summary = "An amount of devices stands where Kubernetes takes none",
    .explanation =
        "It belongs under a container's `resources.limits`. Strict validation rejects it anywhere else, and "
        "lax validation drops it, so that the pod runs without a GPU.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    limits: {nvidia.com/gpu: 1}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule ignored_device_amount({
    .name = "ignored-device-amount",
    .severity = Severity::Warning,
    .summary = "An amount of devices stands in a label, an annotation or a selector",
    .explanation = "Nothing reads it there. It belongs under a container's `resources.limits`.",
    .source = "The API server of Kubernetes 1.34, and HAMi 2.10",
    .failing = "  annotations: {nvidia.com/gpumem: '4000'}\n"
               "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 4000}}\n",
});

const Rule misplaced_scheduling_field({
    .name = "misplaced-scheduling-field",
    .summary = "A selector, an affinity or a toleration stands outside the pod spec",
    .explanation =
        "Strict validation rejects it, and lax validation drops it, so that the pod lands on any node or on "
        "none.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    nodeSelector: {nvidia.com/gpu.product: Tesla-T4}\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu.product: Tesla-T4}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule invalid_selector({
    .name = "invalid-selector",
    .summary = "A node selector or a toleration is not well formed",
    .explanation =
        "Label values have no spaces, each operator takes its own number of values, and a toleration with "
        "`Exists` has no value.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu.product: Tesla T4}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu.product: Tesla-T4}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule unknown_mig_profile({
    .name = "unknown-mig-profile",
    .summary = "No GPU has that MIG profile",
    .explanation =
        "No node can advertise it. Names that older drivers or cards outside the catalog use are not errors, "
        "and neither is a profile of a model that the catalog lacks.",
    .source = "NVIDIA's MIG user guide and GPU Operator",
    .failing = "resources: {limits: {nvidia.com/mig-5g.50gb: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/mig-4g.40gb: 1}}\n",
});

const Rule unknown_label_value({
    .name = "unknown-label-value",
    .summary = "A node label never has that value",
    .explanation =
        "Each platform has its own spelling of a model, a partition or a way of sharing. Values that gpuspec "
        "cannot relate to a real one are left alone. Where another value or term can still match, this is a "
        "warning.",
    .source = "GKE's, Karpenter's and GPU Feature Discovery's labels",
    .failing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-accelerator: nvidia-tesla-h100}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-accelerator: nvidia-h100-80gb}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule unknown_label_key({
    .name = "unknown-label-key",
    .summary = "A node selector has a near miss of a GPU label",
    .explanation = "No node carries it. Labels are named after the resource as it is before renaming, so "
                   "`nvidia.com/gpu.shared.product` never exists.",
    .source = "GKE's and GPU Feature Discovery's labels",
    .failing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu-product: Tesla-T4}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu.product: Tesla-T4}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule label_of_another_platform({
    .name = "label-of-another-platform",
    .summary = "The stated platform does not set that node label",
    .explanation =
        "The pod waits for a node that cannot exist there. `gpuspec render --template` moves a manifest "
        "between platforms.",
    .source = "The clouds' documentation",
    .flags = "--platform eks",
    .failing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {node.kubernetes.io/instance-type: g6.xlarge}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule conflicting_selectors({
    .name = "conflicting-selectors",
    .summary = "No node can meet all the selectors and keys of a pod",
    .explanation =
        "Two requirements on one label exclude each other, two labels name different models, or the selected "
        "hardware never has the requested key.",
    .source = "Kubernetes' scheduler, and the catalog",
    .failing =
        "spec:\n"
        "  nodeSelector: {nvidia.com/gpu.product: Tesla-T4, node.kubernetes.io/instance-type: g5.xlarge}\n"
        "  containers:\n"
        "  - name: main\n"
        "    image: example.com/train:1\n"
        "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing =
        "spec:\n"
        "  nodeSelector: {nvidia.com/gpu.product: Tesla-T4, node.kubernetes.io/instance-type: g4dn.xlarge}\n"
        "  containers:\n"
        "  - name: main\n"
        "    image: example.com/train:1\n"
        "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule partial_tpu_slice({
    .name = "partial-tpu-slice",
    .severity = Severity::Warning,
    .summary = "A workload takes only a part of a TPU slice",
    .explanation = "A pod must take all the chips of its host, and a workload all the hosts of its slice.",
    .source = "GKE's documentation of TPUs",
    .failing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice, "
               "cloud.google.com/gke-tpu-topology: 2x2}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {google.com/tpu: 2}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice, "
               "cloud.google.com/gke-tpu-topology: 2x2}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {google.com/tpu: 4}}\n",
});

const Rule several_gpu_kinds({
    .name = "several-gpu-kinds",
    .severity = Severity::Warning,
    .summary = "One container asks for several kinds of NVIDIA device",
    .explanation =
        "All are reserved, but each key sets the same variable, so the container sees only one kind.",
    .source = "NVIDIA's device plugin and GPU Feature Discovery",
    .failing = "resources: {limits: {nvidia.com/mig-1g.10gb: 1, nvidia.com/mig-2g.20gb: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/mig-3g.40gb: 1}}\n",
});

const Rule mps_without_host_ipc({
    .name = "mps-without-host-ipc",
    .severity = Severity::Warning,
    .summary = "A pod on a GKE MPS node lacks hostIPC",
    .explanation = "It is scheduled, but cannot reach the MPS daemon.",
    .source = "GKE's documentation of MPS",
    .failing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-gpu-sharing-strategy: mps}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  hostIPC: true\n"
               "  nodeSelector: {cloud.google.com/gke-gpu-sharing-strategy: mps}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule denied_by_hami({
    .name = "denied-by-hami",
    .summary = "HAMi's webhook denies the pod, or leaves it to a scheduler that cannot place it",
    .explanation =
        "It denies GPU pods with a privileged container or a `nodeName`, and skips those that name another "
        "scheduler.",
    .source = "HAMi 2.10",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    securityContext: {privileged: true}\n"
               "    resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 8192}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 8192}}\n",
});

const Rule doubtful_hami_annotation({
    .name = "doubtful-hami-annotation",
    .severity = Severity::Warning,
    .summary = "A HAMi annotation does not do what it seems to",
    .explanation =
        "GPU types match as substrings, so `A10` also selects the A100. Policies take fixed words, and "
        "annotations count only on the pod itself.",
    .source = "HAMi 2.10",
    .failing = "  annotations: {nvidia.com/use-gputype: A10}\n"
               "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "  annotations: {nvidia.com/use-gputype: A10, nvidia.com/nouse-gputype: 'A100,A10G'}\n"
               "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule invalid_gpu_fraction({
    .name = "invalid-gpu-fraction",
    .summary = "The KAI scheduler's or Volcano's share of a GPU is malformed",
    .explanation = "A KAI pod has `gpu-fraction` strictly between 0 and 1 or `gpu-memory` in MiB, and no "
                   "`nvidia.com/gpu` beside it. A Volcano share needs `volcano.sh/vgpu-number`.",
    .source = "The KAI scheduler, and Volcano's vGPU plugin",
    .failing = "  annotations: {gpu-fraction: '1.5'}\n"
               "spec:\n"
               "  schedulerName: kai-scheduler\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n",
    .passing = "  annotations: {gpu-fraction: '0.5'}\n"
               "spec:\n"
               "  schedulerName: kai-scheduler\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n",
});

const Rule share_without_scheduler({
    .name = "share-without-scheduler",
    .severity = Severity::Warning,
    .summary = "A share of a GPU lacks the scheduler that understands it",
    .explanation = "Under the default scheduler the pod gets no GPU, or one without a limit.",
    .source = "The KAI scheduler, and Volcano's vGPU plugin",
    .failing = "  annotations: {gpu-fraction: '0.5'}\n"
               "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n",
    .passing = "  annotations: {gpu-fraction: '0.5'}\n"
               "spec:\n"
               "  schedulerName: kai-scheduler\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n",
});

const Rule privileged_gpu_container({
    .name = "privileged-gpu-container",
    .severity = Severity::Warning,
    .summary = "A privileged container sees every GPU of its node",
    .explanation =
        "It can use devices that belong to other pods. DaemonSets are left alone, since drivers and monitors "
        "are privileged on purpose.",
    .source = "NVIDIA's container toolkit",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    securityContext: {privileged: true}\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule visible_devices_override({
    .name = "visible-devices-override",
    .severity = Severity::Warning,
    .summary = "NVIDIA_VISIBLE_DEVICES bypasses the allocation",
    .explanation =
        "The container gets the GPUs that the variable names, whether or not they are its own. DaemonSets "
        "are left alone.",
    .source = "NVIDIA's container toolkit",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule malformed_dra_object({
    .name = "malformed-dra-object",
    .summary = "A claim or a slice lacks the shape of its API version",
    .explanation =
        "From `v1beta2` on, the fields of a request go under `exactly`, and those of a device no longer "
        "under `basic`.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      deviceClassName: gpu.nvidia.com\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n",
});

const Rule unserved_dra_version({
    .name = "unserved-dra-version",
    .summary = "Kubernetes does not serve that version of resource.k8s.io",
    .explanation =
        "`v1beta1` came with Kubernetes 1.32, `v1beta2` with 1.33 and `v1` with 1.34. Without a stated "
        "version, an alpha API is a warning.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .flags = "--kube-version 1.34",
    .failing = "apiVersion: resource.k8s.io/v1alpha3\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      deviceClassName: gpu.nvidia.com\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n",
});

const Rule undeclared_claim({
    .name = "undeclared-claim",
    .summary = "A container or a pod refers to a claim wrongly",
    .explanation =
        "A container names an entry of the pod's `resourceClaims`, and each entry names exactly one "
        "ResourceClaim or template.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "resources: {claims: [{name: gpu}]}\n",
    .passing = "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, resourceClaimName: gpu}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {claims: [{name: gpu}]}\n",
});

const Rule unused_claim({
    .name = "unused-claim",
    .severity = Severity::Warning,
    .summary = "No container uses a claim",
    .explanation = "The devices are allocated to the pod, but no container can see them.",
    .source = "Kubernetes' documentation of DRA",
    .failing = "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, resourceClaimName: gpu}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n",
    .passing = "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, resourceClaimName: gpu}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {claims: [{name: gpu}]}\n",
});

const Rule dangling_claim_reference({
    .name = "dangling-claim-reference",
    .summary = "A reference misses the claim that the input holds",
    .explanation =
        "A container names a request that the claim lacks. It is a warning if a pod names a claim that is "
        "not in the input while a very similar one is.",
    .source = "Kubernetes' documentation of DRA",
    .failing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "---\n"
               "apiVersion: v1\n"
               "kind: Pod\n"
               "metadata: {name: train}\n"
               "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, resourceClaimName: gpu}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {claims: [{name: gpu, request: gpus}]}\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "---\n"
               "apiVersion: v1\n"
               "kind: Pod\n"
               "metadata: {name: train}\n"
               "spec:\n"
               "  resourceClaims:\n"
               "  - {name: gpu, resourceClaimName: gpu}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {claims: [{name: gpu, request: gpu}]}\n",
});

const Rule invalid_cel({
    .name = "invalid-cel",
    .summary = "A device selector is not valid CEL",
    .explanation =
        "This covers syntax, and the commonest type errors. Valid CEL that gpuspec does not evaluate is "
        "never a finding.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "        selectors:\n"
               "        - cel:\n"
               "            expression: device.attributes['gpu.nvidia.com'].type = 'gpu'\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "        selectors:\n"
               "        - cel:\n"
               "            expression: device.attributes['gpu.nvidia.com'].type == 'gpu'\n",
});

const Rule unpublished_attribute({
    .name = "unpublished-attribute",
    .summary = "A claim depends on something that NVIDIA's driver does not publish",
    .explanation =
        "A selector on a missing attribute fails, and one on a value in another spelling matches nothing. "
        "Names that gpuspec cannot relate to a real one are warnings, since a newer driver may have them.",
    .source = "NVIDIA's DRA driver",
    .failing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "        selectors:\n"
               "        - cel:\n"
               "            expression: device.attributes['gpu.nvidia.com'].productName == 'NVIDIA-L4'\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceClaim\n"
               "metadata: {name: gpu}\n"
               "spec:\n"
               "  devices:\n"
               "    requests:\n"
               "    - name: gpu\n"
               "      exactly:\n"
               "        deviceClassName: gpu.nvidia.com\n"
               "        selectors:\n"
               "        - cel:\n"
               "            expression: device.attributes['gpu.nvidia.com'].productName == 'NVIDIA L4'\n",
});

const Rule invalid_driver_config({
    .name = "invalid-driver-config",
    .summary = "NVIDIA's DRA driver cannot read a claim's parameters",
    .explanation = "The API server passes them through, and the pod fails when the node prepares the claim.",
    .source = "NVIDIA's DRA driver",
    .failing =
        "apiVersion: resource.k8s.io/v1\n"
        "kind: ResourceClaim\n"
        "metadata: {name: gpu}\n"
        "spec:\n"
        "  devices:\n"
        "    requests:\n"
        "    - name: gpu\n"
        "      exactly:\n"
        "        deviceClassName: gpu.nvidia.com\n"
        "    config:\n"
        "    - opaque:\n"
        "        driver: gpu.nvidia.com\n"
        "        parameters: {apiVersion: resource.nvidia.com/v1beta1, kind: GpuConfig, sharing: {strategy: "
        "time-slicing}}\n",
    .passing =
        "apiVersion: resource.k8s.io/v1\n"
        "kind: ResourceClaim\n"
        "metadata: {name: gpu}\n"
        "spec:\n"
        "  devices:\n"
        "    requests:\n"
        "    - name: gpu\n"
        "      exactly:\n"
        "        deviceClassName: gpu.nvidia.com\n"
        "    config:\n"
        "    - opaque:\n"
        "        driver: gpu.nvidia.com\n"
        "        parameters: {apiVersion: resource.nvidia.com/v1beta1, kind: GpuConfig, sharing: {strategy: "
        "TimeSlicing}}\n",
});

const Rule undeclared_counter({
    .name = "undeclared-counter",
    .summary = "A device consumes a counter that its pool does not declare",
    .explanation =
        "Up to Kubernetes 1.34 the set must be in the same slice. Later it may be in any slice of the pool, "
        "so without a stated version this is reported only when the input has the whole pool.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceSlice\n"
               "metadata: {name: a}\n"
               "spec:\n"
               "  driver: gpu.example.com\n"
               "  nodeName: a\n"
               "  pool: {name: a, generation: 1, resourceSliceCount: 1}\n"
               "  sharedCounters:\n"
               "  - {name: card, counters: {memory: {value: 8Gi}}}\n"
               "  devices:\n"
               "  - name: half\n"
               "    consumesCounters:\n"
               "    - {counterSet: crad, counters: {memory: {value: 4Gi}}}\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceSlice\n"
               "metadata: {name: a}\n"
               "spec:\n"
               "  driver: gpu.example.com\n"
               "  nodeName: a\n"
               "  pool: {name: a, generation: 1, resourceSliceCount: 1}\n"
               "  sharedCounters:\n"
               "  - {name: card, counters: {memory: {value: 8Gi}}}\n"
               "  devices:\n"
               "  - name: half\n"
               "    consumesCounters:\n"
               "    - {counterSet: card, counters: {memory: {value: 4Gi}}}\n",
});

const Rule ineffective_quota({
    .name = "ineffective-quota",
    .severity = Severity::Warning,
    .summary = "A GPU quota limits nothing",
    .explanation =
        "A ResourceQuota counts devices only as `requests.KEY`, and a Kueue ClusterQueue only as the bare "
        "key.",
    .source = "Kubernetes' and Kueue's documentation of quotas",
    .failing = "apiVersion: v1\n"
               "kind: ResourceQuota\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  hard: {limits.nvidia.com/gpu: 2}\n",
    .passing = "apiVersion: v1\n"
               "kind: ResourceQuota\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  hard: {requests.nvidia.com/gpu: 2}\n",
});

const Rule uncovered_quota_resource({
    .name = "uncovered-quota-resource",
    .summary = "A ClusterQueue's flavors and covered resources disagree on a GPU key",
    .explanation = "Kueue's webhook wants each flavor to list exactly the covered resources.",
    .source = "Kueue's API",
    .failing = "apiVersion: kueue.x-k8s.io/v1beta1\n"
               "kind: ClusterQueue\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  resourceGroups:\n"
               "  - coveredResources: [amd.com/gpu]\n"
               "    flavors:\n"
               "    - {name: a100, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}\n",
    .passing = "apiVersion: kueue.x-k8s.io/v1beta1\n"
               "kind: ClusterQueue\n"
               "metadata: {name: gpus}\n"
               "spec:\n"
               "  resourceGroups:\n"
               "  - coveredResources: [nvidia.com/gpu]\n"
               "    flavors:\n"
               "    - {name: a100, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}\n",
});

const Rule discarded_plugin_setting({
    .name = "discarded-plugin-setting",
    .severity = Severity::Warning,
    .summary = "The device plugin ignores a setting of its config",
    .explanation =
        "It parses `devices`, `rename` and the top-level `resources` and then drops them, skips names that "
        "match no device, and uses only one way of sharing on a node.",
    .source = "NVIDIA's device plugin and GPU Feature Discovery",
    .failing = "apiVersion: v1\n"
               "kind: ConfigMap\n"
               "metadata: {name: config}\n"
               "data:\n"
               "  any: |\n"
               "    version: v1\n"
               "    sharing:\n"
               "      timeSlicing:\n"
               "        resources:\n"
               "        - {name: nvidia.com/gpu, replicas: 4, devices: [0]}\n",
    .passing = "apiVersion: v1\n"
               "kind: ConfigMap\n"
               "metadata: {name: config}\n"
               "data:\n"
               "  any: |\n"
               "    version: v1\n"
               "    sharing:\n"
               "      timeSlicing:\n"
               "        resources:\n"
               "        - {name: nvidia.com/gpu, replicas: 4}\n",
});

const Rule invalid_node_config({
    .name = "invalid-node-config",
    .summary = "The device plugin or the MIG manager refuses its config",
    .explanation = "The node then advertises no GPU, or keeps its old layout.",
    .source = "NVIDIA's device plugin and GPU Feature Discovery, and mig-parted",
    .failing = "apiVersion: v1\n"
               "kind: ConfigMap\n"
               "metadata: {name: config}\n"
               "data:\n"
               "  any: |\n"
               "    version: v1\n"
               "    sharing:\n"
               "      timeSlicing:\n"
               "        resources:\n"
               "        - {name: nvidia.com/gpu, replicas: 1}\n",
    .passing = "apiVersion: v1\n"
               "kind: ConfigMap\n"
               "metadata: {name: config}\n"
               "data:\n"
               "  any: |\n"
               "    version: v1\n"
               "    sharing:\n"
               "      timeSlicing:\n"
               "        resources:\n"
               "        - {name: nvidia.com/gpu, replicas: 2}\n",
});

const Rule non_string_value({
    .name = "non-string-value",
    .summary = "kubectl reads a value as a number or a boolean where a string belongs",
    .explanation =
        "In selectors, labels, annotations and tolerations, values such as `true`, `on`, `4` and `1e3` need "
        "quotes. This is reported for GPU pods.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu.present: true}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu.present: 'true'}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule duplicate_key({
    .name = "duplicate-key",
    .severity = Severity::Warning,
    .summary = "A second key of the same name hides a GPU setting",
    .explanation = "kubectl keeps only the last of two equal keys.",
    .source = "kubectl 1.34",
    .failing = "resources: {limits: {nvidia.com/gpu: 1}}\n"
               "    resources: {limits: {cpu: 2}}\n",
    .passing = "resources: {limits: {cpu: 2, nvidia.com/gpu: 1}}\n",
});

const Rule unexpanded_placeholder({
    .name = "unexpanded-placeholder",
    .severity = Severity::Note,
    .summary = "A value is a placeholder, so it was not checked",
    .explanation =
        "The rest of its object is still checked. Expand variables first, for example with `envsubst`.",
    .source = "gpuspec itself",
    .failing = "resources: {limits: {nvidia.com/gpu: $GPUS}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule not_a_manifest({
    .name = "not-a-manifest",
    .severity = Severity::Note,
    .summary = "A file holds no Kubernetes object",
    .explanation = "Values files, patches and other YAML are passed over.",
    .source = "gpuspec itself",
    .flags = "--allow-empty",
    .failing = "replicas: 2\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule no_objects({
    .name = "no-objects",
    .summary = "A run found nothing to check",
    .explanation =
        "A command that fails in front of a pipe must not make the check pass. `--allow-empty` is for commit "
        "hooks.",
    .source = "gpuspec itself",
    .failing = "# nothing\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

}  // namespace gpuspec::check
