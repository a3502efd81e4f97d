# A file that is named as a config needs no apiVersion.
workloads:
  - {name: bare, gpu: T4}
