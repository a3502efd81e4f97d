"""Runs the gpuspec under test, in an environment that holds nothing of the user's."""
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("GPUSPEC", ROOT / "build" / "gpuspec")).resolve(strict=True)
UPDATE = os.environ.get("GPUSPEC_UPDATE_GOLDEN") == "1"
# Each start then takes a fifth of a second.
SANITIZED = "ASAN_OPTIONS" in os.environ


def environment() -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("GPUSPEC", "FLYTE", "NO_COLOR"))}
    return kept | {"LC_ALL": "C"}


def gpuspec(*arguments: str, stdin: bytes | str = b"", cwd: Path | str | None = None,
            ) -> subprocess.CompletedProcess[str]:
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run([str(BINARY), *arguments], input=data, cwd=cwd, env=environment(),
                          capture_output=True, timeout=120)
    return subprocess.CompletedProcess(done.args, done.returncode, done.stdout.decode(), done.stderr.decode())


def shell(command: str, folder: Path, merge: bool = False) -> subprocess.CompletedProcess[str]:
    """Runs a bash command in `folder`, with the binary on PATH as `gpuspec`."""
    link = folder.parent / "bin" / "gpuspec"
    if not link.exists():
        link.parent.mkdir()
        link.symlink_to(BINARY)
    variables = environment() | {"PATH": f"{link.parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(["bash", "-c", command], cwd=folder, env=variables, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT if merge else subprocess.PIPE,
                          encoding="utf-8", timeout=120)
