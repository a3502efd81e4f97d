"""The krew manifest of `./dev package`, held against the tarball beside it."""

import hashlib
import tarfile

from packages import make_packages
from sandbox import ROOT, SandboxTest


class KrewTest(SandboxTest):
    def platform(self, machine: str) -> dict:
        tarball = self.write("gpuspec-1.2.3.tar.gz", "")
        manifest = self.run_program(ROOT / "packaging/krew.sh", tarball, "1.2.3", machine)
        return self.parse_yaml(manifest)["spec"]["platforms"][0]

    def test_manifest_installs_a_working_binary_from_the_tarball(self):
        self.environment["GPUSPEC_RELEASE_URL"] = "https://example.com/team's/"
        dist = make_packages(self)
        (tarball,) = dist.glob("*-linux-*.tar.gz")
        manifest = self.parse_yaml((dist / "gpuspec.yaml").read_text())
        self.assertEqual((manifest["apiVersion"], manifest["kind"], manifest["metadata"]),
                         ("krew.googlecontainertools.github.com/v1alpha2", "Plugin", {"name": "gpuspec"}))
        self.assertRegex(manifest["spec"]["version"], r"^v\d+\.\d+\.\d+")
        self.assertRegex(manifest["spec"]["shortDescription"], r"\A.+\Z")
        (platform,) = manifest["spec"]["platforms"]
        self.assertEqual(platform["selector"], self.platform(self.shell("uname -m").strip())["selector"])
        self.assertEqual(platform["uri"], f"https://example.com/team's/{tarball.name}")
        self.assertEqual(platform["sha256"], hashlib.sha256(tarball.read_bytes()).hexdigest())

        with tarfile.open(tarball) as archive:
            # krew refuses the whole archive for any other entry.
            self.assertEqual([entry.name for entry in archive if not entry.isfile() and not entry.isdir()], [])
            for move in platform["files"]:
                entry = archive.getmember(move["from"])
                target = self.work / (entry.name.split("/")[-1] if move["to"] == "." else move["to"])
                target.write_bytes(archive.extractfile(entry).read())
                target.chmod(entry.mode)
        version = self.run_program(self.work / platform["bin"], "--version").split()[-1]
        self.assertEqual(manifest["spec"]["version"], f"v{version}")

    def test_selector_has_the_names_of_go(self):
        for machine, arch in (("x86_64", "amd64"), ("aarch64", "arm64"), ("i686", "386"), ("armv7l", "arm"),
                              ("ppc64le", "ppc64le")):
            with self.subTest(machine):
                self.assertEqual(self.platform(machine)["selector"], {"matchLabels": {"os": "linux", "arch": arch}})

    def test_default_address_is_the_documented_one(self):
        self.assertEqual(self.platform("x86_64")["uri"], "https://example.com/gpuspec/v1.2.3/gpuspec-1.2.3.tar.gz")
        self.assertIn("`https://example.com/gpuspec/vVERSION`", (ROOT / "docs/install.md").read_text())
