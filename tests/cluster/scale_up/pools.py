"""Each kind of pool: how it is defined, and how its autoscaler labels a node."""

from dataclasses import dataclass, field
from typing import Callable

from control_plane import Object
from scale_up.machines import AZURE, EC2, GCE, Machine
from scenarios.scenario import Dice

GPU = "nvidia.com/gpu"
TYPE = "node.kubernetes.io/instance-type"
ZONE = "topology.kubernetes.io/zone"
CLASS = "cloud.google.com/compute-class"
GKE_GPU = "cloud.google.com/gke-accelerator"
ZONES = ["r-1", "r-2", "r-3"]


@dataclass
class Pool:
    name: str
    machines: list[Machine]
    labels: dict[str, str]
    taints: list[Object]
    zones: list[str]
    # Names a machine's GPU; empty where nothing does.
    gpu_label: str = ""
    # By "nodes", "cpu" or the GPU's key.
    limits: dict[str, int] = field(default_factory=dict)
    objects: list[Object] = field(default_factory=list)
    cloud_json: Object | list[Object] | None = None
    # Whether gpuspec knows the memory of its nodes exactly, and not only on the safe side.
    is_exact: bool = False

    def node_labels(self, machine: Machine, zone: str) -> dict[str, str]:
        return {**self.labels, TYPE: machine.name, ZONE: zone, "topology.kubernetes.io/region": "r",
                **({self.gpu_label: machine.gpu} if self.gpu_label else {})}


def taint(key: str, value: str) -> Object:
    return {"key": key, "value": value, "effect": "NoSchedule"}


def _constants(taints: list[Object]) -> list[Object]:
    return [{**each, "effect": "NO_SCHEDULE"} for each in taints]


def _start(dice: Dice, name: str, labels: dict[str, str], machines: list[Machine]) -> Pool:
    team = {"example.com/team": dice.choice("ab")} if dice.chance(0.7) else {}
    taints = [taint(GPU, "present")] + [taint("example.com/reserved", "yes")] * dice.chance(0.2)
    return Pool(name, machines, labels | team, taints, sorted(dice.some(ZONES, 1, 3)))


def _karpenter(group: str, kind: str, stem: str, cloud: list[Machine]) -> Callable[..., Pool]:
    def make(dice: Dice, name: str, labels: dict[str, str]) -> Pool:
        pool = _start(dice, name, labels, dice.some(cloud, 1, 4))
        requirements = [{"key": TYPE, "operator": "In", "values": [each.name for each in pool.machines]},
                        {"key": ZONE, "operator": "In", "values": pool.zones}]
        if dice.chance(0.3):
            operator, bound = dice.choice([("Gt", 4), ("Lt", 64), ("Gte", 16), ("Lte", 48)])
            requirements.append({"key": f"{group}/{stem}-cpu", "operator": operator, "values": [str(bound)]})
            holds = {"Gt": bound.__lt__, "Lt": bound.__gt__, "Gte": bound.__le__, "Lte": bound.__ge__}[operator]
            pool.machines = [each for each in pool.machines if holds(each.cpus)]
        pool.limits = dice.choice([{}, {GPU: dice.randint(2, 16)}, {"cpu": 24 * dice.randint(1, 8)},
                                   {"nodes": dice.randint(1, 4)}])
        template = {"metadata": {"labels": dict(pool.labels)},
                    "spec": {"nodeClassRef": {"group": group, "kind": kind, "name": "any"},
                             "requirements": requirements, "taints": pool.taints}}
        pool.objects = [{"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": name},
                         "spec": {"template": template, "limits": pool.limits, "weight": dice.randint(1, 3)}}]
        pool.labels["karpenter.sh/nodepool"] = name
        pool.gpu_label, pool.is_exact = f"{group}/{stem}-gpu-name", True
        return pool

    return make


