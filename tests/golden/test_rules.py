"""Every rule's own examples."""
import functools
import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from binary import SANITIZED, gpuspec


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
