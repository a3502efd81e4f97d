apiVersion: v1
kind: Pod
metadata: {name: train}
spec:
  containers:
  - {name: main, image: example.com/train:1, resources: {limits: {nvidia.com/gpu: 1}}}
