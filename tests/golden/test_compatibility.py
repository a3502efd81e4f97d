"""What the releases promise to scripts, config files and snapshots. `released/README.md` describes the data.

GPUSPEC_UPDATE_GOLDEN has no effect here: a failure is a broken promise, to be mended in the program.
"""
import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Iterator

from binary import BINARY, environment, gpuspec, shell

RELEASED = Path(__file__).parent / "released"
TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "list", dict: "map", type(None): "null"}


def lines_of(name: str) -> list[str]:
    lines = (RELEASED / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def runs_of(name: str) -> list[tuple[str, list[str]]]:
    """Each command with the claims under it."""
    runs: list[tuple[str, list[str]]] = []
    for line in lines_of(name):
        if line.startswith("$ "):
            runs.append((line[2:], []))
        else:
            runs[-1][1].append(line)
    return runs


def covers(actual: Any, wanted: Any) -> bool:
    """Equality, but a map may have more keys, and a list more items in any order."""
    if type(actual) is not type(wanted):
        return False
    if isinstance(wanted, dict):
        return all(key in actual and covers(actual[key], value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return all(any(covers(item, value) for item in actual) for value in wanted)
    return actual == wanted


def parts_of(value: Any) -> Iterator[Any]:
    yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from parts_of(child)


def values_at(root: Any, path: str) -> list[Any]:
    """Follows `.key` and `[]`, and passes over a null on the way. An absent key is an error."""
    values = [root]
    for step in re.findall(r"\[\]|[^.\[]+", path):
        values = [child for value in values if value is not None
                  for child in (value if step == "[]" else [value[step]])]
    return values


class Compatibility(unittest.TestCase):
    maxDiff = None

    def check_claim(self, claim: str, done: subprocess.CompletedProcess[str]) -> None:
        verb, text = claim.split(" ", 1)
        if verb in ("out", "err", "not-out", "not-err"):
            check = self.assertNotRegex if verb.startswith("not-") else self.assertRegex
            check(done.stdout if verb.endswith("out") else done.stderr, re.compile(text, re.M))
        elif verb in ("has", "lacks"):
            wanted = json.loads(text)
            found = any(covers(part, wanted) for part in parts_of(json.loads(done.stdout)))
            self.assertEqual(verb == "has", found, done.stdout[:4000])
        elif verb == "type":
            path, allowed = text.split()
            types = {TYPES[type(value)] for value in values_at(json.loads(done.stdout), path)}
            self.assertTrue(types and types <= set(allowed.split("|")), f"the types are {types}")
        else:
            self.fail("no such claim")

    def check_runs(self, name: str) -> None:
        runs = runs_of(name)
        self.assertTrue(runs)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(RELEASED / "files", Path(scratch) / "work"))
            # A project file is looked for up to the root of the repository.
            (folder / ".git").mkdir()
            for command, claims in runs:
                with self.subTest(command):
                    done = shell(command, folder)
                    code = next((int(claim[5:]) for claim in claims if claim.startswith("exit ")), 0)
                    self.assertEqual(code, done.returncode, done.stderr + done.stdout[:4000])
                    for claim in (claim for claim in claims if not claim.startswith("exit ")):
                        with self.subTest(claim, command=command):
                            self.check_claim(claim, done)

    def answer(self, *arguments: str, config: dict | None = None) -> Any:
        done = gpuspec(*arguments, "--no-config", "-o", "json",
                       stdin=json.dumps({"apiVersion": "gpuspec/v1"} | (config or {})))
        self.assertEqual(0, done.returncode, done.stderr + done.stdout[:4000])
        return json.loads(done.stdout)

    def resolve_all(self, key: str, values: list[str]) -> list[dict]:
        workloads = [{"name": f"w{index}", key: value} for index, value in enumerate(values)]
        resolved = {each["name"]: each for each in self.answer("resolve", "-f", "-", config={"workloads": workloads})}
        return [resolved[workload["name"]] for workload in workloads]

    def expect_listed(self, topic: str, names: list[str]) -> None:
        self.assertTrue(names)
        self.assertEqual(set(), set(names) - {item["name"] for item in self.answer("list-resources", topic)})

    def test_flags(self):
        self.check_runs("flags.txt")

    def test_environment_variables(self):
        self.check_runs("environment.txt")

    def test_exit_codes(self):
        self.check_runs("exit-codes.txt")

    def test_json_fields(self):
        self.check_runs("fields.txt")

    def test_config_files(self):
        self.check_runs("configs.txt")

    def test_snapshots(self):
        self.check_runs("snapshots.txt")

    def test_rule_names(self):
        names = lines_of("rules.txt")
        self.expect_listed("rules", names)
        # One name is left out of the file, where it would silence the complaint about the others.
        in_file = {"rules": {"ignore": [name for name in names if name != "unknown-name"]}}
        for flags, config in ((("--ignore", ",".join(names)), {}), ((), in_file)):
            self.assertEqual(0, self.answer("validate", "-", *flags, config=config)["summary"]["errors"])

    def test_model_names(self):
        rows = [shlex.split(line) for line in lines_of("models.txt")]
        self.expect_listed("gpus", [model for _, model, *_ in rows])
        cases = [(spelling, key, model) for key, model, *others in rows for spelling in (model, *others)]
        for (spelling, key, model), resolved in zip(cases, self.resolve_all("gpu", [case[0] for case in cases])):
            with self.subTest(spelling):
                self.assertEqual((key, [model]), (resolved["key"], resolved["gpus"]))

    def test_named_resources(self):
        cases = [(base + suffix, base, key, suffix) for key, base, *suffixes in map(str.split, lines_of("named.txt"))
                 for suffix in ("", *suffixes)]
        names = [case[0] for case in cases]
        self.expect_listed("named", names)
        for (name, base, key, suffix), resolved in zip(cases, self.resolve_all("resource", names)):
            with self.subTest(name):
                self.assertEqual((key, base), (resolved["key"] or "-", resolved["resource"]["base"]))
                if suffix:
                    self.assertEqual(int(suffix[1:]), resolved["quantity"])

    def test_no_color_on_a_terminal(self):
        def has_color(variables: dict[str, str], *flags: str) -> bool:
            reader, terminal = pty.openpty()
            try:
                subprocess.run([BINARY, "validate", "--no-config", "--gpu", "no-such-model", *flags], stdout=terminal,
                               env=environment() | {"TERM": "xterm"} | variables, timeout=120)
                os.write(terminal, b"\0")
                output = b""
                while not output.endswith(b"\0"):
                    output += os.read(reader, 4096)
            finally:
                os.close(reader)
                os.close(terminal)
            self.assertIn(b"unknown-name", output)
            return b"\x1b[" in output

        self.assertTrue(has_color({}))
        self.assertTrue(has_color({"NO_COLOR": ""}, "--color", "auto"))
        self.assertFalse(has_color({}, "--color", "never"))
        self.assertFalse(has_color({"NO_COLOR": "1"}))
        self.assertTrue(has_color({"NO_COLOR": "1"}, "--color", "always"))
