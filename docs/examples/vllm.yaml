apiVersion: v1
kind: Pod
metadata:
  name: llm
spec:
  containers:
  - name: server
    image: vllm/vllm-openai:v0.11.0
    args: [--model, /models/llm, --tensor-parallel-size=4]
    resources:
      limits:
        nvidia.com/gpu: 4
    volumeMounts:
    - {name: shm, mountPath: /dev/shm}
  volumes:
  - {name: shm, emptyDir: {medium: Memory}}
