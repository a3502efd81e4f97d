apiVersion: gpuspec/v1
pools:
  - name: google
    platform: gke
    gpu: L4
    machine: g2-standard-8
    minNodes: 1
    maxNodes: 5
    spot: true
    zones: [us-central1-a]
    driverVersion: latest
  - {name: stock, platform: gke, gpu: T4, driverVersion: default, sharing: TIME_SHARING, maxClients: 2}
  - {name: bare, platform: gke, gpu: T4, driverVersion: disabled, sharing: MPS, maxClients: 2}
  - {name: word, platform: gke, gpu: T4, sharing: time-sharing, maxClients: 2}
  - {name: amazon, platform: eks, gpu: A10G, nodeClass: gpus}
  - {name: azure, platform: aks, gpu: T4}
