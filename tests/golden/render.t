$ gpuspec render --gpu T4
| apiVersion: v1
| kind: Pod
| metadata:
|   name: t4
|   labels:
|     app.kubernetes.io/name: t4
| spec:
|   restartPolicy: Never
|   containers:
|   - name: main
|     image: nvidia/cuda:12.4.1-base-ubuntu22.04
|     command:
|     - nvidia-smi
|     resources:
|       requests:
|         nvidia.com/gpu: "1"
|       limits:
|         nvidia.com/gpu: "1"
|   nodeSelector:
|     nvidia.com/gpu.product: Tesla-T4
|   tolerations:
|   - key: nvidia.com/gpu
|     operator: Exists
|     effect: NoSchedule
! note: no image was given, so this is a smoke test that runs nvidia-smi in nvidia/cuda:12.4.1-base-ubuntu22.04 [assumption]
!   help: add --image IMAGE to run your own
$ gpuspec render --gpu H100:8 --kind job --replicas 2 --name train -n ml --image example.com/train:1 \
>   --cpu 8:16 --memory 64Gi --disk 100Gi --shm 8Gi --device vpc.amazonaws.com/efa=4 --platform eks \
>   --env A=on --env B=1e3 --env-from secret/keys --label team=0755 --annotation note='a: b' --port 29500 \
>   --volume data:/data:ro --toleration spot=true:NoSchedule --node-selector zone=a --service-account trainer \
>   --runtime-class nvidia --arg --lr=1 --arg '[a,b]' --arg= -- python train.py
| apiVersion: v1
| kind: Service
| metadata:
|   name: train
|   namespace: ml
|   labels:
|     app.kubernetes.io/name: train
|     team: "0755"
| spec:
|   clusterIP: None
|   publishNotReadyAddresses: true
|   selector:
|     app.kubernetes.io/name: train
| ---
| apiVersion: batch/v1
| kind: Job
| metadata:
|   name: train
|   namespace: ml
|   labels:
|     app.kubernetes.io/name: train
|     team: "0755"
|   annotations:
|     note: "a: b"
| spec:
|   completionMode: Indexed
|   completions: 2
|   parallelism: 2
|   backoffLimit: 0
|   template:
|     metadata:
|       labels:
|         app.kubernetes.io/name: train
|         team: "0755"
|       annotations:
|         note: "a: b"
|     spec:
|       restartPolicy: Never
|       subdomain: train
|       serviceAccountName: trainer
|       runtimeClassName: nvidia
|       containers:
|       - name: main
|         image: example.com/train:1
|         command:
|         - python
|         - train.py
|         args:
|         - --lr=1
|         - "[a,b]"
|         - ""
|         ports:
|         - containerPort: 29500
|         envFrom:
|         - secretRef:
|             name: keys
|         env:
|         - name: A
|           value: "on"
|         - name: B
|           value: "1e3"
|         resources:
|           requests:
|             cpu: "8"
|             memory: 64Gi
|             ephemeral-storage: 100Gi
|             nvidia.com/gpu: "8"
|             vpc.amazonaws.com/efa: "4"
|           limits:
|             cpu: "16"
|             memory: 64Gi
|             ephemeral-storage: 100Gi
|             nvidia.com/gpu: "8"
|             vpc.amazonaws.com/efa: "4"
|         volumeMounts:
|         - name: data
|           mountPath: /data
|           readOnly: true
|         - name: shm
|           mountPath: /dev/shm
|       volumes:
|       - name: data
|         persistentVolumeClaim:
|           claimName: data
|       - name: shm
|         emptyDir:
|           medium: Memory
|           sizeLimit: 8Gi
|       nodeSelector:
|         zone: a
|       affinity:
|         nodeAffinity:
|           requiredDuringSchedulingIgnoredDuringExecution:
|             nodeSelectorTerms:
|             - matchExpressions:
|               - key: node.kubernetes.io/instance-type
|                 operator: In
|                 values: [p5.4xlarge, p5.48xlarge, ml.p5.4xlarge, ml.p5.48xlarge]
|               - key: nvidia.com/gpu.sharing-strategy
|                 operator: NotIn
|                 values: [time-slicing, mps]
|               - key: nvidia.com/gpu.product
|                 operator: NotIn
|                 values: [NVIDIA-H100-80GB-HBM3-MIG-1g.10gb, NVIDIA-H100-80GB-HBM3-MIG-1g.10gb.me,
|                   NVIDIA-H100-80GB-HBM3-MIG-1g.20gb, NVIDIA-H100-80GB-HBM3-MIG-2g.20gb,
|                   NVIDIA-H100-80GB-HBM3-MIG-3g.40gb, NVIDIA-H100-80GB-HBM3-MIG-4g.40gb,
|                   NVIDIA-H100-80GB-HBM3-MIG-7g.80gb, NVIDIA-H100-PCIe-MIG-1g.10gb,
|                   NVIDIA-H100-PCIe-MIG-1g.10gb.me, NVIDIA-H100-PCIe-MIG-1g.20gb,
|                   NVIDIA-H100-PCIe-MIG-2g.20gb, NVIDIA-H100-PCIe-MIG-3g.40gb,
|                   NVIDIA-H100-PCIe-MIG-4g.40gb, NVIDIA-H100-PCIe-MIG-7g.80gb]
|       tolerations:
|       - key: nvidia.com/gpu
|         operator: Exists
|         effect: NoSchedule
|       - key: spot
|         operator: Equal
|         value: "true"
|         effect: NoSchedule
$ gpuspec render --gpu L4 --kind deployment --platform gke --image example.com/serve:1
| apiVersion: apps/v1
| kind: Deployment
| metadata:
|   name: l4
|   labels:
|     app.kubernetes.io/name: l4
| spec:
|   replicas: 1
|   selector:
|     matchLabels:
|       app.kubernetes.io/name: l4
|   strategy:
|     type: RollingUpdate
|     rollingUpdate:
|       maxSurge: 0
|       maxUnavailable: 1
|   template:
|     metadata:
|       labels:
|         app.kubernetes.io/name: l4
|     spec:
|       containers:
|       - name: main
|         image: example.com/serve:1
|         resources:
|           requests:
|             nvidia.com/gpu: "1"
|           limits:
|             nvidia.com/gpu: "1"
|       nodeSelector:
|         cloud.google.com/gke-accelerator: nvidia-l4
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
$ gpuspec render --gpu A10 --platform aks --image i -o json
| {
|   "apiVersion": "v1",
|   "kind": "Pod",
|   "metadata": {
|     "name": "a10",
|     "labels": {
|       "app.kubernetes.io/name": "a10"
|     }
|   },
|   "spec": {
|     "restartPolicy": "Never",
|     "containers": [
|       {
|         "name": "main",
|         "image": "i",
|         "resources": {
|           "requests": {
|             "nvidia.com/gpu": "1"
|           },
|           "limits": {
|             "nvidia.com/gpu": "1"
|           }
|         }
|       }
|     ],
|     "affinity": {
|       "nodeAffinity": {
|         "requiredDuringSchedulingIgnoredDuringExecution": {
|           "nodeSelectorTerms": [
|             {
|               "matchExpressions": [
|                 {
|                   "key": "node.kubernetes.io/instance-type",
|                   "operator": "In",
|                   "values": [
|                     "Standard_NV36ads_A10_v5",
|                     "Standard_NV36adms_A10_v5",
|                     "Standard_NV72ads_A10_v5",
|                     "Standard_NC8ads_A10_v4",
|                     "Standard_NC16ads_A10_v4",
|                     "Standard_NC32ads_A10_v4"
|                   ]
|                 },
|                 {
|                   "key": "nvidia.com/gpu.sharing-strategy",
|                   "operator": "NotIn",
|                   "values": [
|                     "time-slicing",
|                     "mps"
|                   ]
|                 }
|               ]
|             }
|           ]
|         }
|       }
|     },
|     "tolerations": [
|       {
|         "key": "nvidia.com/gpu",
|         "operator": "Exists",
|         "effect": "NoSchedule"
|       },
|       {
|         "key": "sku",
|         "operator": "Equal",
|         "value": "gpu",
|         "effect": "NoSchedule"
|       }
|     ]
|   }
| }
$ gpuspec render --gpu v6e --partition 4x4 --kind job --image i | grep -E 'tpu|parallelism'
|   name: tpu-v6e-4x4
|     app.kubernetes.io/name: tpu-v6e-4x4
|     app.kubernetes.io/name: tpu-v6e-4x4
|   name: tpu-v6e-4x4
|     app.kubernetes.io/name: tpu-v6e-4x4
|   parallelism: 4
|         app.kubernetes.io/name: tpu-v6e-4x4
|       subdomain: tpu-v6e-4x4
|             google.com/tpu: "4"
|             google.com/tpu: "4"
|         cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
|         cloud.google.com/gke-tpu-topology: 4x4
|       - key: google.com/tpu
$ gpuspec render --gpu v6e --partition 4x4 --image i
! error: a 4x4 TPU-v6e has 4 hosts, so it needs a Job with one replica for each [conflicting-settings]
!   help: use --kind job with --replicas 4
? 1
$ gpuspec render --gpu T4 --replicas 2 --max-nodes 2 --volume data --toleration a:Never
! error: --max-nodes describes a pool, not a workload [conflicting-settings]
!   help: leave it out, or choose a pool kind such as --kind node-pool
! error: 'Never' in --toleration is no effect of a taint [invalid-setting]
!   help: use NoSchedule, PreferNoSchedule or NoExecute
! error: --volume 'data' is not PVC:PATH[:ro] [invalid-setting]
!   help: name a claim and an absolute path, as in datasets:/data:ro
? 1
$ gpuspec render --gpu T4 --node-selector nvidia.com/gpu.product=NVIDIA-L4
! error: the node selector nvidia.com/gpu.product=NVIDIA-L4 contradicts the request, which needs nvidia.com/gpu.product=Tesla-T4 [conflicting-settings]
!   help: remove that selector, or ask for the hardware that it names
? 1

