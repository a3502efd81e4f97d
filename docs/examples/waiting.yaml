# A cluster whose second GPU node has a taint that the device plugin does not tolerate.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-a
    labels: {node.kubernetes.io/instance-type: g5.12xlarge, eks.amazonaws.com/nodegroup: shared}
  status:
    allocatable: {cpu: 47, memory: 180Gi, pods: 110, nvidia.com/gpu: 4}
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-b
    labels: {node.kubernetes.io/instance-type: g6.xlarge, eks.amazonaws.com/nodegroup: vision}
  spec:
    taints: [{key: team, value: vision, effect: NoSchedule}]
  status:
    allocatable: {cpu: 3, memory: 14Gi, pods: 58}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: nvidia-device-plugin, namespace: kube-system}
  spec:
    template:
      spec:
        containers: [{name: plugin}]
        volumes: [{name: sockets, hostPath: {path: /var/lib/kubelet/device-plugins}}]
- apiVersion: v1
  kind: Pod
  metadata: {name: train-0, namespace: research, ownerReferences: [{kind: Job, name: train}]}
  spec:
    nodeName: gpu-a
    containers: [{name: main, resources: {limits: {nvidia.com/gpu: 3}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: serve-6f7c9-x2x4q, namespace: vision, ownerReferences: [{kind: ReplicaSet, name: serve-6f7c9}]}
  spec:
    nodeSelector: {eks.amazonaws.com/nodegroup: vision}
    tolerations: [{key: team, operator: Exists}]
    containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]
  status: {phase: Pending}
