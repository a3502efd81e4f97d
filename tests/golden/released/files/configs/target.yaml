apiVersion: gpuspec/v1
target:
  platform: eks
  allocator: device-plugin
  migStrategy: single
  renameShared: true
  gpuLabel: example.com/model=card
  kubeVersion: "1.33"
workloads:
  - {name: single, gpu: A100, partition: 1g.5gb}
  - {name: renamed, gpu: T4, sharing: time-slicing}
  - {name: claim, gpu: T4, allocator: dra, platform: generic}
