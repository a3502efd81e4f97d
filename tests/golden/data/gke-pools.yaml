apiVersion: gpuspec/v1
target: {platform: gke}
pools:
  - {name: whole, gpu: L4, cpu: 16, spot: true, zones: [us-central1-a], taints: [team=red], labels: {team: red}}
  - {name: cut, gpu: A100, partition: 1g.5gb, maxClients: 2, driverVersion: latest, disk: 100Gi, maxNodes: 2}
  - {name: slice, gpu: tpu7x, partition: 2x2x2}
