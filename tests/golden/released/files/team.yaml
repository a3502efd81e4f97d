apiVersion: gpuspec/v1
resources:
  dgx: {gpu: "A100-80GB:8", cpu: 96, memory: 1536Gi, aliases: [big], fractionals: powers-of-two-gpus}
pools:
  - {name: training, gpu: "A100-80GB:8", nodes: 4}
  - {name: sliced, gpu: A100, partition: 1g.5gb}
workloads:
  - {name: train, kind: job, resource: dgx_2, image: example.com/train:1}
  - {name: notebook, pool: sliced, image: example.com/lab:1}
