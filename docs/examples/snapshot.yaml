apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-a
    labels:
      nvidia.com/gpu.product: Tesla-T4
      nvidia.com/gpu.replicas: "4"
      nvidia.com/gpu.sharing-strategy: time-slicing
      team: vision
  status:
    allocatable: {cpu: 16, memory: 60Gi, pods: 110, nvidia.com/gpu.shared: 4}
- apiVersion: v1
  kind: Pod
  metadata: {name: lab, namespace: research}
  spec:
    nodeName: gpu-a
    containers:
    - {name: lab, image: example.com/lab:1, resources: {limits: {nvidia.com/gpu.shared: 1}}}
