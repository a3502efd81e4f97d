apiVersion: gpuspec/v1
target: {allocator: dra}
pools:
  - name: p
    driver: x.example.com
    sharedCapacity: [{name: c, items: {memory: 8Gi}}]
    sharedAttributes: [{name: s, items: {model: x}}]
    publishes:
      - {name: d, includes: [s], attributes: {size: 1}, capacity: {memory: 4Gi}, consumes: {c: {memory: 4Gi}}}
