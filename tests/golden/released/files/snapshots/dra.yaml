apiVersion: v1
kind: Node
metadata:
  name: l4
status:
  allocatable: {cpu: "48", memory: 192Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: a10
status:
  allocatable: {cpu: "48", memory: 192Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: a30
status:
  allocatable: {cpu: "48", memory: 192Gi, pods: "110"}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors:
  - cel: {expression: "device.driver == 'gpu.nvidia.com'"}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: other.example.com}
spec:
  selectors:
  - cel: {expression: "device.driver == 'other.example.com'"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: l4}
spec:
  driver: gpu.nvidia.com
  nodeName: l4
  pool: {name: l4, generation: 1, resourceSliceCount: 1}
  devices:
  - name: gpu-0
    attributes:
      type: {string: gpu}
      productName: {string: NVIDIA L4}
    capacity:
      memory: {value: 24Gi}
  - name: gpu-1
    attributes:
      type: {string: gpu}
      productName: {string: NVIDIA L4}
    capacity:
      memory: {value: 24Gi}
---
apiVersion: resource.k8s.io/v1beta1
kind: ResourceSlice
metadata: {name: a10}
spec:
  driver: gpu.nvidia.com
  nodeName: a10
  pool: {name: a10, generation: 1, resourceSliceCount: 1}
  devices:
  - name: gpu-0
    basic:
      attributes:
        type: {string: gpu}
        productName: {string: NVIDIA A10}
      capacity:
        memory: {value: 24Gi}
---
apiVersion: resource.k8s.io/v1beta2
kind: ResourceSlice
metadata: {name: a30}
spec:
  driver: gpu.nvidia.com
  nodeName: a30
  pool: {name: a30, generation: 1, resourceSliceCount: 1}
  devices:
  - name: gpu-0
    attributes:
      type: {string: gpu}
      productName: {string: NVIDIA A30}
    capacity:
      memory: {value: 24Gi}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: taken, namespace: research}
spec:
  devices:
    requests:
    - name: gpu
      exactly:
        deviceClassName: gpu.nvidia.com
        allocationMode: ExactCount
        count: 1
        selectors:
        - cel: {expression: "device.attributes['gpu.nvidia.com'].productName == 'NVIDIA L4'"}
status:
  allocation:
    devices:
      results: [{request: gpu, driver: gpu.nvidia.com, pool: l4, device: gpu-0}]
    nodeSelector:
      nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [l4]}]}]
  reservedFor: [{resource: pods, name: running, uid: 0b1c2d3e-0000-4000-8000-000000000001}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: waiting, namespace: default}
spec:
  devices:
    requests:
    - name: gpu
      exactly:
        deviceClassName: gpu.nvidia.com
        allocationMode: ExactCount
        count: 1
        selectors:
        - cel: {expression: "device.attributes['gpu.nvidia.com'].productName == 'NVIDIA L4'"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one, namespace: default}
spec:
  spec:
    devices:
      requests:
      - name: gpu
        exactly:
          deviceClassName: gpu.nvidia.com
          allocationMode: ExactCount
          count: 1
          selectors:
          - cel: {expression: "device.attributes['gpu.nvidia.com'].productName == 'NVIDIA L4'"}
---
apiVersion: v1
kind: Pod
metadata:
  name: running
  namespace: research
spec:
  nodeName: l4
  resourceClaims: [{name: gpu, resourceClaimName: taken}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {claims: [{name: gpu}]}
status: {phase: Running}
