apiVersion: v1
kind: Pod
metadata:
  name: small
spec:
  nodeSelector: {example.com/node: json}
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 4000}}
---
apiVersion: v1
kind: Pod
metadata:
  name: medium
spec:
  nodeSelector: {example.com/node: json}
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 8000}}
---
apiVersion: v1
kind: Pod
metadata:
  name: large
spec:
  nodeSelector: {example.com/node: json}
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 20000}}
---
apiVersion: v1
kind: Pod
metadata:
  name: large-on-text
spec:
  nodeSelector: {example.com/node: text}
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 20000}}
---
apiVersion: v1
kind: Pod
metadata:
  name: huge-on-text
spec:
  nodeSelector: {example.com/node: text}
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 1, nvidia.com/gpumem: 30000}}
