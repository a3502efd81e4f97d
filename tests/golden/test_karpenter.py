"""Whether Karpenter would start a node."""
import json

from autoscaled import GPU, OWN, REQUIRED, TYPE, ZONE, Autoscaled, apart, daemon_set, gang, job, live, template, tenant
from test_findings import affinity, claim, kind
from test_ignores import stream
from test_rules import report, run
from test_verdicts import named

AWS = "karpenter.k8s.aws/instance-"
POOL = "karpenter.sh/nodepool"
CAPACITY = "karpenter.sh/capacity-type"
G6 = (AWS + "family", "In", ["g6"])
G5_2XLARGE = (TYPE, "In", ["g5.2xlarge"])
GROUPS = {"EC2NodeClass": "karpenter.k8s.aws", "NodeClass": "eks.amazonaws.com", "AKSNodeClass": "karpenter.azure.com"}


def requirements(*triples):
    return [{"key": key, "operator": op, "values": values} for key, op, values in triples]


def pool(*triples, name="gpu", labels=None, taints=(), class_kind="EC2NodeClass", status=None, **spec):
    node = {"nodeClassRef": {"group": GROUPS.get(class_kind, "example.com"), "kind": class_kind, "name": "a"},
            "requirements": requirements(*triples), "taints": list(taints)}
    whole = {"template": {"metadata": {"labels": labels or {}}, "spec": node}} | spec
    return named(name, kind("karpenter.sh/v1", "NodePool", whole)) | {"status": status or {}}


def node_class(class_kind="EC2NodeClass", zones="", **spec):
    subnets = [{"zone": f"us-west-2{zone}"} for zone in zones]
    return kind(GROUPS[class_kind] + "/v1", class_kind, spec) | {"status": {"subnets": subnets}}


def overlay(capacity, *triples, name="a", **spec):
    whole = {"capacity": capacity, "requirements": requirements(*triples)} | spec
    return named(name, kind("karpenter.sh/v1alpha1", "NodeOverlay", whole))


def member(name, gpus=1, labels=None, **spec):
    return live(name, {POOL: "gpu", TYPE: "g6.2xlarge"} | (labels or {}), gpus, **spec)


def ready(status, **more):
    return {"conditions": [{"type": "Ready", "status": status} | more]}


def selecting(*triples, **fields):
    return job(affinity=affinity(triples), **fields)


