$ gpuspec render --kind node-pool --platform gke --gpu A100 --partition 1g.5gb --sharing time-slicing --max-clients 2
| variable "cluster" {
|   description = "The cluster's name or ID"
|   type        = string
| }
|
| variable "location" {
|   description = "The cluster's region or zone"
|   type        = string
|   default     = null
| }
|
| variable "project" {
|   description = "The cluster's project"
|   type        = string
|   default     = null
| }
|
| resource "google_container_node_pool" "a100-40gb-1g-5gb" {
|   name       = "a100-40gb-1g-5gb"
|   cluster    = var.cluster
|   location   = var.location
|   project    = var.project
|   node_count = 1
|
|   node_config {
|     machine_type = "a2-highgpu-1g"
|
|     guest_accelerator {
|       type               = "nvidia-tesla-a100"
|       count              = 1
|       gpu_partition_size = "1g.5gb"
|
|       gpu_sharing_config {
|         gpu_sharing_strategy       = "TIME_SHARING"
|         max_shared_clients_per_gpu = 2
|       }
|
|       gpu_driver_installation_config {
|         gpu_driver_version = "DEFAULT"
|       }
|     }
|   }
| }
$ gpuspec render --kind node-pool --platform gke --gpu T4:2 --max-nodes 4 --spot --label team=ml --taint a=b -o tfvars
| node_pools = [
|   {
|     name               = "t4"
|     machine_type       = "n1-standard-8"
|     autoscaling        = true
|     initial_node_count = 1
|     min_count          = 0
|     max_count          = 4
|     spot               = true
|     accelerator_type   = "nvidia-tesla-t4"
|     accelerator_count  = 2
|     gpu_driver_version = "DEFAULT"
|   },
| ]
| node_pools_labels = {
|   t4 = {
|     team = "ml"
|   }
| }
| node_pools_taints = {
|   t4 = [
|     {
|       key    = "a"
|       value  = "b"
|       effect = "NO_SCHEDULE"
|     },
|   ]
| }
$ gpuspec render --kind node-pool --gpu v5e --partition 4x4 --zone us-west4-a -o gcloud
| gcloud container node-pools create tpu-v5e-4x4 \
|   --cluster "${CLUSTER:?}" \
|   --location "${LOCATION:?}" \
|   --machine-type ct5lp-hightpu-4t \
|   --tpu-topology 4x4 \
|   --num-nodes 4 \
|   --node-locations us-west4-a
$ gpuspec render --kind node-pool --platform eks --gpu L40S:4 --max-nodes 3
| apiVersion: karpenter.sh/v1
| kind: NodePool
| metadata:
|   name: l40s
| spec:
|   template:
|     spec:
|       nodeClassRef:
|         group: karpenter.k8s.aws
|         kind: EC2NodeClass
|         name: default
|       requirements:
|       - key: node.kubernetes.io/instance-type
|         operator: In
|         values: [g6e.12xlarge, g6e.24xlarge]
|       - key: karpenter.sh/capacity-type
|         operator: In
|         values: [on-demand]
|       taints:
|       - key: nvidia.com/gpu
|         value: "true"
|         effect: NoSchedule
|   limits:
|     nvidia.com/gpu: "12"
$ gpuspec render --kind device-plugin-config --gpu A100:2 --partitions 1g.5gb=4,3g.20gb=1 --max-clients 1g.5gb=4 --name mixed
| apiVersion: v1
| kind: ConfigMap
| metadata:
|   name: device-plugin-config
|   namespace: gpu-operator
|   annotations:
|     gpuspec/node-labels: nvidia.com/device-plugin.config=mixed
| data:
|   mixed: |
|     version: v1
|     flags:
|       migStrategy: mixed
|     sharing:
|       timeSlicing:
|         renameByDefault: false
|         resources:
|         - name: nvidia.com/mig-1g.5gb
|           replicas: 4
! note: the node label nvidia.com/device-plugin.config=mixed selects this configuration [assumption]
!   help: label the pool's nodes, and set the Operator's devicePlugin.config.name=device-plugin-config
! note: the Operator's mig.strategy overrides the migStrategy of this file [assumption]
!   help: set it to mixed
$ gpuspec render --kind mig-config -f - <<'EOF'
> pools: [{name: split, gpu: "A100:4", layouts: [{gpus: [0, 1], partitions: {1g.5gb: 7}}]}]
> EOF
| apiVersion: v1
| kind: ConfigMap
| metadata:
|   name: mig-config
|   namespace: gpu-operator
|   annotations:
|     gpuspec/node-labels: nvidia.com/mig.config=split
| data:
|   config.yaml: |
|     version: v1
|     mig-configs:
|       all-disabled:
|       - devices: all
|         mig-enabled: false
|       split:
|       - devices: [0, 1]
|         mig-enabled: true
|         mig-devices:
|           1g.5gb: 7
|       - devices: [2, 3]
|         mig-enabled: false
! <stdin>:1:9: note: Pool/split: the node label nvidia.com/mig.config=split selects this configuration [assumption]
!     1 | pools: [{name: split, gpu: "A100:4", layouts: [{gpus: [0, 1], partitions: {1g.5gb: 7}}]}]
!       |         ^
!   help: label the pool's nodes, and set the Operator's migManager.config.name=mig-config
$ gpuspec render --kind node -f site.yaml --only shared
| apiVersion: v1
| kind: Node
| metadata:
|   name: shared-0
|   labels:
|     kubernetes.io/arch: amd64
|     kubernetes.io/hostname: shared-0
|     kubernetes.io/os: linux
|     nvidia.com/device-plugin.config: shared
|     nvidia.com/gpu.compute.major: "8"
|     nvidia.com/gpu.compute.minor: "0"
|     nvidia.com/gpu.count: "1"
|     nvidia.com/gpu.family: ampere
|     nvidia.com/gpu.memory: "40960"
|     nvidia.com/gpu.present: "true"
|     nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB
|     nvidia.com/gpu.replicas: "0"
|     nvidia.com/gpu.sharing-strategy: none
|     nvidia.com/mig-1g.5gb.count: "7"
|     nvidia.com/mig-1g.5gb.memory: "4864"
|     nvidia.com/mig-1g.5gb.product: NVIDIA-A100-SXM4-40GB-MIG-1g.5gb-SHARED
|     nvidia.com/mig-1g.5gb.replicas: "2"
|     nvidia.com/mig-1g.5gb.sharing-strategy: time-slicing
|     nvidia.com/mig.capable: "true"
|     nvidia.com/mig.config: shared
|     nvidia.com/mig.strategy: mixed
|     nvidia.com/mps.capable: "false"
| spec:
|   taints:
|   - key: nvidia.com/gpu
|     value: present
|     effect: NoSchedule
| status:
|   capacity:
|     cpu: "32"
|     ephemeral-storage: 1Ti
|     memory: 256Gi
|     nvidia.com/mig-1g.5gb: "14"
|     pods: "110"
|   allocatable:
|     cpu: "32"
|     ephemeral-storage: 1Ti
|     memory: 256Gi
|     nvidia.com/mig-1g.5gb: "14"
|     pods: "110"
|   conditions:
|   - type: Ready
|     status: "True"
$ gpuspec render --kind resource-slice -f lab.yaml
| apiVersion: resource.k8s.io/v1
| kind: DeviceClass
| metadata:
|   name: accel.example.com
| spec:
|   selectors:
|   - cel:
|       expression: device.driver == 'accel.example.com'
| ---
| apiVersion: resource.k8s.io/v1
| kind: ResourceSlice
| metadata:
|   name: lab-0-accel.example.com-0
| spec:
|   driver: accel.example.com
|   nodeName: lab-0
|   pool:
|     name: lab-0
|     generation: 1
|     resourceSliceCount: 1
|   sharedCounters:
|   - name: card-0
|     counters:
|       engines:
|         value: "4"
|       memory:
|         value: 40Gi
|   - name: card-1
|     counters:
|       engines:
|         value: "4"
|       memory:
|         value: 40Gi
|   devices:
|   - name: half-0
|     attributes:
|       model:
|         string: x100
|       tier:
|         string: standard
|     capacity:
|       memory:
|         value: 20Gi
|     consumesCounters:
|     - counterSet: card-0
|       counters:
|         engines:
|           value: "2"
|         memory:
|           value: 20Gi
|   - name: both
|     attributes:
|       model:
|         string: x100
|       tier:
|         string: large
|     consumesCounters:
|     - counterSet: card-0
|       counters:
|         engines:
|           value: "4"
|         memory:
|           value: 40Gi
|     - counterSet: card-1
|       counters:
|         engines:
|           value: "4"
|         memory:
|           value: 40Gi
$ gpuspec render --kind resource-slice --gpu T4:2 --max-clients 4,1 | grep -E 'name: gpu-|allowMultiple|shares'
|   - name: gpu-0
|     allowMultipleAllocations: true
|       shares:
|   - name: gpu-1
! note: NVIDIA's driver itself publishes one share count for all the devices of a node [assumption]
!   help: counts that differ suit test clusters, planning, or a driver of your own
$ gpuspec render --kind resource-slice --gpu B200:16 --dynamic-mig --kube-version 1.35 | grep -E '^  (sharedCounters|devices):' | uniq -c | tr -s ' '
|  2 sharedCounters:
|  16 devices:

