apiVersion: gpuspec/v1
pools:
  - {name: p, gpu: A100, partition: 1g.5gb, sharing: time-slicing, maxClients: 2, platform: gke, maxNodes: 3}
  - {name: q, gpu: "A100:2", layouts: [{gpus: [0], partitions: {3g.20gb: 2}}], taints: ["a=b:NoSchedule"]}
  - {name: r, machine: g5.xlarge, spot: true, zones: [z]}
workloads: [{name: a, pool: p, image: i}]
