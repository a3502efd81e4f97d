"""The fractions of a built-in machine fit on it, beside a DaemonSet's pod."""

from cluster_case import ClusterCase, node, pod, render

# What each cloud's formula leaves allocatable. AWS's figures are Karpenter's.
MACHINES = {
    "aws_p5.48xlarge": {"cpu": "191450m", "memory": "1938410Mi", "vpc.amazonaws.com/efa": "32"},
    "aws_p4d.24xlarge": {"cpu": "95690m", "memory": "1082712Mi", "vpc.amazonaws.com/efa": "4"},
    "gcp_a2-highgpu-8g": {"cpu": "95690m", "memory": "675371Mi"},
    "gcp_a3-highgpu-8g": {"cpu": "207410m", "memory": "1871567Mi"},
    "azure_Standard_ND96isr_H100_v5": {"cpu": "94940m", "memory": "1943250Mi"},
}
GKE_ACCELERATORS = {"gcp_a2-highgpu-8g": "nvidia-tesla-a100", "gcp_a3-highgpu-8g": "nvidia-h100-80gb"}


class Fractions(ClusterCase):
    def add_machine(self, name: str) -> None:
        self.plane.reset()
        labels = {"node.kubernetes.io/instance-type": name.split("_", 1)[1]}
        if name in GKE_ACCELERATORS:
            labels["cloud.google.com/gke-accelerator"] = GKE_ACCELERATORS[name]
        taint = "sku=gpu" if name.startswith("azure") else "nvidia.com/gpu=present"
        self.add_hardware([node("host", labels, {**MACHINES[name], "nvidia.com/gpu": "8"}, taint)])
        self.place([pod("daemon", resources={"requests": {"cpu": "500m", "memory": "1Gi"}})], bound=1)

    def test_eight_of_nine_eighths_are_placed(self):
        for name in MACHINES:
            with self.subTest(name):
                self.add_machine(name)
                self.plane.create_all(
                    render(f"--resource {name}_1 --kind job --replicas 9 --name eighths --image app:1"))
                self.expect("job-name=eighths", bound=8, pending=1)

    def test_the_whole_host_fits(self):
        for name in MACHINES:
            with self.subTest(name):
                self.add_machine(name)
                self.place(render(f"--resource {name} --image app:1"), bound=1, pending=1)

    def test_only_seven_nominal_eighths_fit(self):
        self.add_machine("aws_p5.48xlarge")
        self.place(render("--resource aws_p5.48xlarge_1 --cpu 24 --memory 256Gi --image app:1"),
                   bound=7, pending=1)
