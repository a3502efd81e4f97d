"""The generated files are current, the manual is well formed, and the schema agrees with gpuspec."""
import copy
import json
import re
import subprocess
import unittest
from collections.abc import Iterator

import jsonschema
import yaml

import generated
from binary import ROOT, UPDATE, gpuspec


def config_examples() -> list[dict]:
    texts = [path.read_text() for folder in ("docs/examples", "tests/golden/data")
             for path in sorted((ROOT / folder).glob("*.yaml"))]
    for page in sorted((ROOT / "docs").glob("*.md")):
        texts += re.findall(r"^```yaml\n(.*?)^```$", page.read_text(), re.M | re.S)
    texts += [rule["passing"] or "" for rule in generated.RULES] + [generated.CONFIG_EXAMPLE]
    return [yaml.safe_load(text) for text in texts if re.search(r"^apiVersion: gpuspec/", text, re.M)]


def maps_in(value: object) -> Iterator[dict]:
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from maps_in(child)


class Generated(unittest.TestCase):
    maxDiff = None
    validator = jsonschema.Draft7Validator(json.loads(generated.schema()))

    def test_files_are_current(self):
        for name, text in generated.files().items():
            if UPDATE:
                (ROOT / name).write_text(text)
            with self.subTest(name):
                self.assertEqual((ROOT / name).read_text(), text)

    def test_the_manual_is_well_formed(self):
        done = subprocess.run(["mandoc", "-T", "lint", "-W", "warning", *sorted((ROOT / "man").glob("*.[15]"))],
                              capture_output=True, text=True)
        self.assertEqual((0, ""), (done.returncode, done.stdout + done.stderr))

    def test_the_schema_and_gpuspec_accept_every_example(self):
        jsonschema.Draft7Validator.check_schema(self.validator.schema)
        examples = config_examples()
        self.assertGreater(len(examples), 10)
        for example in examples:
            with self.subTest(json.dumps(example)):
                self.validator.validate(example)
                done = gpuspec("validate", "-", "--no-config", stdin=json.dumps(example), cwd=ROOT / "docs/examples")
                self.assertEqual(0, done.returncode, done.stdout)

    def test_the_schema_rejects_just_the_unknown_keys_that_gpuspec_does(self):
        rejected = 0
        for example in config_examples():
            for index in range(len(list(maps_in(example)))):
                changed = copy.deepcopy(example)
                owner = list(maps_in(changed))[index]
                owner["zzz"] = copy.deepcopy(next(iter(owner.values()), 1))
                report = gpuspec("validate", "-", "--no-config", stdin=json.dumps(changed), cwd=ROOT / "docs/examples")
                is_unknown = "unknown key 'zzz'" in report.stdout or "unknown rule 'zzz'" in report.stdout
                rejected += is_unknown
                with self.subTest(json.dumps(changed)):
                    self.assertEqual(is_unknown, not self.validator.is_valid(changed))
        self.assertGreater(rejected, 30)
