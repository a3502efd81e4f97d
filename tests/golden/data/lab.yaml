apiVersion: gpuspec/v1
target: {allocator: dra}
pools:
  - name: lab
    driver: accel.example.com
    sharedCapacity:
      - {name: card-0, items: {memory: 40Gi, engines: 4}}
      - {name: card-1, items: {memory: 40Gi, engines: 4}}
    sharedAttributes:
      - {name: common, items: {model: x100, tier: standard}}
    publishes:
      - {name: half-0, includes: [common], capacity: {memory: 20Gi}, consumes: {card-0: {memory: 20Gi, engines: 2}}}
      - name: both
        includes: [common]
        attributes: {tier: large}
        consumes: {card-0: {memory: 40Gi, engines: 4}, card-1: {memory: 40Gi, engines: 4}}