# Impossible pools.
$ gpuspec render --kind node-pool --gpu A100-80GB --platform aks --partition 1g.10gb --spot --zone eastus-1 --max-nodes 4
| variable "cluster_id" {
|   description = "The cluster's resource ID"
|   type        = string
| }
|
| resource "azurerm_kubernetes_cluster_node_pool" "a100-80gb-1g-10gb" {
|   name                  = "a10080gb1g10"
|   kubernetes_cluster_id = var.cluster_id
|   vm_size               = "Standard_NC24ads_A100_v4"
|   gpu_instance          = "MIG1g"
|   gpu_driver            = "Install"
|   zones                 = ["1"]
|   node_count            = 1
|   auto_scaling_enabled  = true
|   min_count             = 0
|   max_count             = 4
|   priority              = "Spot"
|   eviction_policy       = "Delete"
|   spot_max_price        = -1
|   node_taints           = ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule", "nvidia.com/gpu=present:NoSchedule", "sku=gpu:NoSchedule"]
|   node_labels = {
|     "kubernetes.azure.com/scalesetpriority"   = "spot"
|     "nvidia.com/mig-1g.10gb.replicas"         = "1"
|     "nvidia.com/mig-1g.10gb.sharing-strategy" = "none"
|   }
|
|   lifecycle {
|     ignore_changes = [node_count]
|   }
| }
! note: AKS installs the driver for this pool, but no device plugin [assumption]
!   help: install one that tolerates its taints, with the configuration of --kind device-plugin-config
$ gpuspec render --kind node-pool --gpu T4 --platform aks --name t4 --max-clients 2 --spot --zone 1 --zone 2 --max-nodes 4 -o az
| az aks nodepool add \
|   --resource-group "${RESOURCE_GROUP:?}" \
|   --cluster-name "${CLUSTER:?}" \
|   --name t4 \
|   --node-vm-size Standard_NC4as_T4_v3 \
|   --zones 1 2 \
|   --node-count 1 \
|   --enable-cluster-autoscaler --min-count 0 --max-count 4 \
|   --priority Spot --eviction-policy Delete --spot-max-price -1 \
|   --node-taints nvidia.com/gpu=present:NoSchedule,sku=gpu:NoSchedule \
|   --labels nvidia.com/device-plugin.config=t4 nvidia.com/gpu.replicas=2 nvidia.com/gpu.sharing-strategy=time-slicing
! note: AKS installs the driver for this pool, but no device plugin [assumption]
!   help: install one that tolerates its taints, with the configuration of --kind device-plugin-config
$ gpuspec render --kind node-pool --gpu GB200 --platform gke --spot --disk 200Gi
| variable "cluster" {
|   description = "The cluster's name or ID"
|   type        = string
| }
|
| variable "location" {
|   description = "The cluster's region or zone"
|   type        = string
|   default     = null
| }
|
| variable "project" {
|   description = "The cluster's project"
|   type        = string
|   default     = null
| }
|
| variable "gb200_workload_policy" {
|   description = "The name of the pool's workload policy"
|   type        = string
|   default     = "gb200-policy"
| }
|
| resource "google_container_node_pool" "gb200" {
|   name       = "gb200"
|   cluster    = var.cluster
|   location   = var.location
|   project    = var.project
|   node_count = 1
|
|   placement_policy {
|     type        = "COMPACT"
|     policy_name = var.gb200_workload_policy
|   }
|
|   node_config {
|     machine_type = "a4x-highgpu-4g"
|     disk_size_gb = 359
|     spot         = true
|
|     guest_accelerator {
|       type  = "nvidia-gb200"
|       count = 4
|
|       gpu_driver_installation_config {
|         gpu_driver_version = "DEFAULT"
|       }
|     }
|   }
| }
! note: a pool of a4x-highgpu-4g needs a workload policy, here named gb200-policy [assumption]
!   help: create it first: gcloud compute resource-policies create workload-policy gb200-policy --type HIGH_THROUGHPUT --accelerator-topology 1x72 --region REGION