class Matching(Autoscaled):
    def test_every_operator_narrows_the_machines(self):
        cases = (("In", ["16"], "4xlarge"), ("NotIn", ["4"], "2xlarge"), ("Exists", [], "xlarge"),
                 ("Gt", ["8"], "4xlarge"), ("Gte", ["8"], "2xlarge"), ("Lt", ["8"], "xlarge"))
        for operator, values, machine in cases:
            self.check(f"fits gpu:1xg6.{machine}", job(), pool(G6, (AWS + "cpu", operator, values)))
        self.check("never", job(gpus=4), pool(G6, (AWS + "cpu", "Lte", ["32"])), says="at most 1 of nvidia.com/gpu")
        self.check("never", job(), pool(G6, (AWS + "gpu-name", "DoesNotExist", [])), says="allows no machine at all")
        self.check("fits gpu:1xg6.8xlarge", selecting((AWS + "cpu", "Gt", ["16"])), pool(G6))

    def test_a_custom_label_must_be_declared_and_a_well_known_one_need_not(self):
        team = {"team": "a"}
        self.check("never", job(selector=team), pool(G6), says="declares no label team")
        self.check("never", job(selector=team), pool(G6, labels={"owner": "a"}), says="did you mean owner=a?")
        self.check("never", job(selector=team), pool(G6, ("team", "NotIn", ["a"])))
        self.check("never", selecting(("team", "In", ["a"]), ("team", "In", ["b"])), pool(G6, ("team", "Exists", [])))
        for workload, own in ((job(selector=team), pool(G6, labels=team)),
                              (job(selector=team), pool(G6, ("team", "Exists", []))),
                              (selecting(("team", "NotIn", ["a"])), pool(G6)),
                              (job(selector={CAPACITY: "spot", "beta.kubernetes.io/arch": "amd64", ZONE: "z"}),
                               pool(G6)),
                              (job(affinity=affinity([("team", "Exists", [])], [G6])), pool(G6))):
            self.check("fits gpu:1xg6.xlarge", workload, own)
        self.check("never", job(selector={CAPACITY: "reserved"}), pool(G6), node_class())

    def test_some_selectors_get_no_node(self):
        for key in ("kubernetes.io/hostname", "karpenter.sh/mine"):
            self.check("never", selecting((key, "NotIn", ["a"])), pool(G6), says=f"selects by {key}")

    def test_taints(self):
        def tainted(key, effect="NoSchedule"):
            return pool(G6, taints=[{"key": key, "effect": effect}])

        self.check("never", job(), tainted("mine"), says="NodePool gpu has the taint mine:NoSchedule")
        self.check("fits gpu:1xg6.xlarge", job(), tainted("mine", "PreferNoSchedule"))
        self.check("fits gpu:1xg6.xlarge", job(), tainted(GPU))

    def test_min_values(self):
        own = pool((AWS + "family", "In", ["g5", "g6"]))
        own["spec"]["template"]["spec"]["requirements"][0]["minValues"] = 2
        self.check("fits gpu:1xg5.xlarge", job(), own)
        self.check("never", job(selector={AWS + "gpu-name": "l4"}), own, says="minValues")

    def test_each_provisioner_has_its_own_labels(self):
        azure = pool(("karpenter.azure.com/sku-family", "In", ["N"]), class_kind="AKSNodeClass")
        self.check("fits gpu:1xStandard_NC4as_T4_v3", job(selector={"karpenter.azure.com/sku-gpu-name": "T4"}), azure)
        self.check("never", job(selector={"kubernetes.azure.com/accelerator": "nvidia"}), azure)
        self.check("never", job(selector={AWS + "gpu-name": "l4"}), pool(class_kind="NodeClass"),
                   says="write eks.amazonaws.com/instance-gpu-name")

    def test_a_pod_with_claims_gets_no_node(self):
        self.check("never", [claim("true"), job(gpus=0, resourceClaims=[{"name": "a", "resourceClaimName": "a"}])],
                   pool(G6), says="IGNORE_DRA_REQUESTS")

    def test_what_the_catalog_lacks_is_unknown(self):
        for workload, own in ((job(), pool((AWS + "family", "In", ["g9"]))),
                              (job(), pool((TYPE, "In", ["g6.96xlarge"]))),
                              (job(selector={AWS + "family": "p9"}), pool()), (job(gpus=16), pool()),
                              (job(), pool(class_kind="HyperpodNodeClass"))):
            self.check("unknown", workload, own)
        for own in (pool((AWS + "category", "In", ["c", "m"])), pool((AWS + "family", "In", ["m9i"])),
                    pool((AWS + "gpu-count", "DoesNotExist", []))):
            self.check("never", job(), own)


