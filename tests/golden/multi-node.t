# Kubernetes 1.34 accepted each of these with --validate=strict, under the CRD of its project.
$ gpuspec render --kind jobset --name t --gpu L4:2 --nodes 2 --no-guards --image i --queue volcano/q -- torchrun t.py
| apiVersion: jobset.x-k8s.io/v1alpha2
| kind: JobSet
| metadata:
|   name: t
|   labels:
|     app.kubernetes.io/name: t
| spec:
|   replicatedJobs:
|   - name: node
|     replicas: 1
|     template:
|       metadata:
|         annotations:
|           scheduling.volcano.sh/group-min-member: "2"
|       spec:
|         completionMode: Indexed
|         completions: 2
|         parallelism: 2
|         backoffLimit: 0
|         template:
|           metadata:
|             labels:
|               app.kubernetes.io/name: t
|             annotations:
|               scheduling.volcano.sh/queue-name: q
|           spec:
|             restartPolicy: Never
|             schedulerName: volcano
|             containers:
|             - name: main
|               image: i
|               command:
|               - torchrun
|               - t.py
|               ports:
|               - containerPort: 29500
|               env:
|               - name: PET_NNODES
|                 value: "2"
|               - name: PET_NPROC_PER_NODE
|                 value: "2"
|               - name: PET_NODE_RANK
|                 valueFrom:
|                   fieldRef:
|                     fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
|               - name: PET_MASTER_ADDR
|                 value: t-node-0-0.t
|               - name: PET_MASTER_PORT
|                 value: "29500"
|               resources:
|                 requests:
|                   nvidia.com/gpu: "2"
|                 limits:
|                   nvidia.com/gpu: "2"
|               volumeMounts:
|               - name: shm
|                 mountPath: /dev/shm
|             volumes:
|             - name: shm
|               emptyDir:
|                 medium: Memory
|             nodeSelector:
|               nvidia.com/gpu.product: NVIDIA-L4
|             tolerations:
|             - key: nvidia.com/gpu
|               operator: Exists
|               effect: NoSchedule
! note: the pods will talk over plain TCP, since gpuspec does not know the network of these nodes [assumption]
!   help: if they have a faster one, such as InfiniBand, RoCE or EFA, add its devices with --device KEY=N
$ gpuspec render --kind lws --name t --gpu L4:2 --nodes 2 --no-guards --image i --replicas 3 --queue q
| apiVersion: leaderworkerset.x-k8s.io/v1
| kind: LeaderWorkerSet
| metadata:
|   name: t
|   labels:
|     app.kubernetes.io/name: t
|     kueue.x-k8s.io/queue-name: q
| spec:
|   replicas: 3
|   leaderWorkerTemplate:
|     size: 2
|     workerTemplate:
|       metadata:
|         labels:
|           app.kubernetes.io/name: t
|       spec:
|         containers:
|         - name: main
|           image: i
|           ports:
|           - containerPort: 29500
|           env:
|           - name: PET_NNODES
|             value: "2"
|           - name: PET_NPROC_PER_NODE
|             value: "2"
|           - name: PET_NODE_RANK
|             value: $(LWS_WORKER_INDEX)
|           - name: PET_MASTER_ADDR
|             value: $(LWS_LEADER_ADDRESS)
|           - name: PET_MASTER_PORT
|             value: "29500"
|           resources:
|             requests:
|               nvidia.com/gpu: "2"
|             limits:
|               nvidia.com/gpu: "2"
|           volumeMounts:
|           - name: shm
|             mountPath: /dev/shm
|         volumes:
|         - name: shm
|           emptyDir:
|             medium: Memory
|         nodeSelector:
|           nvidia.com/gpu.product: NVIDIA-L4
|         tolerations:
|         - key: nvidia.com/gpu
|           operator: Exists
|           effect: NoSchedule
! note: the pods will talk over plain TCP, since gpuspec does not know the network of these nodes [assumption]
!   help: if they have a faster one, such as InfiniBand, RoCE or EFA, add its devices with --device KEY=N
$ gpuspec render --kind raycluster --name t --gpu L4:2 --nodes 2 --no-guards --image i --allocator dra --cpu 8
| apiVersion: resource.k8s.io/v1
| kind: ResourceClaimTemplate
| metadata:
|   name: t-5b2625f8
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
|               expression: device.attributes['gpu.nvidia.com'].productName == 'NVIDIA L4'
| ---
| apiVersion: ray.io/v1
| kind: RayCluster
| metadata:
|   name: t
|   labels:
|     app.kubernetes.io/name: t
| spec:
|   headGroupSpec:
|     rayStartParams:
|       num-cpus: "0"
|     template:
|       metadata:
|         labels:
|           app.kubernetes.io/name: t
|       spec:
|         containers:
|         - name: main
|           image: i
|         tolerations:
|         - key: nvidia.com/gpu
|           operator: Exists
|           effect: NoSchedule
|   workerGroupSpecs:
|   - groupName: workers
|     replicas: 2
|     minReplicas: 2
|     maxReplicas: 2
|     rayStartParams:
|       num-gpus: "2"
|     template:
|       metadata:
|         labels:
|           app.kubernetes.io/name: t
|       spec:
|         containers:
|         - name: main
|           image: i
|           resources:
|             requests:
|               cpu: "8"
|             limits:
|               cpu: "8"
|             claims:
|             - name: gpu
|         resourceClaims:
|         - name: gpu
|           resourceClaimTemplateName: t-5b2625f8
|         tolerations:
|         - key: nvidia.com/gpu
|           operator: Exists
|           effect: NoSchedule
! note: the pods will talk over plain TCP, since gpuspec does not know the network of these nodes [assumption]
!   help: if they have a faster one, such as InfiniBand, RoCE or EFA, add its devices with --device KEY=N
$ gpuspec render --kind pytorchjob --name t --gpu L4:2 --nodes 3 --no-guards --image i --queue volcano/q --explain
| apiVersion: kubeflow.org/v1
| kind: PyTorchJob
| metadata:
|   name: t
|   labels:
|     app.kubernetes.io/name: t
| spec:
|   nprocPerNode: "2"
|   pytorchReplicaSpecs:
|     Master:
|       replicas: 1
|       restartPolicy: Never
|       template:
|         metadata:
|           labels:
|             app.kubernetes.io/name: t
|         spec:
|           schedulerName: volcano
|           containers:
|           - name: pytorch
|             image: i
|             resources:
|               requests:
|                 nvidia.com/gpu: "2"
|               limits:
|                 nvidia.com/gpu: "2"
|             volumeMounts:
|             - name: shm
|               mountPath: /dev/shm
|           volumes:
|           - name: shm
|             emptyDir:
|               medium: Memory
|           nodeSelector:
|             nvidia.com/gpu.product: NVIDIA-L4
|           tolerations:
|           - key: nvidia.com/gpu
|             operator: Exists
|             effect: NoSchedule
|     Worker:
|       replicas: 2
|       restartPolicy: Never
|       template:
|         metadata:
|           labels:
|             app.kubernetes.io/name: t
|         spec:
|           schedulerName: volcano
|           containers:
|           - name: pytorch
|             image: i
|             resources:
|               requests:
|                 nvidia.com/gpu: "2"
|               limits:
|                 nvidia.com/gpu: "2"
|             volumeMounts:
|             - name: shm
|               mountPath: /dev/shm
|           volumes:
|           - name: shm
|             emptyDir:
|               medium: Memory
|           nodeSelector:
|             nvidia.com/gpu.product: NVIDIA-L4
|           tolerations:
|           - key: nvidia.com/gpu
|             operator: Exists
|             effect: NoSchedule
|   runPolicy:
|     schedulingPolicy:
|       queue: q
! target: platform generic, allocator device-plugin
! 1. explicit key: none given
! 2. partition: none given
! 3. default key: none set
! 4. platform: nvidia.com/gpu
! assumes GPU Feature Discovery labels the nodes
! assumes the nodes have no taint but nvidia.com/gpu
! peers: 3 pods; a command can use each of these variables, which the controller sets, as $(NAME)
! peers: PET_NNODES=3
! peers: PET_NPROC_PER_NODE=2
! peers: PET_NODE_RANK=0 to 2
! peers: PET_MASTER_ADDR=t-master-0
! peers: PET_MASTER_PORT=23456
! note: the pods will talk over plain TCP, since gpuspec does not know the network of these nodes [assumption]
!   help: if they have a faster one, such as InfiniBand, RoCE or EFA, add its devices with --device KEY=N
$ gpuspec render --kind trainjob --name t --gpu L4:2 --nodes 2 --no-guards --image i --queue q --env A=b \
>   --service-account s -- torchrun t.py
| apiVersion: trainer.kubeflow.org/v1alpha1
| kind: TrainJob
| metadata:
|   name: t
|   labels:
|     app.kubernetes.io/name: t
|     kueue.x-k8s.io/queue-name: q
| spec:
|   runtimeRef:
|     name: torch-distributed
|   trainer:
|     image: i
|     command:
|     - torchrun
|     - t.py
|     env:
|     - name: A
|       value: b
|     numNodes: 2
|     numProcPerNode: 2
|     resourcesPerNode:
|       requests:
|         nvidia.com/gpu: "2"
|       limits:
|         nvidia.com/gpu: "2"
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
|                   metadata:
|                     labels:
|                       app.kubernetes.io/name: t
|                   spec:
|                     serviceAccountName: s
|                     containers:
|                     - name: node
|                       volumeMounts:
|                       - name: shm
|                         mountPath: /dev/shm
|                     volumes:
|                     - name: shm
|                       emptyDir:
|                         medium: Memory
|                     nodeSelector:
|                       nvidia.com/gpu.product: NVIDIA-L4
|                     tolerations:
|                     - key: nvidia.com/gpu
|                       operator: Exists
|                       effect: NoSchedule
! note: the pods will talk over plain TCP, since gpuspec does not know the network of these nodes [assumption]
!   help: if they have a faster one, such as InfiniBand, RoCE or EFA, add its devices with --device KEY=N
$ gpuspec render --name t --gpu GB200:4 --nodes 2 --no-guards --image i --platform eks --zone us-east-1a -n ml
| apiVersion: resource.nvidia.com/v1beta1
| kind: ComputeDomain
| metadata:
|   name: t
|   namespace: ml
|   labels:
|     app.kubernetes.io/name: t
| spec:
|   numNodes: 0
|   channel:
|     resourceClaimTemplate:
|       name: t-channel
| ---
| apiVersion: v1
| kind: Service
| metadata:
|   name: t
|   namespace: ml
|   labels:
|     app.kubernetes.io/name: t
| spec:
|   clusterIP: None
|   publishNotReadyAddresses: true
|   selector:
|     app.kubernetes.io/name: t
| ---
| apiVersion: batch/v1
| kind: Job
| metadata:
|   name: t
|   namespace: ml
|   labels:
|     app.kubernetes.io/name: t
| spec:
|   completionMode: Indexed
|   completions: 2
|   parallelism: 2
|   backoffLimit: 0
|   template:
|     metadata:
|       labels:
|         app.kubernetes.io/name: t
|     spec:
|       restartPolicy: Never
|       subdomain: t
|       containers:
|       - name: main
|         image: i
|         ports:
|         - containerPort: 29500
|         env:
|         - name: PET_NNODES
|           value: "2"
|         - name: PET_NPROC_PER_NODE
|           value: "4"
|         - name: PET_NODE_RANK
|           valueFrom:
|             fieldRef:
|               fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
|         - name: PET_MASTER_ADDR
|           value: t-0.t
|         - name: PET_MASTER_PORT
|           value: "29500"
|         resources:
|           requests:
|             nvidia.com/gpu: "4"
|             vpc.amazonaws.com/efa: "16"
|           limits:
|             nvidia.com/gpu: "4"
|             vpc.amazonaws.com/efa: "16"
|           claims:
|           - name: compute-domain-channel
|         volumeMounts:
|         - name: shm
|           mountPath: /dev/shm
|       resourceClaims:
|       - name: compute-domain-channel
|         resourceClaimTemplateName: t-channel
|       volumes:
|       - name: shm
|         emptyDir:
|           medium: Memory
|       nodeSelector:
|         topology.kubernetes.io/zone: us-east-1a
|       affinity:
|         nodeAffinity:
|           requiredDuringSchedulingIgnoredDuringExecution:
|             nodeSelectorTerms:
|             - matchExpressions:
|               - key: node.kubernetes.io/instance-type
|                 operator: In
|                 values: [p6e-gb200.36xlarge, ml.p6e-gb200.36xlarge]
|         podAffinity:
|           preferredDuringSchedulingIgnoredDuringExecution:
|           - weight: 100
|             podAffinityTerm:
|               labelSelector:
|                 matchLabels:
|                   app.kubernetes.io/name: t
|               topologyKey: nvidia.com/gpu.clique
|       tolerations:
|       - key: nvidia.com/gpu
|         operator: Exists
|         effect: NoSchedule
$ gpuspec render --kind pytorchjob --name t --gpu v6e --partition 4x4 --image i
| apiVersion: kubeflow.org/v1
| kind: PyTorchJob
| metadata:
|   name: t
|   labels:
|     app.kubernetes.io/name: t
| spec:
|   nprocPerNode: "4"
|   pytorchReplicaSpecs:
|     Master:
|       replicas: 1
|       restartPolicy: Never
|       template:
|         metadata:
|           labels:
|             app.kubernetes.io/name: t
|         spec:
|           containers:
|           - name: pytorch
|             image: i
|             resources:
|               requests:
|                 google.com/tpu: "4"
|               limits:
|                 google.com/tpu: "4"
|             volumeMounts:
|             - name: shm
|               mountPath: /dev/shm
|             env:
|             - name: TPU_WORKER_ID
|               value: "3"
|             - name: TPU_WORKER_HOSTNAMES
|               value: t-worker-0,t-worker-1,t-worker-2,t-master-0
|           volumes:
|           - name: shm
|             emptyDir:
|               medium: Memory
|           nodeSelector:
|             cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
|             cloud.google.com/gke-tpu-topology: 4x4
|           tolerations:
|           - key: google.com/tpu
|             operator: Exists
|             effect: NoSchedule
|     Worker:
|       replicas: 3
|       restartPolicy: Never
|       template:
|         metadata:
|           labels:
|             app.kubernetes.io/name: t
|         spec:
|           containers:
|           - name: pytorch
|             image: i
|             resources:
|               requests:
|                 google.com/tpu: "4"
|               limits:
|                 google.com/tpu: "4"
|             volumeMounts:
|             - name: shm
|               mountPath: /dev/shm
|             env:
|             - name: TPU_WORKER_ID
|               valueFrom:
|                 fieldRef:
|                   fieldPath: metadata.labels['training.kubeflow.org/replica-index']
|             - name: TPU_WORKER_HOSTNAMES
|               value: t-worker-0,t-worker-1,t-worker-2,t-master-0
|           volumes:
|           - name: shm
|             emptyDir:
|               medium: Memory
|           nodeSelector:
|             cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
|             cloud.google.com/gke-tpu-topology: 4x4
|           tolerations:
|           - key: google.com/tpu
|             operator: Exists
|             effect: NoSchedule
$ gpuspec render --kind raycluster --name t --gpu v6e --partition 4x4 --nodes 4 --image i
| apiVersion: ray.io/v1
| kind: RayCluster
| metadata:
|   name: t
|   labels:
|     app.kubernetes.io/name: t
| spec:
|   headGroupSpec:
|     rayStartParams:
|       num-cpus: "0"
|     template:
|       metadata:
|         labels:
|           app.kubernetes.io/name: t
|       spec:
|         containers:
|         - name: main
|           image: i
|         tolerations:
|         - key: google.com/tpu
|           operator: Exists
|           effect: NoSchedule
|   workerGroupSpecs:
|   - groupName: workers
|     replicas: 1
|     minReplicas: 1
|     maxReplicas: 1
|     numOfHosts: 4
|     rayStartParams: {}
|     template:
|       metadata:
|         labels:
|           app.kubernetes.io/name: t
|       spec:
|         containers:
|         - name: main
|           image: i
|           resources:
|             requests:
|               google.com/tpu: "4"
|             limits:
|               google.com/tpu: "4"
|         nodeSelector:
|           cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
|           cloud.google.com/gke-tpu-topology: 4x4
|         tolerations:
|         - key: google.com/tpu
|           operator: Exists
|           effect: NoSchedule
$ gpuspec render --kind lws --name t --gpu v6e --partition 4x4 --image i | grep -B1 exclusive
|   annotations:
|     leaderworkerset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool
$ gpuspec render --kind jobset --name t --gpu v6e --partition 4x4 --image i | grep -B1 exclusive
|   annotations:
|     alpha.jobset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool

# What cannot work as one is refused, with the nearest thing that does.
$ cat > bad.yaml <<END
> apiVersion: gpuspec/v1
> workloads:
> - {name: a, image: i, nodes: 2, kind: pod}
> - {name: b, image: i, nodes: 2, kind: deployment}
> - {name: c, image: i, nodes: 2, replicas: 2}
> - {name: d, image: i, kind: jobset, replicas: 2}
> - {name: e, image: i, nodes: 2, gpu: T4, sharing: time-slicing}
> - {name: f, image: i, nodes: 2, gpu: T4, allocator: hami, gpuMemory: 4Gi}
> - {name: g, image: i, nodes: 8, gpu: v6e, partition: 4x4}
> - {name: h, image: i, nodes: 0}
> - {name: 1i, image: i, nodes: 2}
> - {name: j, image: i, nodes: 2, kind: trainjob, env: {PET_NNODES: 2}}
> - {name: k, image: i, nodes: 2, kind: trainjob, allocator: dra, ports: [80]}
> - {name: l, image: i, nodes: 2, fabric: efa}
> - {name: m, image: i, spot: true}
> - {name: n1, image: i, platform: aks, zones: [1]}
> - {name: o, image: i, zones: [a], nodeSelector: {topology.kubernetes.io/zone: b}}
> - {name: p, image: i, secretEnv: {TOKEN: hf_abcdef}}
> - {name: q, image: i, secretEnv: {TOKEN: hf/token}, env: {TOKEN: a}}
> - {name: r, image: i, machine: p5en.48xlarge, devices: {vpc.amazonaws.com/efa: 32}}
> - {name: s, image: i, memory: 8Gi, shm: 16Gi}
> - {name: t, image: i, kind: raycluster, command: [python, t.py]}
> END
$ gpuspec render -f bad.yaml 2>&1 | grep -v '^ *[0-9]* |'
| bad.yaml:3:30: error: Workload/a: a Pod has no peers to work with [conflicting-settings]
|   help: use kind: job
| bad.yaml:4:30: error: Workload/b: a Deployment has no peers to work with [conflicting-settings]
|   help: use kind: lws for a server that spans nodes, or replicas: 2 for independent pods
| bad.yaml:5:43: error: Workload/c: a Job is a single group of pods, and its size is given by nodes [conflicting-settings]
|   help: leave replicas out, or use kind: lws for several groups
| bad.yaml:6:47: error: Workload/d: a JobSet is a single group of pods, and its size is given by nodes [conflicting-settings]
|   help: leave replicas out, or use kind: lws for several groups
| bad.yaml:7:30: error: Workload/e: pods that work as one cannot share GPUs, since NCCL refuses two ranks on one device [conflicting-settings]
|   help: ask for whole GPUs, or use kind: job with replicas: 2 for independent pods
| bad.yaml:8:30: error: Workload/f: pods that work as one cannot share GPUs, since NCCL refuses two ranks on one device [conflicting-settings]
|   help: ask for whole GPUs, or use kind: job with replicas: 2 for independent pods
| bad.yaml:9:30: error: Workload/g: a 4x4 TPU-v6e has 4 hosts, not 8 [conflicting-settings]
|   help: use nodes: 4, or for 8 hosts partition: 4x8
| bad.yaml:10:30: error: Workload/h: nodes '0' is too small [invalid-setting]
|   help: give a whole number, at least 1
| bad.yaml:11:10: error: Workload/1i: '1i' cannot name a Job whose pods work as one [invalid-setting]
|   help: the names of its Service and pods are made from it, so it must start with a letter and have at most 61 characters; try name: gpu-1i
| bad.yaml:12:54: error: Workload/j: the controller of a TrainJob sets PET_NNODES itself [conflicting-settings]
|   help: leave it out; a flag of torchrun wins over its variable
| bad.yaml:13:60: error: Workload/k: a TrainJob has no place for a pod's resourceClaims [unsupported-request]
|   help: put that in a runtime of your own, or use kind: jobset
| bad.yaml:13:72: error: Workload/k: a TrainJob has no place for a container's ports [unsupported-request]
|   help: put that in a runtime of your own, or use kind: jobset
| bad.yaml:14:41: error: Workload/l: fabric 'efa' is none of auto or none [invalid-setting]
|   help: choose one of them
| bad.yaml:15:29: error: Workload/m: only a cloud has a standard label for its spot nodes [unsupported-request]
|   help: name the cloud with platform, or your own label with nodeSelector
| bad.yaml:16:46: error: Workload/n1: no node is labelled with the zone 1 alone [invalid-setting]
|   help: write it with its region, as in eastus-1
| bad.yaml:17:49: error: Workload/o: the node selector topology.kubernetes.io/zone=b contradicts the request, which needs topology.kubernetes.io/zone=a [conflicting-settings]
|   help: remove that selector, or ask for the hardware that it names
| bad.yaml:18:42: error: Workload/p: 'TOKEN' in secretEnv names no Secret and key [invalid-setting]
|   help: write SECRET/KEY, as in hf/token
| bad.yaml:19:42: error: Workload/q: the variable 'TOKEN' has both a value and a Secret [conflicting-settings]
|   help: keep one
| bad.yaml:20:3: error: Pod/r: the pod asks for 32 of vpc.amazonaws.com/efa, but the machine p5en.48xlarge has 16 EFA interfaces [too-many-devices]
|   help: ask for at most 16 in one pod
| bad.yaml:21:41: warning: Workload/s: /dev/shm may grow to 16Gi, but its files count against the memory limit of 8Gi [conflicting-settings]
|   help: give less, or raise memory
| bad.yaml:22:50: warning: Workload/t: KubeRay runs the command in every pod, and starts Ray only once it has ended [conflicting-settings]
|   help: keep it for setting up, and hand the work to the cluster with 'ray job submit'
$ gpuspec render --template job.yaml --nodes 2 --fabric auto
! error: a template keeps the way in which its pods find each other [conflicting-settings]
!   help: change its count with --replicas, or render a new workload
! error: a template keeps the fabric that it has [conflicting-settings]
!   help: add devices with --device KEY=N, or render a new workload
? 1

