apiVersion: v1
kind: Node
metadata:
  name: ip-10-0-1-10.ec2.internal
  labels: {kubernetes.io/hostname: ip-10-0-1-10.ec2.internal, kubernetes.io/os: linux, kubernetes.io/arch: amd64,
    node.kubernetes.io/instance-type: m6i.xlarge, topology.kubernetes.io/region: us-east-1, topology.kubernetes.io/zone: us-east-1a,
    k8s.io/cloud-provider-aws: '00000000000000000000000000000000', eks.amazonaws.com/nodegroup: system, eks.amazonaws.com/capacityType: ON_DEMAND}
spec: {}
status:
  capacity: {cpu: '4', memory: 16Gi, ephemeral-storage: 100Gi, pods: '110'}
  allocatable: {cpu: 3890m, memory: 15073Mi, ephemeral-storage: 90Gi, pods: '110'}
  conditions:
  - {type: Ready, status: 'True'}
  nodeInfo: {kubeletVersion: v1.33.4-eks-0000000, containerRuntimeVersion: 'containerd://1.7.27', architecture: amd64,
    operatingSystem: linux}
---
apiVersion: v1
kind: Node
metadata:
  name: ip-10-0-2-20.ec2.internal
  labels: {kubernetes.io/hostname: ip-10-0-2-20.ec2.internal, kubernetes.io/os: linux, kubernetes.io/arch: amd64,
    node.kubernetes.io/instance-type: g6.2xlarge, topology.kubernetes.io/region: us-east-1, topology.kubernetes.io/zone: us-east-1a,
    k8s.io/cloud-provider-aws: '00000000000000000000000000000000', eks.amazonaws.com/nodegroup: accel}
spec:
  taints:
  - {key: nvidia.com/gpu, value: 'true', effect: NoSchedule}
status:
  capacity: {cpu: '8', memory: 32Gi, ephemeral-storage: 100Gi, pods: '110', nvidia.com/gpu: '1'}
  allocatable: {cpu: 7890m, memory: 30146Mi, ephemeral-storage: 90Gi, pods: '110', nvidia.com/gpu: '1'}
  conditions:
  - {type: Ready, status: 'True'}
  nodeInfo: {kubeletVersion: v1.33.4-eks-0000000, containerRuntimeVersion: 'containerd://1.7.27', architecture: amd64,
    operatingSystem: linux}
---
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: org}
spec:
  resources:
    cpu: {quota: -1, limit: -1, overQuotaWeight: 1}
    gpu: {quota: -1, limit: -1, overQuotaWeight: 1}
    memory: {quota: -1, limit: -1, overQuotaWeight: 1}
---
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: team}
spec:
  parentQueue: org
  resources:
    cpu: {quota: -1, limit: -1, overQuotaWeight: 1}
    gpu: {quota: -1, limit: -1, overQuotaWeight: 1}
    memory: {quota: -1, limit: -1, overQuotaWeight: 1}
---
apiVersion: kai.scheduler/v1
kind: Config
metadata: {name: kai-config}
spec:
  namespace: kai-scheduler
  admission: {gpuFractionRuntimeClassName: nvidia}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: runc}
handler: runc
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: nvidia}
handler: nvidia
---
apiVersion: v1
kind: Pod
metadata:
  name: decode
  namespace: ml
  labels: {kai.scheduler/queue: team}
  annotations: {gpu-fraction: '0.5'}
spec:
  containers:
  - {name: main, image: 'example.com/x:1'}
  schedulerName: kai-scheduler
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
