apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: t}
spec:
  spec:
    devices:
      requests:
      - name: g
        exactly: {deviceClassName: gpu.nvidia.com, count: 2, selectors: [{cel: {expression: "true"}}]}
      constraints: [{matchAttribute: gpu.nvidia.com/type}]
---
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  resourceClaims: [{name: g, resourceClaimTemplateName: t}]
  containers: [{name: c, resources: {claims: [{name: g}]}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: s}
spec:
  driver: gpu.nvidia.com
  nodeName: a
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  sharedCounters: [{name: c, counters: {m: {value: 2}}}]
  devices:
  - {name: d, attributes: {type: {string: gpu}}, consumesCounters: [{counterSet: c, counters: {m: {value: 1}}}]}
---
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu.nvidia.com}}
---
{apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {pods: 9}}}
