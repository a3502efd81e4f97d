"""Ignoring a rule silences its findings on the objects meant, and hides nothing else."""
import json
import unittest

from test_findings import GKE, GPU, claim, kind, pod
from test_rules import findings, report

NODE = json.dumps({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"},
                   "status": {"allocatable": {"pods": "9", "nvidia.com/gpu": "1"}}})


def stream(*objects):
    return "\n---\n".join(json.dumps(each) for each in objects)


def rules(manifest, *flags, **snapshot):
    return [d["rule"] for d in findings(json.dumps(manifest), *flags, **snapshot)]


def placed_in(namespace, manifest):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": namespace}}


class Ignores(unittest.TestCase):
    def test_an_annotation_silences_its_own_object_alone(self):
        for rule, limits in (("unknown-resource-key", {"nvidia.com/gpus": 1}),
                             ("never-schedulable", {"nvidia.com/gpu": 2})):
            silenced = pod(limits, annotations={"gpuspec/ignore": f"{rule}, never-schedulable"})
            for namesake in (placed_in("prod", pod(limits)), pod(limits)):
                with self.subTest(rule, namesake=namesake["metadata"]):
                    found = findings(stream(silenced, namesake), snapshot=NODE)
                    self.assertEqual([(rule, 3)], [(d["rule"], d["line"]) for d in found])

    def test_a_misspelt_rule_in_an_annotation_is_reported(self):
        misspelt = pod(annotations={"gpuspec/ignore": "unused-claim, unknown-resource-kye,"})
        [found] = findings(json.dumps(misspelt))
        self.assertEqual(("unknown-name", "warning", "did you mean unknown-resource-key?"),
                         (found["rule"], found["severity"], found["help"]))
        self.assertEqual([], rules(misspelt, "--no-inline-ignore"))

    def test_independent_faults_are_both_told(self):
        both = pod({"nvidia.com/gpu": 16}, {GKE + "accelerator": "nvidia-tesla-t4", GKE + "gpu-driver-version": "new"})
        self.assertEqual(["too-many-devices", "unknown-label-value"], rules(both))
        self.assertEqual(["too-many-devices"], rules(both, "--ignore", "unknown-label-value"))

    def test_a_fault_that_another_explains_is_told_once_that_one_is_ignored(self):
        g5 = {"node.kubernetes.io/instance-type": "g5.xlarge"}
        queue = {"resourceGroups": [{"coveredResources": ["nvidia.com/gpus"], "flavors": [
            {"name": "a", "resources": [{"name": "nvidia.com/gpu", "nominalQuota": 1}]}]}]}
        for manifest, flags, first, second in [
                (pod({"nvidia.com/gpus": 0.5}), [], "unknown-resource-key", "fractional-device-count"),
                (pod({"nvidia.com/gpu": 2}, g5), ["--platform", "gke"], "label-of-another-platform",
                 "too-many-devices"),
                (pod(GPU, {GKE + "accelerator": "nvidia-a100"}), ["--platform", "eks"],
                 "label-of-another-platform", "unknown-label-value"),
                (pod({}, annotations={"gpu-fraction": "2"}), [], "invalid-gpu-fraction", "share-without-scheduler"),
                (pod({"volcano.sh/vgpu-memory": 1}), [], "invalid-gpu-fraction", "share-without-scheduler"),
                (claim("device.attributes['gpu.nvidia.com'].index == 0"), ["--kube-version", "1.33"],
                 "unserved-dra-version", "unpublished-attribute"),
                (kind("kueue.x-k8s.io/v1beta1", "ClusterQueue", queue), [],
                 "ineffective-quota", "uncovered-quota-resource")]:
            with self.subTest(first=first, second=second):
                self.assertEqual([first], rules(manifest, *flags))
                self.assertEqual([second], rules(manifest, *flags, "--ignore", first))

    def test_ignoring_changes_no_verdict(self):
        rejected = json.dumps(pod(container={"resources": {"requests": GPU}}))
        plain = report(rejected, snapshot=NODE)
        ignoring = report(rejected, "--ignore", "request-without-limit", snapshot=NODE)
        self.assertEqual(["never"], [row["verdict"] for row in plain["workloads"]])
        self.assertEqual(plain["workloads"], ignoring["workloads"])
        self.assertEqual(["request-without-limit"], [d["rule"] for d in plain["diagnostics"]])
        self.assertEqual(["never-schedulable"], [d["rule"] for d in ignoring["diagnostics"]])

    def test_a_config_file_silences_only_itself(self):
        config = {"apiVersion": "gpuspec/v1",
                  "workloads": [{"gpu": "A100", "partition": "1g.5gb", "key": "nvidia.com/gpu"}]}
        found = findings(stream(config | {"rules": {"ignore": ["key-contradicts-request"]}}, config))
        self.assertEqual([("key-contradicts-request", 3)], [(d["rule"], d["line"]) for d in found])
