"""`render --kind snapshot`: what it leaves out, and what it records. `report` checks that verdicts stay the same."""
import json
import unittest

import yaml

from queued import GPU, cluster_queue, flavor, kueue_job, local_queue
from test_admission import config_map, quota, runtime_class, storage_class
from test_findings import kind, pod
from test_ignores import placed_in, stream
from test_node_groups import aks_pool, eks_group, gke_cluster, gke_pool
from test_rules import report, run, trim
from test_verdicts import job, named, node, pools, rows

SECRET = "hunter2"


def probe():
    return {"exec": {"command": [SECRET]}, "httpGet": {"path": SECRET, "host": SECRET, "port": 1,
                                                       "httpHeaders": [{"name": SECRET, "value": SECRET}]}}


def telltale_container(name):
    return {
        "name": name, "image": SECRET, "command": [SECRET], "args": [SECRET], "workingDir": SECRET,
        "env": [{"name": SECRET, "value": SECRET}, {"name": "DEVICE_LIST_STRATEGY", "value": f"cdi-{SECRET}"},
                {"name": "B", "valueFrom": {"secretKeyRef": {"name": SECRET, "key": SECRET}}}],
        "envFrom": [{"prefix": SECRET, "secretRef": {"name": SECRET}}],
        "ports": [{"name": SECRET, "containerPort": 80}],
        "volumeMounts": [{"name": "a", "mountPath": SECRET, "subPath": SECRET, "subPathExpr": SECRET}],
        "volumeDevices": [{"name": "a", "devicePath": SECRET}],
        "livenessProbe": probe(), "readinessProbe": probe(), "startupProbe": probe(),
        "lifecycle": {"postStart": probe(), "preStop": probe()}, "terminationMessagePath": SECRET,
        "securityContext": telltale_context(), "resources": {"limits": {GPU: 1}}}


def telltale_context():
    return {"windowsOptions": {"gmsaCredentialSpec": SECRET, "runAsUserName": SECRET},
            "seLinuxOptions": {"user": SECRET}, "sysctls": [{"name": SECRET, "value": SECRET}],
            "seccompProfile": {"type": "Localhost", "localhostProfile": SECRET},
            "appArmorProfile": {"type": "Localhost", "localhostProfile": SECRET}}


def telltale_metadata(name):
    noted = {key: SECRET for key in ("note", SECRET, "kubectl.kubernetes.io/last-applied-configuration",
                                     "kubernetes.io/config.mirror", "hami.io/note", "kueue.x-k8s.io/note")}
    return {"name": name, "uid": SECRET, "annotations": noted, "finalizers": [SECRET],
            "managedFields": [{"manager": SECRET}],
            "ownerReferences": [{"kind": "Job", "name": "owner", "uid": SECRET}]}


def telltale_spec():
    claim = {"metadata": {"annotations": {"note": SECRET}}, "spec": {"dataSource": {"name": SECRET}}}
    sources = [
        {"hostPath": {"path": f"/{SECRET}/device-plugins"}}, {"secret": {"secretName": SECRET}},
        {"configMap": {"name": SECRET}}, {"gitRepo": {"repository": SECRET}}, {"nfs": {"server": SECRET}},
        {"csi": {"driver": SECRET, "volumeAttributes": {"key": SECRET}}}, {"image": {"reference": SECRET}},
        {"flexVolume": {"options": {"password": SECRET}}}, {"iscsi": {"iqn": SECRET}},
        {"projected": {"sources": [{"serviceAccountToken": {"audience": SECRET}}]}},
        {"ephemeral": {"volumeClaimTemplate": claim}}]
    return {"containers": [telltale_container("main")], "initContainers": [telltale_container("first")],
            "ephemeralContainers": [telltale_container(SECRET)],
            "volumes": [{"name": f"v{index}"} | source for index, source in enumerate(sources)],
            "imagePullSecrets": [{"name": SECRET}], "serviceAccountName": SECRET, "hostname": SECRET,
            "subdomain": SECRET, "hostAliases": [{"ip": SECRET, "hostnames": [SECRET]}],
            "dnsConfig": {"searches": [SECRET], "options": [{"name": SECRET, "value": SECRET}]},
            "readinessGates": [{"conditionType": SECRET}], "securityContext": telltale_context()}


def telltale_pod(name, phase, **spec):
    ended = {"terminated": {"reason": "Error", "message": SECRET, "containerID": SECRET}}
    container = {"name": "main", "image": SECRET, "imageID": SECRET, "containerID": SECRET, "lastState": ended,
                 "state": {"waiting": {"reason": "CrashLoopBackOff", "message": SECRET}}}
    status = {"phase": phase, "message": SECRET, "reason": SECRET, "podIP": SECRET,
              "conditions": [{"type": "Ready", "status": "False", "reason": SECRET, "message": SECRET}],
              "containerStatuses": [container], "initContainerStatuses": [container | {"state": ended}],
              "ephemeralContainerStatuses": [container]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": telltale_metadata(name),
            "spec": telltale_spec() | spec, "status": status}


