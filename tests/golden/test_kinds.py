"""Where the pods of each kind are: a case for each row of `workload_kinds`.

In an unknown kind gpuspec finds pods by their shape, so a case proves its row only if the same body
gives another result under such a kind. Each case is run both ways.
"""
import json
import tempfile
import unittest
from pathlib import Path

from binary import gpuspec

RESOURCES = {"limits": {"nvidia.com/gpu": 1}}
CONTAINER = {"name": "main", "image": "i", "resources": RESOURCES}
SPEC = {"containers": [CONTAINER]}
POD = {"metadata": {"labels": {"app": "a"}}, "spec": SPEC}
TEMPLATE = {"template": POD}
# Has the shape of a pod, in a place where no kind keeps one.
DECOY = {"decoy": POD}


def copies(count):
    return TEMPLATE | {"replicas": count}


JOB = TEMPLATE | {"parallelism": 3}
ROLES = {"Worker": copies(3)}
RUNTIME = {"mlPolicy": {"numNodes": 3},
           "template": {"spec": {"replicatedJobs": [{"name": "node", "template": {"spec": TEMPLATE}}]}}}
RUNTIME_PODS = {"spec.template.spec.replicatedJobs[0].template.spec.template.spec": 3}
RAY = {"headGroupSpec": TEMPLATE, "workerGroupSpecs": [copies(3)]}
STEPS = {"templates": [{"container": CONTAINER}, {"script": CONTAINER}], "podSpecPatch": json.dumps(SPEC)}


def ray_pods(at):
    return {f"{at}.headGroupSpec.template.spec": 1, f"{at}.workerGroupSpecs[0].template.spec": 3}


def argo_pods(at):
    return {f"{at}.templates[0]": 1, f"{at}.templates[1]": 1, f"{at}.podSpecPatch": 1}


# The API version, the kind, the rest of the object, and the replicas at each path.
KINDS = [
    ("v1", "Pod", {"spec": SPEC} | DECOY, {"spec": 1}),
    ("v1", "PodTemplate", TEMPLATE | DECOY, {"template.spec": 1}),
    ("v1", "ReplicationController", {"spec": copies(3)}, {"spec.template.spec": 3}),
    ("apps/v1", "Deployment", {"spec": copies(3)}, {"spec.template.spec": 3}),
    ("apps/v1", "StatefulSet", {"spec": copies(3)}, {"spec.template.spec": 3}),
    ("apps/v1", "ReplicaSet", {"spec": copies(3)}, {"spec.template.spec": 3}),
    ("apps/v1", "DaemonSet", {"spec": TEMPLATE}, {"spec.template.spec": 2}),
    ("batch/v1", "Job", {"spec": JOB}, {"spec.template.spec": 3}),
    ("batch/v1", "CronJob", {"spec": {"jobTemplate": {"spec": JOB}}}, {"spec.jobTemplate.spec.template.spec": 3}),
    ("jobset.x-k8s.io/v1alpha2", "JobSet", {"spec": {"replicatedJobs": [{"replicas": 2, "template": {"spec": JOB}}]}},
     {"spec.replicatedJobs[0].template.spec.template.spec": 6}),
    ("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
     {"spec": {"replicas": 2, "leaderWorkerTemplate": {"size": 4, "leaderTemplate": POD, "workerTemplate": POD}}},
     {"spec.leaderWorkerTemplate.leaderTemplate.spec": 2, "spec.leaderWorkerTemplate.workerTemplate.spec": 6}),
    ("kubeflow.org/v1", "PyTorchJob", {"spec": {"pytorchReplicaSpecs": ROLES}},
     {"spec.pytorchReplicaSpecs.Worker.template.spec": 3}),
    ("kubeflow.org/v2beta1", "MPIJob", {"spec": {"mpiReplicaSpecs": ROLES}},
     {"spec.mpiReplicaSpecs.Worker.template.spec": 3}),
    ("kubeflow.org/v1", "TFJob", {"spec": {"tfReplicaSpecs": ROLES}}, {"spec.tfReplicaSpecs.Worker.template.spec": 3}),
    ("kubeflow.org/v1", "Notebook", {"spec": TEMPLATE | DECOY}, {"spec.template.spec": 1}),
    ("trainer.kubeflow.org/v1alpha1", "TrainJob", {"spec": {"trainer": {"numNodes": 3, "resourcesPerNode": RESOURCES}}},
     {"spec.runtimePatches[0].trainingRuntimeSpec.template.spec.replicatedJobs[0].template.spec.template.spec": 3}),
    ("trainer.kubeflow.org/v1alpha1", "TrainingRuntime", {"spec": RUNTIME}, RUNTIME_PODS),
    ("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", {"spec": RUNTIME}, RUNTIME_PODS),
    ("ray.io/v1", "RayCluster", {"spec": RAY}, ray_pods("spec")),
    ("ray.io/v1", "RayJob", {"spec": {"rayClusterSpec": RAY, "submitterPodTemplate": POD}},
     ray_pods("spec.rayClusterSpec") | {"spec.submitterPodTemplate.spec": 1}),
    ("ray.io/v1", "RayService", {"spec": {"rayClusterConfig": RAY}}, ray_pods("spec.rayClusterConfig")),
    ("batch.volcano.sh/v1alpha1", "Job", {"spec": {"tasks": [copies(3)]}}, {"spec.tasks[0].template.spec": 3}),
    ("argoproj.io/v1alpha1", "Workflow", {"spec": STEPS}, argo_pods("spec")),
    ("argoproj.io/v1alpha1", "WorkflowTemplate", {"spec": STEPS}, argo_pods("spec")),
    ("argoproj.io/v1alpha1", "ClusterWorkflowTemplate", {"spec": STEPS}, argo_pods("spec")),
    ("argoproj.io/v1alpha1", "CronWorkflow", {"spec": {"workflowSpec": STEPS}}, argo_pods("spec.workflowSpec")),
    ("serving.kserve.io/v1beta1", "InferenceService", {"spec": {"predictor": {"minReplicas": 3, "model": CONTAINER}}},
     {"spec.predictor": 3}),
    ("serving.knative.dev/v1", "Service", {"spec": TEMPLATE | DECOY}, {"spec.template.spec": 1}),
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition", {"spec": DECOY}, {}),
    ("kyverno.io/v1", "ClusterPolicy", {"spec": {"rules": [{"validate": {"pattern": POD}}]}}, {}),
    ("kyverno.io/v1", "Policy", {"spec": {"rules": [{"validate": {"pattern": POD}}]}}, {}),
    ("v1", "PersistentVolumeClaim", {"spec": DECOY}, {}),
]

