"""The dev script, with a stand-in for the build so that nothing is compiled or installed."""

import shutil
import sys

from sandbox import ROOT, SandboxTest


class DevTest(SandboxTest):
    def setUp(self) -> None:
        super().setUp()
        self.checkout = self.home / "a checkout"
        (self.checkout / "build").mkdir(parents=True)
        for name in ("dev", "meson.build"):
            shutil.copy(ROOT / name, self.checkout)
        (self.checkout / "build/gpuspec").symlink_to(self.binary)
        # PATH holds only what the script itself uses, so it has no apt-get to call.
        self.environment["PATH"] = str(self.home / "bin")
        for program in ("bash", "cat", "dirname"):
            (self.home / "bin" / program).symlink_to(shutil.which(program))

    def test_run_leaves_input_output_directory_and_status_to_gpuspec(self):
        for program in ("c++", "meson", "ninja", "pkg-config", "python3"):
            self.stand_in(program, "cat; echo noise")
        self.write("jobs.yaml", "apiVersion: gpuspec/v1\nworkloads: [{name: a, gpu: L4}]\n")
        run = "~/'a checkout'/dev run resolve --no-config"
        self.assertEqual(self.shell(f"{run} -f jobs.yaml"), "a\tnvidia.com/gpu\n")
        self.assertEqual(self.shell(f"cat jobs.yaml | {run} -f -"), "a\tnvidia.com/gpu\n")
        self.assertEqual(self.shell(f"{run} --gpu H1000", status=1), "")

    def test_without_apt_it_names_what_is_missing(self):
        for program in ("c++", "pkg-config", "python3"):
            self.stand_in(program, "")
        self.assertEqual(
            self.shell("~/'a checkout'/dev build 2>&1", status=2),
            "dev: install your system's equivalents of these Debian packages: meson ninja-build\n")


class SuiteRunnerTest(SandboxTest):
    def closing_line(self, body: str, status: int) -> str:
        """Runs a suite of one test class."""
        self.write("suite/test_sample.py", f"import os, unittest\nclass Sample(unittest.TestCase):\n{body}")
        output = self.run_program(sys.executable, ROOT / "tests/run_suites.py", self.binary.parent,
                                  self.work / "suite", status=status)
        return output.splitlines()[-1]

    def test_counts_each_outcome(self):
        body = (" def test_a(self): pass\n def test_b(self): self.fail()\n"
                " def test_c(self): 1 / 0\n def test_d(self): self.skipTest('')\n")
        self.assertEqual(self.closing_line(body, 1), "1 passed, 2 failed, 1 skipped")

    def test_passes(self):
        self.assertEqual(self.closing_line(" def test_a(self): pass\n", 0), "1 passed, 0 failed")

    def test_an_empty_suite_fails(self):
        self.assertEqual(self.closing_line(" pass\n", 1), "0 passed, 1 failed")

    def test_a_suite_that_dies_fails(self):
        self.assertEqual(self.closing_line(" def test_a(self): os._exit(3)\n", 1), "0 passed, 1 failed")
