"""What a verdict says of a namespace's objects: where they come from, what is assumed, and bad input.

Whether the verdicts are right is for tests/cluster, where the real control plane decides."""
import json
import unittest

from test_findings import GPU, kind, pod, pod_spec
from test_ignores import stream
from test_rules import run
from test_verdicts import job, named, node, outcomes, rows


def quota(hard, name="team", used=None, **spec):
    status = {"status": {"used": used}} if used else {}
    return named(name, kind("v1", "ResourceQuota", {"hard": hard} | spec)) | status


def cluster_object(api_version, title, name, **fields):
    return {"apiVersion": api_version, "kind": title, "metadata": {"name": name}} | fields


def priority_class(name, value, **fields):
    return cluster_object("scheduling.k8s.io/v1", "PriorityClass", name, value=value, **fields)


def runtime_class(name, **fields):
    return cluster_object("node.k8s.io/v1", "RuntimeClass", name, handler="h", **fields)


def storage_class(name, **fields):
    return cluster_object("storage.k8s.io/v1", "StorageClass", name, provisioner="example.com/disk", **fields)


def volume_claim(name, **spec):
    sized = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return named(name, kind("v1", "PersistentVolumeClaim", sized | spec))


def config_map(name, **data):
    return cluster_object("v1", "ConfigMap", name, data=data)


def labelled(manifest, **labels):
    return manifest | {"metadata": manifest["metadata"] | {"labels": labels}}


def row(objects, cluster, *flags):
    [only] = rows(objects, cluster, *flags)
    return only


GPUS = "requests.nvidia.com/gpu"
DATA = [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]


class Sources(unittest.TestCase):
    def test_a_kind_that_was_not_saved_is_assumed(self):
        for field, title, other in (("runtimeClassName", "RuntimeClass", runtime_class("other")),
                                    ("priorityClassName", "PriorityClass", priority_class("other", 1))):
            with self.subTest(title):
                unsaved = row([pod(**{field: "mine"})], [node()])
                self.assertEqual(("fits", None), (unsaved["verdict"], unsaved["stage"]))
                self.assertIn(f"the {title} mine exists", "\n".join(unsaved["assumed"]))
                self.assertIn("no ResourceQuota: the snapshot has not saved them", unsaved["assumed"])
                absent = row([pod(**{field: "mine"})], [node(), other])
                self.assertEqual(("never", "admission"), (absent["verdict"], absent["stage"]))
                self.assertEqual("fits", row([pod(**{field: "mine"}), other], [node()])["verdict"])

    def test_a_volume_claim_is_absent_only_where_claims_were_saved(self):
        unsaved = row([pod(volumes=DATA)], [node("a"), node("b"), node("c")])
        self.assertEqual("unknown", unsaved["verdict"])
        self.assertRegex(unsaved["reason"], "GPUs fit on 3 nodes; .*claim data.*snapshot has no volume claims")
        self.assertEqual(["never 0"], outcomes([pod(volumes=DATA)], [node(), volume_claim("other")]))

    def test_a_volume_claim_may_come_with_its_workload(self):
        cluster = [node(), volume_claim("other"), storage_class("disk", volumeBindingMode="WaitForFirstConsumer")]
        for name, expected in (("disk", "fits 1"), ("tape", "never 0")):
            self.assertEqual([expected],
                             outcomes([pod(volumes=DATA), volume_claim("data", storageClassName=name)], cluster))

    def test_an_object_of_the_input_replaces_its_namesake(self):
        cluster = [node(), quota({GPUS: 0})]
        self.assertEqual(["never 0"], outcomes([pod()], cluster))
        self.assertEqual(["fits 1"], outcomes([pod(), quota({GPUS: 1})], cluster))
        self.assertEqual(["fits 1"], outcomes([pod(), quota({GPUS: 1}), quota({GPUS: 1})], cluster))
        self.assertEqual(["never 0"], outcomes([pod(), quota({GPUS: 1}, "other")], cluster))

    def test_of_two_different_definitions_neither_is_used(self):
        self.assertEqual(["never 0"], outcomes([pod(), quota({GPUS: 1}), quota({GPUS: 2})], [node(), quota({GPUS: 0})]))
        self.assertEqual(["fits 1"], outcomes([pod(), quota({GPUS: 0}), quota({"pods": 0})], [node()]))

    def test_a_claim_of_two_overlays_is_not_absent(self):
        overlays = [volume_claim("data", storageClassName=name) for name in ("disk", "tape")]
        answer = row([pod(volumes=DATA), *overlays], [node(), volume_claim("other")])
        self.assertEqual("unknown", answer["verdict"])
        self.assertIn("which the input defines in two ways", answer["reason"])

    def test_of_two_different_device_claims_neither_is_used(self):
        def template(device_class):
            requests = [{"name": "gpu", "exactly": {"deviceClassName": device_class}}]
            return kind("resource.k8s.io/v1", "ResourceClaimTemplate", {"spec": {"devices": {"requests": requests}}})

        user = pod({}, container={"resources": {"claims": [{"name": "c"}]}},
                   resourceClaims=[{"name": "c", "resourceClaimTemplateName": "a"}])
        cluster = [node(), named("there", kind("resource.k8s.io/v1", "DeviceClass", {}))]
        self.assertEqual(["never 0"], outcomes([user, template("absent"), template("absent")], cluster))
        self.assertEqual(["unknown 1"], outcomes([user, template("there"), template("absent")], cluster))

    def test_a_quota_of_another_namespace_does_not_count(self):
        elsewhere = named("team", quota({GPUS: 0}), namespace="other")
        self.assertEqual(["fits 1"], outcomes([pod()], [node(), elsewhere]))
        self.assertEqual(["never 0"], outcomes([named("a", pod(), namespace="other")], [node(), elsewhere]))