# Upstream's CRDs accept the outputs for these two files, under --validate=strict.
$ gpuspec render --kind node-pool -f eks-pools.yaml 2>/dev/null
| apiVersion: karpenter.sh/v1
| kind: NodePool
| metadata:
|   name: whole
| spec:
|   template:
|     metadata:
|       labels:
|         team: red
|     spec:
|       nodeClassRef:
|         group: karpenter.k8s.aws
|         kind: EC2NodeClass
|         name: default
|       requirements:
|       - key: node.kubernetes.io/instance-type
|         operator: In
|         values: [g5.12xlarge, g5.24xlarge]
|       - key: karpenter.sh/capacity-type
|         operator: In
|         values: [spot]
|       - key: topology.kubernetes.io/zone
|         operator: In
|         values: [us-east-1a]
|       taints:
|       - key: nvidia.com/gpu
|         value: "true"
|         effect: NoSchedule
|       - key: team
|         value: red
|         effect: NoSchedule
|   limits:
|     nvidia.com/gpu: "12"
| ---
| apiVersion: karpenter.sh/v1
| kind: NodePool
| metadata:
|   name: shared
| spec:
|   template:
|     metadata:
|       labels:
|         nvidia.com/device-plugin.config: shared
|         nvidia.com/gpu.replicas: "4"
|         nvidia.com/gpu.sharing-strategy: time-slicing
|     spec:
|       nodeClassRef:
|         group: karpenter.k8s.aws
|         kind: EC2NodeClass
|         name: default
|       requirements:
|       - key: node.kubernetes.io/instance-type
|         operator: In
|         values: [g6.8xlarge, gr6.8xlarge, g6.16xlarge]
|       - key: karpenter.sh/capacity-type
|         operator: In
|         values: [on-demand]
|       taints:
|       - key: nvidia.com/gpu
|         value: "true"
|         effect: NoSchedule
|   limits:
|     cpu: "256"
|     nodes: "4"
| ---
| apiVersion: karpenter.sh/v1
| kind: NodePool
| metadata:
|   name: cut
| spec:
|   template:
|     metadata:
|       labels:
|         nvidia.com/mig-1g.5gb.replicas: "1"
|         nvidia.com/mig-1g.5gb.sharing-strategy: none
|         nvidia.com/mig-3g.20gb.replicas: "1"
|         nvidia.com/mig-3g.20gb.sharing-strategy: none
|         nvidia.com/mig.config: cut
|     spec:
|       nodeClassRef:
|         group: karpenter.k8s.aws
|         kind: EC2NodeClass
|         name: large
|       requirements:
|       - key: node.kubernetes.io/instance-type
|         operator: In
|         values: [p4d.24xlarge]
|       - key: karpenter.sh/capacity-type
|         operator: In
|         values: [on-demand]
|       taints:
|       - key: nvidia.com/gpu
|         value: "true"
|         effect: NoSchedule
|   limits:
|     cpu: "192"
| ---
| apiVersion: karpenter.sh/v1
| kind: NodePool
| metadata:
|   name: auto
| spec:
|   template:
|     spec:
|       nodeClassRef:
|         group: eks.amazonaws.com
|         kind: NodeClass
|         name: default
|       requirements:
|       - key: node.kubernetes.io/instance-type
|         operator: In
|         values: [p5.48xlarge]
|       - key: karpenter.sh/capacity-type
|         operator: In
|         values: [on-demand]
|       taints:
|       - key: nvidia.com/gpu
|         value: "true"
|         effect: NoSchedule
|   limits:
|     nvidia.com/gpu: "16"
$ gpuspec render --kind node-overlay -f eks-pools.yaml 2>/dev/null
| apiVersion: karpenter.sh/v1alpha1
| kind: NodeOverlay
| metadata:
|   name: shared
| spec:
|   requirements:
|   - key: karpenter.sh/nodepool
|     operator: In
|     values: [shared]
|   - key: node.kubernetes.io/instance-type
|     operator: In
|     values: [g6.8xlarge, gr6.8xlarge, g6.16xlarge]
|   capacity:
|     nvidia.com/gpu: "0"
|     nvidia.com/gpu.shared: "4"
| ---
| apiVersion: karpenter.sh/v1alpha1
| kind: NodeOverlay
| metadata:
|   name: cut
| spec:
|   requirements:
|   - key: karpenter.sh/nodepool
|     operator: In
|     values: [cut]
|   - key: node.kubernetes.io/instance-type
|     operator: In
|     values: [p4d.24xlarge]
|   capacity:
|     nvidia.com/gpu: "0"
|     nvidia.com/mig-1g.5gb: "32"
|     nvidia.com/mig-3g.20gb: "8"
$ gpuspec render --kind compute-class -f gke-pools.yaml 2>/dev/null
| apiVersion: cloud.google.com/v1
| kind: ComputeClass
| metadata:
|   name: whole
| spec:
|   priorities:
|   - machineType: g2-standard-16
|     gpu:
|       type: nvidia-l4
|       count: 1
|       driverVersion: default
|     spot: true
|     location:
|       zones:
|       - us-central1-a
|   - machineType: g2-standard-32
|     gpu:
|       type: nvidia-l4
|       count: 1
|       driverVersion: default
|     spot: true
|     location:
|       zones:
|       - us-central1-a
|   nodePoolAutoCreation:
|     enabled: true
|   nodePoolConfig:
|     nodeLabels:
|       team: red
|     taints:
|     - key: team
|       value: red
|       effect: NoSchedule
|   whenUnsatisfiable: DoNotScaleUp
| ---
| apiVersion: cloud.google.com/v1
| kind: ComputeClass
| metadata:
|   name: cut
| spec:
|   priorities:
|   - machineType: a2-highgpu-1g
|     gpu:
|       type: nvidia-tesla-a100
|       count: 1
|       driverVersion: latest
|       gpuSharing:
|         sharingStrategy: TIME_SHARING
|         maxSharedClientsPerGPU: 2
|         gpuPartitionSize: 1g.5gb
|     storage:
|       bootDiskSize: 222
|   nodePoolAutoCreation:
|     enabled: true
|   whenUnsatisfiable: DoNotScaleUp
| ---
| apiVersion: cloud.google.com/v1
| kind: ComputeClass
| metadata:
|   name: slice
| spec:
|   priorities:
|   - tpu:
|       type: tpu7x
|       count: 4
|       topology: 2x2x2
|     placement:
|       policyName: slice-policy
|   nodePoolAutoCreation:
|     enabled: true
|   whenUnsatisfiable: DoNotScaleUp
$ gpuspec render --kind queue -f gke-pools.yaml --name research -n ml 2>/dev/null
| apiVersion: kueue.x-k8s.io/v1beta2
| kind: ResourceFlavor
| metadata:
|   name: whole
| spec:
|   nodeLabels:
|     cloud.google.com/gke-accelerator: nvidia-l4
|     cloud.google.com/gke-nodepool: whole
|     team: red
|   nodeTaints:
|   - key: nvidia.com/gpu
|     value: present
|     effect: NoSchedule
|   - key: team
|     value: red
|     effect: NoSchedule
|   tolerations:
|   - key: nvidia.com/gpu
|     operator: Equal
|     value: present
|     effect: NoSchedule
| ---
| apiVersion: kueue.x-k8s.io/v1beta2
| kind: ResourceFlavor
| metadata:
|   name: cut
| spec:
|   nodeLabels:
|     cloud.google.com/gke-accelerator: nvidia-tesla-a100
|     cloud.google.com/gke-gpu-partition-size: 1g.5gb
|     cloud.google.com/gke-gpu-sharing-strategy: time-sharing
|     cloud.google.com/gke-max-shared-clients-per-gpu: "2"
|     cloud.google.com/gke-nodepool: cut
|   nodeTaints:
|   - key: nvidia.com/gpu
|     value: present
|     effect: NoSchedule
|   tolerations:
|   - key: nvidia.com/gpu
|     operator: Equal
|     value: present
|     effect: NoSchedule
| ---
| apiVersion: kueue.x-k8s.io/v1beta2
| kind: ResourceFlavor
| metadata:
|   name: slice
| spec:
|   nodeLabels:
|     cloud.google.com/gke-nodepool: slice
|     cloud.google.com/gke-tpu-accelerator: tpu7x
|     cloud.google.com/gke-tpu-topology: 2x2x2
|   nodeTaints:
|   - key: google.com/tpu
|     value: present
|     effect: NoSchedule
|   tolerations:
|   - key: google.com/tpu
|     operator: Equal
|     value: present
|     effect: NoSchedule
| ---
| apiVersion: kueue.x-k8s.io/v1beta2
| kind: ClusterQueue
| metadata:
|   name: research
| spec:
|   namespaceSelector: {}
|   resourceGroups:
|   - coveredResources:
|     - cpu
|     - memory
|     - ephemeral-storage
|     - nvidia.com/gpu
|     - google.com/tpu
|     flavors:
|     - name: cut
|       resources:
|       - name: cpu
|         nominalQuota: 23800m
|       - name: memory
|         nominalQuota: 147020Mi
|       - name: ephemeral-storage
|         nominalQuota: 200Gi
|       - name: nvidia.com/gpu
|         nominalQuota: "28"
|       - name: google.com/tpu
|         nominalQuota: "0"
|     - name: whole
|       resources:
|       - name: cpu
|         nominalQuota: 15890m
|       - name: memory
|         nominalQuota: 54908Mi
|       - name: ephemeral-storage
|         nominalQuota: 1Pi
|       - name: nvidia.com/gpu
|         nominalQuota: "1"
|       - name: google.com/tpu
|         nominalQuota: "0"
|     - name: slice
|       resources:
|       - name: cpu
|         nominalQuota: 446740m
|       - name: memory
|         nominalQuota: 1824566Mi
|       - name: ephemeral-storage
|         nominalQuota: 1Pi
|       - name: nvidia.com/gpu
|         nominalQuota: "0"
|       - name: google.com/tpu
|         nominalQuota: "8"
| ---
| apiVersion: kueue.x-k8s.io/v1beta2
| kind: LocalQueue
| metadata:
|   name: research
|   namespace: ml
| spec:
|   clusterQueue: research
$ gpuspec render --kind queue -f eks-pools.yaml --only shared
| apiVersion: kueue.x-k8s.io/v1beta2
| kind: ResourceFlavor
| metadata:
|   name: shared
| spec:
|   nodeLabels:
|     karpenter.k8s.aws/instance-gpu-name: l4
|     karpenter.sh/nodepool: shared
|     nvidia.com/gpu.replicas: "4"
|     nvidia.com/gpu.sharing-strategy: time-slicing
|   nodeTaints:
|   - key: nvidia.com/gpu
|     value: "true"
|     effect: NoSchedule
|   tolerations:
|   - key: nvidia.com/gpu
|     operator: Equal
|     value: "true"
|     effect: NoSchedule
| ---
| apiVersion: kueue.x-k8s.io/v1beta2
| kind: ClusterQueue
| metadata:
|   name: gpu
| spec:
|   namespaceSelector: {}
|   resourceGroups:
|   - coveredResources:
|     - cpu
|     - memory
|     - ephemeral-storage
|     - nvidia.com/gpu.shared
|     - vpc.amazonaws.com/efa
|     flavors:
|     - name: shared
|       resources:
|       - name: cpu
|         nominalQuota: 255080m
|       - name: memory
|         nominalQuota: 957512Mi
|       - name: ephemeral-storage
|         nominalQuota: 1Pi
|       - name: nvidia.com/gpu.shared
|         nominalQuota: "16"
|       - name: vpc.amazonaws.com/efa
|         nominalQuota: "4"
| ---
| apiVersion: kueue.x-k8s.io/v1beta2
| kind: LocalQueue
| metadata:
|   name: gpu
| spec:
|   clusterQueue: gpu
! eks-pools.yaml:5:34: note: Pool/shared: a g6.8xlarge keeps some back for the system, and leaves 31850m of cpu to pods [assumption]
!     5 |   - {name: shared, gpu: L4, cpu: 32, maxClients: 4, renameShared: true, maxNodes: 4}
!       |                                  ^
!   help: for a pod that asks for 32, state more

