"""Runs test suites against one build directory, and ends with their total.

usage: run_suites.py BUILD_DIRECTORY SUITE...
"""

import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent
# Parts of the cluster suite that can be run alone.
SEEDED_TESTS = {"differential": "test_differential.py", "scale-up": "test_scale_up.py", "kueue": "live_kueue.py"}


def count_doctest(output: str) -> Counter[str]:
    found = re.search(r"test cases: *\d+ \| *(\d+) passed \| *(\d+) failed", output)
    return Counter(passed=int(found[1]), failed=int(found[2])) if found else Counter()


def count_unittest(output: str) -> Counter[str]:
    """Failed subtests count one each, so after a failure `passed` is a lower bound."""
    summaries = re.findall(r"^Ran (\d+) tests? in .*\n\n(.*)", output, re.MULTILINE)
    if not summaries:
        return Counter()
    ran, verdict = summaries[-1]
    details = Counter({name: int(count) for name, count in re.findall(r"(\w[\w ]*)=(\d+)", verdict)})
    failed, skipped = details["failures"] + details["errors"], details["skipped"]
    return Counter(passed=max(int(ran) - failed - skipped, 0), failed=failed, skipped=skipped)


def run_and_show(command: list[str], build: Path, is_live: bool) -> tuple[int, str]:
    """Shows the output as it comes, or else in one piece at the end."""
    environment = {**os.environ, "GPUSPEC": str(build / "gpuspec")}
    output = b""
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT) as process:
        while chunk := (process.stdout.read1() if is_live else process.stdout.read()):
            output += chunk
            sys.stdout.buffer.write(chunk)
            sys.stdout.flush()
    return process.returncode, output.decode(errors="replace")


def checked(title: str, status: int, counts: Counter[str]) -> Counter[str]:
    """A crash, or a run that found no tests, leaves no failure to count."""
    if not counts["failed"] and (status != 0 or not counts["passed"] + counts["skipped"]):
        print(f"{title}: exited {status} after {counts['passed']} tests")
        counts["failed"] = 1
    return counts


def run_unittest(folder: str, pattern: str, build: Path, is_live: bool = True) -> Counter[str]:
    command = [sys.executable, "-m", "unittest", "discover", "-s", str(TESTS / folder), "-p", pattern]
    status, output = run_and_show(command, build, is_live)
    return checked(f"{folder}/{pattern}", status, count_unittest(output))


def run_side_by_side(folder: str, build: Path) -> Counter[str]:
    """One file on each core: under the sanitizers, every start of gpuspec takes a fifth of a second."""
    files = sorted(path.name for path in (TESTS / folder).glob("test*.py"))
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        return checked(folder, 0, sum(workers.map(lambda file: run_unittest(folder, file, build, False), files),
                                      Counter()))


def run_suite(name: str, build: Path) -> Counter[str]:
    print(f"== {name}", flush=True)
    if name == "unit":
        status, output = run_and_show([str(build / "tests/unit/unit-tests")], build, True)
        counts = checked(name, status, count_doctest(output))
    elif name == "golden":
        counts = run_side_by_side(name, build)
    elif name in SEEDED_TESTS:
        counts = run_unittest("cluster", SEEDED_TESTS[name], build)
    else:
        counts = run_unittest(name, "test*.py", build)
    if counts["skipped"]:
        print(f"{name}: {counts['skipped']} skipped")
    return counts


def main(build: str, *suites: str) -> int:
    total = sum((run_suite(name, Path(build).resolve()) for name in suites), Counter())
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
