"""A few nodes, what runs on them, and one workload. A label keeps its pods off other scenarios' nodes."""

import copy
import random
from dataclasses import dataclass, field, replace
from typing import Any, Sequence, TypeVar

from control_plane import Object

NAMESPACE = "differential"
SCENARIO_LABEL = "example.com/scenario"
APPLICANT_LABEL = "example.com/applicant"
TENANT_LABEL = "example.com/tenant"
HOSTNAME_LABEL = "kubernetes.io/hostname"
ZONE_LABEL = "topology.kubernetes.io/zone"
ADMITS_ADMINS = {"resource.kubernetes.io/admin-access": "true"}
TOP_PRIORITY = "system-node-critical"
IMAGE = "example.com/app:1"

Item = TypeVar("Item")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def some(self, items: Sequence[Item], least: int, most: int) -> list[Item]:
        return self.sample(items, self.randint(least, min(most, len(items))))


def make(api_version: str, kind: str, name: str, **fields: Any) -> Object:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def namespaced(api_version: str, kind: str, name: str, **fields: Any) -> Object:
    return {**make(api_version, kind, name, **fields), "metadata": {"name": name, "namespace": NAMESPACE}}


def labelled(item: Object, labels: dict[str, str]) -> Object:
    return {**item, "metadata": {**item["metadata"], "labels": labels}}


@dataclass
class Scenario:
    name: str
    nodes: list[Object] = field(default_factory=list)
    slices: list[Object] = field(default_factory=list)
    # Pods that are there from the start, with the status that a kubelet would have given them.
    residents: list[Object] = field(default_factory=list)
    # Pods and claims that the scheduler places before the snapshot, so that it holds real allocations.
    tenants: list[Object] = field(default_factory=list)
    pod_spec: Object = field(default_factory=dict)
    claims: list[Object] = field(default_factory=list)
    kind: str = "Pod"
    replicas: int = 1
    # Whether the workload refers to a tenant's claim, and so makes no sense without the tenants.
    joins_tenant: bool = False
    namespace: str = NAMESPACE
    traits: list[str] = field(default_factory=list)
    pod_labels: dict[str, str] = field(default_factory=dict)
    # Namespaces, classes and volumes, which are made before any pod.
    fixtures: list[Object] = field(default_factory=list)
    # LimitRanges, quotas and Pod Security come after the other pods, which need not obey them.
    policies: list[Object] = field(default_factory=list)
    security_level: str = ""
    # DaemonSet and static pods.
    daemons: list[Object] = field(default_factory=list)
    # Pods without requests that the workload's affinity may want.
    friends: list[Object] = field(default_factory=list)
    # Whether its affinity selects its own pods. The first may then go anywhere, once the friends have left too.
    is_own_friend: bool = False
    # The workload's own pods: they are in the snapshot, and gone when it is created.
    predecessors: list[Object] = field(default_factory=list)
    is_gang: bool = False
    # Whether the API server may refuse the pods.
    is_guarded: bool = False
    # Whether one replica changes which other nodes can take the next.
    is_coupled: bool = False

    def add_node(self, allocatable: dict[str, str], labels: dict[str, str], spec: Object) -> str:
        name = f"{self.name}-n{len(self.nodes)}"
        node = make("v1", "Node", name, spec=spec, status={"allocatable": allocatable})
        self.nodes.append(labelled(node, {**labels, SCENARIO_LABEL: self.name, HOSTNAME_LABEL: name}))
        return name

    def node_names(self) -> list[str]:
        return [node["metadata"]["name"] for node in self.nodes]

    def replicate(self, dice: Dice) -> None:
        self.kind = dice.choice(["Deployment", "Deployment", "Job"])
        self.replicas = dice.choice([2, 2, 3, 4])

    def main(self) -> Object:
        return self.pod_spec["containers"][0]

    def own(self, item: Object) -> Object:
        """The object in the scenario's namespace."""
        return {**item, "metadata": {**item["metadata"], "namespace": self.namespace}}

    def move_to_own_namespace(self) -> None:
        self.namespace = self.name
        self.fixtures.append(labelled(make("v1", "Namespace", self.name), ADMITS_ADMINS))
        for items in (self.residents, self.tenants, self.claims):
            items[:] = map(self.own, items)

    def new_pod(self, node: str, labels: dict[str, str] | None = None, **container: Any) -> Object:
        """A pod on a node, for the caller to add to one of the lists."""
        name = f"{node}-p{len(self.residents + self.daemons + self.friends + self.predecessors)}"
        spec = {"nodeName": node, "containers": [{"name": "main", "image": IMAGE, **container}]}
        return self.own(labelled(make("v1", "Pod", name, spec=spec), labels or {}))

    def label_domains(self, dice: Dice, key: str) -> None:
        """Gives most nodes one of a few values that no other scenario has."""
        for node in self.nodes:
            if dice.chance(0.9):
                node["metadata"]["labels"].setdefault(key, self.domain(dice.choice("aabbc")))

    def domain(self, letter: str) -> str:
        return f"{self.name}-{letter}"

    def shares_devices(self) -> bool:
        """Whether a replica on one node can take what a replica on another would need."""
        return (self.joins_tenant or any("nodeSelector" in each["spec"] for each in self.slices)
                or any(each["kind"] == "ResourceClaim" for each in self.claims))

    def is_own_twin(self) -> bool:
        return not self.residents and not self.tenants and not self.friends

    def emptied(self) -> "Scenario":
        """What tells `busy` from `never`: one replica or the whole gang, and only the pods that stay."""
        friends = [] if self.is_own_friend else self.friends
        twin = copy.deepcopy(replace(self, residents=[], tenants=[], predecessors=[], friends=friends))
        if not twin.is_gang:
            twin.kind, twin.replicas = "Pod", 1
        nodes = dict(zip(twin.node_names(), twin.nodes))
        # A friend is there for its labels only: it takes no room, and is not evicted.
        for friend in twin.friends:
            allocatable = nodes[friend["spec"]["nodeName"]]["status"]["allocatable"]
            allocatable["pods"] = str(int(allocatable["pods"]) + 1)
            friend["spec"]["priorityClassName"] = TOP_PRIORITY
        return twin
