apiVersion: gpuspec/v1
pools:
  - {name: p, gpu: "A30:1", allocator: dra, dynamicMig: true}
  - {name: q, gpu: "T4:2", allocator: hami}
workloads:
  - {name: a, gpu: A30, allocator: dra, sharing: mps, gpuMemory: 4Gi, gpuCores: 50, image: i}
  - {name: b, gpu: "T4:2", allocator: hami, gpuMemory: 4Gi, distinct: true, image: i}
