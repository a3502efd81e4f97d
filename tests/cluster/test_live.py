"""`--live` and `--pending`, through the real kubectl against a cluster with a pod stopped at each stage.

Kueue's and Karpenter's kinds are served, but neither runs: the API server and the scheduler alone act.
"""

import json
import socket
import unittest

import control_plane
from cluster_case import node, pod, render
from control_plane import TENANT, Completed, Object, gpuspec, refusal, wait_for

GPU = "nvidia.com/gpu"
SECRET = "hunter2"
KUEUE = "kueue.x-k8s.io"
NAMESPACED = ["pods", "resourcequotas", "limitranges", "persistentvolumeclaims", "jobs", "deployments", "localqueues"]
EXPECTED = {
    (TENANT, "Deployment/over-quota"): (2, "never", "admission"),
    (TENANT, "Job/queued"): (3, "never", "queue"),
    (TENANT, "Deployment/serve"): (2, "busy", "scheduler"),
    (TENANT, "Pod/pooled"): (1, "never", "autoscaler"),
    (TENANT, "Pod/two-shares"): (1, "never", "node"),
    (TENANT, "Pod/gated"): (1, "unknown", "scheduler"),
    ("default", "Pod/wants-t4"): (1, "never", "scheduler"),
}


def named(api_version: str, kind: str, name: str, **fields: object) -> Object:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def of_tenant(item: Object) -> Object:
    return item | {"metadata": item["metadata"] | {"namespace": TENANT}}


def definition(api_version: str, kind: str, scope: str) -> Object:
    group, version = api_version.split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return named("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{kind.lower()}s.{group}", spec={
        "group": group, "scope": scope, "names": {"kind": kind, "plural": f"{kind.lower()}s"},
        "versions": [{"name": version, "served": True, "storage": True, "schema": schema}]})


def asker(name: str, gpus: int, selector: dict[str, str], **spec: object) -> Object:
    made = pod(name, {"nodeSelector": selector, **spec}, resources={"limits": {GPU: gpus}},
               env=[{"name": "TOKEN", "value": SECRET}], args=[SECRET])
    made["metadata"]["annotations"] = {"note": SECRET}
    return made


