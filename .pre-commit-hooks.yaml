- id: gpuspec
  name: gpuspec validate
  description: Check the GPU requests in Kubernetes manifests. Needs gpuspec on PATH.
  entry: gpuspec validate --allow-empty --skip-unrelated
  language: system
  files: (?i)\.(ya?ml|json)$
  # One process, so that a pod is checked together with the claim that another file holds.
  require_serial: true
