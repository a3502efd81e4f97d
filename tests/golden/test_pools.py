"""What the clouds ask of a pool, and which hardware a request selects."""
import json
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from binary import gpuspec

TYPE = "node.kubernetes.io/instance-type"
ARM = {"key": "kubernetes.io/arch", "value": "arm64", "effect": "NoSchedule"}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
SPOT = "kubernetes.azure.com/scalesetpriority"


def run(command, stdin=""):
    return gpuspec(*shlex.split(command), "--no-config", stdin=stdin)


def config(**sections):
    return json.dumps({"apiVersion": "gpuspec/v1", **sections})


def node(name, labels, allocatable=None):
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
            "status": {"allocatable": allocatable or {"nvidia.com/gpu": "16", "cpu": "8", "pods": "9"}}}


class Case(unittest.TestCase):
    def text(self, command, stdin=""):
        done = run(command, stdin)
        self.assertEqual(0, done.returncode, done.stderr + done.stdout)
        return done.stdout

    def json(self, command, stdin=""):
        return json.loads(self.text(command + " -o json", stdin))

    def says(self, status, words, command, stdin=""):
        done = run(command, stdin)
        self.assertEqual(status, done.returncode, done.stderr)
        self.assertIn(words, done.stderr)
        self.assertEqual(status == 0, done.stdout != "")

    def selected(self, flags, label=TYPE, stdin=""):
        result = self.json(f"resolve {flags}", stdin)
        if label in result["nodeSelector"]:
            return [result["nodeSelector"][label]]
        [term] = result["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"]
        return next(e["values"] for e in term["matchExpressions"] if (e["key"], e["operator"]) == (label, "In"))

    def verdict(self, pools, manifest):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "pools.json").write_text(config(pools=pools))
            report = run(f"validate - --cluster {folder}/pools.json -o json", manifest)
        return json.loads(report.stdout)["workloads"][0]["verdict"]


class Sizes(Case):
    def test_a_pool_takes_the_smallest_machine_that_has_that_much(self):
        for flags, machine, cpus in (("--platform gke --gpu L4 --cpu 16", "g2-standard-16", "16"),
                                     ("--platform gke --gpu L4 --cpu 9", "g2-standard-12", "12"),
                                     ("--platform gke --gpu T4 --memory 50Gi", "n1-highmem-8", "8"),
                                     ("--platform gke --gpu A100 --cpu 40", "a2-highgpu-4g", "48"),
                                     ("--platform eks --gpu L4 --memory 100Gi", "gr6.4xlarge", "16"),
                                     ("--platform eks --gpu L4 --device vpc.amazonaws.com/efa=1", "g6.8xlarge", "32"),
                                     ("--platform aks --gpu T4 --cpu 5", "Standard_NC8as_T4_v3", "8"),
                                     ("--platform eks --gpu V100", "p3dn.24xlarge", "96"),
                                     ("--machine g5.8xlarge --cpu 2", "g5.8xlarge", "32")):
            shown = self.json(f"render --kind node {flags}")
            self.assertEqual((machine, cpus), (shown["metadata"]["labels"][TYPE], shown["status"]["capacity"]["cpu"]))

    def test_a_size_that_no_machine_has_is_refused_with_the_nearest(self):
        self.says(1, "g2-standard-96", "render --kind node --platform gke --gpu L4:1 --cpu 64")
        self.says(1, "g5.4xlarge", "render --kind node --machine g5.xlarge --cpu 16")
        self.says(1, "880Gi", "render --kind node --platform aks --gpu A10 --memory 2000Gi")

    def test_what_the_user_may_not_expect_is_said(self):
        self.says(0, "8 devices", "render --kind node --platform gke --gpu L4 --memory 200Gi")
        self.says(0, "warning", "render --kind node --gpu T4 --machine n1-highcpu-4 --cpu 64")

    def test_a_machine_of_unknown_memory_refuses_none(self):
        self.text("resolve --machine Standard_ND96is_H100_v5 --memory 8Gi")

    def test_verdicts_believe_the_machine(self):
        pod = self.text("render --platform gke --gpu L4 --cpu 16")
        self.assertEqual("never", self.verdict([{"platform": "gke", "gpu": "L4", "cpu": 16}], pod))
        self.assertEqual("fits", self.verdict([{"platform": "gke", "gpu": "L4", "cpu": 17}], pod))

    def test_a_workload_of_a_karpenter_pool_takes_any_of_its_sizes(self):
        file = config(pools=[{"name": "a", "platform": "eks", "gpu": "L40S:4"}], workloads=[{"pool": "a", "cpu": 60}])
        self.assertIn("values: [g6e.12xlarge, g6e.24xlarge]", self.text("render -f -", file))
        self.assertIn(": fits: ", self.text("validate -", file))