def items_of(*documents):
    return json.loads(trim(stream(*documents)))["items"]


def record(saved=(), refused=(), **in_namespaces):
    return {"apiVersion": "snapshot.gpuspec/v1", "kind": "SavedKinds", "saved": list(saved),
            "refused": list(refused), "savedInNamespaces": in_namespaces}


class Secrets(unittest.TestCase):
    def assert_kept_without_secret(self, *documents):
        self.assertIn(SECRET, stream(*documents))
        items = items_of(node(), *documents)
        self.assertEqual(2 + len(documents), len(items))
        self.assertNotIn(SECRET, json.dumps(items))

    def test_no_free_text_of_a_pod_is_kept(self):
        self.assert_kept_without_secret(
            telltale_pod("running", "Running", nodeName="n", volumes=telltale_spec()["volumes"][1:]),
            telltale_pod("plugin", "Running", nodeName="n"), telltale_pod("waiting", "Pending"),
            telltale_pod("bound", "Pending", nodeName="n"))

    def test_nor_that_of_a_template(self):
        template = {"metadata": telltale_metadata("t"), "spec": telltale_spec()}
        failure = {"conditions": [{"type": "ReplicaFailure", "status": "True"}]}
        jobs = {"spec": {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": template}}}]}}
        self.assert_kept_without_secret(*(
            kind(api_version, title, spec) | {"metadata": telltale_metadata("a"), "status": status}
            for api_version, title, spec, status in [
                ("batch/v1", "Job", {"template": template}, {}),
                ("apps/v1", "Deployment", {"template": template}, failure),
                ("apps/v1", "StatefulSet", {"template": template}, {}),
                ("apps/v1", "DaemonSet", {"template": template}, {}),
                ("batch.volcano.sh/v1alpha1", "Job", {"tasks": [{"template": template}], "plugins": {"a": [SECRET]}},
                 {"state": {"phase": "Pending"}}),
                ("kueue.x-k8s.io/v1beta2", "Workload", {"podSets": [{"template": template}]}, {}),
                ("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", {"template": jobs}, {})]))

    def test_nor_that_of_other_kinds(self):
        config = [{"opaque": {"parameters": SECRET}}]
        self.assert_kept_without_secret(
            named("m", node(), annotations={"note": SECRET, "karpenter.sh/hash": SECRET}),
            storage_class("s", parameters={"password": SECRET}),
            kind("v1", "PersistentVolume", {"csi": {"volumeAttributes": {"key": SECRET}}}),
            kind("karpenter.k8s.aws/v1", "EC2NodeClass", {"userData": SECRET, "role": SECRET, "tags": {"a": SECRET}}),
            kind("resource.k8s.io/v1", "ResourceClaim", {"devices": {"config": config}}),
            kind("resource.k8s.io/v1", "DeviceClass", {"config": config}),
            kind("eks.amazonaws.com/v1", "NodeClass", {}) | {"status": {"conditions": [
                {"type": "Ready", "status": "True", "message": SECRET},
                {"type": "SubnetsReady", "status": "False", "message": SECRET}]}},
            config_map("cluster-autoscaler-status", status=f"nodeGroups: [{{name: a, scaleUp: {{error: {SECRET}}}}}]"),
            config_map("inferenceservice-config", deploy=json.dumps({"note": SECRET}), credentials=SECRET))

    def test_nor_that_of_a_clouds_description_or_a_config_file(self):
        self.assert_kept_without_secret(
            gke_cluster(gke_pool(metadata={"key": SECRET})) | {"masterAuth": {"clientKey": SECRET}},
            eks_group(nodegroupName="b", nodeRole=SECRET, tags={"owner": SECRET}),
            aks_pool(name="c", tags={"owner": SECRET})[0],
            pools({"name": "d", "gpu": "T4"}) | {"target": {"cluster": [SECRET]},
                                                 "workloads": [{"gpu": "T4", "env": {"A": SECRET}}]})

    def test_what_no_verdict_reads_is_left_out(self):
        ended = pod(nodeName="n") | {"status": {"phase": "Succeeded"}}
        running = job("j", 1) | {"status": {"active": 1}}
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"a": SECRET}}
        items = items_of(node(), ended, running, secret, config_map("other", a=SECRET), kind("v1", "Service", {}))
        self.assertEqual(["SavedKinds", "Node"], [item["kind"] for item in items])
        self.assertEqual(["nodes", "pods", "jobs.batch"], items[0]["saved"])


