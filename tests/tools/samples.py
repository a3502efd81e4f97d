"""A pod that is right or wrong by its resource key."""

GOOD_KEY, BAD_KEY = "nvidia.com/gpu", "nvidia.com/gpus"
RULE = "unknown-resource-key"


def pod(key: str) -> str:
    return f"""\
apiVersion: v1
kind: Pod
metadata:
  name: train
spec:
  tolerations:
    - {{key: nvidia.com/gpu, operator: Exists}}
  containers:
    - name: main
      image: example.com/train:1
      resources:
        limits:
          {key}: 1
"""
