"""`render --template` changes what was asked and no more. The tests compare values, not bytes."""
import copy
import json
import tempfile
import unittest
from pathlib import Path

from binary import gpuspec
from test_findings import affinity, kind, pod, pod_spec, stream

INPUTS = Path(__file__).parent / "data" / "moves"
GPU, EFA, PRODUCT = "nvidia.com/gpu", "vpc.amazonaws.com/efa", "nvidia.com/gpu.product"
MACHINE, GKE_TYPE = "node.kubernetes.io/instance-type", "cloud.google.com/gke-accelerator"
USE, AVOID = "nvidia.com/use-gputype", "nvidia.com/nouse-gputype"
SXM = "NVIDIA-H100-80GB-HBM3"
TOLERATION = {"key": GPU, "operator": "Exists", "effect": "NoSchedule"}


def text_of(manifest):
    """A name stands for that input, and a list for a stream."""
    if isinstance(manifest, str):
        return (INPUTS / f"{manifest}.yaml").read_text()
    return "---\n" + stream(*(manifest if isinstance(manifest, list) else [manifest])) + "\n"


def attempt(text, flags):
    return gpuspec("render", "--no-config", "--template", "-", *flags.split(), stdin=text)


def objects_of(text):
    root = json.loads(attempt(text, "-o json").stdout)
    return root["items"] if root["kind"] == "List" else [root]


def read(name):
    return objects_of(text_of(name))


def terms_of(spec):
    """Each term as a map from a label to the values that it must have."""
    required = spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return [{each["key"]: each["values"] for each in term["matchExpressions"] if each["operator"] == "In"}
            for term in required["nodeSelectorTerms"]]


def resources_of(moved):
    return moved["spec"]["containers"][0]["resources"]


def devices_of(template):
    return template["spec"]["spec"]["devices"]


class MoveCase(unittest.TestCase):
    maxDiff = None

    def move(self, manifest, flags, says=None):
        """The objects after a run that a second one does not change. `says` is in its warnings; "" means none."""
        done = attempt(text_of(manifest), flags)
        self.assertEqual(0, done.returncode, done.stderr)
        if says == "":
            self.assertNotIn("warning", done.stderr)
        elif says:
            self.assertIn(says, done.stderr)
        again = attempt(done.stdout, flags)
        self.assertEqual(done.stdout, again.stdout, again.stderr)
        return objects_of(done.stdout)

    def refuse(self, manifest, flags, says):
        done = attempt(text_of(manifest), flags)
        self.assertEqual((1, ""), (done.returncode, done.stdout), done.stderr)
        self.assertIn(says, done.stderr)


