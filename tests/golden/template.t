# Another platform: the request is read from the file, and the other document keeps its bytes.
$ gpuspec render --template job.yaml --platform gke
| # This comment is in a document that does not change.
| apiVersion: v1
| kind: ConfigMap
| metadata: {name: scripts}
| ---
| apiVersion: batch/v1
| kind: Job
| metadata: {name: train, namespace: research}
| spec:
|   template:
|     spec:
|       restartPolicy: Never
|       nodeSelector: {team: red, cloud.google.com/gke-accelerator: nvidia-tesla-a100}
|       containers:
|       - {name: logs, image: example.com/logs:1}
|       - name: trainer
|         image: example.com/train:1
|         resources:
|           limits: {cpu: 2, nvidia.com/gpu: 2}
|       affinity:
|         nodeAffinity:
|           requiredDuringSchedulingIgnoredDuringExecution:
|             nodeSelectorTerms:
|             - matchExpressions:
|               - key: cloud.google.com/gke-gpu-partition-size
|                 operator: DoesNotExist
|               - key: cloud.google.com/gke-gpu-sharing-strategy
|                 operator: DoesNotExist
|       tolerations:
|       - key: nvidia.com/gpu
|         operator: Exists
|         effect: NoSchedule

# DRA adds a claim template in the workload's namespace.
$ gpuspec render --template job.yaml --allocator dra | tee dra.yaml
| # This comment is in a document that does not change.
| apiVersion: v1
| kind: ConfigMap
| metadata: {name: scripts}
| ---
| apiVersion: resource.k8s.io/v1
| kind: ResourceClaimTemplate
| metadata:
|   name: train-927663b0
|   namespace: research
| spec:
|   spec:
|     devices:
|       requests:
|       - name: gpu
|         exactly:
|           deviceClassName: gpu.nvidia.com
|           count: 2
|           selectors:
|           - cel:
|               expression: device.attributes['gpu.nvidia.com'].productName == 'NVIDIA A100-SXM4-40GB'
|           - cel:
|               expression: "!('shares' in device.capacity['gpu.nvidia.com'])"
|           - cel:
|               expression: "!has(dyn(device).allowMultipleAllocations) || !dyn(device).allowMultipleAllocations"
| ---
| apiVersion: batch/v1
| kind: Job
| metadata: {name: train, namespace: research}
| spec:
|   template:
|     spec:
|       restartPolicy: Never
|       nodeSelector: {team: red}
|       containers:
|       - {name: logs, image: example.com/logs:1}
|       - name: trainer
|         image: example.com/train:1
|         resources:
|           limits: {cpu: 2}
|           claims:
|           - name: gpu
|       tolerations:
|       - key: nvidia.com/gpu
|         operator: Exists
|         effect: NoSchedule
|       resourceClaims:
|       - name: gpu
|         resourceClaimTemplateName: train-927663b0

# The move back removes it, unless something else uses it.
$ gpuspec render --template dra.yaml --allocator device-plugin | grep ^kind
| kind: ConfigMap
| kind: Job
$ { cat dra.yaml; echo ---; sed -n '/^apiVersion: batch/,$p' dra.yaml | sed 's/name: train,/name: other,/'; } > two.yaml
$ gpuspec render --template two.yaml --select job/train --allocator device-plugin | grep ^kind
| kind: ConfigMap
| kind: ResourceClaimTemplate
| kind: Job
| kind: Job

# Flags override what was read, and the key is decided as for a new pod.
$ gpuspec render --template job.yaml --gpu H100-NVL | grep -i nvidia
|           limits: {cpu: 2, nvidia.com/gpu: 2}
|               - key: nvidia.com/gpu.product
|                 values: [NVIDIA-H100-NVL, NVIDIA-H100]
|       - key: nvidia.com/gpu
$ gpuspec render --template job.yaml --quantity 1 --partition 1g.5gb | grep limits
|           limits: {cpu: 2, nvidia.com/mig-1g.5gb: 1}
$ gpuspec render --template job.yaml --default-key example.com/gpu | grep limits
|           limits: {cpu: 2, example.com/gpu: 2}
$ gpuspec render --template job.yaml --resource gcp_a2-highgpu-8g_4 | grep 'gpu\|cpu\|memory'
|       nodeSelector: {team: red, cloud.google.com/gke-accelerator: nvidia-tesla-a100, node.kubernetes.io/instance-type: a2-highgpu-8g}
|           limits: {cpu: 47595m, nvidia.com/gpu: 4, memory: 311061Mi}
|           requests: {cpu: 47595m, memory: 311061Mi}
|               - key: cloud.google.com/gke-gpu-partition-size
|               - key: cloud.google.com/gke-gpu-sharing-strategy
|       - key: nvidia.com/gpu
|         gpuspec/is-fractional: "true"
|         gpuspec/resource: gcp_a2-highgpu-8g_4

