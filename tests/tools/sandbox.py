"""A test case with an empty home and working directory, and the gpuspec under test first on PATH."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


class SandboxTest(unittest.TestCase):
    def setUp(self) -> None:
        if "GPUSPEC" not in os.environ:
            self.unavailable("set GPUSPEC to the path of the gpuspec binary")
        self.binary = Path(os.environ["GPUSPEC"]).resolve()
        self.home = Path(tempfile.mkdtemp(prefix="gpuspec-tools-"))
        self.addCleanup(shutil.rmtree, self.home)
        self.work = self.home / "work"
        self.work.mkdir()
        (self.home / "bin").mkdir()
        (self.home / "bin/gpuspec").symlink_to(self.binary)
        self.environment = {
            "HOME": str(self.home), "PATH": f"{self.home}/bin:{os.environ['PATH']}", "LC_ALL": "C.UTF-8",
            "GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.com",
            "GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.com"}
        # A repository of its own ends the search for a project file.
        self.need("git")
        self.shell("git init -q")

    def unavailable(self, reason: str) -> None:
        """CI must not pass by skipping."""
        raise AssertionError(reason) if os.environ.get("CI") == "true" else unittest.SkipTest(reason)

    def need(self, *programs: str) -> None:
        missing = [program for program in programs if not shutil.which(program)]
        if missing:
            self.unavailable(f"not on PATH: {', '.join(missing)}")

    def write(self, name: str, text: str) -> Path:
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def stand_in(self, program: str, script: str) -> None:
        path = self.home / "bin" / program
        path.unlink(missing_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def parse_yaml(self, text: str) -> Any:
        try:
            import yaml
        except ImportError:
            self.unavailable("Python lacks the yaml module")
        return yaml.safe_load(text)

    def run_program(self, *command: str | Path, status: int = 0) -> str:
        """Returns standard output, once the exit status is the expected one."""
        done = subprocess.run(command, cwd=self.work, env=self.environment, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def shell(self, script: str, status: int = 0) -> str:
        return self.run_program("bash", "-e", "-c", script, status=status)
