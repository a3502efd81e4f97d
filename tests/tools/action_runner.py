"""Runs the step of action.yml as GitHub's runner does."""

import os
import re
from pathlib import Path

from sandbox import ROOT, SandboxTest


class ActionRunnerTest(SandboxTest):
    def setUp(self) -> None:
        super().setUp()
        action = self.parse_yaml((ROOT / "action.yml").read_text())
        self.defaults = {name: each["default"] for name, each in action["inputs"].items()}
        (self.step,) = action["runs"]["steps"]
        (self.home / "the action").symlink_to(ROOT)
        (self.home / "runner temp").mkdir()
        self.environment |= {"GITHUB_ACTION_PATH": f"{self.home}/the action", "RUNNER_TEMP": f"{self.home}/runner temp"}

    def remove_gpuspec_from_path(self) -> None:
        folders = self.environment["PATH"].split(os.pathsep)
        self.environment["PATH"] = os.pathsep.join(each for each in folders if not Path(each, "gpuspec").exists())

    def run_action(self, status: int = 0, **given: str) -> str:
        self.assertLessEqual(given.keys(), self.defaults.keys())
        inputs = self.defaults | given
        for name, value in self.step["env"].items():
            self.environment[name] = re.sub(r"\$\{\{ inputs\.(\w+) }}", lambda found: inputs[found[1]], value)
        script = self.home / "step.sh"
        script.write_text(self.step["run"])
        return self.run_program(self.step["shell"], "--noprofile", "--norc", "-eo", "pipefail", script, status=status)