# A config entry can have a template.
$ echo '{apiVersion: gpuspec/v1, workloads: [{name: tune, template: job.yaml, gpu: T4}]}' > entry.yaml
$ gpuspec render -f entry.yaml | grep 'tune\|T4'
| metadata: {name: tune, namespace: research}
|       nodeSelector: {team: red, nvidia.com/gpu.product: Tesla-T4}

# The user's own terms stay, and each gets the new requirement. Other values keep their types.
$ gpuspec render --template - --gpu L4,T4 --platform gke --sharing time-slicing <<'END'
> apiVersion: v1
> kind: Pod
> metadata:
>   name: lab
>   labels: &labels {debug: "on", scale: "1e3"}
>   annotations: {<<: *labels, script: "one\ntwo\n"}
> spec:
>   containers: [{name: main, image: lab}]  # kept
>   volumes: [{name: keys, secret: {secretName: keys, defaultMode: 0755}}]
>   affinity:
>     nodeAffinity:
>       requiredDuringSchedulingIgnoredDuringExecution:
>         nodeSelectorTerms:
>         - matchExpressions: [{key: rack, operator: In, values: ["1"]}]
>         - matchFields: [{key: metadata.name, operator: In, values: [spare]}]
> END
| apiVersion: v1
| kind: Pod
| metadata:
|   name: lab
|   labels: &labels {debug: "on", scale: "1e3"}
|   annotations: {<<: *labels, script: "one\ntwo\n"}
| spec:
|   containers: [{name: main, image: lab, resources: {requests: {nvidia.com/gpu: "1"}, limits: {nvidia.com/gpu: "1"}}}]  # kept
|   volumes: [{name: keys, secret: {secretName: keys, defaultMode: 0755}}]
|   affinity:
|     nodeAffinity:
|       requiredDuringSchedulingIgnoredDuringExecution:
|         nodeSelectorTerms:
|         - matchExpressions: [{key: rack, operator: In, values: ["1"]}, {key: cloud.google.com/gke-accelerator, operator: In, values: [nvidia-l4, nvidia-tesla-t4]}, {key: cloud.google.com/gke-gpu-partition-size, operator: DoesNotExist}]
|         - matchFields: [{key: metadata.name, operator: In, values: [spare]}]
|           matchExpressions:
|           - key: cloud.google.com/gke-accelerator
|             operator: In
|             values: [nvidia-l4, nvidia-tesla-t4]
|           - key: cloud.google.com/gke-gpu-partition-size
|             operator: DoesNotExist
|   nodeSelector:
|     cloud.google.com/gke-gpu-sharing-strategy: time-sharing
|   tolerations:
|   - key: nvidia.com/gpu
|     operator: Exists
|     effect: NoSchedule

# Every kind moves, and a second run changes nothing.
$ gpuspec render --template kinds.yaml --platform generic -o json 2> /dev/null | grep -o 'NVIDIA-L4\|gke-accelerator' | uniq -c | tr -s ' '
|  23 NVIDIA-L4
$ gpuspec render --template kinds.yaml --allocator dra 2> /dev/null > kinds-dra.yaml
$ gpuspec render --template kinds-dra.yaml -o json | grep -o 'resourceClaimTemplateName\|"ResourceClaimTemplate"\|nvidia.com/gpu":' | sort | uniq -c | tr -s ' '
|  1 "ResourceClaimTemplate"
|  23 resourceClaimTemplateName
$ gpuspec render --template kinds-dra.yaml --allocator dra | cmp - kinds-dra.yaml