class Explanations(unittest.TestCase):
    def test_a_quota_names_its_holders_and_frees_the_workloads_own_pods(self):
        holder = named("a-0", pod(nodeName="n"), labels={"job-name": "a"})
        cluster = [node(), holder, quota({GPUS: 1}, used={GPUS: 1})]
        other = row([job("b", 1)], cluster)
        self.assertEqual(("busy", "admission", []), (other["verdict"], other["stage"], other["after"]))
        self.assertIn("default/a-0", other["reason"])
        self.assertEqual(["fits 1"], outcomes([job("a", 1)], cluster))

    def test_workloads_that_go_together_share_a_quota(self):
        self.assertEqual(["fits 1", "busy 0"],
                         outcomes([job("a", 1), job("b", 1)], [node(), quota({GPUS: 1})], "--together"))

    def test_preemption_names_who_could_be_evicted(self):
        cluster = [node(), named("low", pod(nodeName="n", priority=1)), named("top", pod(nodeName="n", priority=9)),
                   priority_class("high", 5), priority_class("polite", 5, preemptionPolicy="Never")]
        high = row([pod(priorityClassName="high")], cluster)
        self.assertEqual(("busy", ["preemption"]), (high["verdict"], high["after"]))
        self.assertRegex(high["reason"], "could evict default/low, which")
        for patient in (pod(priorityClassName="polite"), pod(), pod({"nvidia.com/gpu": 2}, priorityClassName="high")):
            self.assertEqual(("busy", []), tuple(row([patient], cluster)[key] for key in ("verdict", "after")))

    def test_no_advice_waits_for_a_pod_that_never_leaves(self):
        for metadata, word in (({"ownerReferences": [{"kind": "DaemonSet", "name": "d"}]}, "DaemonSet"),
                               ({"annotations": {"kubernetes.io/config.mirror": "x"}}, "static")):
            stays = row([pod({"nvidia.com/gpu": 2})], [node(), named("stays", pod(nodeName="n"), **metadata)])
            self.assertEqual("never", stays["verdict"])
            self.assertIn(word, stays["reason"])

    def test_a_request_above_its_limit_is_refused(self):
        resources = {"requests": {"cpu": 2}, "limits": GPU | {"cpu": 1}}
        answer = row([pod(container={"resources": resources})], [node()])
        self.assertEqual(("never", "admission"), (answer["verdict"], answer["stage"]))
        self.assertEqual("the container main requests 2 of cpu, and has the limit 1", answer["reason"])

    def test_defaults_must_stay_within_the_pod_level_resources(self):
        defaults = kind("v1", "LimitRange", {"limits": [{"type": "Container", "default": {"cpu": 2}}]})
        cluster = [node() | {"status": {"allocatable": {"pods": 9, "cpu": 8, "nvidia.com/gpu": 1}}}, defaults]
        for field in ("requests", "limits"):
            self.assertEqual(["never 0", "fits 1"], outcomes(
                [named(f"p{cpu}", pod(resources={field: {"cpu": cpu}})) for cpu in (1, 2)], cluster))

    def test_an_operator_may_add_the_label_that_an_affinity_wants(self):
        for key, expected in (("ray.io/group", "unknown"), ("app", "unknown"), ("example.com/db", "never")):
            term = {"labelSelector": {"matchLabels": {key: "x"}}, "topologyKey": "zone"}
            near = {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
            ray = kind("ray.io/v1", "RayCluster", {"headGroupSpec": {"template": {"spec": pod_spec(affinity=near)}}})
            cluster = [labelled(node(), zone="a"), named("other", pod(nodeName="n"))]
            answers = rows([ray, pod(affinity=near)], cluster)
            self.assertEqual([expected, "never"], [each["verdict"] for each in answers])

    def test_the_clouds_add_the_toleration(self):
        tainted = node() | {"spec": {"taints": [{"key": "nvidia.com/gpu", "effect": "NoSchedule"}]}}
        self.assertEqual(["never 0"], outcomes([pod()], [tainted]))
        for label in ("cloud.google.com/gke-nodepool", "eks.amazonaws.com/nodegroup", "kubernetes.azure.com/cluster"):
            with self.subTest(label):
                self.assertEqual(["fits 1"], outcomes([pod()], [labelled(tainted, **{label: "x"})]))


class Knative(unittest.TestCase):
    FLAG = "kubernetes.podspec-tolerations"

    def verdict(self, mode, *cluster):
        predictor = pod_spec(GPU, tolerations=[{"operator": "Exists"}])
        annotations = {"serving.kserve.io/deploymentMode": mode} if mode else {}
        service = named("a", kind("serving.kserve.io/v1beta1", "InferenceService", {"predictor": predictor}),
                        annotations=annotations)
        return row([service], [node(), *cluster])["verdict"]

    def test_a_flag_decides_in_serverless_mode_alone(self):
        closed = config_map("config-features", _example=f"{self.FLAG}: enabled")
        self.assertEqual("never", self.verdict("Serverless", closed))
        self.assertEqual("fits", self.verdict("RawDeployment", closed))
        self.assertEqual("fits", self.verdict("Serverless", config_map("config-features", **{self.FLAG: "Enabled"})))
        self.assertEqual("fits", self.verdict("Serverless"))

    def test_an_unstated_mode_is_kserves_default(self):
        closed = config_map("config-features")
        self.assertEqual("unknown", self.verdict(None, closed))
        for mode, expected in (("Serverless", "never"), ("RawDeployment", "fits")):
            default = config_map("inferenceservice-config", deploy=json.dumps({"defaultDeploymentMode": mode}))
            self.assertEqual(expected, self.verdict(None, closed, default))


class BadInput(unittest.TestCase):
    MALFORMED = [quota({GPUS: "many"}), quota(["cpu"]), quota({GPUS: 1}, used={GPUS: "x"}),
                 kind("v1", "LimitRange", {"limits": [{"type": "Container", "max": {"cpu": "lots"}}]}),
                 priority_class("a", "high"), runtime_class("a", overhead={"podFixed": {"cpu": "x"}}),
                 storage_class("a", volumeBindingMode="Later"), volume_claim("a", accessModes="ReadWriteOnce"),
                 kind("v1", "PersistentVolume", {"nodeAffinity": {"required": {"nodeSelectorTerms": "zone"}}})]

    def test_a_malformed_object_of_a_snapshot_ends_the_run_with_its_position(self):
        for malformed in self.MALFORMED:
            with self.subTest(json.dumps(malformed)):
                done = run(json.dumps(pod()), "validate", "-", snapshot=stream(node(), malformed))
                self.assertEqual((2, ""), (done.returncode, done.stdout))
                self.assertRegex(done.stderr, r"^cluster\.yaml:\d+:\d+: error: .*\[invalid-snapshot\]")

    def test_what_is_not_evaluated_is_named(self):
        inline_disk = [{"name": "v", "awsElasticBlockStore": {"volumeID": "x"}}]
        for objects, cluster, word in (([pod()], [quota({GPUS: 9}, scopes=["Future"])], "Future"),
                                       ([pod(), quota({GPUS: "$LIMIT"})], [], "ResourceQuota team"),
                                       ([pod(volumes=inline_disk)], [], "awsElasticBlockStore")):
            with self.subTest(word):
                answer = row(objects, [node(), *cluster])
                self.assertEqual("unknown", answer["verdict"])
                self.assertIn(word, answer["reason"])