class Gke(Case):
    def test_the_modules_pool_has_a_disk_that_it_can_boot(self):
        for flags, disk in (("--gpu A100", None), ("--gpu T4", None), ("--gpu v4", None), ("--gpu L4", "pd-balanced"),
                            ("--gpu H100:8", "pd-balanced"), ("--gpu v5e", "pd-balanced"), ("--gpu v5p", "pd-balanced"),
                            *((f"--gpu {gpu}", "hyperdisk-balanced")
                              for gpu in ("H200", "B200", "GB200", "GB300", "v6e", "tpu7x", "RTX-PRO-6000"))):
            lines = self.text(f"render --kind node-pool --platform gke {flags} -o tfvars").splitlines()
            self.assertEqual(disk, next((line.split('"')[1] for line in lines if "disk_type" in line), None), flags)

    def test_arm_nodes_are_tainted_and_their_pods_tolerate_it(self):
        for gpu in ("GB200", "GB300"):
            self.assertIn(ARM, self.json(f"render --kind node --platform gke --gpu {gpu}")["spec"]["taints"])
            self.assertIn(ARM | {"operator": "Equal"}, self.json(f"resolve --platform gke --gpu {gpu}")["tolerations"])
        self.assertNotIn("arm64", self.text("render --platform gke --gpu B200"))
        self.assertNotIn(ARM, self.json("render --kind node --platform eks --gpu GB200")["spec"]["taints"])

    def test_gke_adds_that_toleration_to_a_pod_that_selects_arm(self):
        pod = self.json("render --platform gke --gpu GB200")
        del pod["spec"]["tolerations"]
        self.assertEqual("never", self.verdict([{"platform": "gke", "gpu": "GB200"}], json.dumps(pod)))
        pod["spec"]["nodeSelector"]["kubernetes.io/arch"] = "arm64"
        self.assertEqual("fits", self.verdict([{"platform": "gke", "gpu": "GB200"}], json.dumps(pod)))

    def test_workload_policies(self):
        for flags, needs_one in (("--gpu GB200", True), ("--gpu GB300", True), ("--gpu tpu7x --partition 2x2x2", True),
                                 ("--gpu tpu7x:4", False), ("--gpu v5p --partition 2x2x2", False)):
            for form in ("hcl", "tfvars", "gcloud"):
                text = self.text(f"render --kind node-pool --platform gke --name a {flags} -o {form}")
                self.assertEqual(needs_one, "a-policy" in text, text)

    def test_another_allocator_gets_its_labels_and_no_driver(self):
        for allocator, label in (("dra", "nvidia.com/gpu.present=true"), ("hami", "gpu=on"),
                                 ("dra", "cloud.google.com/gke-nvidia-gpu-dra-driver=true")):
            command = f"render --kind node-pool --platform gke --gpu L4 --allocator {allocator} -o gcloud"
            for part in (label, "gke-no-default-nvidia-gpu-device-plugin=true", "gpu-driver-version=disabled"):
                self.assertIn(part, self.text(command))
            self.says(0, "install the NVIDIA driver", command)

    def test_what_is_suspected_is_a_warning(self):
        for flags in ("--gpu H100", "--gpu B200", "--gpu v5e --partition 4x4 --zone a --zone b"):
            self.says(0, "warning", f"render --kind node-pool --platform gke {flags}")
        for flags in ("--gpu H100:8", "--gpu H100 --spot", "--gpu v5e --zone a --zone b"):
            self.text(f"render --kind node-pool --platform gke {flags} --strict")

    def test_a_compute_class_refuses_a_taint_that_its_schema_does(self):
        self.says(1, "'on'", "render --kind compute-class --platform gke --gpu L4 --taint a=on")