class NothingAsked(MoveCase):
    UNREADABLE = [pod({GPU: 1, "amd.com/gpu": 1}), pod({GPU: "half"}), pod(selector={PRODUCT: "NVIDIA-RTX-9090"}),
                  pod({GPU: 64}, {MACHINE: "g5.xlarge"}), pod({GPU: 1, "nvidia.com/gpumem-percentage": 30}),
                  pod({"nvidia.com/gpus": 1}), pod({"volcano.sh/vgpu-number": 1}), pod({"cpu": 1}),
                  pod(container={"resources": {"claims": [{"name": "g"}]}},
                      resourceClaims=[{"name": "g", "resourceClaimTemplateName": "elsewhere"}])]
    ALL = [*UNREADABLE, *(path.stem for path in sorted(INPUTS.iterdir()))]

    def test_without_flags_any_manifest_stays(self):
        for manifest in [*self.ALL, kind("v1", "Service", {}), [pod({}), pod({})]]:
            with self.subTest(manifest):
                done = attempt(text_of(manifest), "")
                self.assertEqual((0, text_of(manifest), ""), (done.returncode, done.stdout, done.stderr))

    def test_another_flag_leaves_the_gpu_part_alone(self):
        for manifest in self.ALL:
            with self.subTest(manifest):
                moved = self.move(manifest, "--image other:2", says="")
                expected = json.dumps(read(manifest))
                if manifest == "trainjob-2.1":
                    self.assertEqual("other:2", moved[0]["spec"]["trainer"].pop("image"))
                for image in ("i", "x", "x:1", "example.com/ocr:1"):
                    expected = expected.replace(f'"image": "{image}"', '"image": "other:2"')
                expected = expected.replace('"w", "image": "rayproject/ray:2.46.0"', '"w", "image": "other:2"')
                self.assertEqual(json.loads(expected), moved)

    def test_what_is_so_already_stays(self):
        old_claim = read("claim-extras")
        old_claim[0]["apiVersion"] = "resource.k8s.io/v1beta2"
        for manifest, flags in (("exact-board", "--gpu H100-SXM:8"), ("exact-board", "--platform generic"),
                                ("efa", "--platform eks"), ("claim-nic", "--allocator dra"),
                                ("hami-deny-list", "--allocator hami"), (old_claim, "--allocator dra"),
                                (self.UNREADABLE[-1], "--allocator dra"), ("placeholder", "--allocator device-plugin")):
            with self.subTest(flags):
                self.assertEqual(read(manifest), self.move(manifest, flags, says=""))

    def test_a_count_changes_only_the_count_and_keeps_its_type(self):
        for manifest in (pod({GPU: 1}, {PRODUCT: "NVIDIA-RTX-9090"}), pod({GPU: "1"}, {GKE_TYPE: "nvidia-l4"}),
                         pod({GPU: 1, "nvidia.com/gpumem-percentage": 30}), *read("paired-terms"),
                         *read("hami-deny-list"), *read("exact-board")):
            with self.subTest(manifest):
                expected = copy.deepcopy(manifest)
                limits = resources_of(expected)["limits"]
                limits[GPU] = type(limits[GPU])(2)
                self.assertEqual([expected], self.move(manifest, "--quantity 2", says=""))

    def test_host_amounts(self):
        [moved] = self.move(pod({GPU: 1, "cpu": "2000m", EFA: 1}), f"--cpu 2 --memory 1Gi --device {EFA}=0")
        self.assertEqual({"limits": {GPU: 1, "cpu": "2000m", "memory": "1Gi"},
                          "requests": {"cpu": "2", "memory": "1Gi"}},
                         resources_of(moved))

    def test_what_is_emptied_goes_and_what_was_empty_stays(self):
        template = {"metadata": {"annotations": {USE: "Tesla T4"}}, "spec": pod_spec(volumes=[], securityContext={})}
        _, moved = self.move(kind("batch/v1", "Job", {"template": template}), "--allocator dra")
        self.assertEqual(["spec"], list(moved["spec"]["template"]))
        spec = moved["spec"]["template"]["spec"]
        self.assertEqual(([], {}, {"claims": [{"name": "gpu"}]}),
                         (spec["volumes"], spec["securityContext"], spec["containers"][0]["resources"]))


