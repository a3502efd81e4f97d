apiVersion: v1
kind: Pod
metadata:
  name: notebook
spec:
  nodeSelector:
    nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB
  containers:
  - name: lab
    image: example.com/lab:1
    resources:
      limits:
        nvidia.com/mig-1g.5gb: 1
