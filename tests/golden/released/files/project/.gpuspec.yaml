apiVersion: gpuspec/v1
target: {platform: gke}
resources:
  house: {gpu: "L4:2"}