class SharedMemory(MoveCase):
    MEMORY = {"medium": "Memory", "sizeLimit": "8Gi"}

    def test_a_new_volume(self):
        [expected] = read("exact-board")
        expected["spec"]["volumes"] = [{"name": "shm", "emptyDir": self.MEMORY}]
        expected["spec"]["containers"][0]["volumeMounts"] = [{"name": "shm", "mountPath": "/dev/shm"}]
        self.assertEqual([expected], self.move("exact-board", "--shm 8Gi"))

    def test_the_old_volume_is_reused(self):
        mounts = {"volumeMounts": [{"name": "dshm", "mountPath": "/dev/shm"}]}
        for source in ({"emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}}, {"emptyDir": {}},
                       {"hostPath": {"path": "/dev/shm"}}):
            self.assertEqual([pod(container=mounts, volumes=[{"name": "dshm", "emptyDir": self.MEMORY}])],
                             self.move(pod(container=mounts, volumes=[{"name": "dshm"} | source]), "--shm 8Gi"))

    def test_a_volume_that_serves_another_path_stays(self):
        disk = {"name": "shm", "emptyDir": {}}
        mounts = [{"name": "shm", "mountPath": "/data"}, {"name": "shm", "mountPath": "/dev/shm"}]
        [moved] = self.move(pod(container={"volumeMounts": mounts}, volumes=[disk]), "--shm 8Gi")
        self.assertEqual([disk, {"name": "shm-2", "emptyDir": self.MEMORY}], moved["spec"]["volumes"])
        self.assertEqual(["shm", "shm-2"], [each["name"] for each in moved["spec"]["containers"][0]["volumeMounts"]])

    def test_nor_does_a_claimed_volume_take_its_name(self):
        disk = {"name": "data", "emptyDir": {}}
        [moved] = self.move(pod(volumes=[disk]), "--volume data:/data")
        self.assertEqual([disk, {"name": "data-2", "persistentVolumeClaim": {"claimName": "data"}}],
                         moved["spec"]["volumes"])
        self.assertEqual([{"name": "data-2", "mountPath": "/data"}], moved["spec"]["containers"][0]["volumeMounts"])


class Selection(MoveCase):
    def test_a_board_is_never_widened(self):
        for manifest in ("exact-board", pod({GPU: 8}, {MACHINE: "p5.48xlarge"}),
                         pod({GPU: 8}, {GKE_TYPE: "nvidia-h100-80gb"})):
            for flags, board in (("--platform generic", SXM), ("--platform aks", "ND96isr_H100_v5"),
                                 ("--platform generic --allocator dra", "NVIDIA H100 80GB HBM3"),
                                 ("--platform generic --partition 1g.10gb --quantity 1", SXM)):
                with self.subTest(f"{manifest} {flags}"):
                    moved = json.dumps(self.move(manifest, flags))
                    self.assertIn(board, moved)
                    self.assertNotRegex(moved.split('"NotIn"')[0], "PCIe|NVL|Standard_NC")
        self.refuse(pod(selector={PRODUCT: "NVIDIA-H100-PCIe"}), "--platform gke", "use --gpu H100")

    def test_each_term_keeps_its_model(self):
        for flags, label, of_a, of_b in (("--platform gke", GKE_TYPE, "nvidia-tesla-t4", "nvidia-l4"),
                                         ("--platform eks", MACHINE, "g4dn.xlarge", "g6.xlarge"),
                                         ("--allocator dra", PRODUCT, "Tesla-T4", "NVIDIA-L4"),
                                         ("--allocator hami --gpu-memory 2Gi", PRODUCT, "Tesla-T4", "NVIDIA-L4"),
                                         ("--allocator dra --platform gke", GKE_TYPE, "nvidia-tesla-t4", "nvidia-l4"),
                                         ("--sharing time-slicing", PRODUCT, "Tesla-T4-SHARED", "NVIDIA-L4-SHARED")):
            with self.subTest(flags):
                a, b = terms_of(self.move("paired-terms", flags, says="")[-1]["spec"])
                self.assertEqual((["a"], of_a, ["b"], of_b), (a["zone"], a[label][0], b["zone"], b[label][0]))
                self.assertFalse(set(a[label]) & set(b[label]))

    def test_a_term_whose_model_the_target_lacks_goes(self):
        [moved] = self.move("paired-terms", "--platform aks", says="so it is dropped")
        self.assertEqual([["a"]], [term["zone"] for term in terms_of(moved["spec"])])

    def test_a_term_for_any_model_stays_so(self):
        terms = affinity([(PRODUCT, "In", ["Tesla-T4"]), ("zone", "In", ["a"])], [("zone", "In", ["b"])])
        [moved] = self.move(pod(affinity=terms), "--platform gke")
        self.assertEqual([{GKE_TYPE: ["nvidia-tesla-t4"], "zone": ["a"]}, {"zone": ["b"]}], terms_of(moved["spec"]))

    def test_terms_that_share_in_different_ways_are_refused(self):
        terms = affinity([(PRODUCT, "In", ["Tesla-T4-SHARED"])], [(PRODUCT, "In", ["NVIDIA-L4"])])
        self.refuse(pod(affinity=terms), "--platform gke", "in different ways")

    def test_a_new_model_takes_the_place_of_the_old(self):
        [moved] = self.move("paired-terms", "--gpu A10G")
        self.assertNotIn("nodeSelector", moved["spec"])
        self.assertEqual([[(PRODUCT, ["NVIDIA-A10G"]), ("zone", [zone])] for zone in "ab"],
                         [list(term.items()) for term in terms_of(moved["spec"])])
        [moved] = self.move(pod({GPU: 1, "cpu": 1}, {PRODUCT: "Tesla-T4", "team": "red"}), "--platform gke")
        self.assertEqual([GKE_TYPE, "team"], list(moved["spec"]["nodeSelector"]))
        [moved] = self.move(pod({GPU: 1, "cpu": 1}), "--gpu A100 --partition 1g.5gb")
        self.assertEqual([("nvidia.com/mig-1g.5gb", 1), ("cpu", 1)], list(resources_of(moved)["limits"].items()))

    def test_a_machine_replaces_the_model(self):
        [moved] = self.move(pod(selector={PRODUCT: "Tesla-T4"}), "--machine g6.xlarge", says="")
        self.assertEqual({MACHINE: "g6.xlarge"}, moved["spec"]["nodeSelector"])
        [moved] = self.move(pod(selector={GKE_TYPE: "nvidia-tesla-t4"}), "--machine n1-standard-8")
        self.assertEqual({GKE_TYPE: "nvidia-tesla-t4", MACHINE: "n1-standard-8"}, moved["spec"]["nodeSelector"])

    def test_a_choice_of_machines_stays_while_one_has_enough(self):
        terms = affinity([(MACHINE, "In", ["g5.12xlarge", "g5.48xlarge"])])
        self.assertEqual([pod({GPU: 8}, affinity=terms)], self.move(pod(affinity=terms), "--quantity 8", says=""))
        [moved] = self.move(pod(selector={MACHINE: "g5.xlarge"}), "--quantity 8", says="too few GPUs")
        self.assertIn("g5.48xlarge", terms_of(moved["spec"])[0][MACHINE])

    def test_a_selector_that_leaves_no_host_draws_a_warning(self):
        for selector, against, within in (({"karpenter.k8s.aws/instance-family": "g5"}, "L4", "A10G"),
                                          ({"cloud.google.com/machine-family": "g2"}, "A100", "L4"),
                                          ({"kubernetes.io/arch": "amd64"}, "GB200", "H100")):
            platform = " --platform gke" if "g2" in selector.values() else ""
            self.move(pod(selector=selector), f"--gpu {against}{platform}", says="with the new GPU meets it")
            self.move(pod(selector=selector), f"--gpu {within}{platform}", says="")

    def test_the_mark_of_a_gpu_node_stays_on_its_platform(self):
        present = {"nvidia.com/gpu.present": "true"}
        self.assertEqual(present, self.move(pod(selector=present), "--allocator hami")[0]["spec"]["nodeSelector"])
        self.assertNotIn("nodeSelector", self.move(pod(selector=present), "--platform gke")[0]["spec"])

    def test_tolerations_that_serve_stay(self):
        for own in ([{"key": GPU, "operator": "Exists"}], [{"operator": "Exists"}],
                    [{"key": GPU, "value": "present", "effect": "NoSchedule"}],
                    [{"key": "amd.com/gpu", "operator": "Exists"}, TOLERATION]):
            [moved] = self.move(pod(selector={PRODUCT: "Tesla-T4"}, tolerations=own), "--platform gke")
            self.assertEqual(own, moved["spec"]["tolerations"])
        [moved] = self.move(pod(tolerations=[{"key": GPU, "value": "present"}]), "--gpu T4 --platform eks")
        self.assertEqual([TOLERATION], moved["spec"]["tolerations"])


class CardTypes(MoveCase):
    def annotations(self, manifest, flags):
        return self.move(manifest, flags, says="")[0]["metadata"]["annotations"]

    def test_a_deny_list_stays(self):
        for flags in ("--gpu-memory 4Gi", "--platform gke", "--platform aks --allocator hami --gpu-cores 30"):
            self.assertEqual({AVOID: "P4,T4"}, self.annotations("hami-deny-list", flags))

    def test_a_new_model_leaves_what_does_not_contradict_it(self):
        self.assertEqual({AVOID: "P4,T4", USE: "NVIDIA A10G"}, self.annotations("hami-deny-list", "--gpu A10G"))
        self.assertEqual({AVOID: "P4", USE: "Tesla T4"}, self.annotations("hami-deny-list", "--gpu T4"))

    def test_an_allow_list_keeps_its_words(self):
        for types in ("A100,V100", "RTX 9090"):
            self.assertEqual({USE: types}, self.annotations(pod(annotations={USE: types}), "--gpu-memory 4Gi"))

    def test_no_other_allocator_has_a_deny_list(self):
        self.refuse("hami-deny-list", "--allocator dra", "list of GPU types to avoid")


class Claims(MoveCase):
    def test_all_but_the_gpus_stays(self):
        for name in ("claim-nic", "claim-extras"):
            with self.subTest(name):
                old, user = read(name)
                template, moved = self.move(name, "--gpu H100", says="")
                request = devices_of(template)["requests"][0]["exactly"]
                self.assertIn("H100", request.pop("selectors")[0]["cel"]["expression"])
                self.assertRegex(template["metadata"]["name"], "^t-[0-9a-f]{8}$")
                old["metadata"]["name"] = template["metadata"]["name"]
                user["spec"]["resourceClaims"][0]["resourceClaimTemplateName"] = template["metadata"]["name"]
                user["spec"]["tolerations"] = [TOLERATION]
                self.assertEqual([old, user], [template, moved])

    def test_a_count_is_that_of_the_gpus(self):
        expected = devices_of(read("claim-nic")[0])
        expected["requests"][0]["exactly"]["count"] = 4
        self.assertEqual(expected, devices_of(self.move("claim-nic", "--quantity 4")[0]))

    def test_another_device_is_never_dropped(self):
        for flags in ("--allocator device-plugin", "--allocator hami --gpu H100"):
            self.refuse("claim-nic", flags, "request 'nic' for a device of dranet would be lost")

    def test_a_new_constraint_is_for_the_gpus_alone(self):
        devices = devices_of(self.move("claim-nic", "--gpu H100:3 --gpu-memory 4Gi --distinct")[0])
        self.assertEqual(["gpu-0", "nic", "gpu-1", "gpu-2"], [each["name"] for each in devices["requests"]])
        self.assertEqual([None, ["gpu-0", "gpu-1", "gpu-2"]], [each.get("requests") for each in devices["constraints"]])

    def test_a_name_that_is_referred_to_stays(self):
        template, user = read("claim-nic")
        devices_of(template)["requests"][0]["name"] = "card"
        devices_of(template)["constraints"][0]["requests"] = ["card", "nic"]
        moved = self.move([template, user], "--gpu H100:2")[0]
        self.assertEqual(["card", "nic"], [each["name"] for each in devices_of(moved)["requests"]])
        self.refuse([template, user], "--gpu H100:3 --gpu-memory 4Gi --distinct", "refers to by name")

    def test_every_request_follows_the_api_version(self):
        template, _ = self.move("claim-nic", "--kube-version 1.32")
        self.assertEqual(("resource.k8s.io/v1beta1", {"name": "nic", "deviceClassName": "dranet"}),
                         (template["apiVersion"], devices_of(template)["requests"][1]))

    def test_a_template_that_another_pod_uses_stays(self):
        template, user = read("claim-extras")
        other = user | {"metadata": {"name": "other"}}
        old, new, _, same = self.move([template, user, other], "--select Pod/p --gpu H100")
        self.assertEqual((template, other, {"team": "vision"}), (old, same, new["metadata"]["labels"]))
        self.assertEqual(3, len(self.move([template, user, other], "--gpu H100")))

    def test_so_does_one_that_a_custom_resource_names(self):
        template, user = read("claim-extras")
        other = kind("example.com/v1", "Widget", {"resourceClaimTemplateName": "t"})
        self.assertEqual(template, self.move([template, user, other], "--allocator device-plugin")[0])

    def test_an_unknown_claim_beside_a_share_stays(self):
        claims = [{"name": "channel", "resourceClaimTemplateName": "elsewhere"}]
        manifest = pod(container={"resources": {"limits": {GPU: 1}, "claims": [{"name": "channel"}]}},
                       resourceClaims=claims)
        [moved] = self.move(manifest, "--allocator kai --gpu L4 --gpu-memory 2Gi")
        self.assertEqual(claims, moved["spec"]["resourceClaims"])

    def test_a_template_follows_into_a_namespace(self):
        expected = read("claim-extras")
        for each in expected:
            each["metadata"]["namespace"] = "lab"
        self.assertEqual(expected, self.move("claim-extras", "--namespace lab"))


class Fabric(MoveCase):
    def interfaces(self, manifest, flags, says=""):
        return resources_of(self.move(manifest, flags, says)[-1])["limits"].get(EFA)

    def test_interfaces_follow_the_machine(self):
        on_p4d = pod({GPU: 8, EFA: 4}, {MACHINE: "p4d.24xlarge"})
        for manifest, flags, count in (("efa", "--gpu A100", 4), ("efa", "--machine p4de.24xlarge", 4),
                                       ("efa", "--gpu A100:4", 2), ("efa", "--allocator dra", 32),
                                       (on_p4d, "--gpu H100", 32), (pod({GPU: 8, EFA: 32}), "--gpu A100", 4),
                                       (pod({GPU: 8, EFA: 1}, {MACHINE: "p5.48xlarge"}), "--gpu A100", 1),
                                       ("efa", f"--gpu A100 --device {EFA}=3", 3)):
            with self.subTest(flags):
                self.assertEqual(count, self.interfaces(manifest, flags))

    def test_they_go_with_a_warning(self):
        self.assertIsNone(self.interfaces("efa", "--platform gke", "EFA interfaces"))
        self.assertIsNone(self.interfaces("efa", "--machine g5.xlarge --quantity 1", "the new machines have none"))
        self.assertEqual(32, self.interfaces("efa", "--platform generic", "only nodes on AWS have them"))


class Placeholders(MoveCase):
    def test_a_flag_replaces_the_count(self):
        for flags, count in (("--gpu H100:8", "8"), ("--quantity 1", "1"), ("--gpu H100", "$GPU_PER_NODE")):
            self.assertEqual({"limits": {GPU: count, EFA: "$EFA_PER_NODE"}},
                             resources_of(self.move("placeholder", flags, says="")[0]))
        self.assertEqual({GPU: 2}, resources_of(self.move(pod({GPU: 0.5}), "--gpu T4:2")[0])["limits"])

    def test_a_new_claim_needs_a_number(self):
        self.refuse("placeholder", "--allocator dra", "give it with --quantity")


class Ray(MoveCase):
    def worker(self, manifest, flags):
        return self.move(manifest, flags)[-1]["spec"]["workerGroupSpecs"][0]

    def with_group(self, **fields):
        [cluster] = read("ray")
        cluster["spec"]["workerGroupSpecs"][0] |= fields
        return cluster

    def test_ray_is_told_what_no_limit_tells(self):
        for flags, params in (("--allocator dra", {"num-gpus": "4"}), ("--gpu L4", {}),
                              ("--allocator kai --quantity 1 --max-clients 2", {"num-gpus": "1"})):
            self.assertEqual(params, self.worker("ray", flags)["rayStartParams"])

    def test_a_stated_count_follows_if_it_was_the_containers(self):
        for stated, expected in (("4", "2"), ("16", "16")):
            group = self.worker(self.with_group(rayStartParams={"num-gpus": stated}), "--quantity 2")
            self.assertEqual({"num-gpus": expected}, group["rayStartParams"])

    def test_a_group_with_resources_gets_it_there(self):
        group = self.worker(self.with_group(resources={"CPU": "8"}), "--allocator dra")
        self.assertEqual(({}, {"CPU": "8", "GPU": "4"}), (group["rayStartParams"], group["resources"]))

    def test_the_head_of_a_ray_job(self):
        job = kind("ray.io/v1", "RayJob", {"rayClusterSpec": {"headGroupSpec": {"template": {"spec": pod_spec()}}}})
        head = self.move(job, "--allocator dra")[-1]["spec"]["rayClusterSpec"]["headGroupSpec"]
        self.assertEqual({"num-gpus": "1"}, head["rayStartParams"])


class TrainJobs(MoveCase):
    def of_first_release(self):
        [job] = read("trainjob-2.1")
        [override] = job["spec"].pop("podTemplateOverrides")
        job["spec"]["podSpecOverrides"] = [{"targetJobs": override["targetJobs"]} | override["spec"]]
        return job

    def test_the_form_that_it_has(self):
        [job] = self.move("trainjob-2.1", "--gpu L4 --platform eks", says="")
        self.assertEqual(["runtimeRef", "trainer", "podTemplateOverrides"], list(job["spec"]))
        [override] = job["spec"]["podTemplateOverrides"]
        self.assertEqual({"affinity", "tolerations"}, set(override["spec"]))
        self.assertIn("g6.xlarge", terms_of(override["spec"])[0][MACHINE])

    def test_the_first_release_has_no_affinity(self):
        [job] = self.move(self.of_first_release(), "--gpu T4")
        self.assertEqual([{"targetJobs": [{"name": "node"}], "nodeSelector": {GKE_TYPE: "nvidia-tesla-t4"},
                           "tolerations": [TOLERATION]}], job["spec"]["podSpecOverrides"])
        self.refuse(self.of_first_release(), "--platform eks", "no place for node affinity")

    def test_another_jobs_override_stays(self):
        [job] = read("trainjob-2.1")
        other = job["spec"]["podTemplateOverrides"][0] | {"targetJobs": [{"name": "dataset-initializer"}]}
        job["spec"]["podTemplateOverrides"] = [other]
        same, new = self.move(job, "--gpu T4")[0]["spec"]["podTemplateOverrides"]
        self.assertEqual((other, [{"name": "node"}]), (same, new["targetJobs"]))

    def test_only_fields_that_exist(self):
        [job] = self.move("trainjob-2.1", "--shm 1Gi")
        self.assertEqual(read("trainjob-2.1")[0]["spec"]["trainer"], job["spec"]["trainer"])
        self.assertEqual([{"name": "node", "volumeMounts": [{"name": "shm", "mountPath": "/dev/shm"}]}],
                         job["spec"]["podTemplateOverrides"][0]["spec"]["containers"])
        for flags in ("--port 80", "--runtime-class nvidia", "--env-from secret/a"):
            self.refuse("trainjob-2.1", flags, "has no place for")


class LeftBehind(MoveCase):
    CLASS_KEY = "gpu.nvidia.com.deviceclass.resource.k8s.io/devices"

    def test_a_quota_names_the_key_to_add(self):
        quota, queue, job = read("quota-beside-job")
        self.assertEqual([quota, queue], self.move("quota-beside-job", "--allocator dra", f"add {self.CLASS_KEY}")[:2])
        self.move([queue, job], "--allocator dra", "deviceClassMappings")
        self.move([quota, job], "--gpu MI300X", "add requests.amd.com/gpu")
        self.move([quota, job], "--allocator kai --quantity 1 --gpu-memory 2Gi", "no key counts such a share")

    def test_a_quota_that_holds_or_is_anothers_is_quiet(self):
        quota, _, job = read("quota-beside-job")
        self.move([quota | {"metadata": {"name": "gpu", "namespace": "other"}}, job], "--allocator dra", says="")
        self.move([quota, job], "--gpu H100", says="")
        quota["spec"]["hard"][self.CLASS_KEY] = 2
        self.move([quota, job], "--allocator dra", says="")

    def test_another_clouds_annotations_and_paths(self):
        for extra, says in (({"annotations": {"networking.gke.io/interfaces": "[]"}}, "networking.gke.io/interfaces"),
                            ({"annotations": {"gke-gcsfuse/volumes": "true"}}, "gke-gcsfuse/volumes"),
                            ({"volumes": [{"name": "a", "hostPath": {"path": "/home/kubernetes/bin/gib"}}]},
                             "bin/gib")):
            manifest = pod(selector={GKE_TYPE: "nvidia-l4"}, **extra)
            self.move(manifest, "--platform eks", f"{says} stays, but it is one of GKE's")
            self.move(manifest, "--gpu T4", says="")


class Repositories(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, files, flags):
        """Returns the objects of each file, and the warnings, after a run that a second one does not change."""
        for name, manifest in files.items():
            (self.folder / f"{name}.yaml").write_text(text_of(manifest))
        runs = []
        for _ in range(2):
            done = gpuspec("render", "--no-config", "--template", ".", "--write", *flags.split(), cwd=self.folder)
            self.assertEqual(0, done.returncode, done.stderr)
            runs.append(({name: (self.folder / f"{name}.yaml").read_text() for name in files}, done.stderr))
        self.assertEqual(runs[0][0], runs[1][0])
        return {name: objects_of(text) for name, text in runs[0][0].items()}, runs[0][1]

    def test_each_file_gets_its_own_claim_template(self):
        quota, _, job = read("quota-beside-job")
        files, warnings = self.write({"dev": job, "prod": job, "quota": quota, "web": pod({"cpu": 1}),
                                      "done": "claim-nic"}, "--allocator dra")
        self.assertEqual(["ResourceClaimTemplate", "Job"], [each["kind"] for each in files["dev"]])
        self.assertEqual((files["dev"], [quota], [pod({"cpu": 1})], read("claim-nic")),
                         (files["prod"], files["quota"], files["web"], files["done"]))
        self.assertEqual(1, warnings.count("quota.yaml:"), warnings)

    def test_a_claim_template_of_another_file_changes_there(self):
        template, user = read("claim-nic")
        files, _ = self.write({"claim": template, "pod": user}, "--gpu H100")
        [template], [user] = files["claim"], files["pod"]
        self.assertEqual(template["metadata"]["name"], user["spec"]["resourceClaims"][0]["resourceClaimTemplateName"])
        self.assertEqual(["gpu", "nic"], [each["name"] for each in devices_of(template)["requests"]])

    def test_namesakes_in_two_files_are_told_apart(self):
        template, user = read("claim-extras")
        large = copy.deepcopy(template)
        devices_of(large)["requests"][0]["exactly"]["count"] = 4
        files, _ = self.write({"dev": [template, user], "prod": [large, user]}, "--allocator device-plugin")
        self.assertEqual([["1"], ["4"]], [[resources_of(each)["limits"][GPU] for each in files[name]]
                                          for name in ("dev", "prod")])
