"""Times a command with hyperfine, and takes its peak memory with GNU time."""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Figures:
    seconds: float  # The median of the runs.
    cores: float  # Processor time over wall time.
    megabytes: float

    def __str__(self) -> str:
        time = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.1f} ms"
        return f"{time}, {self.megabytes:.0f} MB"


class Stopwatch:
    """Runs commands in a scratch directory, free of the user's settings."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._report = directory / "report"

    def measure(self, *command: str | Path, runs: int) -> Figures:
        words = [str(word) for word in command]
        print(f"timing {shlex.join(words)}", file=sys.stderr)
        # This run also warms the page cache.
        self._run("time", "--format=%M", f"--output={self._report}", *words)
        megabytes = int(self._report.read_text()) * 1024 / 1e6
        self._run("hyperfine", "--shell=none", f"--runs={runs}", f"--warmup={runs // 10}",
                  f"--export-json={self._report}", shlex.join(words))
        result = json.loads(self._report.read_text())["results"][0]
        return Figures(result["median"], (result["user"] + result["system"]) / result["mean"], megabytes)

    def _run(self, *command: str) -> None:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.directory)}
        done = subprocess.run(command, cwd=self.directory, env=environment, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"{shlex.join(command)} exited {done.returncode}:\n{done.stderr}{done.stdout[:2000]}")