# The project file's pools stand for those of -f, unless the flags name hardware.
$ gpuspec render --kind node --config eks-pools.yaml | grep '^  name:'
|   name: whole-0
|   name: shared-0
|   name: cut-0
|   name: auto-0
! eks-pools.yaml:5:34: note: Pool/shared: a g6.8xlarge keeps some back for the system, and leaves 31850m of cpu to pods [assumption]
!     5 |   - {name: shared, gpu: L4, cpu: 32, maxClients: 4, renameShared: true, maxNodes: 4}
!       |                                  ^
!   help: for a pod that asks for 32, state more
$ gpuspec render --kind node --config eks-pools.yaml --gpu T4 | grep '^  name:'
|   name: t4-0
$ gpuspec render --kind nodepool -f eks-pools.yaml --max-nodes 3 -o hcl
! error: --kind 'nodepool' is none of pod, job, deployment, jobset, lws, raycluster, pytorchjob, trainjob, node-pool, compute-class, node-overlay, queue, device-plugin-config, mig-config, resource-slice, node or snapshot [invalid-setting]
!   help: did you mean node-pool?
? 1
$ gpuspec validate --kind nodepool eks-pools.yaml gke-pools.yaml --max-nodes 3
| error: --kind 'nodepool' is none of pod, job, deployment, jobset, lws, raycluster, pytorchjob, trainjob, node-pool, compute-class, node-overlay, queue, device-plugin-config, mig-config, resource-slice, node or snapshot [invalid-setting]
|   help: did you mean node-pool?
| 2 documents in 2 files: 1 error, 0 warnings
? 1
$ gpuspec render --kind node-pool --gpu A100
! error: the kind node-pool does not apply to this pool on a generic cluster under device-plugin [unsupported-request]
!   help: the kinds that apply are queue, device-plugin-config, mig-config and node; node-pool is for gke, eks and aks
? 1
$ gpuspec render --kind node-pool --gpu A100:3 --platform gke
! error: a node on GKE has 1, 2, 4, 8 or 16 of the A100-40GB, not 3 [conflicting-settings]
!   help: change the count, or leave it out
? 1
$ gpuspec render --kind node-pool --gpu L4 --platform gke --sharing time-slicing --max-clients 49
! error: 49 clients are over the limit of 48 for GKE's time-sharing on the L4 [unsupported-request]
!   help: use --max-clients 48
? 1
$ gpuspec render --kind mig-config --gpu A100 --partitions 3g.20gb=2,1g.5gb=1
! error: the layout does not fit on the A100-40GB: it needs 7 compute slices and 9 memory slices; the card has 7 and 8 [mig-layout-does-not-fit]
!   help: remove an instance; 'gpuspec list-resources partitions --gpu A100-40GB' draws where each can sit
? 1
$ gpuspec render --kind device-plugin-config --gpu T4:2 --max-clients 4,2
! error: the device plugin cannot give each GPU its own client count: it discards the 'devices' setting [unsupported-request]
!   help: what works is a count for each profile (--max-clients 1g.5gb=4,whole=2), a pool for each count, or --allocator dra
? 1
$ gpuspec render --kind device-plugin-config --gpu T4 --max-clients 1
! error: NVIDIA's device plugin needs at least 2 clients for a shared device [unsupported-request]
!   help: give 2 or more, or leave sharing out
? 1
$ gpuspec render --kind resource-slice -f lab.yaml --kube-version 1.32
! lab.yaml:4:5: error: Pool/lab: a shared counter needs Kubernetes 1.33, not 1.32 [unsupported-request]
!     4 |   - name: lab
!       |     ^
!   help: upgrade the cluster, or use allocator: device-plugin or allocator: hami
? 1
$ sed 's/includes: \[common\],/includes: [comon],/; s/engines: 2/engines: 5, cores: 1/; s/}, card-1:/}, card-2:/' lab.yaml | gpuspec validate -
| <stdin>:12:35: error: Pool/lab: sharedAttributes has no group 'comon' [unknown-name]
|    12 |       - {name: half-0, includes: [comon], capacity: {memory: 20Gi}, consumes: {card-0: {memory: 20Gi, engines: 5, cores: 1}}}
|       |                                   ^
|   help: did you mean common?
| <stdin>:12:112: error: Pool/lab: the device half-0 consumes 5 of engines, but the group card-0 has only 4 [undeclared-capacity]
|    12 |       - {name: half-0, includes: [comon], capacity: {memory: 20Gi}, consumes: {card-0: {memory: 20Gi, engines: 5, cores: 1}}}
|       |                                                                                                                ^
|   help: lower the amount, or raise the group's
| <stdin>:12:122: error: Pool/lab: the group card-0 has no item 'cores' [undeclared-capacity]
|    12 |      - {name: half-0, includes: [comon], capacity: {memory: 20Gi}, consumes: {card-0: {memory: 20Gi, engines: 5, cores: 1}}}
|       |                                                                                                                         ^
|   help: its items are engines and memory
| <stdin>:16:64: error: Pool/lab: sharedCapacity has no group 'card-2' [undeclared-capacity]
|    16 |         consumes: {card-0: {memory: 40Gi, engines: 4}, card-2: {memory: 40Gi, engines: 4}}
|       |                                                                ^
|   help: did you mean card-0 or card-1?
| 1 document in 1 file: 4 errors, 0 warnings
? 1
$ sed 's/pool: shared,/pool: shared, gpu: T4,/' site.yaml > clash.yaml; gpuspec render -f clash.yaml
! clash.yaml:19:41: error: Workload/notebook: the workload asks for the T4, but its pool shared (clash.yaml:16) has the A100-40GB [conflicting-settings]
!    19 |   - {name: notebook, pool: shared, gpu: T4, image: example.com/lab:1}
!       |                                         ^
!   help: ask for what the pool has, or use another pool
? 1

