"""The recipes of docs/ci.md, taken from the page and run with the real tools."""

import json
import re
import shutil
from xml.etree import ElementTree

from sandbox import ROOT, SandboxTest

GOOD_KEY, BAD_KEY = "nvidia.com/gpu", "nvidia.com/gpus"
RULE = "unknown-resource-key"


def recipe(heading: str) -> str:
    """The first code block under a heading."""
    page = (ROOT / "docs/ci.md").read_text()
    return re.search(rf"^## {heading}\n.*?^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]


def gpuspec_commands(pipeline: str) -> list[str]:
    return re.findall(r"^ *(?:run:|-) (gpuspec .*)", pipeline, re.MULTILINE)


def pod(key: str) -> str:
    return f"""\
apiVersion: v1
kind: Pod
metadata:
  name: train
spec:
  tolerations:
    - {{key: nvidia.com/gpu, operator: Exists}}
  containers:
    - name: main
      image: example.com/train:1
      resources:
        limits:
          {key}: 1
"""


class RecipeTest(SandboxTest):
    def test_pre_commit_stops_only_a_faulty_commit(self):
        self.need("pre-commit")
        hooks = self.home / "hooks"
        hooks.mkdir()
        shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
        self.shell("cd ~/hooks; git init -q; git add -A; git commit -qm Hooks; git tag v0.1.0")
        self.write(".pre-commit-config.yaml", re.sub(r"https://\S+", str(hooks), recipe("pre-commit")))
        self.write("chart/templates/pod.yaml", "{{- if .Values.on }}\na: b: {{ c\n")
        self.write("package.json", '{"name": "no Kubernetes object"}\n')
        self.shell("pre-commit install; git add -A; git commit -qm 'No manifests'")

        self.write("pod.yaml", pod(BAD_KEY))
        self.assertIn(RULE, self.shell("git add -A; git commit -qm Faulty 2>&1", status=1))
        self.write("pod.yaml", pod(GOOD_KEY))
        self.assertRegex(self.shell("git add -A; git commit -qm Mended 2>&1"), r"gpuspec validate\.+Passed")

    def test_github_workflow_passes_actionlint(self):
        self.need("actionlint")
        self.run_program("actionlint", self.write(".github/workflows/gpuspec.yaml", recipe("GitHub Actions")))

    def test_github_steps_annotate_and_write_sarif(self):
        annotate, write_sarif = gpuspec_commands(recipe("GitHub Actions"))
        self.shell(write_sarif, status=1)
        self.write("manifests/pod.yaml", pod(BAD_KEY))
        self.assertRegex(self.shell(annotate, status=1), r"(?m)^::error file=manifests/pod.yaml,line=13,")
        self.shell(write_sarif)
        results = json.loads((self.work / "gpuspec.sarif").read_text())["runs"][0]["results"]
        self.assertEqual([result["ruleId"] for result in results], [RULE])

    def test_gitlab_job_writes_the_report_that_it_uploads(self):
        job = recipe("GitLab")
        (command,) = gpuspec_commands(job)
        report = self.work / re.search(r"junit: (\S+)", job)[1]
        for key, failures in ((BAD_KEY, 1), (GOOD_KEY, 0)):
            self.write("manifests/pod.yaml", pod(key))
            self.shell(command, status=failures)
            self.assertEqual(len(ElementTree.parse(report).findall(".//failure")), failures)

    def test_helm_pipe(self):
        self.need("helm")
        self.write("chart/Chart.yaml", "apiVersion: v2\nname: train\nversion: 1.0.0\n")
        self.write("chart/templates/pod.yaml", pod("{{ .Values.key }}"))
        self.write("chart/values.yaml", f"key: {GOOD_KEY}\n")
        self.shell(recipe("Helm"))
        self.write("chart/values.yaml", f"key: {BAD_KEY}\n")
        self.assertIn(RULE, self.shell(recipe("Helm"), status=1))

    def test_kustomize_pipe(self):
        self.need("kustomize")
        self.write("base/kustomization.yaml", "resources: [pod.yaml]\n")
        self.write("overlays/prod/kustomization.yaml", "resources: [../../base]\nnamePrefix: prod-\n")
        self.write("base/pod.yaml", pod(GOOD_KEY))
        self.shell(recipe("Kustomize"))
        self.write("base/pod.yaml", pod(BAD_KEY))
        self.assertIn(RULE, self.shell(recipe("Kustomize"), status=1))
