"""OpenTofu, with the real Google provider, checks the rendered node pools against the provider's schema."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from control_plane import Completed, gpuspec, skip_or_fail

PROVIDER = """terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}
"""
CUT_AND_SHARED = "--platform gke --gpu A100 --partition 1g.5gb --sharing time-slicing --max-clients 2"
POOLS = """
apiVersion: gpuspec/v1
target: {platform: gke}
pools:
  - {name: whole, gpu: "H100:8", nodes: 2, driverVersion: latest}
  - {name: attached, gpu: "T4:2", driverVersion: disabled}
  - {name: mps, gpu: L4, sharing: mps, maxClients: 4}
  - {name: one-host, gpu: V6E, partition: 2x2}
  - {name: four-hosts, gpu: V5P, partition: 2x2x4}
  - name: placed
    gpu: L4
    minNodes: 0
    maxNodes: 5
    spot: true
    zones: [us-central1-a, us-central1-b]
    labels: {example.com/team: red, "for": "null", "1": "on"}
    taints: ["team=red:NoSchedule", "drain:NoExecute", "soft=yes:PreferNoSchedule"]
"""


def node_pool(flags: str, stdin: str = "") -> str:
    return gpuspec("render", "--kind", "node-pool", *shlex.split(flags), stdin=stdin).stdout


class Terraform(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        program = shutil.which("tofu")
        plugins = Path(program).resolve().parent.parent / "plugins" if program else None
        if not plugins or not plugins.is_dir():
            raise skip_or_fail("put conda-forge's opentofu and terraform-provider-google on PATH")
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.folder / "provider.tf").write_text(PROVIDER)
        started = cls.tofu("init", "-backend=false", f"-plugin-dir={plugins}")
        assert started.returncode == 0, started.stdout

    @classmethod
    def tofu(cls, command: str, *flags: str) -> Completed:
        return subprocess.run(["tofu", command, "-no-color", *flags], cwd=cls.folder, text=True, timeout=300,
                              env={"PATH": os.environ["PATH"], "HOME": str(cls.folder)},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def validate(self, hcl: str) -> Completed:
        (self.folder / "pools.tf").write_text(hcl)
        return self.tofu("validate")

    def assert_formatted(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)
        result = self.tofu("fmt", "-check", name)
        self.assertEqual(result.returncode, 0, result.stdout + text)

    def test_the_provider_accepts_the_pools(self):
        for hcl in (node_pool(CUT_AND_SHARED), node_pool("-f -", POOLS)):
            result = self.validate(hcl)
            self.assertEqual((result.returncode, "Warning" in result.stdout), (0, False), result.stdout)
            self.assert_formatted("pools.tf", hcl)

    def test_the_provider_refuses_a_misspelt_field(self):
        result = self.validate(node_pool(CUT_AND_SHARED).replace("gpu_partition_size", "partition_size"))
        self.assertIn("Unsupported argument", result.stdout)

    def test_the_modules_variables_are_formatted(self):
        self.assert_formatted("pools.tfvars", node_pool("-f - -o tfvars", POOLS))
