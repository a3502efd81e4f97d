apiVersion: apps/v1
kind: Deployment
metadata: {name: serve}
spec:
  replicas: 2
  selector:
    matchLabels: {app: serve}
  template:
    metadata:
      labels: {app: serve}
    spec:
      containers:
        - name: main
          image: example.com/serve:1
          resources:
            requests: {cpu: 6, memory: 24Gi}
            limits: {nvidia.com/gpu: 1}
