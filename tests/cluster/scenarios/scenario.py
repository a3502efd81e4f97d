"""A few nodes, what runs on them, and one workload. A label keeps its pods off other scenarios' nodes."""

import random
from dataclasses import dataclass, field
from typing import Any, Sequence, TypeVar

from control_plane import Object

NAMESPACE = "differential"
SCENARIO_LABEL = "example.com/scenario"
APPLICANT_LABEL = "example.com/applicant"
TENANT_LABEL = "example.com/tenant"
HOSTNAME_LABEL = "kubernetes.io/hostname"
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

    def workload(self) -> Object:
        labels = {APPLICANT_LABEL: self.name}
        selector = {**self.pod_spec.get("nodeSelector", {}), SCENARIO_LABEL: self.name}
        pod_spec = {**self.pod_spec, "nodeSelector": selector}
        template = {"metadata": {"labels": labels}, "spec": pod_spec}
        if self.kind == "Deployment":
            spec = {"replicas": self.replicas, "selector": {"matchLabels": labels}, "template": template}
            return namespaced("apps/v1", "Deployment", self.name, spec=spec)
        if self.kind == "Job":
            pod_spec["restartPolicy"] = "Never"
            spec = {"parallelism": self.replicas, "completions": self.replicas + 1, "template": template}
            return namespaced("batch/v1", "Job", self.name, spec=spec)
        return labelled(namespaced("v1", "Pod", self.name, spec=pod_spec), labels)
