apiVersion: gpuspec/v1
workloads:
  - name: serve
    kind: deployment
    namespace: research
    replicas: 3
    gpu: L4
    quantity: 2
    cpu: "2:4"
    memory: 16Gi
    disk: 10Gi
    shm: 1Gi
    devices: {example.com/nic: 1}
    image: example.com/serve:1
    command: [python, serve.py]
    args: [--fast]
    ports: [8080]
    volumes: ["data:/data:ro"]
    envFrom: [secret/keys, configmap/settings]
    env: {MODE: live}
    labels: {team: vision}
    annotations: {example.com/owner: ada}
    nodeSelector: {example.com/rack: r1}
    tolerations:
      - spot=yes:NoSchedule
      - {key: drain, operator: Equal, value: soon, effect: NoExecute, tolerationSeconds: 60}
      - {key: old, operator: Exists, effect: PreferNoSchedule}
      - {key: held, operator: Exists, effect: NoSchedule}
    runtimeClass: nvidia
    serviceAccount: runner
  - {name: scalars, kind: pod, gpu: T4, ports: 81, volumes: "one:/one", envFrom: secret/one, tolerations: lone}
  - {name: batch, kind: job, gpu: "L4,A10G:2", platform: eks, allocator: device-plugin}
  - {name: mixed, gpu: A100, partition: 1g.5gb, migStrategy: mixed, platform: generic}
  - {name: single, gpu: A100, partition: 1g.5gb, migStrategy: single}
  - {name: keyed, key: example.com/gpu, sharing: none, image: example.com/train:1}
  - {name: default-key, gpu: T4, defaultKey: example.com/card, gpuLabel: example.com/model=t4}
  - {name: renamed, gpu: T4, sharing: time-slicing, maxClients: 4, renameShared: true}
  - {name: mps, gpu: T4, sharing: mps, maxClients: 2}
  - {name: gke-word, gpu: T4, platform: gke, sharing: time-sharing, maxClients: 2}
  - {name: terraform-word, gpu: T4, platform: gke, sharing: TIME_SHARING, maxClients: 2}
  - {name: terraform-mps, gpu: T4, platform: gke, sharing: MPS, maxClients: 2}
  - {name: hami, gpu: "T4:2", allocator: hami, gpuMemory: 4Gi, gpuCores: 30, distinct: true}
  - {name: claim, gpu: H100, allocator: dra, kubeVersion: "1.33"}
  - {name: machine, machine: Standard_NC4as_T4_v3, platform: aks}
  - {name: named, resource: gpu.medium}
