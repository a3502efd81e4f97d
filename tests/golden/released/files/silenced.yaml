apiVersion: v1
kind: Pod
metadata: {name: train, annotations: {gpuspec/ignore: request-without-limit}}
spec:
  containers:
  - {name: main, image: example.com/train:1, resources: {requests: {nvidia.com/gpu: 1}}}
