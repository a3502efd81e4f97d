"""GKE's own provisioning, the clouds' node groups, and a config file's pools."""
import json

from autoscaled import TYPE, ZONE, Autoscaled, apart, gang, job, live, template, tenant
from test_findings import GKE, kind
from test_rules import run
from test_verdicts import named, pools

CLASS = "cloud.google.com/compute-class"
L4 = {GKE + "accelerator": "nvidia-l4"}
EKS_GROUP = "eks.amazonaws.com/nodegroup"
SCALING_GROUP = "eks-a-3ec91b52-7a10-4c6d-9f21-5d0e8b7a4c11"
AUTOPILOT = live("gk3-a", {GKE + "nodepool": "a"}, 0)


def gke_pool(name="a", machine="g2-standard-8", scaling=None, zones=("z1",), gpus=None, **config):
    accelerators = [{"acceleratorType": "nvidia-l4", "acceleratorCount": "1"} | (gpus or {})]
    return {"name": name, "locations": list(zones), "autoscaling": scaling or {"enabled": True, "maxNodeCount": 2},
            "config": {"machineType": machine, "accelerators": accelerators} | config}


def gke_cluster(*node_pools, **limits):
    stated = [{"resourceType": key.replace("_", "-"), "maximum": str(most)} for key, most in limits.items()]
    return {"nodePools": list(node_pools),
            "autoscaling": {"enableNodeAutoprovisioning": True, "resourceLimits": stated} if limits else {}}


def compute_class(*priorities, name="a", creates=True, **spec):
    whole = {"priorities": list(priorities), "nodePoolAutoCreation": {"enabled": creates}} | spec
    return named(name, kind("cloud.google.com/v1", "ComputeClass", whole))


def eks_group(machine="g5.2xlarge", size=0, **fields):
    return {"nodegroup": {"nodegroupName": "a", "instanceTypes": [machine], "labels": None,
                          "scalingConfig": {"minSize": 0, "maxSize": 2, "desiredSize": size},
                          "resources": {"autoScalingGroups": [{"name": SCALING_GROUP}]}} | fields}


def aks_pool(**fields):
    return [{"name": "a", "vmSize": "Standard_NC24ads_A100_v4", "count": 0, "enableAutoScaling": True, "maxCount": 2,
             "minCount": None, "nodeLabels": None, "nodeTaints": None, "availabilityZones": None} | fields]


def statuses(name, size, most, scale_up="NoActivity"):
    """In the form of 1.30 and later, and in the earlier one."""
    health = {"cloudProviderTarget": size, "minSize": 0, "maxSize": most}
    texts = (json.dumps({"nodeGroups": [{"name": name, "health": health, "scaleUp": {"status": scale_up}}]}),
             f"Cluster-autoscaler status at noon:\nNodeGroups:\n  Name:  {name}\n"
             f"  Health:  Healthy (ready=1 cloudProviderTarget={size} (minSize=0, maxSize={most}))\n"
             f"  ScaleUp: {scale_up} (ready=1)\n")
    return [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "cluster-autoscaler-status"},
             "data": {"status": text}} for text in texts]


class Autopilot(Autoscaled):
    def test_its_admission(self):
        self.check("never", job(), AUTOPILOT, says="selects neither")
        self.check("never", job(selector=L4 | {GKE + "nodepool": "a"}), AUTOPILOT, says="refuses a pod that selects")
        self.check("never", job(gpus=3, selector=L4), AUTOPILOT, says="in counts of 1, 2, 4 and 8")
        self.check("fits autopilot:1xg2-standard-48", job(gpus=3, selector=L4 | {GKE + "accelerator-count": "4"}),
                   AUTOPILOT)
        self.check("fits a:1xg2-standard-8", job(selector={CLASS: "a"}), AUTOPILOT,
                   compute_class({"machineType": "g2-standard-8"}, creates=False))

    def test_a_pod_at_its_bounds_gets_a_node(self):
        a100 = {GKE + "accelerator": "nvidia-tesla-a100"}
        for cluster in (AUTOPILOT, {"autopilot": {"enabled": True}}):
            self.check("fits autopilot:1xa2-highgpu-1g", job(selector=a100, requests={"cpu": 11, "memory": "74Gi"}),
                       cluster)
            self.check("never", job(selector=a100, requests={"memory": "75Gi"}), cluster, says="at most 74Gi of memory")