# A TrainJob has no pod spec, so the selection goes into a patch of its runtime.
$ gpuspec render --template - --gpu T4 <<'END'
> apiVersion: trainer.kubeflow.org/v1alpha1
> kind: TrainJob
> metadata: {name: train}
> spec:
>   runtimeRef:
>     name: torch
>   trainer:
>     numNodes: 2
> END
| apiVersion: trainer.kubeflow.org/v1alpha1
| kind: TrainJob
| metadata: {name: train}
| spec:
|   runtimeRef:
|     name: torch
|   trainer:
|     numNodes: 2
|     resourcesPerNode:
|       requests:
|         nvidia.com/gpu: "1"
|       limits:
|         nvidia.com/gpu: "1"
|   runtimePatches:
|   - manager: gpuspec/render
|     trainingRuntimeSpec:
|       template:
|         spec:
|           replicatedJobs:
|           - name: node
|             template:
|               spec:
|                 template:
|                   spec:
|                     nodeSelector:
|                       nvidia.com/gpu.product: Tesla-T4
|                     tolerations:
|                     - key: nvidia.com/gpu
|                       operator: Exists
|                       effect: NoSchedule

# AKS shows in its toleration. Where nothing shows the platform, --from names it.
$ gpuspec render --gpu T4 --platform aks --allocator hami --image app | gpuspec render --template - --allocator device-plugin | grep 'NC4as\|sku'
|   - key: sku
|             values: [Standard_NC4as_T4_v3, Standard_NC8as_T4_v3, Standard_NC16as_T4_v3,
$ gpuspec render --gpu T4 --platform gke --allocator hami --image app | gpuspec render --template - --allocator device-plugin --from gke | grep gke-accelerator
|     cloud.google.com/gke-accelerator: nvidia-tesla-t4

# An Argo step must not fall back on its workflow's old selector.
$ cat > workflow.yaml <<'END'
> apiVersion: argoproj.io/v1alpha1
> kind: Workflow
> metadata: {name: steps}
> spec:
>   nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}
>   templates: [{name: train, container: {image: app, resources: {limits: {nvidia.com/gpu: 1}}}}]
> END
$ gpuspec render --template workflow.yaml --platform eks | grep -o 'gke\|\[g6.xlarge'
| [g6.xlarge
$ gpuspec render --template workflow.yaml --platform eks --container main | grep -o 'nodeSelector: {[^}]*}'
| nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}
| nodeSelector: {kubernetes.io/os: linux}

