apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {kubernetes.io/hostname: gpu-1, kubernetes.io/os: linux, kubernetes.io/arch: amd64, nvidia.com/gpu.present: 'true',
    nvidia.com/gpu.product: Tesla-T4, nvidia.com/gpu.count: '2', nvidia.com/gpu.memory: '15360'}
spec: {}
status:
  capacity: {cpu: '16', memory: 64Gi, ephemeral-storage: 100Gi, pods: '110', nvidia.com/gpu: '2'}
  allocatable: {cpu: 15890m, memory: 60293Mi, ephemeral-storage: 90Gi, pods: '110', nvidia.com/gpu: '2'}
  conditions:
  - {type: Ready, status: 'True'}
  nodeInfo: {kubeletVersion: v1.33.4, containerRuntimeVersion: 'containerd://1.7.27', architecture: amd64, operatingSystem: linux}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: budget, namespace: ml}
spec:
  hard: {limits.cpu: '40', limits.memory: 160Gi, requests.cpu: '40', requests.memory: 160Gi}
status:
  hard: {limits.cpu: '40', limits.memory: 160Gi, requests.cpu: '40', requests.memory: 160Gi}
  used: {limits.cpu: '0', limits.memory: '0', requests.cpu: '0', requests.memory: '0'}
---
apiVersion: v1
kind: Pod
metadata: {name: lab, namespace: ml}
spec:
  containers:
  - name: main
    image: example.com/x:1
    resources:
      requests: {cpu: '2', memory: 8Gi}
      limits: {cpu: '2', memory: 8Gi, nvidia.com/gpu: 1}
