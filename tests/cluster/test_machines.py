"""Every machine of the catalog, and every board: the rendered pod binds to the node of the rendered pool."""

import json

from cluster_case import ClusterCase, nodes_of, render
from control_plane import Object, gpuspec

# The others stand alone.
TOPOLOGIES = {"ct3p-hightpu-4t": "4x4"}
ATTACHED = {"P4": (1, 2, 4), "P100": (1, 2, 4), "T4": (1, 2, 4), "V100": (1, 2, 4, 8)}


def listed(topic: str) -> list[Object]:
    return list(json.loads(gpuspec("list-resources", topic, "-o", "json").stdout))


def rendered(section: str, entries: list[Object], flags: str = "") -> list[Object]:
    return render(f"-f - {flags}", json.dumps({"apiVersion": "gpuspec/v1", section: entries}))


def as_pod(item: Object) -> Object:
    spec = item["spec"]["template"]["spec"] if item["kind"] == "Job" else item["spec"]
    return {"apiVersion": "v1", "kind": "Pod", "spec": spec,
            "metadata": {"name": item["metadata"]["name"], "labels": {"round": "all"}}}


class Machines(ClusterCase):
    def check(self, pools: list[Object], workloads: list[Object]) -> None:
        """Each pool and its workload have one name."""
        self.add_hardware(rendered("pools", pools, "--kind node"))
        jobs = rendered("workloads", workloads, "--image app:1 --kind job")
        self.plane.create_all(as_pod(item) for item in jobs if item["kind"] == "Job")
        for pod in self.expect("round=all", bound=len(workloads)):
            self.assertEqual(pod["spec"]["nodeName"].rsplit("-", 1)[0], pod["metadata"]["name"])

    def machine_pools(self) -> list[tuple[Object, Object]]:
        machines = listed("machines")
        self.assertGreater(len(machines), 250)
        return [(machine, {"name": f"m{index}", "machine": machine["name"],
                           "partition": TOPOLOGIES.get(machine["name"], "none")})
                for index, machine in enumerate(machines)]

    def test_a_pod_for_the_machine(self):
        pools = [pool for _, pool in self.machine_pools()]
        self.check(pools, pools)

    def test_a_pod_for_all_its_devices_by_their_model(self):
        pools, workloads = [], []
        for machine, pool in self.machine_pools():
            if machine["fraction"] is None:
                # These hosts have an accelerator type of their own, which a plain v5e does not select.
                gpu = "tpu-v5-lite-device" if machine["name"].startswith("ct5l-") else machine["gpu"]
                pools.append(pool)
                workloads.append({"name": pool["name"], "partition": pool["partition"], "platform": machine["platform"],
                                  "gpu": f"{gpu}:{machine['count']}"})
        for gpu, counts in ATTACHED.items():
            for count in counts:
                pools.append({"name": f"{gpu.lower()}x{count}", "gpu": f"{gpu}:{count}", "platform": "gke"})
                workloads.append(dict(pools[-1]))
        for pool, workload in zip(pools, workloads):
            pool["labels"] = workload["nodeSelector"] = {"pool": pool["name"]}
        self.check(pools, workloads)

    def test_a_pod_of_each_named_machine_size(self):
        named = {each["name"].split("_", 1)[-1]: each["name"] for each in listed("named")}
        pairs = [(pool, {"name": pool["name"], "resource": named[machine["name"]]})
                 for machine, pool in self.machine_pools() if machine["name"] in named]
        self.assertGreater(len(pairs), 100)
        self.check([pool for pool, _ in pairs], [workload for _, workload in pairs])


class Boards(ClusterCase):
    def check(self, wanted: str, other: str, either: str, flags: str) -> None:
        """A pod for one board fills that board's node, and then waits beside the other's."""
        with self.subTest(f"{wanted} {flags}"):
            self.plane.reset()
            self.add_pool(f"{wanted} {flags} --name wanted")
            self.add_pool(f"{other} {flags} --name other")
            pods = self.place(render(f"{wanted} {flags} --image app:1"), bound=1, pending=1)
            self.assertEqual(nodes_of(pods), ["wanted-0"])
            self.assertEqual(nodes_of(self.place(render(f"{either} {flags} --image app:1"), bound=1)), ["other-0"])

    def test_a_board_is_selected_alone(self):
        for flags in ("", "--allocator dra"):
            self.check("--gpu H100-SXM", "--gpu NVIDIA-H100-PCIe", "--gpu H100", flags)
            self.check("--gpu nvidia-h100-mega-80gb:8", "--gpu nvidia-h100-80gb:8", "--gpu H100:8",
                       f"--platform gke {flags}")
        self.check("--gpu H100-PCIe", "--gpu H100-SXM", "--gpu H100", "--partition 7g.80gb")
        self.check("--gpu A100-80GB-PCIe:1", "--gpu A100-80GB-SXM", "--gpu A100-80GB", "--platform aks")
        self.check("--gpu V100-32GB:8", "--gpu V100-16GB:8", "--gpu V100:8", "--platform eks")

    def test_least_memory(self):
        for flags in ("", "--allocator dra", "--platform eks"):
            with self.subTest(flags):
                self.plane.reset()
                self.add_pool(f"--gpu L40S {flags} --name large")
                self.add_pool(f"--gpu A10G {flags} --name small")
                pods = self.place(render(f"--min-gpu-memory 24Gi {flags} --image app:1"), bound=1, pending=1)
                self.assertEqual(nodes_of(pods), ["large-0"])


class Guards(ClusterCase):
    def test_a_whole_gpu_keeps_off_shared_nodes_unless_the_guards_are_left_out(self):
        for pool, flags in (("--max-clients 2", "--platform gke"), ("--max-clients 2", "--platform eks"),
                            ("--max-clients 2", "--allocator dra"), ("--gpu-memory 8Gi", "--allocator dra")):
            with self.subTest(f"{pool} {flags}"):
                self.plane.reset()
                self.add_pool(f"--gpu T4 {pool} {flags}")
                self.place(render(f"--gpu T4 {flags} --image app:1"), bound=0, pending=1)
                self.place(render(f"--gpu T4 {flags} --image app:1 --no-guards"), bound=1)
