"""OpenTofu, with the real providers of Google and Azure, checks the rendered node pools against their schemas."""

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
    azurerm = { source = "registry.terraform.io/hashicorp/azurerm" }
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
  - {name: with-policy, gpu: GB200, disk: 300Gi}
  - {name: tpu-with-policy, gpu: tpu7x, partition: 2x2x2}
  - {name: claimed, gpu: L4, allocator: dra}
  - name: placed
    gpu: L4
    minNodes: 0
    maxNodes: 5
    spot: true
    zones: [us-central1-a, us-central1-b]
    labels: {example.com/team: red, "for": "null", "1": "on"}
    taints: ["team=red:NoSchedule", "drain:NoExecute", "soft=yes:PreferNoSchedule"]
"""
AKS_POOLS = """
apiVersion: gpuspec/v1
target: {platform: aks}
pools:
  - {gpu: "H100:8", nodes: 2, taints: []}
  - {name: cut1, gpu: A100-80GB, partition: 1g.10gb, maxClients: 2}
  - {name: cut2, gpu: A100, partition: 2g.10gb, migStrategy: single}
  - {name: cut3, gpu: H100-NVL, partition: 3g.47gb}
  - {name: cut4, gpu: H200, partition: 4g.71gb}
  - {name: cut7, gpu: H100, partition: 7g.80gb, allocator: dra}
  - {name: amd, gpu: MI300X, disk: 500Gi}
  - name: placed
    gpu: T4
    minNodes: 0
    maxNodes: 5
    spot: true
    zones: [eastus-1, "3"]
    labels: {example.com/team: red, "for": "null", "1": "on"}
    taints: ["team=red:NoSchedule", "drain:NoExecute"]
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
            raise skip_or_fail("put conda-forge's opentofu, terraform-provider-google and terraform-provider-azurerm "
                               "on PATH")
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
        for hcl in (node_pool(CUT_AND_SHARED), node_pool("-f -", POOLS), node_pool("-f -", AKS_POOLS)):
            result = self.validate(hcl)
            self.assertEqual((result.returncode, "Warning" in result.stdout), (0, False), result.stdout)
            self.assert_formatted("pools.tf", hcl)

    def test_the_provider_refuses_a_misspelt_field(self):
        result = self.validate(node_pool(CUT_AND_SHARED).replace("gpu_partition_size", "partition_size"))
        self.assertIn("Unsupported argument", result.stdout)

    def test_azures_provider_refuses_wrong_values(self):
        hcl = node_pool("-f - --only cut1", AKS_POOLS)
        for right, wrong in (('"MIG1g"', '"1g.10gb"'), ('= "cut1"\n  kubernetes', '= "Cut-1"\n  kubernetes')):
            self.assertIn(right, hcl)
            self.assertNotEqual(self.validate(hcl.replace(right, wrong)).returncode, 0, wrong)

    def test_the_modules_variables_are_formatted(self):
        self.assert_formatted("pools.tfvars", node_pool("-f - -o tfvars", POOLS))