class Forms(unittest.TestCase):
    CLUSTER = stream(node(), named("on", pod(nodeName="n"), labels={"a": "1e3"}), quota({"pods": 1}), eks_group())

    def test_a_snapshot_of_a_snapshot_is_the_same(self):
        self.assertEqual(trim(self.CLUSTER), trim(trim(self.CLUSTER)))

    def test_yaml_holds_the_same_items(self):
        text = run(self.CLUSTER, "render", "--kind", "snapshot", "--cluster", "-", "-o", "yaml").stdout
        self.assertEqual(json.loads(trim(self.CLUSTER))["items"], list(yaml.safe_load_all(text)))
        self.assertEqual(trim(self.CLUSTER), trim(text))

    def test_an_unquoted_label_stays_as_it_is_read(self):
        cluster = stream(named("n", node(), labels={"v": "1.10", "gpu": "on"})).replace('"1.10"', "1.10")
        selector = {"v": "1.10", "gpu": "on"}
        found = report(json.dumps(job("a", 1, selector=selector)), snapshot=cluster.replace('"on"', "on"))
        self.assertEqual("fits", found["workloads"][0]["verdict"])

    def test_what_cannot_be_saved_is_refused(self):
        for text, flags, says in [(self.CLUSTER, "", "--cluster FILE, or --live"),
                                  (self.CLUSTER, "--cluster - -o hcl", "no form hcl"),
                                  (self.CLUSTER, "--cluster - --gpu T4", "--gpu has no meaning"),
                                  (stream(node(gpus="many")), "--cluster -", "no quantity"),
                                  (stream(node(), record() | {"saved": "nodes"}), "--cluster -", "has a list")]:
            with self.subTest(says):
                done = run(text, "render", "--kind", "snapshot", *flags.split())
                self.assertEqual((2, ""), (done.returncode, done.stdout))
                self.assertIn(says, done.stderr)

    def test_no_workload_is_of_that_kind(self):
        config = json.dumps({"apiVersion": "gpuspec/v1", "workloads": [{"kind": "snapshot", "gpu": "T4"}]})
        self.assertIn("no kind of workload", run(config, "validate", "-").stdout)


class Record(unittest.TestCase):
    def test_a_kind_that_is_saved_and_empty_proves_an_object_absent(self):
        named_class = job("a", 1, runtimeClassName="nvidia")
        self.assertEqual("fits", rows([named_class], [node()])[0]["verdict"])
        [row] = rows([named_class], [node(), record(["runtimeclasses.node.k8s.io", "from.a.later.release"])])
        self.assertEqual(("never", "admission"), (row["verdict"], row["stage"]))
        self.assertEqual("fits", rows([named_class], [node(), record(), runtime_class("nvidia")])[0]["verdict"])

    def test_a_kind_of_one_namespace_proves_nothing_in_another(self):
        queues = "localqueues.kueue.x-k8s.io"
        cluster = [node(), record(refused=[queues], **{queues: ["ml"]}), placed_in("ml", local_queue("other"))]
        verdicts = [row["verdict"] for row in rows([placed_in(each, kueue_job(1)) for each in ("ml", "ops")], cluster)]
        self.assertEqual(["never", "unknown"], verdicts)

    def test_without_the_nodes_admission_and_the_queues_are_still_judged(self):
        cluster = [record(refused=["nodes", "pods"], pods=["ml"]), placed_in("ml", quota({f"requests.{GPU}": 4})),
                   placed_in("ml", local_queue()), cluster_queue({"a": 2}), flavor("a")]
        workloads = [job("b", 1, {GPU: 5}), kueue_job(3), job("c", 2)]
        found = report(stream(*workloads), snapshot=stream(*cluster))
        self.assertEqual([("ml", "never", "admission"), ("ml", "never", "queue"), ("ml", "unknown", "scheduler")],
                         [(row["namespace"], row["verdict"], row["stage"]) for row in found["workloads"]])
        self.assertEqual(["the user may not list nodes, so those count as not saved",
                          "the user may not list pods outside the namespace ml, so those count as not saved"],
                         [each["message"] for each in found["diagnostics"] if each["rule"] == "kind-not-listed"])
        self.assertEqual("unknown", rows([kueue_job(2)], cluster)[0]["verdict"])
        self.assertEqual("fits", rows([job("c", 2)], [*cluster, node()])[0]["verdict"])
        resolved = run("", "resolve", "--gpu", "T4", snapshot=stream(*cluster))
        self.assertEqual((0, f"{GPU}\n"), (resolved.returncode, resolved.stdout))
