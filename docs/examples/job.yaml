apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        nvidia.com/gpu.product: Tesla-T4
        team: vision
      containers:
      - name: train
        image: example.com/train:1
        resources:
          limits:
            nvidia.com/gpu: 1
