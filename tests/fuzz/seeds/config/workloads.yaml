apiVersion: gpuspec/v1
target: {platform: gke, kubeVersion: "1.34"}
workloads:
  - {name: a, kind: job, gpu: "H100:2", replicas: 2, cpu: "1:2", memory: 8Gi, shm: auto, image: i, command: [c]}
  - {name: b, gpu: V5P, partition: 2x2x1, image: i, ports: [80], volumes: ["v:/v:ro"], env: {A: b}}
rules: {ignore: []}
