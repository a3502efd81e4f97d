apiVersion: v1
kind: Pod
metadata: {name: first}
spec:
  containers:
  - {name: main, image: example.com/train:1}
---
apiVersion: v1
kind: Pod
metadata: {name: second}
spec:
  containers:
  - {name: proxy, image: example.com/proxy:1}
  - {name: worker, image: example.com/train:1}
