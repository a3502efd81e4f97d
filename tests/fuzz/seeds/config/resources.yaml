apiVersion: gpuspec/v1
accelerators:
  X1: {memory: 24Gi, products: [NVIDIA X1]}
resources:
  box: {gpu: X1, quantity: 8, cpu: 96, memory: 64Gi, aliases: [b], fractionals: powers-of-two-gpus}
  host: {cpu: 16, memory: 64Gi, fractionals: {halveMemoryDownTo: 16Gi}}
  trio: {gpu: "L4:3", fractionals: {suffixes: {one: 1/3}}}
workloads: [{name: a, resource: box_2, image: i}]
