apiVersion: gpuspec/v1
target: {platform: eks}
pools:
  - {name: whole, gpu: "A10G:4", maxNodes: 3, spot: true, zones: [us-east-1a], taints: [team=red], labels: {team: red}}
  - {name: shared, gpu: L4, cpu: 32, maxClients: 4, renameShared: true, maxNodes: 4}
  - {name: cut, gpu: A100, partitions: {3g.20gb: 1, 1g.5gb: 4}, maxNodes: 2, nodeClass: large}
  - {name: auto, gpu: "H100:8", autoMode: true, maxNodes: 2}