class Sizes(Autoscaled):
    def assert_leaves(self, resource, most, more, *cluster):
        for amount, expected in ((most, "fits"), (more, "never")):
            with self.subTest(f"{amount} of {resource}", cluster=json.dumps(cluster)):
                [row] = report(json.dumps(job(requests={resource: amount})), snapshot=stream(*cluster))["workloads"]
                self.assertEqual(expected, row["verdict"])

    def test_the_figures_of_karpenters_reference(self):
        for resource, most, more in (("cpu", "7910m", "7911m"), ("memory", "29317Mi", "29318Mi"),
                                     ("ephemeral-storage", "17Gi", "17409Mi")):
            self.assert_leaves(resource, most, more, pool(G5_2XLARGE), node_class())

    def test_kubelet_settings(self):
        kubelet = {"kubeReserved": {"cpu": "1"}, "systemReserved": {"memory": "1Gi"},
                   "evictionHard": {"memory.available": "10%"}}
        self.assert_leaves("cpu", "7", "7001m", pool(G5_2XLARGE), node_class(kubelet=kubelet))
        self.assert_leaves("memory", "25362Mi", "25363Mi", pool(G5_2XLARGE), node_class(kubelet=kubelet))
        self.assert_leaves("memory", "29845Mi", "29846Mi", pool(G5_2XLARGE),
                           node_class(amiFamily="Bottlerocket", kubelet={"maxPods": 10}))
        self.check("fits gpu:2xg6.12xlarge", job(4), pool((TYPE, "In", ["g6.12xlarge"])),
                   node_class(kubelet={"maxPods": 2}))

    def test_disks(self):
        disks = [{"deviceName": f"/dev/xvd{letter}", "ebs": {"volumeSize": size}}
                 for letter, size in (("a", "100Gi"), ("b", "200Gi"))]
        for spec, gib in (({"blockDeviceMappings": disks}, 89), ({"instanceStorePolicy": "RAID0"}, 376),
                          ({"blockDeviceMappings": disks, "amiSelectorTerms": [{"alias": "bottlerocket@latest"}]},
                           179)):
            self.assert_leaves("ephemeral-storage", f"{gib}Gi", f"{gib + 1}Gi", pool(G5_2XLARGE), node_class(**spec))
        self.assert_leaves("ephemeral-storage", "128G", "129G", node_class("AKSNodeClass"),
                           pool((TYPE, "In", ["Standard_NC4as_T4_v3"]), class_kind="AKSNodeClass"))
        self.check("fits gpu:1xg6.xlarge", job(requests={"ephemeral-storage": "1Ti"}), pool(G6), says="it is not known")

    def test_only_the_daemon_sets_that_karpenter_foresees_count(self):
        workload, one_cpu = job(requests={"cpu": "3"}), {"cpu": "1"}
        self.check("fits gpu:1xg6.2xlarge", workload, pool(G6), daemon_set(one_cpu))
        self.check("fits gpu:1xg6.xlarge", workload, pool(G6), daemon_set(one_cpu, selector={"later": "true"}))
        self.check("fits gpu:1xg6.xlarge", workload, pool(G6, taints=[{"key": GPU, "effect": "NoSchedule"}]),
                   daemon_set(one_cpu))
        self.check("fits gpu:1xg6.2xlarge", [daemon_set(one_cpu), workload], pool(G6))

    def test_overlays(self):
        self.check("fits gpu:1xg6.xlarge", job(4), pool(G6), overlay({GPU: 4}, G6), says="feature gate")
        self.check("fits gpu:2xg6.xlarge", job(4), pool(G6), overlay({GPU: 4}), overlay({GPU: 2}, name="b", weight=1))
        self.check("fits gpu:4xg6.xlarge", job(4), pool(G6), overlay({GPU: 4}, (POOL, "In", ["other"])))
        self.check("fits gpu:1xg6.xlarge", job(), pool(G6), overlay({GPU: 0}, (CAPACITY, "In", ["spot"])))


