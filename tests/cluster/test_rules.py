"""Each rule that claims the API server's refusal is proved by its two examples."""

import json
import tempfile
import unittest
from pathlib import Path

from cluster_case import ClusterCase
from control_plane import Completed, gpuspec

# What the refusal of each rule's failing example says.
REASONS = {
    "fractional-device-count": 'limits[nvidia.com/gpu]: Invalid value: "500m": must be an integer',
    "invalid-cel": "compilation failed: ERROR: <input>:1:42: Syntax error",
    "invalid-quantity": "quantities must match the regular expression",
    "invalid-resource-key": 'Invalid value: "NVIDIA.com/gpu": prefix part a lowercase RFC 1123 subdomain',
    "invalid-selector": 'operator: Invalid value: "in": not a valid selector operator',
    "malformed-dra-object": 'unknown field "spec.devices.requests[0].deviceClassName"',
    "misplaced-device-amount": 'unknown field "spec.containers[0].limits"',
    "misplaced-scheduling-field": 'unknown field "spec.containers[0].nodeSelector"',
    "non-string-value": "cannot unmarshal bool into Go struct field PodSpec.spec.nodeSelector of type string",
    "request-unequal-to-limit": "must be equal to nvidia.com/gpu limit",
    "request-without-limit": "Limit must be set for non overcommitable resources",
    "slice-over-limit": "the total number of shared counters must not exceed 32",
    "undeclared-claim": 'unknown field "spec.resourceClaims[0].source"',
    "undeclared-counter": "must reference a counterSet defined in the ResourceSlice sharedCounters",
    # kubectl refuses these two itself: it cannot parse the one, and the server does not list the other's version.
    "syntax-error": "error parsing STDIN",
    "unserved-dra-version": 'no matches for kind "ResourceClaim" in version "resource.k8s.io/v1alpha3"',
}

# A rule's example shows a fault that it can fix. These it cannot: resources, pod fields and the server's refusal.
OTHER_FAULTS = {
    "invalid-resource-key": ({"limits": {"gpu": 1}}, {},
                             'limits[gpu]: Invalid value: "gpu": must be a standard resource type or fully qualified'),
    "invalid-selector": ({"limits": {"nvidia.com/gpu": 1}}, {"nodeSelector": {"nvidia.com/gpu.product": "Tesla T4"}},
                         'spec.nodeSelector: Invalid value: "Tesla T4": a valid label must be'),
    "undeclared-claim": ({"claims": [{"name": "gpu"}]}, {}, "must be one of the names in pod.spec.resourceClaims"),
}


def pod_with(resources: dict, fields: dict) -> str:
    container = {"name": "main", "image": "example.com/train:1", "resources": resources}
    return json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "train"},
                       "spec": {"containers": [container]} | fields})


def rules_with(field: str) -> list[dict]:
    return [rule for rule in json.loads(gpuspec("list-resources", "rules", "-o", "json").stdout) if rule[field]]


def rejected_rules() -> list[dict]:
    return rules_with("rejectedByApiServer")


def is_built_in(example: str) -> bool:
    """The server has no definition of other kinds, and a patch or a config file is no object."""
    return example.partition("\n")[0] in [f"apiVersion: {api}" for api in ("v1", "batch/v1", "apps/v1")] \
        or example.startswith("apiVersion: resource.k8s.io/")


def fixed_example(rule: dict) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        manifest, snapshot = Path(scratch, "input.yaml"), Path(scratch, "cluster.yaml")
        manifest.write_text(rule["failing"])
        snapshot.write_text(rule["snapshot"] or "")
        gpuspec("validate", str(manifest), "--fix", *(rule["flags"] or "").split(),
                *(["--cluster", str(snapshot)] if rule["snapshot"] else []))
        return manifest.read_text()


class Reasons(unittest.TestCase):
    def test_each_rule_has_a_reason_and_each_reason_a_rule(self):
        self.assertEqual(set(REASONS), {rule["name"] for rule in rejected_rules()})


class Rules(ClusterCase):
    def submit(self, manifests: str) -> Completed:
        return self.plane.kubectl("create", "--validate=strict", "--dry-run=server", "-f", "-",
                                  stdin=manifests, check=False)

    def test_the_server_rejects_the_failing_example_for_its_reason_and_accepts_the_passing_one(self):
        rules = rejected_rules()
        answers = self.plane.in_parallel(
            lambda rule: (self.submit(rule["failing"]), self.submit(rule["passing"])), rules)
        for rule, (failing, passing) in zip(rules, answers):
            with self.subTest(rule["name"]):
                self.assertEqual(passing.returncode, 0, passing.stderr)
                self.assertNotEqual(failing.returncode, 0, failing.stdout)
                self.assertIn(REASONS[rule["name"]], failing.stderr)

    def test_the_server_accepts_the_failing_example_once_it_is_fixed(self):
        rules = [rule for rule in rules_with("fix") if rule["rejectedByApiServer"] or is_built_in(rule["failing"])]
        self.assertTrue(rules)
        for rule, fixed in zip(rules, map(fixed_example, rules)):
            with self.subTest(rule["name"]):
                self.assertNotEqual(rule["failing"], fixed)
                answer = self.submit(fixed)
                self.assertEqual(answer.returncode, 0, answer.stderr)

    def test_the_server_rejects_the_faults_that_have_no_fix(self):
        for name, (resources, fields, reason) in OTHER_FAULTS.items():
            with self.subTest(name):
                pod = pod_with(resources, fields)
                self.assertIn(reason, self.submit(pod).stderr)
                self.assertIn(f"[{name}]", gpuspec("validate", "-", stdin=pod, check=False).stdout)

    def test_the_server_accepts_what_a_fixed_patch_makes(self):
        [rule] = [rule for rule in rules_with("fix") if rule["name"] == "unescaped-patch-path"]
        failing, fixed = (self.plane.kubectl("patch", "--local", "-f", "-", "--type=json", "-p", patch, "-o", "json",
                                             stdin=pod_with({"limits": {"cpu": 1}}, {}), check=False)
                          for patch in (rule["failing"], fixed_example(rule)))
        self.assertNotEqual(failing.returncode, 0, failing.stdout)
        self.assertIn("nvidia.com/gpu", fixed.stdout)
        answer = self.submit(fixed.stdout)
        self.assertEqual(answer.returncode, 0, answer.stderr)