class AutoProvisioning(Autoscaled):
    CLUSTER = gke_cluster(cpu=10**10, memory=10**4, nvidia_l4=4, tpu_v5_lite_podslice=16)

    def test_limits(self):
        self.check("fits auto-provisioning:1xg2-standard-48", job(gpus=3), self.CLUSTER)
        self.check("busy", job(5), self.CLUSTER, says="resource limit of 4 nvidia-l4")
        self.check("busy", job(selector=L4), self.CLUSTER, live("n", L4, 4), tenant("n", 4))
        self.check("never", job(selector={GKE + "accelerator": "nvidia-tesla-t4"}), self.CLUSTER,
                   says="no resource limit for nvidia-tesla-t4")
        self.check("never", gang((4, template())), gke_cluster(gke_pool("a"), gke_pool("b"), nvidia_l4=3),
                   says="raise the cluster's resource limits")

    def test_the_pod_orders_its_node(self):
        shared = L4 | {GKE + "gpu-sharing-strategy": "time-sharing", GKE + "max-shared-clients-per-gpu": "4"}
        self.check("fits auto-provisioning:2xg2-standard-4", job(8, selector=shared), self.CLUSTER)
        self.check("fits auto-provisioning:1xg2-standard-4", job(selector={GKE + "spot": "true"}), self.CLUSTER)
        self.check("never", job(selector={GKE + "spot": "false"}), self.CLUSTER)
        tpu = {GKE + "tpu-accelerator": "tpu-v5-lite-podslice", GKE + "tpu-topology": "4x4"}
        self.check("fits auto-provisioning:4xct5lp-hightpu-4t", job(4, gpus=4, key="google.com/tpu", selector=tpu),
                   self.CLUSTER)

    def test_a_custom_selector_needs_its_toleration(self):
        self.check("never", job(selector={"team": "a"}), self.CLUSTER, says="also tolerate")
        self.check("fits auto-provisioning:1xg2-standard-4",
                   job(selector={"team": "a"}, tolerations=[{"key": "team", "value": "a"}]), self.CLUSTER)


class ComputeClasses(Autoscaled):
    ONE, TWO = {"gpu": {"type": "nvidia-l4", "count": 1}}, {"machineType": "g2-standard-24"}
    SELECTING = job(selector={CLASS: "a"})

    def test_priorities(self):
        self.check("fits a:1xg2-standard-24", self.SELECTING, compute_class(self.TWO, self.ONE))
        self.check("fits a:1xg2-standard-16", self.SELECTING,
                   compute_class(self.TWO | {"priorityScore": 1}, self.ONE | {"priorityScore": 2, "minCores": 16}))
        two = job(gpus=2, selector={CLASS: "a"} | L4)
        self.check("never", two, compute_class(self.ONE), gke_cluster(cpu=100, nvidia_l4=8),
                   says="ComputeClass a leaves at most 1")
        self.check("fits a:1xg2-standard-24", two, compute_class(self.ONE, whenUnsatisfiable="ScaleUpAnyway"))
        self.check("unknown", self.SELECTING, compute_class({"gpu": {"type": "nvidia-z9", "count": 1}}))

    def test_who_gets_its_nodes(self):
        own = compute_class(self.TWO)
        self.check("never", job(), own, gke_cluster(), says="takes only pods that select it")
        self.check("unknown", job(), own, says="gcloud container clusters describe")
        self.check("fits default:1xg2-standard-24", job(), compute_class(self.TWO, name="default"))
        self.check("fits a:1xg2-standard-24", job(), own,
                   named("default", kind("v1", "Namespace", {}),
                         labels={"cloud.google.com/default-compute-class": "a"}))
        self.check("never", job(selector={CLASS: "b"}), own, says="the cluster has no ComputeClass b")

    def test_without_auto_creation_only_its_labelled_pools_grow(self):
        labelled = [gke_pool(name, labels={CLASS: "a"}) for name in "xy"]
        self.check("unknown", self.SELECTING, compute_class(self.ONE, creates=False))
        self.check("never", self.SELECTING, compute_class(self.ONE, creates=False), [gke_pool()],
                   says="none is labelled")
        self.check("fits y:1xg2-standard-8", self.SELECTING,
                   compute_class({"nodepools": ["y"]}, {"nodepools": ["x"]}, creates=False), labelled)
        self.check("never", self.SELECTING, compute_class(self.ONE | {"minCores": 16}, creates=False), labelled,
                   says="matches no priority")


