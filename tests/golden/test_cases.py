"""The labelled manifests under `cases/`."""
import json
import unittest
from pathlib import Path

from test_rules import report

CASES = Path(__file__).parent / "cases"


class Cases(unittest.TestCase):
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
