"""What is passed over in a repository, and that no finding goes with it.

GPUSPEC_TEST_SEED picks another sample of documents.
"""
import json
import os
import random
import textwrap

import yaml

from repository import RepositoryCase, pod_text
from test_cases import CASES
from test_findings import claim, config_map, kind, pod

SEED = int(os.environ.get("GPUSPEC_TEST_SEED", "1"))
BROKEN = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports:\n  -   name: a\n    port: 80\n"
SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"
CRD = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: {about: nvidia.com/gpus: [}\n"
KEYS = ["nvidia.com/gpu", "amd.com/gpu", "google.com/tpu", "aws.amazon.com/neuron", "habana.ai/gaudi",
        "gpu.intel.com/i915", "qualcomm.com/qaic", "nvidia.com/mig-1g.5gb", "amd.com/cpx_nps4", "hygon.com/dcunum",
        "huawei.com/Ascend910A", "cambricon.com/vmlu", "volcano.sh/vgpu-number", "gpu", "tpu", "1g.5gb", "cpu"]
NODE = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"},
        "status": {"allocatable": {"pods": 9, "cpu": 4, "nvidia.com/gpu": 1, "example.com/card": 1}}}


def slip(chance, word):
    at = chance.randrange(len(word))
    return chance.choice([word, word + "s", word[:at] + word[at + 1:], word[:at] + word[at] + word[at:],
                          word[:at] + word[at + 1:at + 2] + word[at] + word[at + 2:],
                          word[:-2] + word[-1] + word[-2], word.upper()])


def spelt(chance, value):
    style = chance.randrange(6)
    if style == 0:
        return json.dumps(value, indent=chance.choice([None, 2])).replace("/", chance.choice(["/", "\\/"]))
    return yaml.safe_dump(value, default_flow_style=[False, None, True, False, False][style - 1],
                          default_style='"' if style == 4 else None, indent=chance.choice([2, 4]),
                          width=chance.choice([30, 80]), sort_keys=chance.random() < 0.5)


def random_document(chance):
    key = "/".join(slip(chance, part) for part in chance.choice(KEYS).split("/"))
    amounts = {"memory": "1Gi", key: chance.choice([1, 0.5, 0.5, "two"])}
    side = chance.choice(["limits", "requests"])
    step = key.replace("/", "~1")
    value = chance.choice([
        pod(container={"resources": {side: amounts}}),
        pod(container={"resources": {"limits": amounts, "requests": amounts}}),
        pod({}, container={"resources": amounts}),
        pod({}, tolerations=[{"key": key, "operator": "Exists"}]),
        kind("v1", "ResourceQuota", {"hard": {f"{side}.{key}": 1}}),
        kind("example.com/v1", "Server", {"worker": {"resources": {side: amounts}}}),
        kind("sparkoperator.k8s.io/v1beta2", "SparkApplication", {"executor": {"gpu": {"name": key, "quantity": 1}}}),
        {"apiVersion": "v1", "kind": "List", "items": [pod(amounts), pod({})]},
        {"server": {"resources": {side: amounts}}},
        {"profile": {"extra_resource_limits": amounts}},
        [{"op": "add", "path": f"/spec/containers/0/resources/{side}/{step}", "value": 0.5}]])
    if chance.random() < 0.25:
        return "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n" + textwrap.indent(spelt(chance, value), "    ")
    if chance.random() < 0.2:
        return spelt(chance, config_map(spelt(chance, value)))
    text = spelt(chance, value)
    return "{{- if .Values.on }}\n" + text + "\n{{- end }}\n" if chance.random() < 0.15 else text


