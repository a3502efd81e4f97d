"""A rendered pool holds as many rendered pods as it should, and not one more."""

from cluster_case import ClusterCase, nodes_of, render

SLICED = "--sharing time-slicing --max-clients"

# The flags that the pod and its pool have in common, and the pods that one GPU then holds.
SHARES = {
    "": 1,
    f"{SLICED} 3": 3,
    "--sharing mps --max-clients 2": 2,
    "--partition 3g.20gb": 2,
    f"--partition 3g.20gb {SLICED} 2": 4,
}
SHARES_OF_NVIDIA_PLUGIN = {
    f"{SLICED} 2 --rename-shared": 2,
    "--sharing mps --max-clients 2 --rename-shared": 2,
    "--partition 2g.10gb --mig-strategy single": 3,
    f"--partition 3g.20gb --mig-strategy single {SLICED} 2": 4,
    f"--partition 3g.20gb --rename-shared {SLICED} 2": 4,
}
# One GPU for the shared cases: scheduler 1.34.3 checks the capacity of a slice's first device in place of
# the candidate's (kubernetes/kubernetes issue 133705).
SHARES_OF_DRA = {
    "": 1,
    "--kube-version 1.32": 1,
    "--partition 3g.20gb --kube-version 1.33": 2,
    f"{SLICED} 3": 3,
    f"--partition 7g.40gb {SLICED} 2": 2,
    "--gpu-memory 16Gi": 2,
    "--sharing mps": 1,
}


class Pools(ClusterCase):
    def check(self, flags: str, gpus: int, pods_on_a_gpu: int) -> None:
        with self.subTest(flags):
            self.plane.reset()
            self.add_pool(f"{flags} --quantity {gpus} --name pool")
            pods = self.place(render(f"{flags} --image app:1"), bound=gpus * pods_on_a_gpu, pending=1)
            self.assertEqual(set(nodes_of(pods)), {"pool-0"})

    def test_device_plugin(self):
        # EKS and AKS have the 40 GB card only in eights.
        for platform, gpus in {"generic": 2, "gke": 2, "eks": 8, "aks": 8}.items():
            for flags, count in SHARES.items():
                self.check(f"--gpu A100 --platform {platform} {flags}", gpus, count)

    def test_settings_of_nvidias_plugin(self):
        for flags, count in SHARES_OF_NVIDIA_PLUGIN.items():
            self.check(f"--gpu A100 {flags}", 1, count)

    def test_other_vendors(self):
        self.check("--gpu MI300X --partition cpx_nps4", 1, 8)
        self.check("--gpu MI300X --partition cpx_nps4 --mig-strategy single", 1, 8)
        self.check("--gpu MI300X --partition tpx_nps1", 1, 3)
        self.check("--gpu MI300X --mig-strategy mixed", 2, 1)
        self.check("--gpu Inf2 --platform eks", 6, 1)
        self.check("--gpu V6E --partition 1x1", 1, 1)

    def test_dra(self):
        for flags, count in SHARES_OF_DRA.items():
            self.check(f"--gpu A100 --allocator dra {flags}", 1, count)

    def test_dra_on_each_cloud(self):
        for platform in ("gke", "eks", "aks"):
            self.check(f"--gpu T4 --allocator dra --platform {platform}", 4, 1)
            self.check(f"--gpu T4 --allocator dra --platform {platform} {SLICED} 2", 1, 2)
