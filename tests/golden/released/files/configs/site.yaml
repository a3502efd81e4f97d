apiVersion: gpuspec/v1
accelerators:
  Home-1: {memory: 24Gi, products: [NVIDIA Home One], aliases: [home-card], vendor: nvidia, gke: [nvidia-home-1]}
  Home-2: {vendor: amd, key: example.com/home, products: Home Two, aliases: other-card, gke: amd-home-2}
  A100-80GB: {aliases: [big-card]}
resources:
  host:
    gpu: A100-80GB
    quantity: 8
    cpu: 96
    memory: 1536Gi
    disk: 800Gi
    shm: 64Gi
    devices: {example.com/nic: 8}
    aliases: [big]
    fractionals: powers-of-two-gpus
  small: {cpu: 16, memory: 64Gi, aliases: little, fractionals: {halveMemoryDownTo: 16Gi}}
  trio: {gpu: "L4:3", fractionals: {suffixes: {one: 1/3, two: 2/3}}}
  slice: {gpu: A100, partition: 1g.5gb, sharing: time-slicing, maxClients: 2}
  share: {gpu: "T4:2", gpuMemory: 4Gi, gpuCores: 30, distinct: true}
  keyed: {gpu: T4, key: example.com/gpu}
  rented: {machine: g5.xlarge}
workloads:
  - {name: home, gpu: home-card}
  - {name: home-on-gke, gpu: nvidia-home-1, platform: gke}
  - {name: by-product, gpu: NVIDIA Home One}
  - {name: other, gpu: other-card, image: example.com/train:1}
  - {name: extended, gpu: big-card}
  - {name: quarter, resource: host_2}
  - {name: alias, resource: big}
  - {name: alias-half, resource: big_4}
  - {name: halved, resource: little_16, image: example.com/train:1}
  - {name: third, resource: trio_two}
  - {name: slice, resource: slice}
  - {name: share, resource: share, allocator: hami}
  - {name: keyed, resource: keyed}
  - {name: rented, resource: rented}
