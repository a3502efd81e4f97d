"""The recipes of docs/ci.md, taken from the page and run with the real tools."""

import json
import re
import shutil
from xml.etree import ElementTree

from action_runner import ActionRunnerTest
from packages import make_packages
from samples import BAD_KEY, GOOD_KEY, RULE, pod
from sandbox import ROOT, SandboxTest

BROKEN_SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports: [{port: 80\n"


def recipe(heading: str) -> str:
    """The first code block under a heading."""
    page = (ROOT / "docs/ci.md").read_text()
    return re.search(rf"^## {heading}\n.*?^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]


def gpuspec_commands(pipeline: str) -> list[str]:
    return re.findall(r"^ *- (gpuspec .*)", pipeline, re.MULTILINE)


class PreCommitTest(SandboxTest):
    def setUp(self) -> None:
        super().setUp()
        self.need("pre-commit")
        hooks = self.home / "hooks"
        hooks.mkdir()
        shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
        self.shell("cd ~/hooks; git init -q; git add -A; git commit -qm Hooks; git tag v0.2.0")
        self.write(".pre-commit-config.yaml", re.sub(r"https://\S+", str(hooks), recipe("pre-commit")))
        self.shell("pre-commit install")

    def commit(self, status: int = 0) -> str:
        return self.shell("git add -A; git commit -qm Change 2>&1", status=status)

    def test_stops_only_a_faulty_commit(self):
        self.write("chart/templates/pod.yaml", "{{- if .Values.on }}\na: b: {{ c\n")
        self.write("package.json", '{"name": "no Kubernetes object"}\n')
        self.commit()

        self.write("pod.yaml", pod(BAD_KEY))
        self.assertIn(RULE, self.commit(status=1))
        self.write("pod.yaml", pod(GOOD_KEY))
        self.assertRegex(self.commit(), r"gpuspec validate\.+Passed")

    def test_passes_over_a_broken_service_but_not_a_misspelt_key(self):
        self.write("service.yaml", BROKEN_SERVICE)
        self.assertIn("syntax-error", self.shell("gpuspec validate service.yaml", status=1))
        self.assertRegex(self.commit(), r"gpuspec validate\.+Passed")
        self.write("pod.yaml", pod("nvidia.com/gup"))
        self.assertIn(RULE, self.commit(status=1))


class GitHubTest(ActionRunnerTest):
    def actionlint(self, workflow: str, action: str, status: int = 0) -> str:
        """actionlint reads an action only if it is in the workflow's own repository."""
        self.need("actionlint")
        self.write("action.yml", action)
        self.write(".github/workflows/gpuspec.yaml", re.sub(r"example/gpuspec@\S+", "./", workflow))
        return self.run_program("actionlint", status=status)

    def test_workflow_and_action_pass_actionlint(self):
        self.assertEqual(self.actionlint(recipe("GitHub Actions"), (ROOT / "action.yml").read_text()), "")

    def test_actionlint_sees_faults_in_either(self):
        workflow, action = recipe("GitHub Actions"), (ROOT / "action.yml").read_text()
        self.assertIn('input "path" is not defined', self.actionlint(workflow.replace("paths:", "path:"), action, 1))
        self.assertIn('"compost"', self.actionlint(workflow, action.replace("composite", "compost"), 1))

    def test_workflow_annotates_and_writes_the_report_that_it_uploads(self):
        _, check, upload = self.parse_yaml(recipe("GitHub Actions"))["jobs"]["validate"]["steps"]
        (tarball,) = make_packages(self).glob("*-linux-*.tar.gz")
        self.remove_gpuspec_from_path()
        self.write("manifests/pod.yaml", pod(BAD_KEY))
        output = self.run_action(**{**check["with"], "url": tarball.as_uri()}, status=1)
        self.assertRegex(output, r"(?m)^::error file=manifests/pod.yaml,line=13,")
        results = json.loads((self.work / upload["with"]["sarif_file"]).read_text())["runs"][0]["results"]
        self.assertEqual([result["ruleId"] for result in results], [RULE])

    def test_page_lists_each_input_with_its_default(self):
        rows = re.findall(r"(?m)^\| `(\w+)` \| (?:`(.*?)` )?\|", (ROOT / "docs/ci.md").read_text())
        self.assertEqual(dict(rows), self.defaults)


class RecipeTest(SandboxTest):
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
