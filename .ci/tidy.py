"""Runs clang-tidy on every source and test file. usage: tidy.py CLANG_TIDY [FILE...]

Most of clang-tidy's time goes into the standard headers, so the library is checked in batches that share them.
A batch has one file of each namespace, so that their private names cannot clash.
"""
import itertools
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# It sets a macro that must come before any header of fmt.
ALONE = ROOT / "src/core/fmt_runtime.cpp"
FLAGS = ["-std=c++20", f"-I{ROOT / 'include'}", '-DGPUSPEC_VERSION="0"', "-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS",
         "-fno-caret-diagnostics"]


def namespace_of(path: Path) -> str:
    found = re.search(r"^namespace (\S+) \{", path.read_text(), re.MULTILINE)
    return found[1] if found else ""


def units(files: list[Path], scratch: Path) -> list[Path]:
    batched = [path for path in files if ROOT / "src" in path.parent.parents and path != ALONE]
    modules = [list(group) for _, group in itertools.groupby(sorted(batched, key=namespace_of), namespace_of)]
    batches = []
    for number, batch in enumerate(itertools.zip_longest(*modules)):
        batches.append(scratch / f"batch-{number}.cpp")
        batches[-1].write_text("".join(f'#include "{path}"\n' for path in batch if path))
    return batches + [path for path in files if path not in batched]


def check(program: str, unit: Path) -> bool:
    done = subprocess.run([program, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", unit, "--", *FLAGS],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    files = [Path(name).resolve() for name in sys.argv[2:]]
    files = files or [*ROOT.glob("src/**/*.cpp"), *ROOT.glob("tests/**/*.cpp")]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda unit: check(sys.argv[1], unit), units(sorted(files), Path(scratch))))
    print(f"clang-tidy: {len(files)} files, {'clean' if all(results) else 'with findings'}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
