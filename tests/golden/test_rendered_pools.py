"""A rendered pool, passed back as the cluster, fits the pod of the same request."""
import json
import re
import unittest

from test_rules import report, run

# What a cluster reads of a pool, and what the pod needs beyond the request. Terraform and commands are for the cloud.
FORMS = {
    "eks": [("node-pool node-overlay", "")],
    "gke": [("compute-class", "--node-selector cloud.google.com/compute-class=p")],
}
# A request, and what only the pool and only the pod add to it.
SETUPS = [
    ("--gpu A100 --partition 3g.20gb", "--quantity 8", ""),
    ("--gpu A100 --partition 1g.5gb --sharing time-slicing --max-clients 2", "--quantity 8", ""),
    ("--gpu L4 --sharing time-slicing --max-clients 3", "", ""),
    ("--gpu L4 --sharing mps --max-clients 2", "", ""),
    ("--gpu L4 --disk 100Gi", "--zone z1 --taint a=b --label c=d", "--toleration a=b --node-selector c=d"),
    ("--gpu L4 --cpu 10 --memory 36Gi", "", ""),
]
SETUPS_OF_EKS = [
    ("--gpu L4", "--auto-mode --spot", ""),
    ("--gpu A100 --partition 1g.5gb --mig-strategy single", "--quantity 8", ""),
    ("--gpu L4 --sharing time-slicing --max-clients 3 --rename-shared", "", ""),
    ("--gpu L4 --allocator hami --gpu-memory 4Gi", "", ""),
]


def render(flags):
    return run("", "render", "-o", "json", *flags.split()).stdout


def verdicts(manifest, snapshot):
    return [row["verdict"] for row in report(manifest, snapshot=snapshot)["workloads"]]


class RenderedPools(unittest.TestCase):
    def assert_fits(self, platform, request, for_pool="", for_pod=""):
        for kinds, selector in [*FORMS.get(platform, []), ("node", "")]:
            with self.subTest(request, platform=platform, kinds=kinds):
                flags = f"--platform {platform} {request}"
                pool = [render(f"{flags} {for_pool} --name p --kind {each}") for each in kinds.split()]
                pod = render(f"{flags} {for_pod} {selector} --image i --kind job")
                found = report(pod, snapshot="---\n".join(filter(None, pool)))
                self.assertEqual(["fits"], [row["verdict"] for row in found["workloads"]], found["diagnostics"])

    def test_each_model_of_each_cloud(self):
        machines = json.loads(run("", "list-resources", "machines", "-o", "json").stdout)
        largest = {(each["platform"], each["gpu"]): each["count"] for each in machines
                   if each["standing"] == "usual" and not each["fraction"] and each["platform"] in FORMS}
        for (platform, model), count in largest.items():
            self.assert_fits(platform, f"--gpu {model}:{count}")

    def test_partitions_shares_and_settings(self):
        for platform in ("eks", "gke", "aks"):
            for setup in SETUPS + SETUPS_OF_EKS * (platform == "eks"):
                self.assert_fits(platform, *(part.replace("L4", "T4") if platform == "aks" else part for part in setup))

    def test_a_pool_of_a_stated_size_says_what_a_pod_can_have_of_it(self):
        """A pool's --cpu is its machine's, a pod's is what it takes. No kubelet gives a pod the whole machine."""
        for platform, model, cpus in (("gke", "A100:1", 12), ("eks", "H100:8", 192), ("aks", "T4:4", 64)):
            flags = f"--platform {platform} --gpu {model}"
            pool = run("", "render", *f"{flags} --cpu {cpus} --name p --kind node".split())
            left = re.search(r"leaves (\d+)m of cpu to pods", pool.stderr)[1]
            self.assert_fits(platform, f"--gpu {model}", f"--cpu {cpus}", f"--cpu {left}m")
            larger = render(f"{flags} --cpu {int(left) + 1}m --image i")
            self.assertIn("of cpu allocatable", report(larger, snapshot=pool.stdout)["workloads"][0]["reason"])

    def test_a_compute_class_for_the_dra_driver(self):
        flags = "--platform gke --allocator dra"
        pool = render(f"{flags} --gpu L4:2 --name p --kind compute-class")
        pod = render(f"{flags} --gpu L4:2 --node-selector cloud.google.com/compute-class=p --image i --kind job")
        self.assertEqual(["fits"], verdicts(pod, pool))
        self.assertEqual(["never"], verdicts(pod.replace('"count": 2', '"count": 3'), pool))
        self.assertEqual(["unknown"], verdicts(pod.replace('"gpu.nvidia.com"', '"other.example.com"'), pool))
        of_plugin = render("--platform gke --gpu L4 --node-selector cloud.google.com/compute-class=p --image i")
        self.assertEqual(["never"], verdicts(of_plugin, pool))

    def test_claims_fit_the_nodes_of_a_node_pool_that_karpenter_does_not_grow(self):
        flags = "--platform eks --allocator dra --gpu L4"
        pod = render(f"{flags} --image i --kind job")
        self.assertEqual(["never"], verdicts(pod, render(f"{flags} --name p --kind node-pool")))
        nodes = [render(f"{flags} --name p --kind {kind}") for kind in ("node", "resource-slice")]
        self.assertEqual(["fits"], verdicts(pod, "---\n".join(nodes)))

    def test_a_spot_pool_of_aks_fits_the_workload_that_names_it(self):
        config = ("apiVersion: gpuspec/v1\ntarget: {platform: aks}\npools: [{name: p, gpu: T4, spot: true}]\n"
                  "workloads: [{name: w, pool: p, image: i}]\n")
        pod = run(config, "render", "-o", "json", "-f", "-").stdout
        self.assertEqual(["fits"], verdicts(pod, render("--platform aks --gpu T4 --spot --name p --kind node")))

    def test_a_slice_of_several_hosts(self):
        self.assert_fits("gke", "--gpu v6e --partition 4x4")
