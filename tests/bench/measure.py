"""Times a command with hyperfine, and takes its peak memory with GNU time."""

import json
import os
import shlex
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence


@dataclass(frozen=True)
class Figures:
    seconds: float  # The median of the runs.
    fastest: float  # The run that other work on the machine has disturbed least.
    cores: float  # Processor time over wall time.
    megabytes: float

    def __str__(self) -> str:
        time = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.1f} ms"
        return f"{time}, {self.megabytes:.0f} MB"


def _shortened(command: Sequence[str]) -> str:
    return textwrap.shorten(shlex.join(command), 300)


class Stopwatch:
    """Runs commands in a scratch directory, free of the user's settings."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._report = directory / "report"

    def measure(self, *command: str | Path, runs: int, status: int = 0) -> Figures:
        """Ends the benchmark if the command's first run does not exit with `status`."""
        words = [str(word) for word in command]
        print(f"timing {_shortened(words)}", file=sys.stderr)
        # This run also warms the page cache.
        self._run("time", "--quiet", "--format=%M", f"--output={self._report}", *words, status=status)
        megabytes = int(self._report.read_text()) * 1024 / 1e6
        self._run("hyperfine", "--shell=none", f"--runs={runs}", f"--warmup={runs // 10}",
                  *(["--ignore-failure"] if status else []), f"--export-json={self._report}", shlex.join(words))
        result = json.loads(self._report.read_text())["results"][0]
        cores = (result["user"] + result["system"]) / result["mean"]
        return Figures(result["median"], result["min"], cores, megabytes)

    def _run(self, *command: str, status: int = 0) -> None:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.directory)}
        done = subprocess.run(command, cwd=self.directory, env=environment, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True)
        if done.returncode != status:
            sys.exit(f"{_shortened(command)} exited {done.returncode}:\n{done.stderr}{done.stdout[:2000]}")
