apiVersion: v1
kind: Pod
metadata:
  name: saved-template
spec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: one}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {claims: [{name: gpu}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: saved-claim
spec:
  resourceClaims: [{name: gpu, resourceClaimName: waiting}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {claims: [{name: gpu}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: two, namespace: default}
spec:
  spec:
    devices:
      requests:
      - name: gpu
        exactly:
          deviceClassName: gpu.nvidia.com
          allocationMode: ExactCount
          count: 2
          selectors:
          - cel: {expression: "device.attributes['gpu.nvidia.com'].productName == 'NVIDIA L4'"}
---
apiVersion: v1
kind: Pod
metadata:
  name: two
spec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: two}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {claims: [{name: gpu}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: three, namespace: default}
spec:
  spec:
    devices:
      requests:
      - name: gpu
        exactly:
          deviceClassName: gpu.nvidia.com
          allocationMode: ExactCount
          count: 3
          selectors:
          - cel: {expression: "device.attributes['gpu.nvidia.com'].productName == 'NVIDIA L4'"}
---
apiVersion: v1
kind: Pod
metadata:
  name: three
spec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: three}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {claims: [{name: gpu}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: other-class, namespace: default}
spec:
  spec:
    devices:
      requests:
      - name: gpu
        exactly:
          deviceClassName: other.example.com
          allocationMode: ExactCount
          count: 1
          selectors:
          - cel: {expression: "device.attributes['gpu.nvidia.com'].productName == 'NVIDIA L4'"}
---
apiVersion: v1
kind: Pod
metadata:
  name: other-class
spec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: other-class}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {claims: [{name: gpu}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: beta1, namespace: default}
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
          - cel: {expression: "device.attributes['gpu.nvidia.com'].productName == 'NVIDIA A10'"}
---
apiVersion: v1
kind: Pod
metadata:
  name: beta1
spec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: beta1}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {claims: [{name: gpu}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: beta2, namespace: default}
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
          - cel: {expression: "device.attributes['gpu.nvidia.com'].productName == 'NVIDIA A30'"}
---
apiVersion: v1
kind: Pod
metadata:
  name: beta2
spec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: beta2}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {claims: [{name: gpu}]}
