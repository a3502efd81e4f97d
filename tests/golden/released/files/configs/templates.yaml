apiVersion: gpuspec/v1
workloads:
  - {name: chosen, template: ../two.yaml, select: Pod/second, container: worker, gpu: "T4:2", from: generic}
  - {name: from-gke, template: ../pod.yaml, from: gke, platform: generic, quantity: 3}
  - {name: from-eks, template: ../pod.yaml, from: eks, platform: generic, quantity: 4}
  - {name: from-aks, template: ../pod.yaml, from: aks, platform: generic, quantity: 5}
