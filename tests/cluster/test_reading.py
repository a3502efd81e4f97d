"""gpuspec reads a document as kubectl does, in whichever style PyYAML writes it. No server is needed."""
import json
import os
import random
import shutil
import subprocess
import tempfile
import unittest

import yaml
from control_plane import gpuspec, skip_or_fail

SEED = int(os.environ.get("GPUSPEC_SEED", "1"))
DOCUMENTS = int(os.environ.get("GPUSPEC_SCENARIOS", "2000"))

# A non-breaking space at the edge of a key is refused on purpose, so it stands inside a word.
WORDS = ["a", "gpu", "two words", "on", "No", "y", "null", "~", "1", "010", "0x1F", "1e3", "1.5", "1_000", "1:30",
         "2024-01-01", "http:", "http://a", "a: b", "a #b", "-", "- a", "--flag", "---", "...", "?", ":", "=", "*a",
         "&a", "!a", "%a", "@a", "|", ">", "'", '"', "\\", "[", "]", "{", "}", ",", "#", "é", "a\u00a0b", "🙂", ""]
GAPS = ["", "", " ", " ", "  ", "\n", "\n", "\n\n", "\n\n\n", " \n", "\n ", "\t"]
STYLES = [None, None, "'", '"', "|", ">"]


def random_text(chance):
    count = chance.choice([1, 1, 1, 2, 3, 12])
    text = "".join(chance.choice(GAPS) + chance.choice(WORDS) for _ in range(count)) + chance.choice(GAPS)
    return text.strip(" \t\n") if chance.random() < 0.5 else text


def random_value(chance, depth, shared):
    """A list or a map that comes twice is written as an alias."""
    kind = chance.choice(["text"] * 6 + ["other"] + ["list", "map", "shared"] * (depth > 0))
    if kind == "text":
        return random_text(chance)
    if kind == "other":
        return chance.choice([None, True, False, 0, -7, 2 ** 40, 0.5, -1.25e-3])
    if kind == "shared" and shared:
        return chance.choice(shared)
    items = [random_value(chance, depth - 1, shared) for _ in range(chance.randrange(4))]
    shared.append(items if kind == "list" else {f"k{random_text(chance)}": item for item in items})
    return shared[-1]


def write(chance, document):
    class Dumper(yaml.SafeDumper):
        def represent_scalar(self, tag, value, style=None):
            return super().represent_scalar(tag, value, chance.choice(STYLES) if tag.endswith(":str") else None)

        def represent_sequence(self, tag, sequence, flow_style=None):
            return super().represent_sequence(tag, sequence, chance.random() < 0.3)

        def represent_mapping(self, tag, mapping, flow_style=None):
            return super().represent_mapping(tag, mapping, mapping is not document and chance.random() < 0.3)

    text = yaml.dump(document, Dumper=Dumper, indent=chance.choice([2, 3, 4]), width=chance.choice([20, 80, 999]),
                     allow_unicode=chance.random() < 0.5, sort_keys=False)
    return text.replace("\n", "\r\n") if chance.random() < 0.1 else text


def wrapped(index, value):
    return {"apiVersion": "example.com/v1", "kind": "Sample", "metadata": {"name": f"s{index}"}, "spec": value}


class Reading(unittest.TestCase):
    maxDiff = None

    def by_kubectl(self, stream):
        if not shutil.which("kubectl"):
            raise skip_or_fail("kubectl is not on PATH")
        with tempfile.TemporaryDirectory() as home:
            done = subprocess.run(["kubectl", "label", "--local", "-f", "-", "a=b", "-o", "json"],
                                  input=stream.encode(),
                                  capture_output=True, env={"PATH": os.environ["PATH"], "HOME": home})
        self.assertEqual(done.returncode, 0, done.stderr)
        text, values = done.stdout.decode(), []
        for part in text.replace("}\n{", "}\0{").split("\0"):
            root = json.loads(part)
            values += [item.get("spec") for item in root.get("items", [root])]
        return values

    def compare(self, texts, stream):
        root = json.loads(gpuspec("render", "--template", "-", "-o", "json", stdin=stream).stdout)
        ours, theirs = [item.get("spec") for item in root.get("items", [root])], self.by_kubectl(stream)
        self.assertEqual((len(ours), len(theirs)), (len(texts), len(texts)))
        differences = sorted((each for each in zip(texts, ours, theirs) if each[1] != each[2]),
                             key=lambda each: len(each[0]))
        self.assertEqual(differences[:5], [], f"{len(differences)} of {len(texts)} differ, with seed {SEED}")

    def test_documents_in_random_styles(self):
        chance = random.Random(SEED)
        texts = [write(chance, wrapped(index, random_value(chance, 3, []))) for index in range(DOCUMENTS)]
        markers = ["---\n", "---\n", "--- \r\n", "--- # a\n", "---# a\n", "---\n\ufeff"]
        self.compare(texts, texts[0] + "".join(chance.choice(markers) + text for text in texts[1:]))

    def test_what_no_library_writes(self):
        head = "apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: a}\nspec: "
        for value in ["|\n  a\n  b", ">\n  a\n  b", "|+\n  a\n\n  ", ">+\n  a\n\n", "'a\n\n  '\n", '"a\n\n\n  "\n',
                      "[curl, http:]\n", "[a:, b]\n", "{a:, b: c:}\n", "[a: , b:c]\n"]:
            with self.subTest(value):
                self.compare([value], head + value)