class CloudGroups(Autoscaled):
    def test_gke_counts_by_zone_or_in_all(self):
        by_zone = [gke_pool(zones=("z1", "z2"))]
        self.check("fits a:4xg2-standard-8", job(4), by_zone)
        self.check("busy", job(3, selector={ZONE: "z2"}), by_zone, says="2 nodes in z2 (maxNodeCount)")
        self.check("busy", job(4), [gke_pool(zones=("z1", "z2"), scaling={"enabled": True, "totalMaxNodeCount": 3})])
        self.check("never", job(), [gke_pool(scaling={"enabled": False})], says="is not autoscaled")

    def test_gkes_sharing_and_partitions(self):
        gpus = {"acceleratorType": "nvidia-tesla-a100", "gpuPartitionSize": "3g.20gb",
                "gpuSharingConfig": {"gpuSharingStrategy": "TIME_SHARING", "maxSharedClientsPerGpu": "3"}}
        own = [gke_pool(machine="a2-highgpu-1g", gpus=gpus)]
        self.check("fits a:1xa2-highgpu-1g", job(6, selector={GKE + "gpu-sharing-strategy": "time-sharing"}), own)
        self.check("never", job(gpus=2), own, says="refuses more than one")

    def test_memory_between_the_estimate_and_the_machine_is_unknown(self):
        for memory, expected in (("25Gi", "fits a:1xg2-standard-8"), ("27Gi", "unknown"), ("29Gi", "never")):
            self.check(expected, job(requests={"memory": memory}), [gke_pool()])

    def test_aks(self):
        self.check("fits a:2xStandard_NC24ads_A100_v4", job(2), aks_pool(vmSize="standard_nc24ads_a100_v4"))
        self.check("fits a:1xStandard_NC24ads_A100_v4", job(7), aks_pool(gpuInstanceProfile="MIG1g"),
                   says="single strategy")
        self.check("never", job(), aks_pool(scaleSetPriority="Spot"), says="scalesetpriority=spot:NoSchedule")
        self.check("never", job(), aks_pool(nodeTaints=["sku=gpu:NoSchedule"]))
        self.check("never", job(), aks_pool(powerState={"code": "Stopped"}))
        self.check("fits", job(), aks_pool(enableAutoScaling=False, count=1))

    def test_eks(self):
        stem = "k8s.io/cluster-autoscaler/node-template/"
        disk = job(requests={"ephemeral-storage": "50Gi"})
        self.check("fits a:2xg5.2xlarge", job(2), eks_group(), says="has not saved its status")
        self.check("never", job(selector={"team": "a"}), eks_group())
        self.check("fits a:1xg5.2xlarge", job(selector={"team": "a"}), eks_group(tags={stem + "label/team": "a"}))
        self.check("never", disk, eks_group(diskSize=20))
        self.check("unknown", disk, eks_group(diskSize=100), says=stem + "resources/ephemeral-storage")
        self.check("fits a:1xg5.2xlarge", disk, eks_group(tags={stem + "resources/ephemeral-storage": "80Gi"}))
        self.check("unknown", job(), eks_group("g9.xlarge", size=2))
        self.check("never", job(), eks_group("m9i.xlarge"))

    def test_a_group_is_modelled_on_its_live_node(self):
        product = {"nvidia.com/gpu.product": "NVIDIA-A10G"}
        labels = product | {EKS_GROUP: "a", TYPE: "g5.2xlarge"}
        self.check("unknown", job(selector=product), eks_group())
        self.check("fits a:1xg5.2xlarge", job(4, selector=product), eks_group(size=1), live("n", labels, 4),
                   tenant("n", 4))
        self.check("fits a:1xg5.2xlarge", job(), eks_group(size=1), live("starting", labels, 0))

    def test_the_autoscalers_status(self):
        full = [live("n", {EKS_GROUP: "a", TYPE: "g5.2xlarge"}), tenant("n")]
        for status in statuses(SCALING_GROUP, 1, 5):
            self.check("fits a:4xg5.2xlarge", job(4), status, eks_group(size=1), *full)
            self.check("fits a:4xg5.2xlarge", job(4), status, *full)
            self.check("busy", job(5), status, *full, says="5 nodes (maxSize)")
        for status in statuses(SCALING_GROUP, 1, 5, "Backoff"):
            self.check("unknown", job(), status, *full)
        for status in statuses("other", 0, 5):
            self.check("unknown", job(gpus=2), status, *full, says="aws eks describe-nodegroup")
        for status in statuses("other", 0, 0):
            self.check("never", job(), status, eks_group(), says="is not in the Cluster Autoscaler's status")

    def test_json_of_another_shape_names_the_commands(self):
        for document in ({"nodegroups": ["a"]}, [{"name": "a"}], {"agentPoolProfiles": []}, [],
                         aks_pool(maxCount="many"),
                         aks_pool(nodeTaints=["sku"]), eks_group(scalingConfig=None), {"nodePools": "a"}):
            with self.subTest(document):
                done = run(json.dumps(job()), "validate", "-", snapshot=json.dumps(document))
                self.assertEqual((2, ""), (done.returncode, done.stdout))
                for command in ("gcloud container clusters describe", "az aks nodepool list",
                                "aws eks describe-nodegroup"):
                    self.assertIn(command, done.stderr)


