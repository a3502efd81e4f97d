"""Pods that work as one: their names, their fabric, their pod specs, and their verdicts."""
import itertools
import json
import tempfile
import unittest
from pathlib import Path

from binary import gpuspec

EFA = "vpc.amazonaws.com/efa"
KINDS = ["job", "jobset", "lws", "raycluster", "pytorchjob", "trainjob"]
TYPE = "node.kubernetes.io/instance-type"


def config(entries, **sections):
    workloads = [{"name": f"w{index}", "image": "example.com/t:1", **entry} for index, entry in enumerate(entries)]
    return json.dumps({"apiVersion": "gpuspec/v1", "workloads": workloads, **sections}, indent=1)


def required(*terms):
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": list(terms)}}}


def terms_of(spec):
    return spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]


class Rendering(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return str(self.folder / name)

    def render(self, entries, *flags, **sections):
        done = gpuspec("render", "-f", self.write("w.yaml", config(entries, **sections)), "-o", "json", *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        root = json.loads(done.stdout)
        self.notes = done.stderr
        return root.get("items", [root])

    def pods(self, entries, *flags, **sections):
        """The pod spec of each entry, which is a Job or a Pod."""
        return [each["spec"].get("template", each)["spec"] for each in self.render(entries, *flags, **sections)
                if each["kind"] in ("Job", "Pod")]

    def notes_on(self, index):
        return " ".join(line for line in self.notes.splitlines() if f"Workload/w{index}:" in line)


class Kinds(Rendering):
    def test_validate_finds_nothing_in_any_kind(self):
        requests = [{"gpu": "H100:8", "platform": "eks", "spot": True, "zones": ["a", "b"], "queue": "q"},
                    {"gpu": "H100:8", "platform": "gke", "spot": True}, {"gpu": "H100:8", "allocator": "hami"},
                    {"gpu": "MI300X:8", "platform": "aks", "spot": True}, {"gpu": "GB200:4"},
                    {"gpu": "v6e", "partition": "4x4"}, {"resource": "aws_trn1.32xlarge"}]
        for_whole_pods = [{"gpu": "GB300:4", "allocator": "dra"}, {"gpu": "H100:8", "queue": "volcano/q"},
                          {"gpu": "H100:8", "allocator": "kai", "queue": "kai/q"}]
        entries = [{"kind": kind, "nodes": 4, **request,
                    **({} if kind == "raycluster" else {"command": ["torchrun", "t.py"]})}
                   for kind in KINDS for request in requests + (for_whole_pods if kind != "trainjob" else [])]
        objects = self.render(entries, "--strict")
        done = gpuspec("validate", "-", "-o", "json",
                       stdin=json.dumps({"kind": "List", "apiVersion": "v1", "items": objects}))
        self.assertEqual(json.loads(done.stdout)["diagnostics"], [])
        self.assertGreater(json.loads(done.stdout)["summary"]["documents"], len(entries))

    def test_each_kind_fits_its_nodes_and_not_one_fewer(self):
        pools = [{"name": "p", "gpu": "H100:8", "platform": "eks", "nodes": 4}]
        cluster = self.write("pools.yaml", json.dumps({"apiVersion": "gpuspec/v1", "pools": pools}))
        entries = [{"kind": kind, "gpu": "H100:8", "nodes": nodes} for nodes in (4, 5) for kind in KINDS[:-1]]
        report = json.loads(gpuspec("validate", "-", "--cluster", cluster, "-o", "json", stdin=config(entries)).stdout)
        verdicts = [{row["verdict"] for row in rows}
                    for _, rows in itertools.groupby(report["workloads"], lambda row: row["name"])]
        # Ray's workers join one by one, so four of five can run.
        self.assertEqual(verdicts, [{"fits"}] * 5 + [{"never"}] * 3 + [{"busy"}, {"never"}])

    def test_each_kind_has_its_own_longest_name(self):
        limits = [("job", 10, 61), ("job", 11, 60), ("jobset", 10, 48), ("jobset", 11, 47), ("lws", 11, 50),
                  ("raycluster", 11, 53), ("pytorchjob", 11, 54), ("pytorchjob", 12, 53), ("trainjob", 10, 48)]
        for excess in (0, 1):
            entries = [{"kind": kind, "nodes": nodes, "name": chr(ord("a") + index) * (longest + excess)}
                       for index, (kind, nodes, longest) in enumerate(limits)]
            report = json.loads(gpuspec("validate", "-", "-o", "json", stdin=config(entries)).stdout)
            self.assertEqual(report["summary"]["errors"], excess * len(limits))

    def test_a_default_name_is_cut_to_fit(self):
        project = self.write("p.yaml",
                             json.dumps({"apiVersion": "gpuspec/v1", "resources": {"8" + "x" * 60: {"gpu": "L4"}}}))
        done = gpuspec("render", "--config", project, "--resource", "8" + "x" * 60, "--kind", "jobset", "-o", "json")
        self.assertEqual(json.loads(done.stdout)["metadata"]["name"], "gpu-8" + "x" * 43)

    def test_there_is_a_process_for_each_gpu_or_core(self):
        cases = [({"gpu": "H100:8"}, "8"), ({"resource": "cpu.large"}, "1"), ({"gpu": "Trn1:16"}, "32"),
                 ({"gpu": "Trn2:16"}, "64"), ({"gpu": "Trn1:4", "key": "aws.amazon.com/neuroncore"}, "4"),
                 ({"gpu": "L4", "env": {"PET_NPROC_PER_NODE": "auto"}}, "auto")]
        pods = self.pods([{"nodes": 2, **request} for request, _ in cases])
        self.assertEqual([[each["value"] for each in pod["containers"][0]["env"]
                           if each["name"] == "PET_NPROC_PER_NODE"]
                          for pod in pods], [[count] for _, count in cases])

    def test_shared_memory_is_added_once(self):
        pods = self.pods([{"nodes": 2}, {"nodes": 2, "shm": "8Gi"}, {"nodes": 2, "volumes": ["big:/dev/shm"]}])
        self.assertEqual([pod["volumes"] for pod in pods],
                         [[{"name": "shm", "emptyDir": {"medium": "Memory"}}],
                          [{"name": "shm", "emptyDir": {"medium": "Memory", "sizeLimit": "8Gi"}}],
                          [{"name": "big", "persistentVolumeClaim": {"claimName": "big"}}]])


class Fabric(Rendering):
    def interfaces(self, requests, *flags, **sections):
        pods = self.pods([{"nodes": 2, **request} for request in requests], *flags, **sections)
        return [int(pod["containers"][0]["resources"]["limits"].get(EFA, 0)) for pod in pods]

    def test_efa_follows_the_machine_however_it_was_chosen(self):
        eks = {"platform": "eks"}
        cases = [({"gpu": "H100:8", **eks}, 32), ({"gpu": "H100:4", **eks}, 16), ({"gpu": "H100", **eks}, 1),
                 ({"gpu": "H200:8", **eks}, 16), ({"gpu": "H200:8", "machine": "p5e.48xlarge"}, 32),
                 ({"gpu": "H200:8", "nodeSelector": {TYPE: "p5e.48xlarge"}}, 32),
                 ({"quantity": 8, "nodeSelector": {TYPE: "p4d.24xlarge"}}, 4),
                 ({"gpu": "H200:8", "nodeSelector": {"karpenter.k8s.aws/instance-family": "p5e"}, **eks}, 32),
                 ({"gpu": "H200:8", "podSpec": {"nodeSelector": {TYPE: "p5e.48xlarge"}}, **eks}, 32),
                 ({"pool": "b200", "quantity": 8}, 8), ({"resource": "aws_p5.48xlarge_2"}, 8),
                 ({"gpu": "H100:8", "allocator": "dra", "machine": "p5.48xlarge"}, 32),
                 ({"gpu": "H100:8", "allocator": "dra", **eks}, 32),
                 ({"gpu": "Trn1n:16", "machine": "trn1n.32xlarge"}, 16)]
        pools = [{"name": "b200", "gpu": "B200:8", **eks}]
        self.assertEqual(self.interfaces([request for request, _ in cases], pools=pools), [count for _, count in cases])

    def test_what_the_settings_say_of_the_fabric_stays(self):
        p5 = {"gpu": "H100:8", "platform": "eks"}
        own = {"containers": [{"name": "main", "resources": {"limits": {EFA: 2}}}]}
        cases = [({**p5, "fabric": "none"}, 0), ({**p5, "nodes": 1}, 0), ({**p5, "nodes": 1, "fabric": "auto"}, 32),
                 ({**p5, "nodes": None, "fabric": "auto"}, 32),
                 ({**p5, "nodes": None, "kind": "job", "replicas": 2}, 0),
                 ({**p5, "devices": {EFA: 4}}, 4), ({**p5, "devices": {EFA: 0}}, 0), ({**p5, "podSpec": own}, 2),
                 ({"resource": "aws_p5.48xlarge", "fabric": "none"}, 32)]
        self.assertEqual(self.interfaces([request for request, _ in cases]), [count for _, count in cases])

    def test_a_note_says_where_the_job_is_left_to_tcp(self):
        cases = [({"gpu": "H100:8", "platform": "gke"}, "GPUDirect-TCPX on"),
                 ({"gpu": "H200:8", "platform": "gke"}, "RDMA"),
                 ({"gpu": "nvidia-h100-mega-80gb:8", "platform": "gke"}, "TCPXO"),
                 ({"gpu": "H100:8", "platform": "aks"}, "InfiniBand"), ({"gpu": "H100:8"}, "these nodes"),
                 ({"gpu": "T4", "platform": "eks"}, "g4dn.xlarge, which has no EFA"),
                 ({"gpu": "H100:8", "machine": "p9.48xlarge", "platform": "eks"}, "the p9.48xlarge"),
                 ({"gpu": "GB300:4", "platform": "eks"}, "catalog lacks"),
                 ({"gpu": "H100", "partition": "3g.40gb", "platform": "eks"}, "partition")]
        quiet = [{"gpu": "L4", "platform": "gke"}, {"gpu": "T4", "platform": "aks"},
                 {"gpu": "v6e", "partition": "2x4", "quantity": 4},
                 {"gpu": "H100:8", "platform": "aks", "devices": {"rdma/ib": 8}}, {"gpu": "H100:8", "fabric": "none"},
                 {"gpu": "H100:8", "platform": "gke", "annotations": {"networking.gke.io/interfaces": "[]"}}]
        self.assertEqual(set(self.interfaces([request for request, _ in cases] + quiet)), {0})
        for index, (request, words) in enumerate(cases):
            self.assertRegex(self.notes_on(index), f"plain TCP.*{words}", request)
        self.assertEqual([self.notes_on(len(cases) + index) for index in range(len(quiet))], [""] * len(quiet))

    def test_a_snapshot_tells_the_machine_and_what_it_advertises(self):
        nodes = json.loads(gpuspec("render", "--kind", "node", "--machine", "p5e.48xlarge", "--nodes", "2", "-o",
                                   "json").stdout)
        for advertised in (32, 1, 0):
            for node in nodes["items"]:
                node["status"]["capacity"][EFA] = node["status"]["allocatable"][EFA] = str(advertised)
            cluster = self.write("nodes.json", json.dumps(nodes))
            self.assertEqual(self.interfaces([{"gpu": "H200:8"}], "--cluster", cluster, "--strict"), [advertised])
        self.assertIn("advertises no EFA", self.notes)

    def test_a_rack_of_nvlink_gets_a_compute_domain(self):
        entries = [{"gpu": "GB200:4", "nodes": 2}, {"gpu": "GB300:4", "nodes": 2, "platform": "aks"},
                   {"gpu": "GB200:4", "nodes": 1},
                   {"gpu": "GB200,B200:4", "nodes": 2}, {"gpu": "GB200:4", "nodes": 2, "fabric": "none"},
                   {"gpu": "GB200:4", "nodes": 2, "kind": "trainjob"},
                   {"gpu": "GB200:4", "nodes": 2, "kubeVersion": "1.31"}]
        domains = [each["metadata"]["name"] for each in self.render(entries) if each["kind"] == "ComputeDomain"]
        self.assertEqual(domains, ["w0", "w1"])
        self.assertEqual([index for index in range(len(entries)) if "no NVLink" in self.notes_on(index)], [5, 6])


class Moves(Rendering):
    def move(self, *flags):
        job = gpuspec("render", "--name", "t", "--gpu", "GB200:4", "--nodes", "2", "--image", "a").stdout
        return gpuspec("render", "--template", "-", *flags, stdin=job)

    def test_more_replicas_are_told_of_each_other(self):
        self.assertIn('- name: PET_NNODES\n          value: "4"', self.move("--replicas", "4").stdout)

    def test_what_the_pods_would_lose_is_told(self):
        self.assertRegex(self.move("--name", "u").stderr, r"'t-0.t' stays.*\[left-behind\]")
        self.assertRegex(self.move("-n", "other").stderr, r"(?s)the Service 't'.*a ComputeDomain, which stays")
        self.assertRegex(self.move("--gpu", "H100").stderr, r"ComputeDomain stays, but the H100")
        self.assertEqual(self.move("--gpu", "GB300", "--name", "t", "-n", "default").stderr, "")

    def test_a_job_that_moves_into_a_rack_is_told_what_it_lacks(self):
        for flags, is_told in ((("--nodes", "2"), True), (("--kind", "job"), False), (("--kind", "deployment"), False)):
            job = gpuspec("render", "--gpu", "H100:4", "--image", "a", *flags).stdout
            moved = gpuspec("render", "--template", "-", "--gpu", "GB200:4", stdin=job)
            self.assertEqual((moved.returncode, "claim no ComputeDomain" in moved.stderr), (0, is_told), flags)


class EverydayFields(Rendering):
    def test_a_secret_comes_before_the_values_that_may_use_it_and_a_flag_wins(self):
        [pod] = self.pods([{"env": {"A": "$(T)", "B": "plain"}, "secretEnv": {"T": "hf/token", "C": "s/c"}}],
                          "--secret-env", "B=s/b", "--env", "C=plain")
        self.assertEqual([(each["name"], each.get("value") or each["valueFrom"]["secretKeyRef"])
                          for each in pod["containers"][0]["env"]],
                         [("T", {"name": "hf", "key": "token"}), ("A", "$(T)"), ("B", {"name": "s", "key": "b"}),
                          ("C", "plain")])

    def test_spot_and_zone_find_exactly_the_nodes_of_such_pools(self):
        for platform, zone in (("gke", "us-central1-a"), ("eks", "us-east-1a"), ("aks", "eastus-1")):
            request = {"gpu": "T4", "platform": platform}
            verdicts = []
            for pool in ({"spot": True, "zones": [zone]}, {"zones": [zone]},
                         {"spot": True, "zones": [zone[:-1] + "2"]}):
                text = config([{**request, "spot": True, "zones": [zone]}], pools=[{"name": "p", **request, **pool}])
                verdicts += [row["verdict"] for row in json.loads(gpuspec("validate", "-", "-o", "json",
                                                                          stdin=text).stdout)["workloads"]]
            self.assertEqual(verdicts, ["fits", "never", "never"], platform)

    def test_a_pod_spec_merges_by_name_and_the_flag_comes_last(self):
        self.write("spec.yaml", """
            priorityClassName: low
            serviceAccountName: null
            tolerations: [{key: team, operator: Exists}]
            volumes: [{name: shm, emptyDir: {sizeLimit: 1Gi}}, {name: data, hostPath: {path: /data}}]
            containers:
            - {name: side, image: side:1}
            - {name: main, args: [b], env: [{name: A, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}
            """)
        [pod] = self.pods([{"podSpec": "@spec.yaml", "shm": "auto", "volumes": ["data:/d"], "args": ["a"],
                            "env": {"A": "a", "B": "b"}, "serviceAccount": "s"}], "--pod-spec",
                          "priorityClassName: high")
        main, side = pod["containers"]
        self.assertEqual((pod["priorityClassName"], "serviceAccountName" in pod), ("high", False))
        self.assertEqual([each["key"] for each in pod["tolerations"]], ["nvidia.com/gpu", "team"])
        self.assertEqual(pod["volumes"], [{"name": "data", "hostPath": {"path": "/data"}},
                                          {"name": "shm", "emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}}])
        self.assertEqual((main["args"], side), (["b"], {"name": "side", "image": "side:1"}))
        self.assertEqual(main["env"], [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
                                       {"name": "B", "value": "b"}])

    def test_a_required_affinity_holds_together_with_the_requests(self):
        team = {"key": "team", "operator": "Exists"}
        host = {"key": "metadata.name", "operator": "In", "values": ["a"]}
        plain, merged = self.pods([{"gpu": "H100"}, {"gpu": "H100", "podSpec": {
            "affinity": required({"matchExpressions": [team]}, {"matchFields": [host]})}}])
        [own] = terms_of(plain)
        self.assertEqual(terms_of(merged),
                         [{"matchExpressions": own["matchExpressions"] + [team]}, {**own, "matchFields": [host]}])

    def test_a_repeated_flag_merges_and_the_hosts_network_keeps_the_peers_names(self):
        [pod] = self.pods([{"nodes": 2}], "--pod-spec", "{hostNetwork: true, priority: 1}", "--pod-spec", "priority: 2")
        self.assertEqual((pod["hostNetwork"], pod["priority"], pod["dnsPolicy"]), (True, 2, "ClusterFirstWithHostNet"))

    def test_a_pod_spec_cannot_give_a_train_job_its_controllers_variables(self):
        spec = {"containers": [{"name": "main", "env": [{"name": "PET_NNODES", "value": "3"}]}]}
        done = gpuspec("render", "-f", "-", stdin=config([{"kind": "trainjob", "podSpec": spec}]))
        self.assertEqual((done.stdout, "[reserved-variable]" in done.stderr), ("", True))

    def test_main_names_the_container_in_every_kind(self):
        spec = {"containers": [{"name": "main", "securityContext": {"runAsUser": 4711}}]}
        objects = self.render([{"kind": kind, "nodes": 1, "podSpec": spec} for kind in KINDS])
        self.assertEqual([json.dumps(each).count("4711") for each in objects if each["kind"] != "Service"],
                         [1, 1, 1, 2, 1, 1])
