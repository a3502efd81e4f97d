apiVersion: v1
kind: Pod
metadata:
  name: one
spec:
  tolerations: [{key: nvidia.com/gpu, operator: Exists}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 1}}
---
apiVersion: v1
kind: Pod
metadata:
  name: another
spec:
  tolerations: [{key: nvidia.com/gpu, operator: Exists}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 1}}
---
apiVersion: v1
kind: Pod
metadata:
  name: four
spec:
  tolerations: [{key: nvidia.com/gpu, operator: Exists}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 4}}
---
apiVersion: v1
kind: Pod
metadata:
  name: five
spec:
  tolerations: [{key: nvidia.com/gpu, operator: Exists}]
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 5}}
---
apiVersion: v1
kind: Pod
metadata:
  name: intolerant
spec:
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/gpu: 1}}
---
apiVersion: v1
kind: Pod
metadata:
  name: slice
spec:
  containers:
  - name: main
    image: example.com/train:1
    resources: {limits: {nvidia.com/mig-1g.5gb: 1}}
