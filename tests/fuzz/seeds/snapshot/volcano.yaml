apiVersion: v1
kind: Namespace
metadata:
  name: default
  labels: {kubernetes.io/metadata.name: default}
spec:
  finalizers: [kubernetes]
status: {phase: Active}
---
apiVersion: v1
kind: Namespace
metadata:
  name: vision
  labels: {kubernetes.io/metadata.name: vision}
spec:
  finalizers: [kubernetes]
status: {phase: Active}
---
apiVersion: v1
kind: Node
metadata:
  name: amber-1
  labels: {kubernetes.io/arch: amd64, kubernetes.io/hostname: amber-1, kubernetes.io/os: linux, nvidia.com/gpu.count: '8',
    nvidia.com/gpu.present: 'true', nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB, nvidia.com/gpu.replicas: '1',
    nvidia.com/gpu.sharing-strategy: none}
spec:
  taints:
  - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
status:
  capacity: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '8', pods: '110'}
  allocatable: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '8', pods: '110'}
  conditions:
  - {type: Ready, status: 'True'}
  daemonEndpoints:
    kubeletEndpoint: {Port: 0}
  nodeInfo: {machineID: '', systemUUID: '', bootID: '', kernelVersion: '', osImage: '', containerRuntimeVersion: '',
    kubeletVersion: '', kubeProxyVersion: '', operatingSystem: '', architecture: ''}
---
apiVersion: v1
kind: Node
metadata:
  name: amber-2
  labels: {kubernetes.io/arch: amd64, kubernetes.io/hostname: amber-2, kubernetes.io/os: linux, nvidia.com/gpu.count: '8',
    nvidia.com/gpu.present: 'true', nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB, nvidia.com/gpu.replicas: '1',
    nvidia.com/gpu.sharing-strategy: none}
spec:
  taints:
  - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
status:
  capacity: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '8', pods: '110'}
  allocatable: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '8', pods: '110'}
  conditions:
  - {type: Ready, status: 'True'}
  daemonEndpoints:
    kubeletEndpoint: {Port: 0}
  nodeInfo: {machineID: '', systemUUID: '', bootID: '', kernelVersion: '', osImage: '', containerRuntimeVersion: '',
    kubeletVersion: '', kubeProxyVersion: '', operatingSystem: '', architecture: ''}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {generation: 1, name: root}
spec: {dequeueStrategy: traverse, weight: 1}
status: {state: Open}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {generation: 1, name: default}
spec: {dequeueStrategy: traverse, parent: root, weight: 1}
status: {state: Open}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {generation: 1, name: research}
spec:
  capability: {nvidia.com/gpu: '8'}
  dequeueStrategy: traverse
  parent: root
  weight: 1
status: {state: Open}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: finetune, namespace: vision}
spec:
  schedulerName: volcano
  queue: research
  minAvailable: 2
  tasks:
  - name: worker
    replicas: 2
    template:
      spec:
        restartPolicy: Never
        tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
        containers:
        - name: main
          image: example.com/x:1
          resources:
            requests: {cpu: '4', memory: 16Gi}
            limits: {nvidia.com/gpu: 4}
