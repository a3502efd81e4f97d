"""A scratch repository, and `validate` run in it."""
import json
import tempfile
import unittest
from pathlib import Path

from binary import gpuspec


def pod_text(amount="nvidia.com/gpu: 1", name="train"):
    """The amount stands on line 11."""
    return (f"apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\nspec:\n  containers:\n  - name: main\n"
            f"    image: example.com/train:1\n    resources:\n      limits:\n        {amount}\n")


class RepositoryCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        (self.root / ".git").mkdir()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def validate(self, *arguments, within=".", stdin=""):
        return gpuspec("validate", *arguments, cwd=self.root / within, stdin=stdin)

    def report(self, *arguments, **options):
        done = self.validate(*arguments, "-o", "json", **options)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return json.loads(done.stdout) | {"exit": done.returncode}

    def found(self, *arguments, **options):
        """Each finding as "FILE SEVERITY RULE"."""
        return [f"{each['file']} {each['severity']} {each['rule']}"
                for each in self.report(*arguments, **options)["diagnostics"]]
