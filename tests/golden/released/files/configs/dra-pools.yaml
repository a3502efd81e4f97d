apiVersion: gpuspec/v1
pools:
  - {name: dynamic, gpu: H100, allocator: dra, dynamicMig: true}
  - {name: counted, gpu: "T4:2", allocator: dra, sharing: time-slicing, maxClients: [4, 2]}
  - {name: by-memory, gpu: L4, allocator: dra, gpuMemory: 6Gi}
  - {name: older, gpu: A10, allocator: dra, kubeVersion: "1.33"}
  - name: lab
    driver: accel.example.com
    sharedCapacity:
      - {name: card-0, items: {memory: 40Gi}}
    sharedAttributes:
      - {name: common, items: {model: x100, firmware: {version: 1.2.0}}}
    publishes:
      - name: half
        includes: [common]
        attributes: {lanes: 8, fast: true, runtime: {version: 2.0.1}}
        capacity: {memory: 20Gi}
        consumes: {card-0: {memory: 20Gi}}