class Growth(Autoscaled):
    def test_the_order_of_pools(self):
        self.check("fits b:1xg6.xlarge", job(), pool(G6, name="a"), pool(G6, name="b"))
        self.check("fits a:2xg6.xlarge b:1xg6.xlarge", job(3), pool(G6, name="a", weight=1, limits={GPU: 2}),
                   pool(G6, name="b"))

    def test_the_nodes_that_exist_come_first(self):
        self.check("fits", job(), pool(G6), member("n"))
        self.check("fits gpu:2xg6.xlarge", job(3), pool(G6), member("n"))

    def test_limits(self):
        full = [member("n"), tenant("n")]
        self.check("busy", job(), pool(G6, limits={GPU: 1}), *full,
                   says="limit of 1 nvidia.com/gpu, which is used up by n; "
                        "the accelerators there are held by default/on-n")
        self.check("busy", job(), pool(G6, limits={"cpu": 100}, status={"resources": {"cpu": "98"}}))
        self.check("busy", job(), pool(G6, limits={"nodes": 1}), *full)
        self.check("busy", job(gpus=4), pool(G6, limits={GPU: 4}), *full, says="one more g6.12xlarge takes 4")
        self.check("never", job(gpus=2), pool(G6, limits={GPU: 2}), says="g6.12xlarge, takes 4")
        self.check("fits gpu:1xg6.12xlarge", job(4), pool(G6, limits={"nodes": 1}))
        self.check("fits gpu:2xg6.24xlarge gpu:2xg6.8xlarge", job(10, requests={"cpu": "20"}),
                   pool(G6, limits={GPU: 10, "cpu": 300}))
        self.check("busy", [named("b", job(2)), job()], pool(G6, limits={GPU: 2}), flags=["--together"])

    def test_pools_that_start_nothing(self):
        unready = pool(G6, status=ready("False", message="no subnets"))
        self.check("never", job(), unready, says="is not ready (no subnets)")
        self.check("fits gpu:1xg6.xlarge", [node_class(), job()], unready)
        self.check("unknown", job(), pool(G6, status=ready("Unknown")))
        self.check("never", job(), pool(G6), named("other", node_class()), says="needs the EC2NodeClass a")
        self.check("busy", job(), pool(G6, replicas=1), member("n"), tenant("n"))
        self.check("unknown", job(), pool(G6, replicas=1))

    def test_a_claim_in_flight_counts_as_a_node(self):
        amounts = {GPU: "1", "pods": "9"}
        startup = [{"key": "starting", "effect": "NoSchedule"}]
        launched = named("c", kind("karpenter.sh/v1", "NodeClaim", {"startupTaints": startup}), labels={POOL: "gpu"})
        launched["status"] = {"nodeName": "n", "capacity": amounts, "allocatable": amounts}
        for nodes in ([], [member("n", gpus=0, taints=startup)]):
            self.check("fits", job(), pool(G6, limits={GPU: 1}), launched, *nodes)
            self.check("busy", job(2), pool(G6, limits={GPU: 1}), launched, *nodes)

    def test_zones_and_volumes(self):
        self.check("never", job(selector={ZONE: "us-west-2c"}), pool(G6), node_class(zones="ab"))
        self.check("busy", job(3, affinity=apart(ZONE)), pool(G6), node_class(zones="ab"))
        self.check("fits gpu:3xg6.xlarge", job(3, affinity=apart(ZONE)), pool(G6), live("cpu", {ZONE: "z"}, 0))
        mounting = job(volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "a"}}])
        bound = kind("v1", "PersistentVolumeClaim", {"volumeName": "a"})
        for label in ("topology.ebs.csi.aws.com/zone", "topology.ebs.csi.eks.amazonaws.com/zone"):
            reach = affinity([(label, "In", ["us-west-2b"])])["nodeAffinity"][REQUIRED]
            volume = kind("v1", "PersistentVolume", {"nodeAffinity": {"required": reach}})
            self.check("fits gpu:1xg6.xlarge", mounting, pool(G6), node_class(zones="ab"), bound, volume)
            self.check("never", mounting, pool(G6), node_class(zones="a"), bound, volume,
                       says="no access to the volume")

    def test_replicas_that_see_each_other(self):
        large = pool((TYPE, "In", ["g6.12xlarge"]))
        spread = [OWN | {"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
        together = {"podAffinity": {REQUIRED: [OWN | {"topologyKey": "kubernetes.io/hostname"}]}}
        self.check("fits gpu:3xg6.12xlarge", job(3, affinity=apart("kubernetes.io/hostname")), large)
        self.check("fits gpu:2xg6.12xlarge", job(4, topologySpreadConstraints=spread), large, node_class(zones="ab"))
        self.check("fits gpu:1xg6.12xlarge", job(4, affinity=together), pool(G6))

    def test_gangs_count_what_all_pools_can_grow_by(self):
        two = [pool((AWS + "family", "In", ["p5"]), name=name, limits={GPU: 8}) for name in "ab"]
        self.check("fits b:1xp5.48xlarge a:1xp5.48xlarge", gang((2, template(8))), *two)
        self.check("never", gang((1, template(8)), (3, template(8))), *two,
                   says="it needs 32 H100s at once (1 pod of r0 and 3 pods of r1), and the cluster can grow to 16")
        self.check("busy", gang((2, template(4))), pool(G6, limits={GPU: 8}), member("n"), tenant("n"))
        self.check("fits gpu:2xg6.xlarge", gang((1, template(0)), (2, template())),
                   pool(G6, taints=[{"key": GPU, "effect": "NoSchedule"}]),
                   pool((AWS + "category", "In", ["m"]), name="cpu"), says="r0, which asks for no accelerator")
        self.check("unknown", gang((4, template(affinity=apart(ZONE)))), pool(G6))
        self.check("never", gang((4, template(affinity=apart(ZONE)))), pool(G6), node_class(zones="abc"))

    def test_a_rolling_update_may_start_a_node(self):
        spec = {"selector": OWN["labelSelector"], "template": template()}
        for limit, rules in ((2, []), (1, ["rolling-update-stalls"])):
            found = report(json.dumps(kind("apps/v1", "Deployment", spec)),
                           snapshot=stream(pool(G6, limits={GPU: limit})))
            self.assertEqual(rules, [each["rule"] for each in found["diagnostics"]])


class Sources(Autoscaled):
    def test_karpenters_labels_show_pools_that_are_not_saved(self):
        self.check("unknown", job(gpus=2), member("n"), says="kubectl get karpenter,daemonsets -A -o json")
        self.check("busy", job(), member("n"), tenant("n"), says="no node comes from Karpenter's NodePools")
        self.check("never", job(gpus=2), live("n", {"eks.amazonaws.com/nodegroup": "a"}))
        self.check("unknown", job(selector={POOL: "gpus"}), live("n", {}))
        self.check("never", job(selector={POOL: "gpus"}), pool(G6), says="did you mean gpu?")

    def test_a_pool_of_the_input_replaces_its_namesake(self):
        self.check("fits gpu:1xg5.2xlarge", [pool(G5_2XLARGE), job()], pool(G6))
        self.check("unknown", [pool((AWS + "family", "In", ["$FAMILY"])), job()], pool(G6))

    def test_without_a_snapshot_only_a_workload_that_names_a_pool_is_judged(self):
        self.check("fits gpu:1xg6.xlarge", [pool(G6), job(selector={POOL: "gpu"})])
        self.check("never", [pool(G5_2XLARGE), job(gpus=2, selector={POOL: "gpu"})])
        for objects in ([pool(G6), job(gpus=9)], [pool(G6), job(selector={POOL: "other"})],
                        [pool(G6), pool(G5_2XLARGE), job(gpus=9, selector={POOL: "gpu"})]):
            self.assertEqual([], report(stream(*objects))["workloads"])

    def test_a_malformed_pool_in_a_snapshot_gives_no_verdict(self):
        for broken in (pool((TYPE, "Among", ["a"])), pool(G6, limits={GPU: "many"}), pool(G6, weight="high"),
                       node_class(kubelet={"maxPods": -1}), overlay({GPU: []})):
            done = run(json.dumps(job()), "validate", "-", snapshot=stream(pool(G6, name="sound"), broken))
            self.assertEqual((2, ""), (done.returncode, done.stdout))
            self.assertRegex(done.stderr, r"^cluster.yaml:3:\d+: error: .*\[invalid-snapshot\]")

    def test_render_learns_from_a_pool(self):
        own = pool((TYPE, "In", ["p4d.24xlarge"]), taints=[{"key": "mine", "value": "a", "effect": "NoSchedule"}])
        done = run("", "render", "--gpu", "A100", "--image", "i", snapshot=stream(own))
        self.assertIn("p4d.24xlarge", done.stdout)
        self.check("fits gpu:1xp4d.24xlarge", json.loads(
            run("", "render", "--gpu", "A100", "--image", "i", "-o", "json", snapshot=stream(own)).stdout), own)

    def test_the_listing(self):
        cluster = stream(pool(G5_2XLARGE, limits={GPU: 4, "cpu": "1k"}), member("n"),
                         pool(G6, name="off", status=ready("False")))
        off, gpu = json.loads(run(cluster, "list-resources", "pools", "-o", "json", "--cluster", "-").stdout)
        self.assertEqual({"name": "gpu", "kind": "NodePool", "models": ["A10G"], "machines": ["g5.2xlarge"], "size": 1,
                          "limit": {"cpu": "1000", GPU: 4}, "headroom": {"cpu": "992", GPU: 3}, "stopped": None}, gpu)
        self.assertEqual((None, "is not ready"), (off["limit"], off["stopped"]))
