apiVersion: v1
kind: Node
metadata:
  labels: {cloud.google.com/gke-nodepool: pool-2, cloud.google.com/gke-os-distribution: cos, cloud.google.com/gke-provisioning: standard,
    cloud.google.com/machine-family: e2, kubernetes.io/arch: amd64, kubernetes.io/hostname: gk3-wren-pool-2-5f1c9a7e-q8zd,
    kubernetes.io/os: linux, node.kubernetes.io/instance-type: e2-standard-4, topology.kubernetes.io/region: us-central1,
    topology.kubernetes.io/zone: us-central1-a}
  name: gk3-wren-pool-2-5f1c9a7e-q8zd
spec: {providerID: 'gce://example-lab/us-central1-a/gk3-wren-pool-2-5f1c9a7e-q8zd'}
status:
  allocatable: {cpu: 3920m, memory: 13591576Ki, pods: '32'}
  capacity: {cpu: '4', memory: 16393240Ki, pods: '32'}
  conditions:
  - {status: 'True', type: Ready}
  nodeInfo: {kubeletVersion: v1.34.1-gke.2037000}
---
apiVersion: v1
kind: Pod
metadata: {name: portal-0, namespace: web}
spec:
  containers:
  - image: example.com/portal:1
    name: main
    resources:
      requests: {cpu: 250m, memory: 512Mi}
  nodeName: gk3-wren-pool-2-5f1c9a7e-q8zd
status: {phase: Running}
---
apiVersion: batch/v1
kind: Job
metadata: {name: train, namespace: ml}
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {cloud.google.com/gke-accelerator: nvidia-tesla-a100}
      containers:
      - name: main
        image: example.com/train:1
        resources:
          requests: {cpu: '8', memory: 32Gi}
          limits: {memory: 32Gi, nvidia.com/gpu: 1}
