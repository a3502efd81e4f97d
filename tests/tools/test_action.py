"""What the GitHub Action does with each input."""

import hashlib
import json
import re

from action_runner import ActionRunnerTest
from packages import make_packages
from samples import BAD_KEY, GOOD_KEY, RULE, pod


def files_with_errors(output: str) -> list[str]:
    return re.findall(r"(?m)^::error file=(?:\./)?([^,]*),", output)


class ActionTest(ActionRunnerTest):
    def sarif_rules(self, name: str) -> list[str]:
        return [result["ruleId"] for result in json.loads((self.work / name).read_text())["runs"][0]["results"]]

    def test_no_expression_is_pasted_into_the_script(self):
        self.assertNotIn("${{", self.step["run"])

    def test_by_default_it_checks_the_workspace_and_leaves_nothing(self):
        self.write("deep/pod.yaml", pod(GOOD_KEY))
        self.assertNotIn("::error", self.run_action())
        self.write("deep/pod.yaml", pod(BAD_KEY))
        self.assertEqual(files_with_errors(self.run_action(status=1)), ["deep/pod.yaml"])
        self.assertCountEqual([path.name for path in self.work.iterdir()], [".git", "deep"])
        self.assertEqual(list((self.home / "runner temp").iterdir()), [])

    def test_each_line_is_one_path(self):
        names = ["our jobs/a b.yaml", "-dash.yaml", "it's $HOME.yaml"]
        for name in (*names, "not named.yaml"):
            self.write(name, pod(BAD_KEY))
        output = self.run_action(paths="our jobs\n\n  -dash.yaml \nit's $HOME.yaml\n", status=1)
        self.assertCountEqual(files_with_errors(output), names)

    def test_args_are_split_by_quotes_and_not_expanded(self):
        self.write("jobs/pod.yaml", pod(BAD_KEY))
        self.write("our $HOME.yaml", f"apiVersion: gpuspec/v1\nrules: {{ignore: [{RULE}]}}\n")
        for args in (f"--allow-empty\n--ignore {RULE}\n", '--config "our $HOME.yaml"'):
            with self.subTest(args):
                self.assertEqual(files_with_errors(self.run_action(paths="jobs", args=args)), [])

    def test_strict_fails_on_a_warning(self):
        self.write("pod.yaml", pod(GOOD_KEY) + "      env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]\n")
        self.assertIn("::warning file=", self.run_action())
        self.assertIn("::warning file=", self.run_action(strict="true", status=1))

    def test_baseline_leaves_only_new_findings(self):
        self.write("jobs/old.yaml", pod(BAD_KEY))
        self.write("old findings.json", self.shell("gpuspec validate jobs -o json", status=1))
        inputs = {"paths": "jobs", "baseline": "old findings.json", "sarif": "out.sarif"}
        self.assertEqual(files_with_errors(self.run_action(**inputs)), [])
        self.assertEqual(self.sarif_rules("out.sarif"), [])
        self.write("jobs/new.yaml", pod(BAD_KEY).replace("name: train", "name: serve"))
        self.assertEqual(files_with_errors(self.run_action(**inputs, status=1)), ["jobs/new.yaml"])

    def test_sarif_is_written_with_or_without_findings(self):
        for key, rules in ((BAD_KEY, [RULE]), (GOOD_KEY, [])):
            self.write("pod.yaml", pod(key))
            self.run_action(sarif="our reports/gpu.sarif", status=len(rules))
            self.assertEqual(self.sarif_rules("our reports/gpu.sarif"), rules)

    def test_a_run_that_fails_exits_2_and_leaves_no_sarif(self):
        stale = self.write("out.sarif", "{}")
        self.run_action(paths="absent", sarif=stale.name, status=2)
        self.assertFalse(stale.exists())

    def test_a_crash_exits_2(self):
        self.stand_in("gpuspec", "exit 139")
        self.run_action(sarif="out.sarif", status=2)
        self.assertFalse((self.work / "out.sarif").exists())

    def test_bad_inputs_are_named(self):
        self.need("curl")
        manifest = self.write("pod.yaml", pod(GOOD_KEY))
        for name, value in (("paths", " \n"), ("strict", "yes"), ("args", "--config 'open"), ("sha256", "0" * 64),
                            ("url", (self.home / "absent.tar.gz").as_uri()), ("url", manifest.as_uri()),
                            ("sarif", "pod.yaml/out.sarif")):
            with self.subTest(name=name, value=value):
                self.assertRegex(self.run_action(**{name: value}, status=2), f"(?m)^::error title=gpuspec::.*'{name}'")

    def test_without_a_binary_it_asks_for_a_url(self):
        self.remove_gpuspec_from_path()
        self.assertIn("gpuspec is not on PATH: set 'url'", self.run_action(status=2))

    def test_a_tarball_is_used_before_path_if_its_checksum_is_right(self):
        self.need("curl")
        (tarball,) = make_packages(self).glob("*-linux-*.tar.gz")
        checksum = hashlib.sha256(tarball.read_bytes()).hexdigest()
        self.stand_in("gpuspec", "exit 0")
        self.write("pod.yaml", pod(BAD_KEY))
        output = self.run_action(url=tarball.as_uri(), sha256=checksum.upper(), status=1)
        self.assertEqual(files_with_errors(output), ["pod.yaml"])
        self.assertEqual(self.run_action(url=tarball.as_uri(), sha256="0" * 64, status=2),
                         f"::error title=gpuspec::the tarball's checksum is {checksum}, not that of 'sha256'\n")
