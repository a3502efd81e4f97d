apiVersion: gpuspec/v1
target: {cluster: [../snapshots/plugin.json]}
workloads:
  - {name: small, gpu: T4}
