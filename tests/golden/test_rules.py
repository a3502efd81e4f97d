"""Every rule's own examples, and the labelled manifests under `cases/`."""
import functools
import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from binary import SANITIZED, gpuspec

CASES = Path(__file__).parent / "cases"


def run(manifest: str, *arguments: str, snapshot: str | None = None) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as scratch:
        if "." in arguments:
            (Path(scratch) / "input.yaml").write_text(manifest)
        if snapshot:
            (Path(scratch) / "cluster.yaml").write_text(snapshot)
            arguments += ("--cluster", "cluster.yaml", "--ignore", "usage-unknown")
        return gpuspec(*arguments, "--no-config", stdin=manifest, cwd=scratch)


@functools.cache
def trim(snapshot: str) -> str:
    done = run(snapshot, "render", "--kind", "snapshot", "--cluster", "-")
    assert done.returncode == 0, done.stderr
    return done.stdout


def report(manifest: str, *flags: str, snapshot: str | None = None) -> dict:
    """Every snapshot of the suite is also trimmed, and must then give the same report."""
    found = json.loads(run(manifest, "validate", "-", "-o", "json", *flags, snapshot=snapshot).stdout)
    if snapshot and not SANITIZED:
        again = run(manifest, "validate", "-", "-o", "json", *flags, snapshot=trim(snapshot))
        unittest.TestCase().assertEqual(found, json.loads(again.stdout), "the trimmed snapshot gives another report")
    return found


def findings(manifest: str, *flags: str, snapshot: str | None = None) -> list[dict]:
    return report(manifest, *flags, snapshot=snapshot)["diagnostics"]


def drawn_by(rule: dict, example: str) -> list[tuple[str, str]]:
    """The rule and the severity of each finding, from whichever stream the rule's command reports on."""
    done = run(rule[example], *rule["command"].split(), *(rule["flags"] or "").split(), snapshot=rule["snapshot"])
    found = re.findall(r"^(?:\S+: )?(error|warning|note): .* \[([a-z-]+)\]$", done.stdout + done.stderr, re.M)
    return [(name, severity) for severity, name in found] or [("exit", str(done.returncode))] * bool(done.returncode)


class Rules(unittest.TestCase):
    rules = json.loads(gpuspec("list-resources", "rules", "--no-config", "-o", "json").stdout)

    def test_a_failing_example_draws_its_rule_alone_and_a_passing_one_nothing(self):
        for rule in self.rules:
            with self.subTest(rule["name"]):
                self.assertTrue(rule["failing"] and rule["passing"], "a rule needs both examples")
                failing = drawn_by(rule, "failing")
                self.assertIn((rule["name"], rule["severity"]), failing)
                if rule["severity"] != "note":
                    self.assertEqual([rule["name"]], [name for name, severity in failing if severity != "note"])
                self.assertEqual([], drawn_by(rule, "passing"))

    def test_names_are_unique_and_kebab_case(self):
        names = [rule["name"] for rule in self.rules]
        self.assertEqual(len(names), len(set(names)))
        for name in names:
            self.assertRegex(name, r"^[a-z]+(-[a-z]+)*$")

    def test_labelled_cases(self):
        folders = sorted(path for path in CASES.iterdir() if path.is_dir())
        self.assertTrue(folders)
        for folder in folders:
            case = json.loads((folder / "case.json").read_text())
            cluster = folder / "cluster.yaml"
            with self.subTest(folder.name):
                flags = [str(folder / flag) if flag.endswith(".json") else flag for flag in case["args"]]
                result = report((folder / "input.yaml").read_text(), *flags,
                                snapshot=cluster.read_text() if cluster.exists() else None)
                found = result["diagnostics"]
                if "verdict" in case:
                    verdicts = {row["verdict"] for row in result["workloads"]}
                    self.assertEqual(case["verdict"], min(verdicts, key=["never", "busy", "unknown", "fits"].index))
                if "after" in case:
                    self.assertIn(case["after"], [row["after"] for row in result["workloads"]])
                worst = next((s for s in ("error", "warning") if any(d["severity"] == s for d in found)), "clean")
                self.assertEqual(case["expect"], worst)
                said = " ".join(d["message"] + d["help"] for d in found if d["severity"] == worst).lower()
                if case["mentions"]:
                    self.assertTrue(any(word.lower() in said for word in case["mentions"]), said)
