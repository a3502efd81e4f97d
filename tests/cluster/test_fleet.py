"""Which nodes of a mixed fleet the real scheduler lets each rendered pod have.

The labels are written out from the vendors' sources. None comes from gpuspec.
"""

from cluster_case import ClusterCase, node, nodes_of, render
from control_plane import Object

GPU = "nvidia.com/gpu"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"


def discovered(product: str, strategy: str = "mixed", sharing: str = "none",
               replicas: int = 1) -> dict[str, str]:
    """The labels of GPU Feature Discovery."""
    return {"nvidia.com/gpu.product": product, "nvidia.com/mig.strategy": strategy,
            "nvidia.com/gpu.sharing-strategy": sharing, "nvidia.com/gpu.replicas": str(replicas),
            "nvidia.com/mig.capable": "true" if "A100" in product or "H100" in product else "false"}


def generic(name: str, labels: dict[str, str], allocatable: dict[str, str]) -> Object:
    return node(name, {"site": "generic", **labels}, allocatable, f"{GPU}=present")


def gke(name: str, count: int, accelerator: str, **more: str) -> Object:
    labels = {f"cloud.google.com/gke-{key.replace('_', '-')}": value
              for key, value in {"accelerator": accelerator, **more}.items()}
    return node(name, {"site": "gke", **labels}, {GPU: str(count)}, f"{GPU}=present")


def tpu(name: str, accelerator: str, topology: str, chips: int) -> Object:
    labels = {"cloud.google.com/gke-tpu-accelerator": accelerator,
              "cloud.google.com/gke-tpu-topology": topology}
    return node(name, labels, {"google.com/tpu": str(chips)}, "google.com/tpu=present")


FLEET = [
    generic("a100-40-sxm", discovered("NVIDIA-A100-SXM4-40GB"), {GPU: "8"}),
    generic("a100-40-pcie", discovered("NVIDIA-A100-PCIE-40GB", "single"), {GPU: "2"}),
    generic("a100-80", discovered("NVIDIA-A100-SXM4-80GB"), {GPU: "8"}),
    generic("a10", discovered("NVIDIA-A10", "single"), {GPU: "1"}),
    generic("a10g", discovered("NVIDIA-A10G"), {GPU: "4"}),
    generic("h100", discovered("NVIDIA-H100-80GB-HBM3"), {GPU: "8"}),
    generic("h100-nvl", discovered("NVIDIA-H100-NVL"), {GPU: "2"}),
    generic("a100-mixed",
            {**discovered("NVIDIA-A100-SXM4-40GB", replicas=0),
             "nvidia.com/mig-1g.5gb.product": "NVIDIA-A100-SXM4-40GB-MIG-1g.5gb",
             "nvidia.com/mig-1g.5gb.sharing-strategy": "none"},
            {"nvidia.com/mig-1g.5gb": "2", "nvidia.com/mig-1g.5gb.me": "1", "nvidia.com/mig-1g.10gb": "2"}),
    generic("a100-mixed-shared",
            {**discovered("NVIDIA-A100-SXM4-40GB", replicas=0),
             "nvidia.com/mig-1g.5gb.product": "NVIDIA-A100-SXM4-40GB-MIG-1g.5gb-SHARED",
             "nvidia.com/mig-1g.5gb.sharing-strategy": "time-slicing", "nvidia.com/mig-1g.5gb.replicas": "2"},
            {"nvidia.com/mig-1g.5gb": "14"}),
    generic("h100-mixed", discovered("NVIDIA-H100-80GB-HBM3", replicas=0), {"nvidia.com/mig-1g.10gb": "7"}),
    generic("a100-single", discovered("NVIDIA-A100-SXM4-40GB-MIG-1g.5gb", "single"), {GPU: "7"}),
    generic("t4", discovered("Tesla-T4"), {GPU: "1"}),
    generic("t4-sliced", discovered("Tesla-T4-SHARED", sharing="time-slicing", replicas=4), {GPU: "4"}),
    generic("t4-mps", discovered("Tesla-T4-SHARED", sharing="mps", replicas=4), {GPU: "4"}),
    generic("t4-renamed", discovered("Tesla-T4", sharing="time-slicing", replicas=4), {f"{GPU}.shared": "4"}),
    node("mi300x", {"amd.com/gpu.product-name": "AMD_Instinct_MI300X_OAM",
                    "amd.com/compute-memory-partition": "spx_nps1"}, {"amd.com/gpu": "8"}),
    node("mi300x-cpx", {"amd.com/gpu.product-name": "AMD_Instinct_MI300X_OAM",
                        "amd.com/compute-memory-partition": "cpx_nps4"}, {"amd.com/gpu": "64"}),
    gke("gke-a100", 2, "nvidia-tesla-a100"),
    gke("gke-a100-80", 1, "nvidia-a100-80gb"),
    gke("gke-h100-mega", 8, "nvidia-h100-mega-80gb"),
    gke("gke-a100-cut", 7, "nvidia-tesla-a100", gpu_partition_size="1g.5gb"),
    gke("gke-a100-shared", 4, "nvidia-tesla-a100", gpu_sharing_strategy="time-sharing",
        max_shared_clients_per_gpu="4"),
    gke("gke-a100-cut-shared", 14, "nvidia-tesla-a100", gpu_partition_size="1g.5gb",
        gpu_sharing_strategy="time-sharing", max_shared_clients_per_gpu="2"),
    gke("gke-l4-mps", 4, "nvidia-l4", gpu_sharing_strategy="mps", max_shared_clients_per_gpu="4"),
    tpu("v6e-2x2", "tpu-v6e-slice", "2x2", 4),
    tpu("v6e-2x4", "tpu-v6e-slice", "2x4", 8),
    tpu("v5e-2x2", "tpu-v5-lite-podslice", "2x2", 4),
    node("eks-p4d", {INSTANCE_TYPE: "p4d.24xlarge"}, {GPU: "8"}, f"{GPU}=true"),
    node("eks-p4de", {INSTANCE_TYPE: "p4de.24xlarge"}, {GPU: "8"}, f"{GPU}=true"),
    node("eks-g5", {INSTANCE_TYPE: "g5.xlarge"}, {GPU: "1"}, f"{GPU}=true"),
    node("eks-g6", {INSTANCE_TYPE: "g6.12xlarge"}, {GPU: "4"}),
    node("eks-g6-sliced", {INSTANCE_TYPE: "g6.xlarge", "nvidia.com/gpu.sharing-strategy": "time-slicing"},
         {GPU: "4"}),
    node("eks-trn1", {INSTANCE_TYPE: "trn1.2xlarge"}, {"aws.amazon.com/neuron": "1"}),
    node("eks-inf2", {INSTANCE_TYPE: "inf2.xlarge"}, {"aws.amazon.com/neuron": "1"}),
    node("aks-a100-80", {INSTANCE_TYPE: "Standard_NC24ads_A100_v4"}, {GPU: "1"}, "sku=gpu"),
    node("aks-a10", {INSTANCE_TYPE: "Standard_NV36ads_A10_v5"}, {GPU: "1"}, "sku=gpu"),
    node("aks-sixth-of-a10", {INSTANCE_TYPE: "Standard_NV6ads_A10_v5"}, {GPU: "1"}, "sku=gpu"),
    node("cpu-only", {"site": "generic"}, {}),
]

