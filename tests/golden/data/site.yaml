apiVersion: gpuspec/v1
target: {platform: generic, migStrategy: mixed}
accelerators:
  RTX-4090: {memory: 24Gi, products: [NVIDIA GeForce RTX 4090]}
  A100-80GB: {aliases: [big-card]}
resources:
  zion_4s_80g:
    {gpu: A100-80GB, quantity: 8, cpu: 96, memory: 1536Gi,
     aliases: [zion4s_80g], fractionals: powers-of-two-gpus}
  small_host: {cpu: 16, memory: 64Gi, fractionals: {halveMemoryDownTo: 16Gi}}
  trio:
    {gpu: "L4:3", cpu: 10, memory: 100Gi, disk: 1Ti, shm: 8Gi, devices: {example.com/nic: 2},
     fractionals: {suffixes: {one: 1/3, two: 2/3}}}
pools:
  - {name: big, gpu: "A100-80GB:8", nodes: 4}
  - {name: shared, gpu: A100, partition: 1g.5gb, sharing: time-slicing, maxClients: 2}
workloads:
  - {name: train, kind: job, resource: zion_4s_80g_2, image: example.com/train:1, command: [python, train.py]}
  - {name: notebook, pool: shared, image: example.com/lab:1}
rules: {ignore: []}