class Karpenter(Case):
    def test_the_limit_lets_all_the_nodes_start(self):
        for flags, limits in (("--gpu A10G:4", {"nvidia.com/gpu": "16"}),
                              ("--machine g5.xlarge --max-clients 4", {"cpu": "16"}),
                              ("--gpu A100 --partition 1g.5gb", {"cpu": "384"}),
                              ("--gpu A100 --allocator hami", {"cpu": "384"}),
                              ("--gpu A100 --allocator dra", {"cpu": "384"}),
                              ("--machine g6f.large", {"cpu": "8"}),
                              ("--gpu A10G --max-clients 4", {"cpu": "256", "nodes": "4"}),
                              ("--gpu A10G --machine g9.large --max-clients 4", {"nodes": "4"})):
            pool = self.json(f"render --kind node-pool --platform eks --max-nodes 4 {flags}")
            self.assertEqual(limits, pool["spec"]["limits"], flags)

    def test_the_overlay_has_what_the_nodes_offer(self):
        for flags, capacity in (("--gpu T4:4 --max-clients 2", {"nvidia.com/gpu": "8"}),
                                ("--gpu T4 --max-clients 2 --rename-shared",
                                 {"nvidia.com/gpu": "0", "nvidia.com/gpu.shared": "2"}),
                                ("--gpu T4 --default-key a.io/t4", {"nvidia.com/gpu": "0", "a.io/t4": "1"}),
                                ("--machine g6f.large", {"nvidia.com/gpu": "1"})):
            overlay = self.json(f"render --kind node-overlay --platform eks {flags}")
            self.assertEqual(capacity, overlay["spec"]["capacity"])
            self.says(0, "node-overlay", f"render --kind node-pool --platform eks {flags}")

    def test_notes_and_warnings(self):
        for words, flags in (("one node", "--gpu L4"), ("warning: by default, Karpenter", "--gpu L4 --allocator dra"),
                             ("devicePlugin.tolerations", "--gpu L4 --allocator hami"), ("retired", "--gpu V100:1"),
                             ("warning: Auto Mode", "--gpu L4 --auto-mode --max-clients 2")):
            self.says(0, words, f"render --kind node-pool --platform eks {flags}")
        self.assertEqual("", run("render --kind node-pool --platform eks --gpu L4 --max-nodes 2").stderr)

    def test_what_it_cannot_do(self):
        self.says(1, "use p5.48xlarge", "render --kind node-pool --machine ml.p5.48xlarge")
        self.says(1, "karpenter.sh/team", "render --kind node-pool --platform eks --gpu L4 --label karpenter.sh/team=a")
        self.says(1, "--spot", "render --kind node-pool --machine g5.xlarge --label karpenter.sh/capacity-type=spot")
        self.says(1, "use eks.amazonaws.com/instance-gpu-name",
                  "render --kind node --gpu L4 --auto-mode --gpu-label karpenter.k8s.aws/instance-gpu-name")
        self.says(1, "mode of EKS", "render --kind node-pool --platform gke --gpu L4 --auto-mode")

    def test_auto_mode_has_labels_of_its_own(self):
        labels = self.json("render --kind node --gpu L4 --auto-mode")["metadata"]["labels"]
        self.assertEqual("l4", labels["eks.amazonaws.com/instance-gpu-name"])
        self.assertEqual([], [key for key in labels if key.startswith("karpenter.k8s.aws/")])


