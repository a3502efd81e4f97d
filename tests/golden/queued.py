"""Queues and queued work, for the tests of Kueue, Volcano and KAI."""
import unittest

from test_findings import kind
from test_ignores import stream
from test_rules import report
from test_verdicts import job, named

GPU = "nvidia.com/gpu"
KUEUE = "kueue.x-k8s.io/"


def gpu_node(name, gpus=8, annotations=None, more=None, **labels):
    room = {"pods": "99", "cpu": "64", "memory": "64Gi", GPU: str(gpus)} | (more or {})
    return {"apiVersion": "v1", "kind": "Node", "status": {"allocatable": room},
            "metadata": {"name": name, "labels": labels, "annotations": annotations or {}}}


def with_metadata(manifest, field, values):
    return manifest | {"metadata": manifest["metadata"] | {field: manifest["metadata"].get(field, {}) | values}}


def kueue_object(title, name, spec, **fields):
    return named(name, kind(f"{KUEUE}v1beta2", title, spec)) | fields


def flavor(name, **spec):
    return kueue_object("ResourceFlavor", name, {"nodeLabels": {"pool": name}} | spec)


def resource_groups(quotas):
    """`quotas` has for each flavor its GPUs, or all its fields for them."""
    return [{"coveredResources": [GPU], "flavors": [
        {"name": name, "resources": [{"name": GPU} | (quota if isinstance(quota, dict) else {"nominalQuota": quota})]}
        for name, quota in quotas.items()]}]


def cluster_queue(quotas, name="research", used=None, status=None, **spec):
    reserved = [{"name": key, "resources": [{"name": GPU, "total": total}]} for key, total in (used or {}).items()]
    usual = {"namespaceSelector": {}, "resourceGroups": resource_groups(quotas)}
    return kueue_object("ClusterQueue", name, usual | spec, status={"flavorsReservation": reserved} | (status or {}))


def local_queue(name="team", **spec):
    return kueue_object("LocalQueue", name, {"clusterQueue": "research"} | spec)


def in_kueue(manifest, queue="team"):
    return with_metadata(manifest, "labels", {f"{KUEUE}queue-name": queue})


def kueue_job(pods, gpus=1, **spec):
    return in_kueue(job("a", pods, {GPU: gpus}, **spec))


class QueueCase(unittest.TestCase):
    def expect(self, verdict, objects, cluster, *says, flags=()):
        """All rows have the verdict, and the findings say each of `says`. Returns the first row."""
        found = report(stream(*objects), *flags, snapshot=stream(*cluster))
        texts = "\n".join(f"{each['message']}; {each['help']}" for each in found["diagnostics"])
        self.assertEqual({verdict}, {row["verdict"] for row in found["workloads"]}, texts)
        for text in says:
            self.assertIn(text, texts)
        return found["workloads"][0]