# A flag's value is never taken for a flag, the separator or a command.
$ gpuspec render --image i --arg --name= --arg --help --arg= --arg x | sed -n '/args:/,/resources:/p'
|     args:
|     - --name=
|     - --help
|     - ""
|     - x
|     resources:
$ gpuspec render --image i --arg -- --arg --arg -- run --name= | sed -n '/command:/,/resources:/p'
|     command:
|     - run
|     - --name=
|     args:
|     - --
|     - --arg
|     resources:
$ gpuspec render --image i --stdin-name -- --name a | grep '^  name:'
|   name: a
$ gpuspec --name validate -n resolve render --image i | grep -E '^  name(space)?:'
|   name: validate
|   namespace: resolve
$ gpuspec --stdin-name render resolve
| nvidia.com/gpu
$ gpuspec __complete render --arg -- --platform g
| generic
| gke
$ gpuspec __complete render --arg --platform --ima | cut -f1
| --image

# Only the last value of a repeated flag is checked, and --help wins over a complaint.
$ gpuspec render --image i -o xml -o json --jobs 0 --jobs 1000 | head -n 1
| {
$ gpuspec render -o json -o xml
! gpuspec: --output takes yaml, json, diff, hcl, tfvars, gcloud or az, not 'xml'
? 2
$ gpuspec render --color=
! gpuspec: --color takes auto, always or never, not ''
? 2
$ gpuspec render -j 0
! gpuspec: --jobs takes a whole number from 1 on, not '0'
? 2
$ gpuspec render -o xml --help | head -n 1
| Usage: gpuspec render [FLAG...] [-- COMMAND...]

# Sharing.
$ gpuspec render --gpu L4 --platform gke --sharing mps --max-clients 4 --image i
| apiVersion: v1
| kind: Pod
| metadata:
|   name: l4
|   labels:
|     app.kubernetes.io/name: l4
| spec:
|   restartPolicy: Never
|   hostIPC: true
|   containers:
|   - name: main
|     image: i
|     resources:
|       requests:
|         nvidia.com/gpu: "1"
|       limits:
|         nvidia.com/gpu: "1"
|   nodeSelector:
|     cloud.google.com/gke-accelerator: nvidia-l4
|     cloud.google.com/gke-gpu-sharing-strategy: mps
|     cloud.google.com/gke-max-shared-clients-per-gpu: "4"
|   affinity:
|     nodeAffinity:
|       requiredDuringSchedulingIgnoredDuringExecution:
|         nodeSelectorTerms:
|         - matchExpressions:
|           - key: cloud.google.com/gke-gpu-partition-size
|             operator: DoesNotExist
|   tolerations:
|   - key: nvidia.com/gpu
|     operator: Exists
|     effect: NoSchedule
$ gpuspec render --gpu A100:2 --partition 1g.5gb --sharing time-slicing --distinct --allocator dra --image i
| apiVersion: resource.k8s.io/v1
| kind: ResourceClaimTemplate
| metadata:
|   name: a100-40gb-1g-5gb-cda6ad29
| spec:
|   spec:
|     devices:
|       requests:
|       - name: gpu
|         exactly:
|           deviceClassName: mig.nvidia.com
|           count: 2
|           selectors:
|           - cel:
|               expression: device.attributes['gpu.nvidia.com'].productName in ['NVIDIA A100-SXM4-40GB', 'NVIDIA A100-PCIE-40GB', 'NVIDIA A100-PG509-200']
|           - cel:
|               expression: device.attributes['gpu.nvidia.com'].profile == '1g.5gb'
|           capacity:
|             requests:
|               shares: "1"
|       constraints:
|       - distinctAttribute: gpu.nvidia.com/parentUUID
| ---
| apiVersion: v1
| kind: Pod
| metadata:
|   name: a100-40gb-1g-5gb
|   labels:
|     app.kubernetes.io/name: a100-40gb-1g-5gb
| spec:
|   restartPolicy: Never
|   containers:
|   - name: main
|     image: i
|     resources:
|       claims:
|       - name: gpu
|   resourceClaims:
|   - name: gpu
|     resourceClaimTemplateName: a100-40gb-1g-5gb-cda6ad29
|   tolerations:
|   - key: nvidia.com/gpu
|     operator: Exists
|     effect: NoSchedule
! warning: the scheduler of Kubernetes 1.34.3 accepts distinctAttribute, but still takes several partitions from one GPU [unconfirmed-setting]
!   help: check it on your release, or ask for shares of whole GPUs with --gpu-memory
$ gpuspec resolve --gpu T4 --sharing mps --gpu-cores 25 --gpu-memory 4Gi --allocator dra --kube-version 1.32 -o yaml | sed -n '/^claim/,$p'
| claim:
|   devices:
|     requests:
|     - name: gpu
|       deviceClassName: gpu.nvidia.com
|       selectors:
|       - cel:
|           expression: device.attributes['gpu.nvidia.com'].productName == 'Tesla T4'
|       - cel:
|           expression: "!('shares' in device.capacity['gpu.nvidia.com'])"
|       - cel:
|           expression: "!has(dyn(device).allowMultipleAllocations) || !dyn(device).allowMultipleAllocations"
|     config:
|     - opaque:
|         driver: gpu.nvidia.com
|         parameters:
|           apiVersion: resource.nvidia.com/v1beta1
|           kind: GpuConfig
|           sharing:
|             strategy: MPS
|             mpsConfig:
|               defaultActiveThreadPercentage: 25
|               defaultPinnedDeviceMemoryLimit: 4Gi
| resource: null
$ gpuspec resolve --gpu T4:2 --sharing time-slicing
| nvidia.com/gpu
! warning: the 2 shared devices may all be one GPU [shared-replicas-as-gpus]
!   help: for different GPUs use 'gpuspec render --gpu T4:2 --sharing time-slicing --distinct --allocator dra' or 'gpuspec render --gpu T4:2 --sharing time-slicing --max-clients 2 --distinct --allocator hami'
$ gpuspec resolve --gpu T4:2 --sharing time-slicing --distinct
! error: the device plugin cannot guarantee 2 different GPUs: it may take all the shared replicas from one card [unsupported-request]
!   help: use 'gpuspec render --gpu T4:2 --sharing time-slicing --distinct --allocator dra' or 'gpuspec render --gpu T4:2 --sharing time-slicing --max-clients 2 --distinct --allocator hami'
? 1
$ gpuspec resolve --gpu T4:2 --sharing time-slicing --platform gke
! error: GKE's time-sharing gives a container exactly one device, and the node refuses a pod that asks for more [refused-device-count]
!   help: ask for 1, or for different GPUs use 'gpuspec render --gpu T4:2 --sharing time-slicing --distinct --allocator dra' or 'gpuspec render --gpu T4:2 --sharing time-slicing --max-clients 2 --distinct --allocator hami'
? 1
$ gpuspec resolve --gpu A100 --partition 1g.5gb --sharing mps
! error: NVIDIA's device plugin cannot use MPS on MIG partitions [unsupported-request]
!   help: use --sharing time-slicing, which works with MIG
? 1
$ gpuspec resolve --gpu V100 --sharing mps --max-clients 17
! error: 17 clients are over the limit of 16 for MPS on the V100 [unsupported-request]
!   help: use --max-clients 16
? 1
$ gpuspec resolve --gpu T4 --gpu-memory 8Gi
! error: the device plugin cannot give a share of a GPU's memory [unsupported-request]
!   help: use --allocator hami or --allocator dra, or a MIG partition
? 1
$ gpuspec resolve --gpu T4 --sharing time-slicing --allocator hami
! error: under HAMi a container without a share takes the whole card [unsupported-request]
!   help: add --max-clients N or --gpu-memory
? 1
$ gpuspec resolve --gpu T4 --gpu-memory 8Gi --allocator dra --kube-version 1.33
! error: a share of a device needs Kubernetes 1.34, not 1.33 [unsupported-request]
!   help: upgrade the cluster, or use --allocator device-plugin or --allocator hami
? 1
