apiVersion: v1
kind: Node
metadata:
  name: gke-demo-slice-0
  labels: {kubernetes.io/hostname: gke-demo-slice-0, kubernetes.io/os: linux, kubernetes.io/arch: amd64, node.kubernetes.io/instance-type: ct5lp-hightpu-4t,
    cloud.google.com/gke-nodepool: slice, cloud.google.com/gke-os-distribution: cos, topology.kubernetes.io/region: us-central1,
    topology.kubernetes.io/zone: us-central1-a, cloud.google.com/gke-tpu-accelerator: tpu-v5-lite-podslice, cloud.google.com/gke-tpu-topology: 2x2}
spec:
  taints:
  - {key: google.com/tpu, value: present, effect: NoSchedule}
status:
  capacity: {cpu: '112', memory: 192Gi, ephemeral-storage: 100Gi, pods: '110', google.com/tpu: '4'}
  allocatable: {cpu: 111890m, memory: 180879Mi, ephemeral-storage: 90Gi, pods: '110', google.com/tpu: '4'}
  conditions:
  - {type: Ready, status: 'True'}
  nodeInfo: {kubeletVersion: v1.33.4-gke.1000000, containerRuntimeVersion: 'containerd://1.7.27', architecture: amd64,
    operatingSystem: linux}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ResourceFlavor
metadata: {name: v5e}
spec:
  nodeLabels: {cloud.google.com/gke-tpu-accelerator: tpu-v5-lite-podslice, cloud.google.com/gke-tpu-topology: 2x2}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: LocalQueue
metadata: {name: team, namespace: ml}
spec: {clusterQueue: shared}
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ClusterQueue
metadata: {name: shared}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [google.com/tpu, cpu, memory]
    flavors:
    - name: v5e
      resources:
      - {name: google.com/tpu, nominalQuota: 4}
      - {name: cpu, nominalQuota: 1000}
      - {name: memory, nominalQuota: 4000Gi}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: pretrain
  namespace: ml
  labels: {kueue.x-k8s.io/queue-name: team}
spec:
  replicatedJobs:
  - name: slice
    replicas: 1
    template:
      spec:
        parallelism: 1
        completions: 1
        template:
          spec:
            containers:
            - name: main
              image: example.com/x:1
              resources:
                requests: {cpu: '8', memory: 32Gi, google.com/tpu: 4}
                limits: {google.com/tpu: 4}
            restartPolicy: Never
            nodeSelector: {cloud.google.com/gke-tpu-accelerator: tpu-v5-lite-podslice, cloud.google.com/gke-tpu-topology: 2x2}