# A pod spec says where it is wrong.
$ gpuspec render --image i --pod-spec '{volumes: [a}'
! --pod-spec:1:13: error: not valid YAML: illegal flow end [syntax-error]
!     1 | {volumes: [a}
!       |             ^
!   help: check the indentation, quotes and brackets here and on the line above
? 1
$ gpuspec render --image i --pod-spec @absent.yaml
! gpuspec: cannot read 'absent.yaml': No such file or directory
? 2
$ gpuspec render --image i --pod-spec ''
! error: --pod-spec holds 0 documents [invalid-setting]
!   help: give one map of a pod's fields
? 1
$ gpuspec render --image i --pod-spec 'hostNetwork=true'
! --pod-spec:1:1: error: the pod spec is a string, not a map [invalid-setting]
!     1 | hostNetwork=true
!       | ^
!   help: write it as in '{imagePullSecrets: [{name: registry}]}'
? 1
$ cat > spec.yaml <<END
> spec: {}
> imagePullSecret: [{name: a}]
> readinessProbe: {}
> hostNetwork: "yes"
> volumes: [{emptyDir: {}}]
> containers:
> - name: main
>   tolerations: []
>   env: [{name: A, value: 1}]
> END
$ gpuspec render --image i --pod-spec @spec.yaml
! spec.yaml:1:1: error: a pod has no field 'spec' [invalid-setting]
!     1 | spec: {}
!       | ^
!   help: give only what stands under the pod's spec; --label and --annotation set its metadata
! spec.yaml:2:1: error: a pod has no field 'imagePullSecret' [invalid-setting]
!     2 | imagePullSecret: [{name: a}]
!       | ^
!   help: did you mean imagePullSecrets?
! spec.yaml:3:1: error: a pod has no field 'readinessProbe' [invalid-setting]
!     3 | readinessProbe: {}
!       | ^
!   help: write it as in '{containers: [{name: main, readinessProbe: ...}]}'
! spec.yaml:4:14: error: hostNetwork is a string, not a boolean [invalid-setting]
!     4 | hostNetwork: "yes"
!       |              ^
!   help: give a boolean, as a Pod's spec does
! spec.yaml:5:11: error: an item of volumes has no name [invalid-setting]
!     5 | volumes: [{emptyDir: {}}]
!       |           ^
!   help: give it one: the items of volumes are merged by their name
! spec.yaml:8:3: error: a container has no field 'tolerations' [invalid-setting]
!     8 |   tolerations: []
!       |   ^
!   help: move it up, beside containers
! spec.yaml:9:26: error: a variable's value is a number, not a string [invalid-setting]
!     9 |   env: [{name: A, value: 1}]
!       |                          ^
!   help: put it in quotes
? 1
$ cat > contrary.yaml <<END
> apiVersion: gpuspec/v1
> workloads:
> - {name: a, image: i, podSpec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 2}}}]}}
> - {name: b, image: i, podSpec: {containers: [{name: main, resources: {limits: {amd.com/gpu: 1}}}]}}
> - {name: c, image: i, allocator: dra, podSpec: {containers: [{name: main, resources: null}]}}
> - {name: d, image: i, gpu: T4, podSpec: {nodeSelector: {nvidia.com/gpu.product: NVIDIA-L4}}}
> - {name: e, image: i, gpu: T4, podSpec: {nodeSelector: {node.kubernetes.io/instance-type: g5.xlarge}}}
> - {name: f, image: i, gpu: H100, podSpec: {affinity: null}}
> - {name: g, image: i, allocator: kai, podSpec: {schedulerName: other, tolerations: null}}
> - {name: h, image: i, nodes: 2, podSpec: {subdomain: other, restartPolicy: Always}}
> - {name: i, image: i, podSpec: {containers: [{name: mian, workingDir: /app}]}}
> - {name: j, image: i, podSpec: {containers: null}}
> - {name: k, image: i, queue: volcano/q, podSpec: {schedulerName: other}}
> - {name: l, image: i, podSpec: {containers: [{name: main, resources: {limits: {memory: 16GB}}}]}}
> END
$ gpuspec render -f contrary.yaml 2>&1 | grep -v '^ *[0-9]* |'
| contrary.yaml:3:70: error: Workload/a: the pod spec contradicts the request, by changing nvidia.com/gpu [conflicting-settings]
|   help: leave that out, and ask for devices with gpu and devices
| contrary.yaml:4:70: error: Workload/b: the pod spec contradicts the request, by changing amd.com/gpu [conflicting-settings]
|   help: leave that out, and ask for devices with gpu and devices
| contrary.yaml:5:86: error: Workload/c: the pod spec contradicts the request, by changing claims [conflicting-settings]
|   help: leave that out, and ask for devices with gpu and devices
| contrary.yaml:6:56: error: Workload/d: the pod spec contradicts the request, which needs nvidia.com/gpu.product=Tesla-T4 [conflicting-settings]
|   help: leave that out, or ask for other hardware with gpu
| contrary.yaml:7:56: error: Workload/e: the pod spec contradicts the request: no node can meet the selectors of both [conflicting-settings]
|   help: leave that out, or ask for other hardware with gpu
| contrary.yaml:8:54: error: Workload/f: the pod spec removes the node affinity that the request needs [conflicting-settings]
|   help: leave that out, or ask for other hardware with gpu
| contrary.yaml:9:64: error: Workload/g: the pod spec changes schedulerName, which the workload needs as it is [conflicting-settings]
|   help: leave that out
| contrary.yaml:9:84: error: Workload/g: the pod spec changes tolerations, which the workload needs as it is [conflicting-settings]
|   help: leave that out
| contrary.yaml:10:42: error: Workload/h: the pods of a Job take the restartPolicy Never or OnFailure [conflicting-settings]
|   help: leave it out of the pod spec
| contrary.yaml:10:54: error: Workload/h: the pod spec changes subdomain, which the workload needs as it is [conflicting-settings]
|   help: leave that out
| contrary.yaml:11:46: error: Workload/i: the pod spec leaves the container 'mian' without an image [conflicting-settings]
|   help: give it one; to add to the workload's own container, name it main
| contrary.yaml:12:45: error: Workload/j: the pod spec changes containers, which the workload needs as it is [conflicting-settings]
|   help: leave that out
| contrary.yaml:13:30: error: Workload/k: the pods need the scheduler other, and that queue is one of volcano [conflicting-settings]
|   help: choose another queue, or another allocator
| contrary.yaml:14:3: error: Pod/l: '16GB' is no quantity for memory [invalid-quantity]
|   help: write 16G (powers of 1000) or 16Gi (powers of 1024)