NODES = [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": name},
          "status": {"allocatable": {"cpu": 64, "memory": "512Gi", "pods": 110, "nvidia.com/gpu": 8}}} for name in "ab"]


def stream(objects):
    return "\n---\n".join(map(json.dumps, objects))


def manifests(cases):
    """An object for each case, named by its index."""
    return stream({"apiVersion": api_version, "kind": kind, "metadata": {"name": f"case-{index}"}} | body
                  for index, (api_version, kind, body, _) in enumerate(cases))


def pods_of(cases):
    """The replicas at each path, for each case."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "cluster.yaml").write_text(stream(NODES))
        done = gpuspec("validate", "-", "--no-config", "--cluster", "cluster.yaml", "-o", "json",
                       stdin=manifests(cases), cwd=scratch)
    rows = json.loads(done.stdout)["workloads"]
    return [{row["path"]: row["replicas"] for row in rows if row["name"] == f"case-{index}"}
            for index in range(len(cases))]


class Kinds(unittest.TestCase):
    def expect_checked(self, cases):
        """A misspelt key draws a finding in each case that has pods, and in no other."""
        misspelt = manifests(cases).replace("nvidia.com/gpu", "nvidia.com/gpus")
        found = json.loads(gpuspec("validate", "-", "--no-config", "-o", "json", stdin=misspelt).stdout)["diagnostics"]
        self.assertEqual({f"{kind}/case-{index}" for index, (_, kind, _, pods) in enumerate(cases) if pods},
                         {d["object"] for d in found if d["rule"] == "unknown-resource-key"})

    def test_every_kind_is_read_by_its_own_row(self):
        unknown = [(api_version, "Unknown", body, pods) for api_version, _, body, pods in KINDS]
        for (api_version, kind, _, pods), by_row, by_shape in zip(KINDS, pods_of(KINDS), pods_of(unknown)):
            with self.subTest(f"{api_version} {kind}"):
                self.assertEqual(pods, by_row)
                self.assertNotEqual(pods, by_shape, "this case would pass without its row")

    def test_the_pods_of_every_kind_are_checked(self):
        self.expect_checked(KINDS)

    def test_other_kinds_are_read_by_shape(self):
        cases = [("example.com/v1", "Custom", {"spec": {"workers": [{"pod": SPEC}]}}, {"spec.workers[0].pod": 1}),
                 ("example.com/v1", "Custom", {"spec": {"server": {"resources": RESOURCES}}}, {"spec.server": 1})]
        self.assertEqual([pods for *_, pods in cases], pods_of(cases))
        self.expect_checked(cases)
