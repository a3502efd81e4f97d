"""Every rule's own examples, and the labelled manifests under `cases/`."""
import json
import tempfile
import unittest
from pathlib import Path

from binary import gpuspec

CASES = Path(__file__).parent / "cases"


def findings(manifest: str, *flags: str, snapshot: str | None = None) -> list[dict]:
    with tempfile.TemporaryDirectory() as scratch:
        if snapshot:
            (Path(scratch) / "cluster.yaml").write_text(snapshot)
            flags += ("--cluster", "cluster.yaml", "--ignore", "usage-unknown")
        done = gpuspec("validate", "-", "--no-config", "-o", "json", *flags, stdin=manifest, cwd=scratch)
    return json.loads(done.stdout)["diagnostics"]


class Rules(unittest.TestCase):
    rules = json.loads(gpuspec("list-resources", "rules", "--no-config", "-o", "json").stdout)

    def test_a_failing_example_draws_its_rule_alone_and_a_passing_one_nothing(self):
        for rule in (rule for rule in self.rules if rule["failing"]):
            flags = (rule["flags"] or "").split()
            with self.subTest(rule["name"]):
                failing = findings(rule["failing"], *flags, snapshot=rule["snapshot"])
                self.assertIn((rule["name"], rule["severity"]), [(d["rule"], d["severity"]) for d in failing])
                if rule["severity"] != "note":
                    self.assertEqual([rule["name"]], [d["rule"] for d in failing if d["severity"] != "note"])
                self.assertEqual([], findings(rule["passing"], *flags, snapshot=rule["snapshot"]))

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
                found = findings((folder / "input.yaml").read_text(), *case["args"],
                                 snapshot=cluster.read_text() if cluster.exists() else None)
                worst = next((s for s in ("error", "warning") if any(d["severity"] == s for d in found)), "clean")
                self.assertEqual(case["expect"], worst)
                said = " ".join(d["message"] + d["help"] for d in found if d["severity"] == worst).lower()
                if case["mentions"]:
                    self.assertTrue(any(word.lower() in said for word in case["mentions"]), said)
