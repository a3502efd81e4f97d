apiVersion: v1
kind: Node
metadata:
  name: alone
status:
  allocatable: {cpu: "48", memory: 192Gi, pods: "110", nvidia.com/gpu: "1"}
