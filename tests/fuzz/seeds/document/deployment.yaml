apiVersion: apps/v1
kind: Deployment
metadata: {name: a, annotations: {gpuspec/ignore: x}}
spec:
  replicas: 2
  template:
    spec:
      nodeSelector: {nvidia.com/gpu.product: NVIDIA-L4}
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
      - name: c # comment
        command: ["a", 'b']
        resources:
          requests: &r {nvidia.com/gpu: 1, memory: 1Gi}
          limits: {<<: *r}
---
apiVersion: v1
kind: Node
metadata: {name: a, labels: {nvidia.com/gpu.product: NVIDIA-L4}}
status: {allocatable: {nvidia.com/gpu: 2, memory: 8Gi, pods: 9}}
