# This comment is in a document that does not change.
apiVersion: v1
kind: ConfigMap
metadata: {name: scripts}
---
apiVersion: batch/v1
kind: Job
metadata: {name: train, namespace: research}
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {team: red, nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB}
      containers:
      - {name: logs, image: example.com/logs:1}
      - name: trainer
        image: example.com/train:1
        resources:
          limits: {cpu: 2, nvidia.com/gpu: 2}