def deployment(name: str, replicas: int, gpus: int) -> Object:
    template = {"metadata": {"labels": {"app": name}}, "spec": asker(name, gpus, {"pool": "a"})["spec"]}
    return named("apps/v1", "Deployment", name,
                 spec={"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template})


def hardware() -> list[Object]:
    sockets = [{"name": "sockets", "hostPath": {"path": "/var/lib/kubelet/device-plugins"}}]
    plugin = {"metadata": {"labels": {"app": "plugin"}},
              "spec": pod("", {"tolerations": [], "volumes": sockets})["spec"]}
    return [node("a", {"pool": "a"}, {GPU: "2"}),
            node("mps", {"pool": "mps", f"{GPU}.sharing-strategy": "mps", f"{GPU}.replicas": "4"}, {GPU: "4"}),
            node("t4", {"pool": "t4", "nvidia.com/gpu.product": "Tesla-T4"}, {}, "team=x"),
            named("apps/v1", "DaemonSet", "nvidia-device-plugin",
                  spec={"selector": {"matchLabels": {"app": "plugin"}}, "template": plugin})]


def limits() -> list[Object]:
    groups = [{"coveredResources": [GPU], "flavors": [{"name": "a", "resources": [{"name": GPU, "nominalQuota": 2}]}]}]
    return [*render("--kind node-pool --platform eks --gpu L4:1 --name l4"),
            named(f"{KUEUE}/v1beta2", "ResourceFlavor", "a", spec={}),
            named(f"{KUEUE}/v1beta2", "ClusterQueue", "all", spec={"namespaceSelector": {}, "resourceGroups": groups}),
            of_tenant(named(f"{KUEUE}/v1beta2", "LocalQueue", "team", spec={"clusterQueue": "all"})),
            of_tenant(named("v1", "ResourceQuota", "gpus", spec={"hard": {f"requests.{GPU}": "20"}}))]


def work() -> list[Object]:
    template = {"spec": asker("", 1, {}, restartPolicy="Never")["spec"]}
    queued = named("batch/v1", "Job", "queued", spec={"suspend": True, "parallelism": 3, "template": template})
    queued["metadata"]["labels"] = {f"{KUEUE}/queue-name": "team"}
    return [asker("wants-t4", 1, {"pool": "t4"}), *map(of_tenant, [
        deployment("over-quota", 2, 21), queued, deployment("serve", 3, 1),
        asker("pooled", 2, {"karpenter.sh/nodepool": "l4"}), asker("two-shares", 2, {"pool": "mps"}),
        asker("gated", 1, {"pool": "mps"}, schedulingGates=[{"name": "example.com/review"}])])]


def grant(kind: str, name: str, resources: list[str]) -> list[Object]:
    rbac = "rbac.authorization.k8s.io"
    return [named(f"{rbac}/v1", kind, name, rules=[{"apiGroups": ["*"], "resources": resources, "verbs": ["list"]}]),
            named(f"{rbac}/v1", f"{kind}Binding", name, subjects=[{"kind": "User", "name": TENANT}],
                  roleRef={"apiGroup": rbac, "kind": kind, "name": name})]


def outcomes(report: Object) -> dict[tuple[str, str], tuple[int, str, str]]:
    return {(row["namespace"], f"{row['kind']}/{row['name']}"): (row["replicas"], row["verdict"], row["stage"])
            for row in report["workloads"]}


class LiveTest(unittest.TestCase):
    maxDiff = None
    plane: control_plane.ControlPlane

    @classmethod
    def setUpClass(cls) -> None:
        plane = cls.plane = control_plane.start(["resourcequota-controller"])
        cls.addClassCleanup(plane.stop)
        plane.create_all([named("v1", "Namespace", TENANT), definition("karpenter.sh/v1", "NodePool", "Cluster"),
                          definition(f"{KUEUE}/v1beta2", "LocalQueue", "Namespaced"),
                          *(definition(f"{KUEUE}/v1beta2", kind, "Cluster")
                            for kind in ("ClusterQueue", "ResourceFlavor"))])
        wait_for("the custom kinds", lambda: all(
            each.get("status", {}).get("acceptedNames", {}).get("kind")
            and any(condition["type"] == "Established" and condition["status"] == "True"
                    for condition in each["status"]["conditions"])
            for each in plane.get_all("apiextensions.k8s.io/v1", "CustomResourceDefinition")))
        plane.create_all([*hardware(), *limits(), *map(of_tenant, grant("Role", "own", NAMESPACED)),
                          named("v1", "Secret", "token", stringData={"token": SECRET}),
                          named("v1", "ConfigMap", "other", data={"token": SECRET}),
                          named("v1", "ConfigMap", "inferenceservice-config", data={"deploy": "{}"}),
                          asker("holder", 1, {}, nodeName="a")])
        wait_for("the quota's status", lambda: plane.get_all("v1", "ResourceQuota")[0]["status"].get("used"))
        for item in work():
            plane.create(item)
        wait_for("the scheduler and the controllers", cls.has_settled)

    @classmethod
    def has_settled(cls) -> bool:
        pods = cls.plane.get_all("v1", "Pod")
        [refused] = [each for each in cls.plane.get_all("apps/v1", "Deployment")
                     if each["metadata"]["name"] == "over-quota"]
        bound = [each for each in pods if "nodeName" in each["spec"]]
        return (len(bound) == 3 and sum(bool(refusal(each)) for each in pods) == 4
                and "exceeded quota" in json.dumps(refused["status"]))

    def live(self, *arguments: str, context: str = "test", stdin: str = "") -> Completed:
        return gpuspec(*arguments, "--live", "--kubeconfig", str(self.plane.kubeconfig), "--context", context,
                       stdin=stdin, check=False, home=self.plane.directory)

    def pending(self, *flags: str, context: str = "test") -> Object:
        done = self.live("validate", "--pending", "-o", "json", *flags, context=context)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return dict(json.loads(done.stdout))

    def test_a_pod_is_explained_for_each_stage_that_stops_it(self) -> None:
        report = self.pending()
        self.assertEqual(EXPECTED, outcomes(report))
        told = {each["object"]: each["message"] for each in report["diagnostics"]}
        self.assertEqual(len(EXPECTED), len(report["diagnostics"]))
        for name, says in {"Deployment/over-quota": "the ResourceQuota gpus allows 20",
                           "Job/queued": "ClusterQueue all", "Deployment/serve": "default/holder (1)",
                           "Pod/pooled": "NodePool l4 leaves at most 1", "Pod/two-shares": "shared by MPS",
                           "Pod/gated": 'the cluster says "Scheduling is blocked',
                           "Pod/wants-t4": "does not tolerate the taint team=x"}.items():
            self.assertIn(says, told[name])
        self.assertEqual([("default", "Pod/wants-t4")], list(outcomes(self.pending("-n", "default"))))

    def test_a_snapshot_is_without_secrets_and_gives_the_verdicts_of_the_full_dump(self) -> None:
        saved = self.live("render", "--kind", "snapshot").stdout
        served = self.plane.kubectl("api-resources", "--verbs=list", "-o", "name").stdout.split()
        dump = self.plane.kubectl("get", ",".join(served), "-A", "-o", "json").stdout
        self.assertIn(SECRET, dump)
        self.assertNotIn(SECRET, saved)
        self.assertIn("inferenceservice-config", saved)
        manifests = json.dumps({"apiVersion": "v1", "kind": "List", "items": work()})
        live = json.loads(self.live("validate", "-", "--pending", "-o", "json", stdin=manifests).stdout)
        reports = []
        for text in (saved, dump):
            (self.plane.directory / "saved.json").write_text(text)
            reports.append(json.loads(gpuspec("validate", "-", "--pending", "-o", "json", "--cluster",
                                              str(self.plane.directory / "saved.json"), stdin=manifests,
                                              check=False).stdout))
        self.assertEqual(live, reports[0])
        self.assertEqual(2 * len(EXPECTED), len(live["workloads"]))
        # A dump cannot show that a kind was listed and had no object, so it assumes more.
        self.assertEqual([row | {"assumed": []} for row in live["workloads"]],
                         [row | {"assumed": []} for row in reports[1]["workloads"]])

    def test_the_listings_and_the_other_commands(self) -> None:
        def listed(topic: str, *fields: str) -> list[tuple[object, ...]]:
            return [tuple(each[field] for field in fields)
                    for each in json.loads(self.live("list-resources", topic, "-o", "json").stdout)]

        self.assertEqual([("a", 2, 2), ("mps", 4, 2), ("t4", 0, 0)], listed("nodes", "name", "total", "used"))
        self.assertEqual([("default", None, "a", 1), (TENANT, "Deployment/serve", "a", 1), (TENANT, None, "mps", 2)],
                         listed("holders", "namespace", "owner", "node", "count"))
        self.assertEqual(f"{GPU}\n", self.live("resolve", "--gpu", "L4").stdout)
        self.assertEqual(1, self.live("render", "--gpu", "L4:8", "--image", "i").returncode)

    def test_a_user_with_one_namespace_still_gets_an_answer(self) -> None:
        report = self.pending(context=TENANT)
        found = outcomes(report)
        self.assertEqual({key for key in EXPECTED if key[0] == TENANT} - {(TENANT, "Pod/two-shares")}, set(found))
        self.assertEqual((2, "never", "admission"), found.pop((TENANT, "Deployment/over-quota")))
        self.assertEqual({"unknown"}, {verdict for _, verdict, _ in found.values()})
        told = "\n".join(each["message"] for each in report["diagnostics"])
        for says in ("may not list nodes", "outside the namespace tenant", f"1 Insufficient {GPU}"):
            self.assertIn(says, told)

        path = self.plane.directory / "own.json"
        path.write_text(self.live("render", "--kind", "snapshot", context=TENANT).stdout)
        self.assertEqual(report, json.loads(gpuspec("validate", "--pending", "--cluster", str(path), "-o", "json",
                                                    check=False).stdout))
        holders = self.live("list-resources", "holders", context=TENANT)
        self.assertRegex(holders.stdout, r"\ntenant +2 +3\n\nOnly the pods of the namespace tenant")
        elsewhere = self.live("validate", "--pending", "-n", "default", context=TENANT)
        self.assertEqual((2, ""), (elsewhere.returncode, elsewhere.stdout))
        self.assertIn("pods is forbidden", elsewhere.stderr)

    def test_a_user_who_also_sees_the_nodes_is_not_told_that_all_is_well(self) -> None:
        def sees_nodes() -> bool:
            return self.plane.kubectl("get", "nodes", f"--context={TENANT}", check=False).returncode == 0

        self.addCleanup(wait_for, "the loss of the right", lambda: not sees_nodes())
        for item in grant("ClusterRole", "nodes", ["nodes"]):
            self.plane.create(item)
            self.addCleanup(self.plane.delete, item)
        wait_for("the right", sees_nodes)
        found = outcomes(self.pending(context=TENANT))
        self.assertEqual((1, "never", "node"), found[TENANT, "Pod/two-shares"])
        self.assertNotIn("fits", {verdict for _, verdict, _ in found.values()})
        # The NodePool that the user may not list could start a node for it.
        self.assertEqual("unknown", found[TENANT, "Pod/pooled"][1])

    def test_a_cluster_that_cannot_be_read_gives_kubectls_words_and_no_verdict(self) -> None:
        config = json.loads(self.plane.kubeconfig.read_text())
        with socket.create_server(("127.0.0.1", 0)) as mute:
            config["clusters"] += [{"name": name, "cluster": {"server": f"http://127.0.0.1:{port}"}} for name, port in
                                   (("mute", mute.getsockname()[1]), ("closed", control_plane.free_ports(1)[0]))]
            config["users"].append({"name": "expired", "user": {"token": "expired"}})
            config["contexts"] += [{"name": name, "context": {"cluster": cluster, "user": "expired"}}
                                   for name, cluster in (("expired", "test"), ("mute", "mute"), ("closed", "closed"))]
            path = self.plane.directory / "faulty"
            path.write_text(json.dumps(config))
            for context, says in (("no such", 'no such.*(not found|not exist)|not found.*no such'),
                                  ("expired", "logged in|credentials"), ("closed", "refused"),
                                  ("mute", "Timeout|deadline")):
                with self.subTest(context):
                    done = gpuspec("validate", "--pending", "--live", "--kubeconfig", str(path), "--context", context,
                                   "--request-timeout", "3", check=False, home=self.plane.directory)
                    self.assertEqual((2, ""), (done.returncode, done.stdout))
                    self.assertRegex(done.stderr, says)