# What stays, but may not hold on the new nodes.
$ sed 's|team: red|node.kubernetes.io/instance-type: x9.large, eks.amazonaws.com/nodegroup: a|; s/restartPolicy: Never/runtimeClassName: nvidia/' job.yaml | gpuspec render --template - --platform gke > /dev/null
! <stdin>:12:25: warning: Job/train: the runtime class nvidia stays, but the new nodes may not have it [unreadable-request]
!    12 |       runtimeClassName: nvidia
!       |                         ^
!   help: remove it unless the GPU Operator runs there
! <stdin>:13:22: warning: Job/train: the selector node.kubernetes.io/instance-type=x9.large stays, but gpuspec does not know what those machines have [unreadable-request]
!    13 |       nodeSelector: {node.kubernetes.io/instance-type: x9.large, eks.amazonaws.com/nodegroup: a, nvidia.com/gpu.product: NVIDIA-A100-SXM4-40G
!       |                      ^
!   help: remove it if the new nodes lack it, or the pod will wait for a node
! <stdin>:13:66: warning: Job/train: the selector eks.amazonaws.com/nodegroup=a stays, but only EKS sets that label [unreadable-request]
!    13 |       nodeSelector: {node.kubernetes.io/instance-type: x9.large, eks.amazonaws.com/nodegroup: a, nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB}
!       |                                                                  ^
!   help: remove it if the new nodes lack it, or the pod will wait for a node
$ printf 'apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: web, image: web}]}\n' | gpuspec render --template - --platform gke > /dev/null
! <stdin>:4:21: warning: Pod/web: the container has no accelerator key or claim to move, so it gets one device [unreadable-request]
!     4 | spec: {containers: [{name: web, image: web}]}
!       |                     ^
!   help: if that is meant, say so with --gpu, --quantity or --resource
$ sed 's|logs:1|&, resources: {limits: {nvidia.com/gpu: 1}}|' job.yaml | gpuspec render --template - --gpu T4 --container trainer > /dev/null
! <stdin>:15:9: warning: Job/train: the container logs keeps its request, but the pod now selects other nodes [unreadable-request]
!    15 |       - {name: logs, image: example.com/logs:1, resources: {limits: {nvidia.com/gpu: 1}}}
!       |         ^
!   help: leave --container out to move all its containers
$ gpuspec render --template - --gpu T4 --platform eks <<'END' | grep -o 'key: rack\|gke-accelerator'
> apiVersion: v1
> kind: Pod
> metadata: {name: lab}
> spec:
>   containers: [{name: main, image: lab}]
>   affinity:
>     nodeAffinity:
>       preferredDuringSchedulingIgnoredDuringExecution:
>       - {weight: 1, preference: {matchExpressions: [{key: cloud.google.com/gke-accelerator, operator: Exists}]}}
>       - {weight: 1, preference: {matchExpressions: [{key: rack, operator: Exists}]}}
> END
| key: rack
! <stdin>:9:9: warning: Pod/lab: this preference is about the old GPUs, so it is dropped [unreadable-request]
!     9 |       - {weight: 1, preference: {matchExpressions: [{key: cloud.google.com/gke-accelerator, operator: Exists}]}}
!       |         ^
!   help: add one for the new nodes if you need it

# A machine that the user chose stays for as long as it serves, and a TPU's topology sets the count.
$ sed 's|nvidia.com/gpu.product: [^}]*|node.kubernetes.io/instance-type: g5.12xlarge|' job.yaml > machine.yaml
$ gpuspec render --template machine.yaml --quantity 4 | grep 'g5\.'
|       nodeSelector: {team: red, node.kubernetes.io/instance-type: g5.12xlarge}
$ gpuspec render --template machine.yaml --quantity 8 | grep -o g5.48xlarge
| g5.48xlarge
| g5.48xlarge
! machine.yaml:13:33: warning: Job/train: the machines of node.kubernetes.io/instance-type=g5.12xlarge have too few GPUs, so the pod may now take any with that model [unreadable-request]
!    13 |       nodeSelector: {team: red, node.kubernetes.io/instance-type: g5.12xlarge}
!       |                                 ^
!   help: choose one with --machine
$ gpuspec render --template job.yaml --gpu V6E --partition 2x2 | grep 'tpu\|nvidia'
|       nodeSelector: {team: red, cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice, cloud.google.com/gke-tpu-topology: 2x2}
|           limits: {cpu: 2, google.com/tpu: 4}
|       - key: google.com/tpu

# Which container is meant.
$ sed 's|, nvidia.com/gpu: 2||' job.yaml > cpu.yaml
$ gpuspec render --template cpu.yaml --gpu T4
! cpu.yaml: error: no container asks for an accelerator yet, and there are several [ambiguous-target]
!   help: choose with --select Job/train --container logs or --select Job/train --container trainer
? 1
$ gpuspec render --template cpu.yaml --gpu T4 --container trainer | grep 'name: [lt]\|nvidia.com/gpu:'
| metadata: {name: train, namespace: research}
|       - {name: logs, image: example.com/logs:1}
|       - name: trainer
|           limits: {cpu: 2, nvidia.com/gpu: "1"}
|           requests: {nvidia.com/gpu: "1"}
$ gpuspec render --template job.yaml --gpu T4 --select job/trian
! job.yaml: error: no container of the template matches the choice [ambiguous-target]
!   help: choose with --select Job/train --container logs or --select Job/train --container trainer
? 1

# What the new target cannot express.
$ sed s/NVIDIA-A100-SXM4-40GB/NVIDIA-A10G/ job.yaml | gpuspec render --template - --platform gke
! <stdin>:13:21: error: Job/train: GKE has no A10G in the catalog [unavailable-hardware]
!    13 |       nodeSelector: {team: red, nvidia.com/gpu.product: NVIDIA-A10G}
!       |                     ^
!   help: it is on generic and eks; if GKE has it by now, name its machine with --machine, or give a snapshot; this was read from the template, and --gpu overrides it
? 1
$ sed s/NVIDIA-A100-SXM4-40GB/NVIDIA-RTX-9090/ job.yaml | gpuspec render --template - --platform gke
! <stdin>:13:33: error: Job/train: cannot read back the selector nvidia.com/gpu.product=NVIDIA-RTX-9090, so it cannot be carried over [unreadable-request]
!    13 |       nodeSelector: {team: red, nvidia.com/gpu.product: NVIDIA-RTX-9090}
!       |                                 ^
!   help: give the whole request with --gpu and its flags, or change the manifest
? 1
$ sed 's|cpu: 2|nvidia.com/gpumem: 4096|' job.yaml | gpuspec render --template - --allocator device-plugin
! <stdin>:19:39: error: Job/train: the device plugin cannot give a share of a GPU's memory [unsupported-request]
!    19 |           limits: {nvidia.com/gpumem: 4096, nvidia.com/gpu: 2}
!       |                                       ^
!   help: use --allocator hami or --allocator dra, or a MIG partition; this was read from the template, and --sharing none overrides it
? 1
$ sed "s/\.productName == .*/.architecture == 'Ampere'/" dra.yaml | gpuspec render --template - --allocator device-plugin
! <stdin>:21:27: error: Job/train: cannot read back the CEL selector 'device.attributes['gpu.nvidia.com'].architecture == 'Ampere'', so it cannot be carried over [unreadable-request]
!    21 |               expression: device.attributes['gpu.nvidia.com'].architecture == 'Ampere'
!       |                           ^
!   help: give the whole request with --gpu and its flags, or change the manifest
? 1
$ sed -n '/^apiVersion: batch/,$p' dra.yaml | gpuspec render --template - --allocator device-plugin
! <stdin>:22:9: error: Job/train: cannot read back a claim that is not in the input, so it cannot be carried over [unreadable-request]
!    22 |       - name: gpu
!       |         ^
!   help: give the whole request with --gpu and its flags, or change the manifest
? 1
$ gpuspec render --template workflow.yaml --allocator dra
! workflow.yaml:6:40: error: Workflow/steps: this Workflow has no place for claims, which DRA needs [unreadable-request]
!     6 |   templates: [{name: train, container: {image: app, resources: {limits: {nvidia.com/gpu: 1}}}}]
!       |                                        ^
!   help: choose another target or request, or change the object that supplies its pod spec
? 1
$ gpuspec render --gpu A100 --partition 1g.5gb --image app | gpuspec render --template - --gpu T4
! <stdin>:16:9: error: Pod/a100-40gb-1g-5gb: the T4 has no MIG, so it cannot be cut into 1g.5gb [profile-not-on-model]
!    16 |         nvidia.com/mig-1g.5gb: "1"
!       |         ^
!   help: ask for a whole GPU, share one by time-slicing, or use the A100-40GB or A800-40GB; this was read from the template, and --partition none overrides it
? 1
$ gpuspec render --template job.yaml --node-selector nvidia.com/gpu.product=Tesla-T4
! error: the node selector nvidia.com/gpu.product=Tesla-T4 contradicts the request, which needs nvidia.com/gpu.product=NVIDIA-A100-SXM4-40GB [conflicting-settings]
!   help: remove that selector, or ask for the hardware that it names
? 1
$ sed 's/restartPolicy: Never/tolerations: $TOLERATIONS/' job.yaml | gpuspec render --template - --gpu T4
! <stdin>:12:20: error: Job/train: tolerations is a string, not a list, so nothing can be added to it [unreadable-request]
!    12 |       tolerations: $TOLERATIONS
!       |                    ^
!   help: correct it, or expand the placeholder first
? 1

# Input that is no manifest yet.
$ printf 'apiVersion: v1\nkind: Pod\n{{- if .Values.gpu }}\nspec: {}\n{{- end }}\n' | gpuspec render --template - --gpu T4
! <stdin>:3:1: error: this is an unrendered template [unrendered-template]
!     3 | {{- if .Values.gpu }}
!       | ^
!   help: render it first and pipe the result in: helm template CHART | gpuspec ...
? 1
$ gpuspec render --template - --gpu T4
! <stdin>: error: the template has no workload [ambiguous-target]
!   help: give a file with a Pod, a Job or another workload
? 1
$ gpuspec render --template absent.yaml --gpu T4
! gpuspec: cannot read 'absent.yaml': No such file or directory
? 2