# A file's workloads are judged against its own pools.
$ gpuspec validate site.yaml lab.yaml
| site.yaml: fits: Job/train: 1 replica; 4 nodes could take one now
| site.yaml: fits: Pod/notebook: 1 replica; 1 node could take one now
| 2 documents in 2 files: 0 errors, 0 warnings
$ gpuspec validate site.yaml --only train --gpu H100
| site.yaml:18:5: error: Job/train: no node can take this pod: 4 nodes (big-0, ...) have nvidia.com/gpu.product=NVIDIA-A100-SXM4-80GB, where the pod needs nvidia.com/gpu.product in (NVIDIA-H100-80GB-HBM3, NVIDIA-H100-PCIe); 1 node (shared-0) has GPUs cut into nvidia.com/mig-1g.5gb under the mixed MIG strategy, and no nvidia.com/gpu, and also nvidia.com/gpu.product=NVIDIA-A100-SXM4-40GB, where the pod needs nvidia.com/gpu.product in (NVIDIA-H100-80GB-HBM3, NVIDIA-H100-PCIe) [never-schedulable]
|    18 |   - {name: train, kind: job, resource: zion_4s_80g_2, image: example.com/train:1, command: [python, train.py]}
|       |     ^
|   help: add such nodes, or for another model select nvidia.com/gpu.product=NVIDIA-A100-SXM4-80GB
| 1 document in 1 file: 1 error, 0 warnings
? 1
