apiVersion: v1
kind: Node
metadata:
  name: gpu-a
  labels: {kubernetes.io/hostname: gpu-a, kubernetes.io/os: linux}
spec:
  taints:
  - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
status:
  capacity: {cpu: '16', memory: 64Gi, pods: '110'}
  allocatable: {cpu: 15890m, memory: 60Gi, pods: '110'}
  conditions:
  - {type: Ready, status: 'True'}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors:
  - cel: {expression: 'device.driver == ''gpu.nvidia.com'' && device.attributes[''gpu.nvidia.com''].type == ''gpu'''}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-a-devices}
spec:
  driver: gpu.nvidia.com
  nodeName: gpu-a
  pool: {name: gpu-a, generation: 1, resourceSliceCount: 1}
  devices:
  - name: gpu-0
    attributes:
      type: {string: gpu}
      productName: {string: NVIDIA L4}
    capacity:
      memory: {value: 23034Mi}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one-gpu, namespace: default}
spec:
  spec:
    devices:
      requests:
      - name: gpu
        exactly: {deviceClassName: gpu.nvidia.com}
---
apiVersion: v1
kind: Pod
metadata: {name: train, namespace: default}
spec:
  restartPolicy: Never
  resourceClaims:
  - {name: accel, resourceClaimTemplateName: one-gpu}
  containers:
  - name: train
    image: example.com/train:1
    resources:
      claims:
      - {name: accel}
  - name: monitor
    image: example.com/monitor:1
    resources:
      claims:
      - {name: accel}
  tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
