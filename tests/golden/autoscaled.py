"""Builders for the tests of autoscaled clusters."""
import json
import unittest

from test_findings import kind, pod, pod_spec
from test_ignores import stream
from test_rules import report
from test_verdicts import named

GPU = "nvidia.com/gpu"
TYPE = "node.kubernetes.io/instance-type"
ZONE = "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
OWN = {"labelSelector": {"matchLabels": {"app": "a"}}}


def template(gpus=1, selector=None, requests=None, key=GPU, **spec):
    resources = {"limits": {key: gpus} if gpus else {}, "requests": requests or {}}
    return {"metadata": {"labels": {"app": "a"}},
            "spec": pod_spec(selector=selector, container={"resources": resources}, **spec)}


def job(replicas=1, **pod_fields):
    return kind("batch/v1", "Job", {"parallelism": replicas, "template": template(**pod_fields)})


def gang(*roles):
    """Each role is a count of pods and their template."""
    jobs = [{"name": f"r{index}", "template": {"spec": {"parallelism": count, "template": pods}}}
            for index, (count, pods) in enumerate(roles)]
    return kind("jobset.x-k8s.io/v1alpha2", "JobSet", {"replicatedJobs": jobs})


def apart(topology):
    return {"podAntiAffinity": {REQUIRED: [OWN | {"topologyKey": topology}]}}


def live(name, labels, gpus=1, cpu=8, **spec):
    amounts = {"pods": "58", "cpu": str(cpu), "memory": "30Gi"} | ({GPU: str(gpus)} if gpus else {})
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}, "spec": spec,
            "status": {"capacity": amounts, "allocatable": amounts}}


def tenant(node, gpus=1):
    return named(f"on-{node}", pod({GPU: gpus}, nodeName=node))


def daemon_set(requests, **spec):
    return named("agent", kind("apps/v1", "DaemonSet", {"template": template(0, requests=requests, **spec)}))


def outcome(row):
    """The verdict, and the new nodes as POOL:COUNTxMACHINE."""
    return " ".join([row["verdict"], *(f"{n['pool']}:{n['count']}x{n['machine']}" for n in row["newNodes"])])


class Autoscaled(unittest.TestCase):
    def check(self, expected, workload, *cluster, says="", flags=()):
        """Of the last workload. `workload` may be a list of objects, and `says` is a part of some finding."""
        objects = workload if isinstance(workload, list) else [workload]
        with self.subTest(json.dumps(objects), cluster=json.dumps(cluster)):
            result = report(stream(*objects), *flags, snapshot=stream(*cluster) if cluster else None)
            row = result["workloads"][-1]
            self.assertEqual(expected, outcome(row), row["reason"])
            self.assertIn(says, " ".join([*(f"{d['message']}; {d['help']}" for d in result["diagnostics"]),
                                          *row["assumed"]]))
            if row["newNodes"]:
                self.assertEqual((["scale-up"], None, row["replicas"]), (row["after"], row["stage"], row["placed"]))
