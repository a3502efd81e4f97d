server:
  replicas: 2
  resources:
    limits:
      nvida.com/gpu: 1
