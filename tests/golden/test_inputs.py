"""Files as people save them, and input that is built to hurt."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from binary import BINARY, SANITIZED, environment, gpuspec

DATA = Path(__file__).parent / "data"
NODE = """apiVersion: v1
kind: Node
metadata:
  name: a
  annotations: {owner: "Zoë 日本"}
status:
  allocatable: {cpu: 4, pods: 9, nvidia.com/gpu: 2}
"""
SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "markers": lambda text: (text + "...\n---\n# nothing\n---\n").encode(),
}
READERS = {
    "manifest": ((DATA / "faulty.yaml").read_text(), ["validate", "-"]),
    "config": ((DATA / "site.yaml").read_text().replace("rules:", "rule:"), ["resolve", "-f", "-"]),
    "template": ((DATA / "faulty.yaml").read_text(), ["render", "--template", "-", "--gpu", "L4", "-o", "json"]),
    "snapshot": (NODE, ["list-resources", "cluster", "--cluster", "-"]),
}


def result(arguments: list[str], data: bytes) -> tuple[int, str, str]:
    done = gpuspec(*arguments, "--no-config", stdin=data)
    return done.returncode, done.stdout, done.stderr


def alias_bomb() -> str:
    lines = ["a0: &a0 [x]"] + [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(lines)


class Inputs(unittest.TestCase):
    def test_each_way_of_saving_gives_the_same_result(self):
        for reader, (text, arguments) in READERS.items():
            clean = result(arguments, text.encode())
            self.assertNotEqual(2, clean[0])
            for way, save in SAVED_AS.items():
                with self.subTest(f"{reader}, {way}"):
                    self.assertEqual(clean, result(arguments, save(text)))

    def test_a_long_config_file_is_read_whole_on_any_threads(self):
        lines = [f"  box{index}: {{gpu: T4, quantity: {index + 1}}}\n" for index in range(600)]
        text = "apiVersion: gpuspec/v1\nresources:\n" + "".join(lines)
        for jobs in ("1", "4"):
            arguments = ["resolve", "--config", "-", "--resource", "box598", "-o", "env", "--jobs", jobs]
            self.assertIn("GPU_QUANTITY='599'", gpuspec(*arguments, stdin=text).stdout)
            for last, finding in (("  box0: {gpu: L4}", r":603:3: error: .*given twice, here and on line 3\b"),
                                  ("  big: {gpu: L4, aliases: [box1]}", r":603:3: error: .*box1 \(line 4\)"),
                                  ("  big: {gpus: L4}", r":603:9: error: .*gpus")):
                self.assertRegex(gpuspec(*arguments, stdin=text + last).stderr, finding)

    def test_invisible_faults_are_named(self):
        for reader, (text, arguments) in READERS.items():
            for cause, data in {"tab": text.replace("\n  ", "\n\t", 1).encode(),
                                "non-breaking space": text.replace("\n  ", "\n\u00a0\u00a0", 1).encode(),
                                "curly quote": text.replace("apiVersion:", "“apiVersion”:", 1).encode(),
                                "encoding": ("# café\n" + text).encode("latin-1", "replace")}.items():
                with self.subTest(f"{reader}, {cause}"):
                    code, out, error = result(arguments, data)
                    self.assertNotEqual(0, code)
                    self.assertIn(cause, out + error)

    def test_a_stray_last_word_is_refused_in_a_manifest(self):
        for text, arguments in (READERS["manifest"], READERS["template"]):
            code, out, error = result(arguments, (text + "EOF\n").encode())
            self.assertEqual(1, code)
            self.assertIn(f":{text.count(chr(10)) + 1}:1: error: this line is no 'key: value'", out + error)

    def test_hard_input_is_refused(self):
        pod = "apiVersion: v1\nkind: Pod\nspec: {containers: [{resources: {limits: {nvidia.com/gpu: %s}}}]}"
        for data, words in [(b"[" * 5_000_000, "200 levels"), (b'{"a":' * 3_000_000, "200 levels"),
                            (b"- " * 1_000_000, "200 levels"), (alias_bomb().encode(), "1,000,000 nodes"),
                            (b"a: &x [*x]", "cycle"), (b"a: " + b"x" * 40_000_000, "32 MiB"),
                            (bytes(range(256)) * 100, "binary"), (b'a: "open\n', "never closed"),
                            (b",\n", "stray comma"), ((pod % "-1e999999999").encode(), "negative"),
                            ((pod % "1e19").encode(), "more than the API server can count")]:
            with self.subTest(words):
                code, out, _ = result(["validate", "-"], data)
                self.assertEqual(1, code)
                self.assertIn(words, out)

    def test_an_object_has_a_limit_on_its_values(self):
        many = b"1," * 2_000_001
        # Under the sanitizers, yaml-cpp takes minutes for so many.
        for data in [b'{"a": [' + many + b"1]}"] + ([] if SANITIZED else [b"a: [" + many + b"1]",
                                                                          b"{a: [" + many + b"1]}"]):
            with self.subTest(data[:8]):
                self.assertIn("limit of 2,000,000 values", result(["validate", "-"], data)[1])

    def test_large_input_that_kubectl_reads_is_read(self):
        pod = "{apiVersion: v1, kind: Pod, metadata: {name: a, labels:%s}, spec: {containers: [{name: a, image: a}]}}"
        filler = "- {apiVersion: v1, kind: ConfigMap, data: {a: %s}}\n" % ("x" * 140_000)
        lists = [f"apiVersion: v1\nkind: List\nitems:\n- {pod % anchor}\n{filler}- {pod % alias}\n"
                 for anchor, alias in (("\t&x {a: b}", " *x"), (" &x {a: b}", ' {}, "annotations":*x'))]
        pairs = "{apiVersion: v1, kind: ConfigMap, a: [%s]}\n" % ("[a, '['], " * 51_000 + "b")
        for text in lists + ([] if SANITIZED else [pairs]):
            with self.subTest(text[:90]):
                self.assertEqual(0, result(["validate", "-"], text.encode())[0])

    def test_each_marker_that_kubectl_takes_starts_a_document(self):
        pod = ("apiVersion: v1\nkind: Pod\nspec:\n  containers:\n"
               "  - {image: a, resources: {limits: {nvidia.com/gpu: %s}}}\n")
        markers = ["---\n\ufeff", "---\r\n\ufeff", "--- # a\n\ufeff", "---# a\n", "---# a\n\ufeff"]
        text = pod + "".join(marker + pod for marker in markers)
        found = json.loads(result(["validate", "-", "-o", "json"], text.replace("%s", "0.5").encode())[1])
        self.assertEqual([5, 11, 17, 23, 29, 35], [each["line"] for each in found["diagnostics"]])
        moved = result(["render", "--template", "-", "--quantity", "2"], text.replace("%s", "1").encode())
        self.assertEqual((0, text.replace("%s", "2"), ""), moved)
        claims = result(["render", "--template", "-", "--allocator", "dra"], text.replace("%s", "1").encode())
        self.assertEqual((0, "7 documents"), (claims[0], result(["validate", "-"], claims[1].encode())[1][:11]))

    def test_a_number_keeps_its_meaning_or_is_refused(self):
        self.assertIn("out of range", result(["render", "--memory", "1e4294967296"], b"")[2])
        for text in ("0x" + "F" * 20, "-0b" + "1" * 70, "9" * 400):
            self.assertIn(f'value: "{text}"', result(["render", "--env", f"A={text}"], b"")[1])

    def test_a_files_name_starts_no_command_of_github(self):
        out = result(["validate", "-", "--stdin-name", " ::warning::x.yaml"], (DATA / "faulty.yaml").read_bytes())[1]
        self.assertIn("warning::x.yaml", out)
        self.assertNotRegex(out, r"(?m)^\s*::")

    def test_no_text_holds_the_older_form_of_such_a_command(self):
        text = (DATA / "faulty.yaml").read_text().replace("gpus: 1", "gpus: 1 ###[error]x")
        out = result(["validate", "-", "--stdin-name", "##[group]a.yaml"], text.encode())[1]
        self.assertRegex(out, r"(?s)group\]a\.yaml.*error\]x")
        self.assertNotIn("##[", out)

    def test_a_listed_name_starts_no_such_command(self):
        for form in ("name", "table"):
            out = result(["list-resources", "nodes", "--cluster", "-", "-o", form],
                         NODE.replace("name: a", 'name: "::warning::x"').encode())[1]
            self.assertRegex(out, r"(?m)^\\x3a:warning::x")

    def test_an_input_over_two_gib_is_refused_unread(self):
        with tempfile.NamedTemporaryFile() as sparse:
            sparse.truncate(2**31 + 1)
            self.assertIn("2 GiB", gpuspec("validate", sparse.name, "--no-config").stdout)

    def test_a_closed_pipe_ends_the_run_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([BINARY, "list-resources", "--no-config"], stdout=writer, stderr=subprocess.PIPE,
                              env=environment())
        os.close(writer)
        self.assertEqual((0, b""), (done.returncode, done.stderr))

    def test_streams_and_lists_agree_at_any_number_of_jobs(self):
        job = (DATA / "faulty.yaml").read_text()
        jobs = [job.replace("name: train", f"name: train-{n}") for n in range(600)]
        items = "".join("- " + text.rstrip("\n").replace("\n", "\n  ") + "\n" for text in jobs)
        found = []
        for text in ("---\n".join(jobs), f"apiVersion: v1\nitems:\n{items}kind: List\n"):
            one, many = (result(["validate", "-", "-o", "json", "--jobs", n], text.encode()) for n in "17")
            self.assertEqual(one, many)
            found.append([(d["object"], d["rule"]) for d in json.loads(one[1])["diagnostics"]])
        self.assertEqual(1200, len(found[0]))
        self.assertEqual(found[0], found[1])
