apiVersion: v1
kind: Node
metadata:
  labels: {eks.amazonaws.com/capacityType: ON_DEMAND, eks.amazonaws.com/nodegroup: system, kubernetes.io/arch: amd64,
    kubernetes.io/hostname: ip-10-0-1-17.us-west-2.compute.internal, kubernetes.io/os: linux, node.kubernetes.io/instance-type: m6i.xlarge,
    topology.kubernetes.io/region: us-west-2, topology.kubernetes.io/zone: us-west-2a}
  name: ip-10-0-1-17.us-west-2.compute.internal
spec: {providerID: 'aws:///us-west-2a/i-0a1b2c3d4e5f60001'}
status:
  allocatable: {cpu: 3920m, memory: 15052188Ki, pods: '58'}
  capacity: {cpu: '4', memory: 16069020Ki, pods: '58'}
  conditions:
  - {status: 'True', type: Ready}
  nodeInfo: {kubeletVersion: v1.34.1-eks-1a2b3c4}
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
  nodeName: ip-10-0-1-17.us-west-2.compute.internal
status: {phase: Running}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: gpu}
spec:
  disruption: {consolidateAfter: 5m, consolidationPolicy: WhenEmpty}
  template:
    spec:
      expireAfter: 720h
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: gpu}
      requirements:
      - key: karpenter.k8s.aws/instance-family
        operator: In
        values: [g5]
      - key: karpenter.sh/capacity-type
        operator: In
        values: [on-demand]
      startupTaints:
      - {effect: NoSchedule, key: example.com/agent-not-ready, value: 'true'}
      taints:
      - {effect: NoSchedule, key: nvidia.com/gpu, value: 'true'}
      - {effect: NoSchedule, key: example.com/reserved-for, value: vision}
status:
  conditions:
  - {lastTransitionTime: '2026-08-20T09:00:00Z', message: '', reason: ValidationSucceeded, status: 'True', type: ValidationSucceeded}
  - {lastTransitionTime: '2026-08-20T09:00:00Z', message: '', reason: NodeClassReady, status: 'True', type: NodeClassReady}
  - {lastTransitionTime: '2026-08-20T09:00:00Z', message: '', reason: Ready, status: 'True', type: Ready}
  nodes: 0
  resources: {cpu: '0', ephemeral-storage: '0', memory: '0', nodes: '0', pods: '0'}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: gpu}
spec:
  amiSelectorTerms:
  - {alias: al2023@latest}
  role: heron-node
  securityGroupSelectorTerms:
  - tags: {karpenter.sh/discovery: heron}
  subnetSelectorTerms:
  - tags: {karpenter.sh/discovery: heron}
status:
  conditions:
  - {lastTransitionTime: '2026-08-20T09:00:00Z', message: '', reason: Ready, status: 'True', type: Ready}
  subnets:
  - {id: subnet-0aa00000000000001, zone: us-west-2a, zoneID: usw2-az1}
  - {id: subnet-0aa00000000000002, zone: us-west-2b, zoneID: usw2-az2}
  - {id: subnet-0aa00000000000003, zone: us-west-2c, zoneID: usw2-az3}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: gpu-device-plugin, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: gpu-device-plugin}
  template:
    metadata:
      labels: {app: gpu-device-plugin}
    spec:
      containers:
      - image: example.com/gpu-device-plugin:1
        name: main
        resources:
          requests: {cpu: 50m, memory: 64Mi}
      nodeSelector: {karpenter.k8s.aws/instance-gpu-manufacturer: nvidia}
      tolerations:
      - {operator: Exists}
---
apiVersion: batch/v1
kind: Job
metadata: {name: train, namespace: ml}
spec:
  template:
    spec:
      restartPolicy: Never
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      - {key: example.com/reserved-for, operator: Equal, value: vision, effect: NoSchedule}
      containers:
      - name: main
        image: example.com/train:1
        resources:
          requests: {cpu: '2', memory: 8Gi}
          limits: {memory: 8Gi, nvidia.com/gpu: 1}