# The everyday fields in a template, where a second run changes nothing.
$ flags="--spot --zone a --zone b --secret-env T=hf/token --platform eks --no-guards --pod-spec @more.yaml"
> echo '{priorityClassName: high, containers: [{name: main, workingDir: /app}], affinity: {nodeAffinity:
>   {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: team, operator: Exists}]}]}}}}' > more.yaml
> gpuspec render --template job.yaml $flags --write && cat job.yaml && gpuspec render --template job.yaml $flags -o diff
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
|       nodeSelector: {team: red}
|       containers:
|       - {name: logs, image: example.com/logs:1}
|       - name: trainer
|         image: example.com/train:1
|         resources:
|           limits: {cpu: 2, nvidia.com/gpu: 2}
|         env:
|         - name: T
|           valueFrom:
|             secretKeyRef:
|               name: hf
|               key: token
|         workingDir: /app
|       affinity:
|         nodeAffinity:
|           requiredDuringSchedulingIgnoredDuringExecution:
|             nodeSelectorTerms:
|             - matchExpressions:
|               - key: node.kubernetes.io/instance-type
|                 operator: In
|                 values: [p4d.24xlarge, ml.p4d.24xlarge]
|               - key: karpenter.sh/capacity-type
|                 operator: In
|                 values: [spot]
|               - key: topology.kubernetes.io/zone
|                 operator: In
|                 values: [a, b]
|               - key: team
|                 operator: Exists
|             - matchExpressions:
|               - key: node.kubernetes.io/instance-type
|                 operator: In
|                 values: [p4d.24xlarge, ml.p4d.24xlarge]
|               - key: eks.amazonaws.com/capacityType
|                 operator: In
|                 values: [SPOT]
|               - key: topology.kubernetes.io/zone
|                 operator: In
|                 values: [a, b]
|               - key: team
|                 operator: Exists
|       tolerations:
|       - key: nvidia.com/gpu
|         operator: Exists
|         effect: NoSchedule
|       priorityClassName: high
