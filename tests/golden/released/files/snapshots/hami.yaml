apiVersion: v1
kind: Node
metadata:
  name: json
  labels: {example.com/node: json}
  annotations:
    hami.io/node-nvidia-register: >-
      [{"id":"GPU-a","count":10,"devmem":15360,"devcore":100,"type":"NVIDIA-Tesla T4","mode":"hami-core","health":true}]
status:
  allocatable: {cpu: "48", memory: 192Gi, pods: "110", nvidia.com/gpu: "10"}
---
apiVersion: v1
kind: Node
metadata:
  name: text
  labels: {example.com/node: text}
  annotations:
    hami.io/node-nvidia-register: >-
      GPU-b,10,23034,100,NVIDIA-NVIDIA L4,0,true:
status:
  allocatable: {cpu: "48", memory: 192Gi, pods: "110", nvidia.com/gpu: "10"}
---
apiVersion: v1
kind: Pod
metadata:
  name: running
  namespace: research
  annotations: {hami.io/vgpu-devices-allocated: "GPU-a,NVIDIA,10000,0:;"}
spec:
  nodeName: json
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 10000}}
status: {phase: Running}