class ConfigPools(Autoscaled):
    POOL = pools({"name": "l", "gpu": "L4", "platform": "gke", "minNodes": 2, "maxNodes": 4})

    def test_only_its_fewest_nodes_exist(self):
        self.check("fits", job(2), self.POOL)
        self.check("fits l:2xg2-standard-4", job(4), self.POOL)
        self.check("busy", job(5), self.POOL, says="4 nodes (maxNodes)")
        self.check("fits h:100000xNone", job(800_000, tolerations=[{"operator": "Exists"}]),
                   pools({"name": "h", "gpu": "H100:8", "maxNodes": 100_000}))
        listed = run(json.dumps(self.POOL), "list-resources", "cluster", "-o", "json", "--cluster", "-")
        [stock] = json.loads(listed.stdout)
        self.assertEqual((2, 2), (stock["nodes"], stock["free"]))

    def test_live_nodes_count_toward_it(self):
        nodes = [live(name, {GKE + "nodepool": "l"}) for name in "abc"]
        self.check("fits l:1xg2-standard-4", job(3), self.POOL, nodes[0])
        self.check("fits l:1xg2-standard-4", job(4), self.POOL, *nodes)
        self.check("busy", job(5), self.POOL, *nodes)
        zonal = pools({"name": "l", "gpu": "L4", "platform": "eks", "nodes": 2, "zones": ["a", "b"]})
        self.check("fits", job(selector={ZONE: "b"}), zonal, live("n", {"karpenter.sh/nodepool": "l", ZONE: "a"}))

    def test_its_nodes_have_the_clouds_labels_and_any_zone(self):
        selector = {ZONE: "us-east1-b", "cloud.google.com/machine-family": "g2", GKE + "os-distribution": "cos"}
        self.check("fits", job(2, selector=selector, affinity=apart(ZONE)), self.POOL)
        self.check("fits l:1xg2-standard-4", job(3, selector=selector), self.POOL)
        self.check("never", job(selector={"cloud.google.com/machine-family": "a2"}), self.POOL)

    def test_a_karpenter_pool_starts_the_size_that_the_pod_needs(self):
        self.check("fits l:1xg6.4xlarge", job(requests={"cpu": "12"}),
                   pools({"name": "l", "gpu": "L4", "platform": "eks", "maxNodes": 4}))