class Skipping(RepositoryCase):
    def faults(self, *flags):
        report = self.report(".", *flags)
        return [each for each in report["diagnostics"] if each["severity"] != "note"], report["summary"]

    def test_skipping_loses_no_finding_in_random_documents(self):
        chance = random.Random(SEED)
        self.write({f"{number:04}.yaml": random_document(chance) for number in range(3000)})
        (skipping, summary), (parsing, whole) = self.faults(), self.faults("--no-skip-unrelated")
        self.assertEqual([], [each for each in parsing if each not in skipping])
        self.assertEqual(parsing, skipping)
        self.assertEqual((whole["documents"], 0), (summary["documents"], whole["skipped"]))
        self.assertGreater(len(skipping), 1000)
        self.assertGreater(summary["skipped"], 100)

    def test_skipping_loses_no_finding_in_the_labelled_cases(self):
        self.write({f"{path.parent.name}.yaml": path.read_text() for path in CASES.glob("*/input.yaml")})
        skipping, parsing = (self.faults(*flags, "--ignore", "syntax-error")[0]
                             for flags in ([], ["--no-skip-unrelated"]))
        self.assertEqual(parsing, skipping)
        self.assertGreater(len(skipping), 30)

    def test_only_files_of_a_directory_are_skipped_unless_a_flag_says_so(self):
        self.write({"a.yaml": BROKEN + "---\n" + pod_text()})
        error = ["a.yaml error syntax-error"]
        for arguments, expected in ((["."], []), (["a.yaml"], error), (["a.yaml", "--skip-unrelated"], []),
                                    ([".", "--no-skip-unrelated"], error),
                                    (["a.yaml", "--skip-unrelated", "--no-skip-unrelated"], error)):
            self.assertEqual(expected, self.found(*arguments), arguments)
        self.assertEqual(["<stdin> error syntax-error"], self.found("-", stdin=BROKEN + "---\n" + pod_text()))

    def test_skipped_objects_are_counted(self):
        items = {"apiVersion": "v1", "kind": "ServiceList", "items": [{"metadata": {"name": "a" * 99}}] * 2000}
        self.write({"crd.yaml": CRD, "two.yaml": f"# about\n---\n{SERVICE}---\n{SERVICE}...\n", "values.yaml": "a: 1\n",
                    "a.json": json.dumps({"a": {"kind": 1}, "kind": "Service", "apiVersion": "v1"}),
                    "template.yaml": SERVICE + "spec: {{ .Values.spec }}\n", "list.json": json.dumps(items),
                    "latin.yaml": "# café\n".encode("latin-1")})
        report = self.report(".")
        self.assertEqual(([], 0), (report["diagnostics"], report["exit"]))
        self.assertEqual((2004, 2007), (report["summary"]["documents"], report["summary"]["skipped"]))

    def test_what_is_broken_is_told_if_it_is_about_gpus(self):
        self.write({"a.yaml": pod_text() + " b: [\n", "b.yaml": "# for the gpu team\n" + BROKEN,
                    "c.yaml": (pod_text() + "# café\n").encode("latin-1"), "d.yaml": pod_text().encode("utf-16-le")})
        self.assertEqual(["a.yaml error syntax-error", "c.yaml error wrong-encoding", "d.yaml error wrong-encoding"],
                         self.found("."))

    def test_the_sites_key_is_a_mention(self):
        self.write({"a.yaml": pod_text("example.com/card: 0.5")})
        self.assertEqual([], self.found("."))
        self.assertEqual(["a.yaml error fractional-device-count"], self.found(".", "--default-key", "example.com/card"))

    def test_what_a_verdict_uses_is_read(self):
        self.write({"cluster.json": json.dumps(NODE), "k8s/a.yaml": pod_text("cpu: 3", "web"),
                    "k8s/b.json": json.dumps(pod({"cpu": 3, "nvidia.com/gpu": 1}))})
        flags = ["k8s", "--cluster", "cluster.json", "--together"]
        self.assertEqual(self.report(*flags, "--no-skip-unrelated")["workloads"], self.report(*flags)["workloads"])
        self.assertEqual("busy", self.report(*flags)["workloads"][-1]["verdict"])
        self.write({"k8s/c.json": json.dumps(kind("v1", "ResourceQuota", {"hard": {"limits.cpu": 1}}))})
        self.assertEqual("never", self.report(*flags)["workloads"][-1]["verdict"])

    def test_a_pod_that_reaches_its_gpu_through_a_claim_is_read(self):
        user = pod({}, resourceClaims=[{"name": "c", "resourceClaimName": "a"}])
        self.write({"claim.json": json.dumps(claim("true")), "pod.json": json.dumps(user)})
        self.assertEqual(["pod.json warning unused-claim"], self.found("."))

    def test_one_note_stands_for_all_files_that_were_checked_in_part(self):
        self.write({"a.yaml": pod_text("nvidia.com/gpu: {{ .n }}"), "b.yaml": pod_text("nvidia.com/gpu: $N"),
                    "c.yaml": "resources:\n  limits:\n    nvidia.com/gpu: 1\n broken: [\n", "d.yaml": pod_text(),
                    "gpu.json": '{"gpu": /* a comment */ [}', "values.yaml": "gpu: true\n"})
        [note] = self.report(".")["diagnostics"]
        self.assertEqual(("partly-checked", "3 files"), (note["rule"], note["message"][:7]))
        self.assertEqual("", self.validate(".").stderr)
        listed = self.validate(".", "--explain").stderr.splitlines()
        self.assertEqual(["a.yaml", "b.yaml", "c.yaml"], [line.split(":")[0] for line in listed])
        self.assertEqual([], self.found(".", "--ignore", "partly-checked"))
        self.assertEqual(["a.yaml note unrendered-template", "b.yaml note unexpanded-placeholder"],
                         self.found("a.yaml", "b.yaml"))
