apiVersion: gpuspec/v1
target: {platform: generic, migStrategy: mixed}
resources:
  dgx: {gpu: "A100-80GB:8", cpu: 96, memory: 1536Gi, fractionals: powers-of-two-gpus}
pools:
  - {name: training, gpu: "A100-80GB:8", nodes: 4}
  - {name: shared, gpu: A100, partition: 1g.5gb, sharing: time-slicing, maxClients: 2}
workloads:
  - {name: train, kind: job, resource: dgx_2, image: example.com/train:1, command: [python, train.py]}
  - {name: notebook, pool: shared, image: example.com/lab:1}
