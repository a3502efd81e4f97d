"""A few machines of each cloud, and what their nodes leave to pods."""

from typing import NamedTuple


class Machine(NamedTuple):
    name: str
    cpus: int
    memory_gib: int
    gpus: int
    gpu: str
    pods: int = 110


EC2 = [Machine("g5.xlarge", 4, 16, 1, "a10g", 58), Machine("g5.2xlarge", 8, 32, 1, "a10g", 58),
       Machine("g5.12xlarge", 48, 192, 4, "a10g", 737), Machine("g6.xlarge", 4, 16, 1, "l4", 58),
       Machine("g6.4xlarge", 16, 64, 1, "l4", 234), Machine("g6.12xlarge", 48, 192, 4, "l4", 234),
       Machine("g6.48xlarge", 192, 768, 8, "l4", 737), Machine("p4d.24xlarge", 96, 1152, 8, "a100", 737)]
AZURE = [Machine("Standard_NC4as_T4_v3", 4, 28, 1, "T4"), Machine("Standard_NC16as_T4_v3", 16, 110, 1, "T4"),
         Machine("Standard_NC64as_T4_v3", 64, 440, 4, "T4"), Machine("Standard_NC48ads_A100_v4", 48, 440, 2, "A100")]
GCE = [*(Machine(f"g2-standard-{cpus}", cpus, cpus * 4, gpus, "nvidia-l4")
         for cpus, gpus in [(4, 1), (8, 1), (12, 1), (16, 1), (24, 2), (32, 1), (48, 4), (96, 8)]),
       *(Machine(f"a2-highgpu-{gpus}g", 12 * gpus, 85 * gpus, gpus, "nvidia-tesla-a100") for gpus in (1, 2, 4, 8)),
       Machine("a2-megagpu-16g", 96, 1360, 16, "nvidia-tesla-a100")]
BY_NAME = {machine.name: machine for machine in [*EC2, *AZURE, *GCE]}


def _tiered(amount: int, tiers: list[tuple[int, float]]) -> int:
    """Each tier is the amount at which it ends, and the share that is kept back."""
    starts = [0, *(end for end, _ in tiers)]
    return round(sum(max(min(amount, end) - start, 0) * share for start, (end, share) in zip(starts, tiers)))


def _tiered_memory(nominal_mib: int) -> int:
    return _tiered(nominal_mib, [(4096, 0.25), (8192, 0.2), (16384, 0.1), (131072, 0.06), (2**40, 0.02)])


def allocatable(machine: Machine) -> dict[str, str]:
    """EC2 and Azure as Karpenter estimates them, and GCE with the 2% that its kernel keeps."""
    nominal = machine.memory_gib * 1024
    shares = (0.06, 0.04, 0.02, 0.01) if machine in AZURE else (0.06, 0.01, 0.005, 0.0025)
    cpu = machine.cpus * 1000 - _tiered(machine.cpus * 1000, list(zip((1000, 2000, 4000, 2**40), shares)))
    if machine in EC2:
        memory = int(nominal * 0.925) - 255 - 11 * machine.pods - 100
    elif machine in AZURE:
        memory = int(nominal * 0.925) - _tiered_memory(nominal) - 750
    else:
        memory = int(nominal * 0.98) - _tiered_memory(nominal) - 100
    return {"cpu": f"{cpu}m", "memory": f"{memory}Mi", "pods": str(machine.pods), "nvidia.com/gpu": str(machine.gpus)}