class Aks(Case):
    def test_nodes(self):
        shown = self.json("render --kind node --machine Standard_NC24ads_A100_v4 --spot")
        self.assertEqual("NVIDIA-A100-80GB-PCIe", shown["metadata"]["labels"]["nvidia.com/gpu.product"])
        self.assertEqual("spot", shown["metadata"]["labels"][SPOT])
        self.assertIn({"key": SPOT, "value": "spot", "effect": "NoSchedule"}, shown["spec"]["taints"])

    def test_an_empty_list_of_taints_leaves_only_the_platforms_own(self):
        for platform, count in (("aks", 0), ("eks", 0), ("generic", 0), ("gke", 1)):
            file = config(pools=[{"platform": platform, "gpu": "T4", "taints": []}])
            shown = self.json("render --kind node -f -", file)
            self.assertEqual(count, len(shown.get("spec", {}).get("taints", [])), platform)

    def test_refusals_name_the_nearest_thing(self):
        for words, flags in (("gpupool", "--name gpu-pool"), ("eastus-1", "--zone us-east-1a"),
                             ("--partition 1g.10gb", "--partition 1g.20gb"), ("1000", "--max-nodes 1001"),
                             ("--partition 3g.40gb", "--partitions 3g.40gb=1,1g.10gb=2"),
                             ("kubernetes.azure.com/a", "--label kubernetes.azure.com/a=b")):
            self.says(1, words, f"render --kind node-pool --platform aks --gpu A100-80GB {flags}")

    def test_names_and_zones_that_clash(self):
        file = config(target={"platform": "aks"}, pools=[{"gpu": "A100-80GB"}, {"name": "a10080gb", "gpu": "T4"}])
        self.says(1, "two pools are named a10080gb", "render --kind node-pool -f -", file)
        self.says(1, "region", "render --kind node-pool --platform aks --gpu T4 --zone eastus-1 --zone westus-2")

    def test_the_command_passes_each_word_as_it_is(self):
        command = self.text("render --kind node-pool --platform aks --gpu T4 --label a= --label b/c=d.e --zone 1 -o az")
        done = subprocess.run(["bash", "-c", 'az() { printf "%s\\n" "$@"; }; ' + command], check=True, text=True,
                              env={"RESOURCE_GROUP": "a group", "CLUSTER": "c"}, capture_output=True)
        words = done.stdout.splitlines()
        self.assertEqual(["aks", "nodepool", "add", "--resource-group", "a group"], words[:5])
        self.assertEqual(["--labels", "a=", "b/c=d.e"], words[-3:])


class Queues(Case):
    def test_each_flavor_matches_its_pools_nodes(self):
        for platform in ("generic", "gke", "eks", "aks"):
            file = config(target={"platform": platform}, pools=[
                {"name": "whole", "gpu": "T4:4", "nodes": 3, "spot": True, "labels": {"a": "b"}, "taints": ["c=d"]},
                {"name": "cut", "gpu": "A100:8", "partition": "3g.20gb", "maxClients": 2, "nodes": 2}])
            nodes = self.json("render -f - --kind node", file)["items"]
            *flavors, queue, _ = self.json("render -f - --kind queue", file)["items"]
            [group] = queue["spec"]["resourceGroups"]
            for flavor in flavors:
                name = flavor["metadata"]["name"]
                own = [n for n in nodes if flavor["spec"]["nodeLabels"].items() <= n["metadata"]["labels"].items()]
                self.assertEqual([n for n in nodes if n["metadata"]["name"].startswith(name)], own, platform)
                self.assertEqual(own[0]["spec"]["taints"], flavor["spec"]["nodeTaints"])
                [quotas] = [each["resources"] for each in group["flavors"] if each["name"] == name]
                self.assertEqual(group["coveredResources"], [each["name"] for each in quotas])
                for quota in quotas[3:]:
                    total = sum(int(n["status"]["allocatable"].get(quota["name"], 0)) for n in own)
                    self.assertEqual(str(total), quota["nominalQuota"], quota)

    def test_a_karpenter_flavor_has_one_size_only_beside_other_machines(self):
        pools = [{"gpu": "L4", "platform": "eks"}, {"gpu": "T4", "platform": "eks"}]
        for listed, flags, size in ((pools[:1], "", None), (pools, "", "g6.xlarge"),
                                    ([pools[0], {"name": "b", "gpu": "L4:4", "platform": "eks"}], "", "g6.xlarge"),
                                    (pools, "--gpu-label karpenter.k8s.aws/instance-gpu-name", None)):
            flavor = self.json(f"render -f - --kind queue {flags}", config(pools=listed))["items"][0]
            self.assertEqual(size, flavor["spec"]["nodeLabels"].get(TYPE))

    def test_gke_has_its_nodes_in_each_zone(self):
        queue = self.text("render --kind queue --platform gke --gpu L4 --nodes 3 --zone a --zone b")
        self.assertIn('nominalQuota: "6"', queue)

    def test_every_key_of_hami_is_covered(self):
        queue = self.json("render --kind queue --gpu T4:2 --allocator hami")["items"][1]
        quotas = {r["name"]: r["nominalQuota"] for r in queue["spec"]["resourceGroups"][0]["flavors"][0]["resources"]}
        asked = self.json("resolve --gpu T4 --allocator hami --gpu-memory 1Gi --gpu-cores 5")["limits"]
        self.assertLessEqual(set(asked), set(quotas))
        self.says(0, "no label tells", "render --kind queue --gpu T4 --allocator hami")
        self.assertEqual("30720", quotas["nvidia.com/gpumem"])