def eks_group(dice: Dice, name: str, labels: dict[str, str]) -> Pool:
    pool = _start(dice, name, labels, [dice.choice(EC2)])
    pool.zones, pool.limits = ZONES, {"nodes": dice.randint(1, 6)}
    pool.cloud_json = {"nodegroup": {
        "nodegroupName": name, "instanceTypes": [pool.machines[0].name], "labels": dict(pool.labels),
        "taints": _constants(pool.taints), "scalingConfig": {"minSize": 0, "maxSize": pool.limits["nodes"]}}}
    pool.labels["eks.amazonaws.com/nodegroup"] = name
    return pool


def aks_pool(dice: Dice, name: str, labels: dict[str, str]) -> Pool:
    pool = _start(dice, name, labels, [dice.choice(AZURE)])
    pool.limits = {"nodes": dice.randint(1, 6)}
    pool.cloud_json = [{"name": name, "vmSize": pool.machines[0].name, "count": 0, "enableAutoScaling": True,
                        "minCount": None, "maxCount": pool.limits["nodes"], "nodeLabels": dict(pool.labels),
                        "availabilityZones": [zone[-1] for zone in pool.zones], "scaleSetPriority": None,
                        "nodeTaints": [f"{each['key']}={each['value']}:NoSchedule" for each in pool.taints]}]
    pool.labels["kubernetes.azure.com/agentpool"] = name
    return pool


def gke_pool(dice: Dice, name: str, labels: dict[str, str]) -> Pool:
    machine, in_each_zone = dice.choice(GCE), dice.randint(1, 3)
    pool = _start(dice, name, labels, [machine])
    pool.gpu_label, pool.limits = GKE_GPU, {"nodes": in_each_zone * len(pool.zones)}
    accelerators = [{"acceleratorType": machine.gpu, "acceleratorCount": str(machine.gpus)}]
    pool.cloud_json = [{"name": name, "locations": pool.zones,
                        "autoscaling": {"enabled": True, "maxNodeCount": in_each_zone},
                        "config": {"machineType": machine.name, "accelerators": accelerators,
                                   "labels": dict(pool.labels), "taints": _constants(pool.taints)}}]
    pool.labels["cloud.google.com/gke-nodepool"] = name
    return pool


def compute_class(dice: Dice, name: str, labels: dict[str, str]) -> Pool:
    pool = _start(dice, name, labels, dice.some(GCE, 1, 3))
    priorities = [{"machineType": each.name, "location": {"zones": pool.zones}} for each in pool.machines]
    config = {"nodeLabels": dict(pool.labels), "taints": pool.taints[1:]}
    pool.objects = [{"apiVersion": "cloud.google.com/v1", "kind": "ComputeClass", "metadata": {"name": name},
                     "spec": {"priorities": priorities, "nodePoolConfig": config,
                              "nodePoolAutoCreation": {"enabled": True}}}]
    pool.gpu_label, pool.labels[CLASS] = GKE_GPU, name
    pool.taints.append(taint(CLASS, name))
    return pool


def auto_provisioning(dice: Dice, _name: str, labels: dict[str, str]) -> Pool:
    """It gives a node the labels that the pod selects and tolerates, as taints too."""
    gpu, most = dice.choice(GCE).gpu, dice.randint(2, 24)
    limits = [{"resourceType": "cpu", "maximum": "1000"}, {"resourceType": "memory", "maximum": "10000"},
              {"resourceType": gpu, "maximum": str(most)}]
    return Pool("auto-provisioning", [each for each in GCE if each.gpu == gpu], dict(labels),
                [taint(GPU, "present"), *(taint(*label) for label in labels.items())], ZONES, GKE_GPU, {GPU: most},
                cloud_json={"locations": ZONES, "nodePools": [],
                            "autoscaling": {"enableNodeAutoprovisioning": True, "resourceLimits": limits}})


KINDS = {
    "karpenter": _karpenter("karpenter.k8s.aws", "EC2NodeClass", "instance", EC2),
    "auto-mode": _karpenter("eks.amazonaws.com", "NodeClass", "instance", EC2),
    "azure-karpenter": _karpenter("karpenter.azure.com", "AKSNodeClass", "sku", AZURE),
    "eks-group": eks_group,
    "aks-pool": aks_pool,
    "gke-pool": gke_pool,
    "compute-class": compute_class,
    "auto-provisioning": auto_provisioning,
}
