apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: example.com/train:1
        resources:
          limits:
            nvidia.com/gpus: 1
      - name: watcher
        image: example.com/watch:1
        env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]
