"""What `meson install` puts in place, from the build directory that holds the binary under test."""

import json
from pathlib import Path

from sandbox import SandboxTest

COMMANDS = ("list-resources", "render", "resolve", "validate")


class InstallTest(SandboxTest):
    def setUp(self) -> None:
        super().setUp()
        self.need("meson")
        self.build = self.binary.parent
        if not (self.build / "meson-info").is_dir():
            self.unavailable("GPUSPEC is not in a build directory")
        self.stage = self.home / "stage"
        self.run_program("meson", "install", "-C", self.build, "--no-rebuild", "--skip-subprojects",
                         "--destdir", self.stage)
        self.prefix: Path = next(self.stage.rglob("bin")).parent
        (self.home / "bin/gpuspec").unlink()
        self.environment["PATH"] = f"{self.prefix}/bin:{self.environment['PATH']}"

    def test_installs_exactly_these_files(self):
        installed = [str(path.relative_to(self.prefix)) for path in self.stage.rglob("*") if path.is_file()]
        self.assertCountEqual(installed, [
            "bin/gpuspec",
            "bin/kubectl-gpuspec",
            "share/bash-completion/completions/gpuspec",
            "share/fish/vendor_completions.d/gpuspec.fish",
            "share/gpuspec/gpuspec.schema.json",
            "share/man/man1/gpuspec.1",
            *(f"share/man/man1/gpuspec-{command}.1" for command in COMMANDS),
            "share/man/man5/gpuspec.5",
            "share/zsh/site-functions/_gpuspec"])

    def test_runs_as_a_kubectl_plugin(self):
        self.need("kubectl")
        key = self.shell("kubectl gpuspec resolve --no-config --gpu A100 --partition 1g.5gb")
        self.assertEqual(key, "nvidia.com/mig-1g.5gb\n")

    def test_version_is_the_projects(self):
        project = json.loads(self.run_program("meson", "introspect", self.build, "--projectinfo"))
        self.assertEqual(self.shell("gpuspec --version").split()[-1], project["version"])