# Every node that may take the request. With none, the pod stays Pending.
NODES_OF_REQUEST = {
    "--gpu A100": "a100-40-pcie a100-40-sxm",
    "--gpu A100:8": "a100-40-sxm",
    "--gpu A100-80GB": "a100-80",
    "--gpu A10": "a10",
    "--gpu A10:2": "",
    "--gpu A10G": "a10g",
    "--gpu A10,T4": "a10 t4",
    "--gpu H100": "h100",
    "--gpu H100-NVL": "h100-nvl",
    "--gpu H200": "",
    "--node-selector site=generic": "a10 a100-40-pcie a100-40-sxm a100-80 a10g h100 h100-nvl t4",
    "--gpu A100 --partition 1g.5gb": "a100-mixed",
    "--gpu A100 --partition 1g.5gb+me": "a100-mixed",
    "--gpu A100 --partition 1g.10gb": "a100-mixed",
    "--gpu H100 --partition 1g.10gb": "h100-mixed",
    "--partition 1g.10gb": "a100-mixed h100-mixed",
    "--gpu A100 --partition 3g.20gb": "",
    "--gpu A100 --partition 1g.5gb --sharing time-slicing": "a100-mixed-shared",
    "--gpu A100 --partition 1g.5gb --mig-strategy single": "a100-single",
    "--partition 1g.5gb --mig-strategy single": "a100-single",
    "--gpu A100 --partition 2g.10gb --mig-strategy single": "",
    "--gpu T4": "t4",
    "--gpu T4:2": "",
    "--gpu T4 --sharing time-slicing": "t4-sliced",
    "--gpu T4 --sharing time-slicing --max-clients 2": "",
    "--gpu T4 --sharing mps": "t4-mps",
    "--gpu T4 --sharing time-slicing --rename-shared": "t4-renamed",
    "--gpu MI300X": "mi300x",
    "--gpu MI300X --partition cpx_nps4 --mig-strategy single": "mi300x-cpx",
    "--platform gke --gpu A100": "gke-a100",
    "--platform gke --gpu A100:4": "",
    "--platform gke --gpu A100-80GB": "gke-a100-80",
    "--platform gke --gpu H100:8": "gke-h100-mega",
    "--platform gke --node-selector site=gke": "gke-a100 gke-a100-80 gke-h100-mega",
    "--platform gke --gpu A100 --partition 1g.5gb": "gke-a100-cut",
    "--platform gke --gpu A100 --sharing time-slicing": "gke-a100-shared",
    "--platform gke --gpu A100 --partition 1g.5gb --sharing time-slicing": "gke-a100-cut-shared",
    "--platform gke --gpu L4": "",
    "--platform gke --gpu L4 --sharing mps": "gke-l4-mps",
    "--gpu V6E --partition 2x2": "v6e-2x2",
    "--gpu V6E:8 --partition 2x4": "v6e-2x4",
    "--gpu V6E --partition 1x1": "",
    "--platform eks --gpu A100": "eks-p4d",
    "--platform eks --gpu A100-80GB": "eks-p4de",
    "--platform eks --gpu L4,A10G": "eks-g5 eks-g6",
    "--platform eks --gpu L4 --sharing time-slicing": "eks-g6-sliced",
    "--platform eks --gpu Trn1": "eks-trn1",
    "--platform aks --gpu A100-80GB": "aks-a100-80",
    "--platform aks --gpu A100": "",
    "--platform aks --gpu A10": "aks-a10",
}


class Fleet(ClusterCase):
    def test_each_request_gets_its_nodes_and_no_other(self):
        self.add_hardware(FLEET)
        for port, (flags, names) in enumerate(NODES_OF_REQUEST.items(), start=8000):
            with self.subTest(flags):
                # A host port allows one copy on a node, so one copy too many finds any other node.
                [pod] = render(f"{flags} --image example.com/app:1")
                pod["spec"]["containers"][0]["ports"] = [{"containerPort": port, "hostPort": port}]
                pods = self.place([pod], bound=len(names.split()), pending=1)
                self.remove(sorted(pods, key=lambda each: "nodeName" in each["spec"]))
                self.assertEqual(nodes_of(pods), names.split())
