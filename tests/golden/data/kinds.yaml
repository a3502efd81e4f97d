# Every kind of workload that has a whole pod spec, each asking GKE for an L4.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: PodTemplate
  metadata: &app {name: app}
  template: &pod
    spec: &spec
      nodeSelector: &l4 {cloud.google.com/gke-accelerator: nvidia-l4}
      containers: [{name: main, image: app, resources: &gpu {limits: {nvidia.com/gpu: 1}}}]
- {apiVersion: v1, kind: Pod, metadata: *app, spec: *spec}
- {apiVersion: v1, kind: ReplicationController, metadata: *app, spec: &one {template: *pod}}
- {apiVersion: apps/v1, kind: Deployment, metadata: *app, spec: *one}
- {apiVersion: apps/v1, kind: StatefulSet, metadata: *app, spec: *one}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: *app, spec: *one}
- {apiVersion: apps/v1, kind: DaemonSet, metadata: *app, spec: *one}
- {apiVersion: batch/v1, kind: Job, metadata: *app, spec: *one}
- {apiVersion: batch/v1, kind: CronJob, metadata: *app, spec: {jobTemplate: {spec: *one}}}
- apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: *app
  spec: &jobs {replicatedJobs: [{name: node, template: {spec: *one}}]}
- apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  metadata: *app
  spec: {leaderWorkerTemplate: {size: 2, leaderTemplate: *pod, workerTemplate: *pod}}
- {apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: *app, spec: {pytorchReplicaSpecs: {Worker: *one}}}
- {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, metadata: *app, spec: {mpiReplicaSpecs: {Worker: *one}}}
- {apiVersion: kubeflow.org/v1, kind: Notebook, metadata: *app, spec: *one}
- {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainingRuntime, metadata: *app, spec: {template: {spec: *jobs}}}
- {apiVersion: ray.io/v1, kind: RayCluster, metadata: *app, spec: &ray {workerGroupSpecs: [*one]}}
- {apiVersion: ray.io/v1, kind: RayJob, metadata: *app, spec: {rayClusterSpec: *ray}}
- {apiVersion: ray.io/v1, kind: RayService, metadata: *app, spec: {rayClusterConfig: *ray}}
- {apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: *app, spec: {tasks: [*one]}}
- apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: *app
  spec: {predictor: {nodeSelector: *l4, model: {modelFormat: {name: huggingface}, resources: *gpu}}}
- {apiVersion: serving.knative.dev/v1, kind: Service, metadata: *app, spec: *one}
- {apiVersion: example.com/v1, kind: Trainer, metadata: *app, spec: {worker: *pod}}
