apiVersion: gpuspec/v1
pools:
  - name: plain
    gpu: T4
    quantity: 4
    nodes: 2
    cpu: 48
    memory: 192Gi
    disk: 500Gi
    devices: {example.com/nic: 2}
    labels: {team: vision}
    taints:
      - team=vision:NoSchedule
      - {key: drain, value: soon, effect: NoExecute}
      - {key: old, effect: PreferNoSchedule}
      - {key: held, effect: NoSchedule}
    platform: generic
    allocator: device-plugin
    sharing: none
  - {name: keyed, gpu: L4, defaultKey: example.com/card, gpuLabel: example.com/model=l4, taints: lone, zones: z1}
  - {name: renamed, gpu: L40S, sharing: time-slicing, maxClients: 4, renameShared: true, namespace: operator}
  - {name: mps, gpu: A10, sharing: mps, maxClients: 3}
  - {name: single, gpu: A100, partition: 1g.5gb, migStrategy: single}
  - name: mixed
    gpu: A100
    migStrategy: mixed
    partitions: {1g.5gb: 2, 3g.20gb: 1}
    sharing: time-slicing
    maxClients: {1g.5gb: 4}
  - {name: in-a-word, gpu: H100, partitions: "3g.40gb=2"}
  - {name: laid-out, gpu: "A100:3", layouts: [{gpus: [0, 1], partitions: {2g.10gb: 3}}]}
  - {name: hami, gpu: A40, allocator: hami}
workloads:
  - {name: member, pool: plain}