class Requests(Case):
    def test_a_boards_name_selects_that_board(self):
        product, gke = "nvidia.com/gpu.product", "cloud.google.com/gke-accelerator"
        for flags, label, values in (
                ("--gpu H100-SXM", product, ["NVIDIA-H100-80GB-HBM3"]),
                ("--gpu NVIDIA-H100-PCIe", product, ["NVIDIA-H100-PCIe"]),
                ("--gpu H100-SXM,H100", product, ["NVIDIA-H100-80GB-HBM3", "NVIDIA-H100-PCIe"]),
                ("--gpu H100-SXM,T4", product, ["NVIDIA-H100-80GB-HBM3", "Tesla-T4"]),
                ("--gpu nvidia-h100-mega-80gb", product, ["NVIDIA-H100-80GB-HBM3"]),
                ("--gpu H100-SXM --gpu-label model", product, ["NVIDIA-H100-80GB-HBM3"]),
                ("--gpu nvidia-h100-mega-80gb --platform gke", gke, ["nvidia-h100-mega-80gb"]),
                ("--gpu H100-SXM --platform gke", gke, ["nvidia-h100-80gb", "nvidia-h100-mega-80gb"]),
                ("--gpu V100-32GB --platform eks", TYPE, ["p3dn.24xlarge"]),
                ("--gpu v5e", "cloud.google.com/gke-tpu-accelerator", ["tpu-v5-lite-podslice"]),
                ("--gpu v3 --partition 4x4", "cloud.google.com/gke-tpu-accelerator", ["tpu-v3-slice"])):
            self.assertEqual(values, self.selected(flags, label), flags)
        self.assertEqual({"nvidia.com/use-gputype": "NVIDIA H200", "nvidia.com/nouse-gputype": "NVIDIA H200 NVL"},
                         self.json("resolve --gpu H200-SXM --allocator hami")["annotations"])

    def test_a_board_that_the_target_lacks_is_refused(self):
        self.says(1, "--gpu H100", "resolve --gpu H100-PCIe --platform gke")
        self.says(1, "nvidia-h100-80gb", "resolve --gpu nvidia-h100-mega-80gb --machine a3-highgpu-8g")
        self.says(1, "--gpu H100", "resolve --gpu H100-PCIe --platform eks --gpu-label model")
        self.says(1, "H20-3e", "render --kind node --gpu H20-96GB --partition 1g.18gb")
        self.says(1, "MIG", "render --kind resource-slice --gpu RTX-PRO-5000-72GB --dynamic-mig")
        self.says(1, "has 4", "resolve --gpu A100-80GB-PCIe:8 --platform aks")
        self.says(1, "H100 PCIe", "resolve -f -", config(pools=[{"name": "a", "gpu": "H100-PCIe"}],
                                                         workloads=[{"pool": "a", "gpu": "H100-SXM"}]))

    def test_least_memory(self):
        for flags, gpus in (("--gpu T4,L4,L40S --min-gpu-memory 20Gi", ["L4", "L40S"]),
                            ("--platform gke --min-gpu-memory 150Gi", ["B200", "GB200", "GB300"]),
                            ("--platform gke --partition 1g.10gb --min-gpu-memory 9Gi", ["A100-80GB", "H100"])):
            self.assertEqual(gpus, self.json(f"resolve {flags}")["gpus"])
        self.assertEqual(["p3dn.24xlarge"], self.selected("--gpu V100 --min-gpu-memory 20Gi --platform eks"))
        self.says(0, "H100", "resolve --platform eks --min-gpu-memory 80Gi")
        self.says(1, "22888Mi", "resolve --gpu A10G --min-gpu-memory 24Gi")
        self.says(1, "24Gi", "resolve --min-gpu-memory 24")

    def test_a_share_is_compared_with_usable_memory(self):
        self.says(1, "22888Mi", "resolve --gpu A10G --gpu-memory 24Gi --allocator hami")
        self.says(1, "16384Mi", "resolve --gpu V100-16GB --gpu-memory 20Gi --allocator dra")
        self.text("resolve --gpu A10G --gpu-memory 22Gi --allocator hami")

    def test_without_guards_only_the_model_is_selected(self):
        for flags in ("", "--gpu L4 --platform gke", "--gpu H100:8 --machine p5.48xlarge", "--key amd.com/gpu"):
            self.assertIsNotNone(self.json(f"resolve {flags}")["affinity"])
            self.assertIsNone(self.json(f"resolve {flags} --no-guards")["affinity"])

    def test_a_models_own_key_is_also_its_taint(self):
        for flags in ("--gpu Intel-xe", "--key gpu.intel.com/xe"):
            self.assertEqual(["gpu.intel.com/xe"], [t["key"] for t in self.json(f"resolve {flags}")["tolerations"]])

    def test_amds_whole_card_under_a_stated_strategy(self):
        for flags, key in (("MI300X", "gpu"), ("MI300X --mig-strategy mixed", "spx_nps1"),
                           ("MI300X --mig-strategy single", "gpu"), ("MI210 --mig-strategy mixed", "gpu"),
                           ("MI300A --partition tpx_nps1", "tpx_nps1"), ("MI300X --partition cpx_nps8", "cpx_nps8")):
            self.assertEqual(f"amd.com/{key}\n", self.text(f"resolve --gpu {flags}"))

    def test_with_a_snapshot_the_nodes_that_are_there_are_selected(self):
        eks = {"eks.amazonaws.com/nodegroup": "a"}
        known = node("b", eks | {TYPE: "g6.2xlarge", "nvidia.com/gpu.product": "NVIDIA-L4"}, {"nvidia.com/gpu": "1"})
        for gpu, labels in (("L4:16", {TYPE: "g9.large", "nvidia.com/gpu.product": "NVIDIA-L4"}),
                            ("L4", {TYPE: "g9.large", "karpenter.k8s.aws/instance-gpu-name": "l4"}),
                            ("L4", {TYPE: "g6f.large"}),
                            ("L4", {TYPE: "g6.xlarge", "nvidia.com/gpu.product": "NVIDIA-Unheard-Of"}),
                            ("A40", {TYPE: "g9.large", "nvidia.com/gpu.product": "NVIDIA-A40"})):
            snapshot = json.dumps({"apiVersion": "v1", "kind": "List", "items": [node("a", eks | labels), known]})
            self.assertIn(labels[TYPE], self.selected(f"--gpu {gpu} --cluster -", stdin=snapshot))

    def test_so_are_nodes_of_a_gke_type_that_the_catalog_lacks(self):
        label = "cloud.google.com/gke-accelerator"
        snapshot = json.dumps(node("a", {label: "nvidia-a40", "nvidia.com/gpu.product": "NVIDIA-A40"}))
        self.assertEqual(["nvidia-a40"], self.selected("--gpu A40 --cluster -", label, snapshot))

    def test_least_memory_keeps_off_parts_of_a_gpu(self):
        for machine, flags in (("g4-standard-6", "--platform gke"), ("g6f.large", "--platform eks --allocator dra"),
                               ("g6f.large", "--platform eks --gpu-label karpenter.k8s.aws/instance-gpu-name")):
            pool = [{"machine": machine} | ({"allocator": "dra"} if "dra" in flags else {})]
            for least, verdict in (("2Gi", "fits"), ("20Gi", "never")):
                self.assertEqual(verdict, self.verdict(pool, self.text(f"render --min-gpu-memory {least} {flags}")))

    def test_a_template_keeps_its_board(self):
        for flags in ("--gpu H100-SXM", "--gpu V100-32GB,T4 --allocator dra", "--gpu H100-PCIe --allocator hami",
                      "--gpu nvidia-h100-mega-80gb --platform gke", "--gpu V100-32GB --platform eks",
                      "--gpu nvidia-h100-mega-80gb --platform gke --allocator dra"):
            more = self.json("render --template - --quantity 2", self.text(f"render {flags} --name a"))
            direct = self.json(f"render {flags} --name a --quantity 2")
            self.assertEqual(direct, more)

    def test_a_sites_own_model_comes_before_a_newer_built_in_one(self):
        file = config(accelerators={"A6000": {"products": ["NVIDIA RTX A6000"], "aliases": ["RTX-4090"]},
                                    "V100-32GB": {"products": ["Tesla V100S-PCIE-32GB"]}},
                      workloads=[{"gpu": "A6000"}, {"gpu": "RTX-4090", "name": "b"}, {"gpu": "V100-32GB"}])
        self.assertEqual([["A6000"], ["A6000"], ["V100-32GB"]], [r["gpus"] for r in self.json("resolve -f -", file)])
