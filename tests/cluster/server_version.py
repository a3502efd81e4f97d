"""The version of the Kubernetes on PATH, and what it can do."""

import re
import shutil
import subprocess

NEWEST = 34


def _minor() -> int:
    if not shutil.which("kube-apiserver"):
        return NEWEST
    output = subprocess.run(["kube-apiserver", "--version"], capture_output=True, text=True, check=True).stdout
    return int(re.findall(r"v1\.(\d+)", output)[0])


MINOR = _minor()

HAS_ALTERNATIVES = HAS_PARTITIONS = HAS_RESIZE = MINOR >= 33
HAS_ADMIN_ACCESS = HAS_SHARED_DEVICES = HAS_POD_LEVEL_RESOURCES = MINOR >= 34

# Newest first.
DRA_VERSIONS = [f"resource.k8s.io/{version}"
                for version, since in (("v1", 34), ("v1beta2", 33), ("v1beta1", 32)) if MINOR >= since]
FEATURE_GATES = [gate for gate, is_needed in (
    ("DynamicResourceAllocation", MINOR < 34), ("DRAPrioritizedList", MINOR == 33),
    ("DRAPartitionableDevices", HAS_PARTITIONS), ("DRAConsumableCapacity", HAS_SHARED_DEVICES)) if is_needed]
