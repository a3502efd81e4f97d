"""One scenario's nodes, flavors, cohorts and queues. All their names start with the scenario's."""

import random

from control_plane import Object

from .controller import API

GPU = "nvidia.com/gpu"
POOLS = {"a": 8, "b": 4, "c": 2}
TIERS = {"a": "fast", "b": "fast", "c": "slow"}
AMOUNTS = {GPU: [0, 2, 4, 4, 6, 8, 8, 12], "cpu": ["6500m", 12, 64, 64, 64, 64], "pods": [2, 4, 20, 20],
           "memory": ["8Gi", "64Gi", "256Gi", "256Gi"]}


def item(api_version: str, kind: str, name: str, namespace: str | None = None, **fields) -> Object:
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {}) | fields.pop("metadata", {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def taint(key: str, value: str, effect: str = "NoSchedule") -> Object:
    return {"key": key, "value": value, "effect": effect}


class Site:
    """With `is_pinned` each GPU flavor selects one pool, so that the order of binding cannot matter."""

    def __init__(self, name: str, rng: random.Random, is_pinned: bool, local_queue: str) -> None:
        self.name, self.rng = name, rng
        self.objects = [item("v1", "Namespace", name, metadata={"labels": {"team": "ml"}})]
        self.local_queues: list[str] = []
        self._tainted = [pool for pool in POOLS if self.chance(0.2)]
        self._add_nodes()
        self._groups = self._add_flavors(is_pinned)
        cohorts = self._add_cohorts()
        for number in range(rng.randint(2, 4) if cohorts else 1):
            self._add_queue(number, cohorts, local_queue)
        self._add_policies()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def _add_nodes(self) -> None:
        for pool, gpus in POOLS.items():
            for number in range(self.rng.choice([1, 2, 3, 4])):
                room = {"cpu": "500", "memory": "2000Gi", "pods": "110", GPU: str(gpus)}
                self.objects.append(item(
                    "v1", "Node", f"{self.name}-{pool}{number}",
                    metadata={"labels": {"scenario": self.name, "pool": pool, "tier": TIERS[pool]}},
                    spec={"taints": [taint("dedicated", pool)] * (pool in self._tainted)},
                    status={"capacity": room, "allocatable": room}))

    def _add_flavor(self, word: str, spec: Object) -> str:
        self.objects.append(item(API, "ResourceFlavor", f"{self.name}-{word}", spec=spec))
        return f"{self.name}-{word}"

    def _gpu_flavor(self, pool: str, is_pinned: bool, has_tiers: bool) -> Object:
        labels = {"pool": "none" if self.chance(0.04) else pool} | ({"tier": TIERS[pool]} if has_tiers else {})
        spec = {"nodeLabels": labels if is_pinned or self.chance(0.9) else {}, "tolerations": []}
        if pool in self._tainted and self.chance(0.75):
            spec["tolerations"].append(taint("dedicated", pool) | {"operator": "Equal"})
        if self.chance(0.2):
            effect = self.rng.choice(["NoSchedule", "NoExecute", "PreferNoSchedule"])
            spec["nodeTaints"] = [taint("spot", "yes", effect)]
            spec["tolerations"] += [{"key": "spot", "operator": "Exists"}] * self.chance(0.3)
        return spec

    def _add_flavors(self, is_pinned: bool) -> list[tuple[list[str], list[str]]]:
        """The resource groups, as covered resources and flavors."""
        has_tiers = self.chance(0.4)
        flavors = [self._add_flavor(pool, self._gpu_flavor(pool, is_pinned, has_tiers))
                   for pool in self.rng.sample(list(POOLS), self.rng.choice([1, 2, 3, 3]))]
        plain = ["cpu"] + ["memory"] * self.chance(0.97) + ["pods"] * self.chance(0.15)
        if self.chance(0.7):
            return [([*plain, GPU], flavors)]
        return [(plain, [self._add_flavor(f"cpu{n}", {}) for n in range(self.rng.randint(1, 2))]), ([GPU], flavors)]

    def _quota(self, resource: str, has_parent: bool) -> Object:
        quota = {"name": resource, "nominalQuota": self.rng.choice(AMOUNTS[resource])}
        if has_parent and self.chance(0.4 if resource == GPU else 0.1):
            quota["borrowingLimit"] = self.rng.choice(AMOUNTS[resource])
        if has_parent and resource == GPU and self.chance(0.35):
            quota["lendingLimit"] = self.rng.randint(0, quota["nominalQuota"])
        return quota

    def _resource_groups(self, has_parent: bool) -> list[Object]:
        groups = []
        for covered, flavors in self._groups:
            listed = self.rng.sample(flavors, len(flavors) if self.chance(0.8) else self.rng.randint(1, len(flavors)))
            groups.append({"coveredResources": covered, "flavors": [
                {"name": name, "resources": [self._quota(each, has_parent) for each in covered]} for name in listed]})
        return groups

    def _add_cohorts(self) -> list[str]:
        names = [f"{self.name}-cohort{number}" for number in range(self.rng.choice([0, 1, 1, 2, 3]))]
        has_cycle = len(names) > 1 and self.chance(0.02)
        for number, name in enumerate(names):
            parent = self.rng.choice(names[:number]) if number else names[1] if has_cycle else None
            if parent or self.chance(0.5):
                spec = {"parentName": parent} if parent else {}
                if self.chance(0.5):
                    spec["resourceGroups"] = self._resource_groups(bool(parent))
                self.objects.append(item(API, "Cohort", name, spec=spec))
        return names

    def _add_queue(self, number: int, cohorts: list[str], local_queue: str) -> None:
        """The first is the subject's, and may have a fault."""
        name = f"{self.name}-queue{number}"
        spec = {"namespaceSelector": {}, "resourceGroups": self._resource_groups(bool(cohorts))}
        local = {"clusterQueue": name}
        if cohorts:
            spec["cohortName"] = self.rng.choice(cohorts)
        if self.chance(0.45):
            spec["flavorFungibility"] = {"whenCanBorrow": "TryNextFlavor"}
        if self.chance(0.1):
            spec["queueingStrategy"] = "StrictFIFO"
        if self.chance(0.1):
            spec["namespaceSelector"] = {"matchLabels": {"team": self.rng.choice(["ml", "ml", "ml", "web"])}}
        fault = self.rng.randrange(150) if number == 0 or self.chance(0.5) else None
        if fault == 0:
            del spec["namespaceSelector"]
        elif fault in (1, 2):
            (spec if fault == 1 else local)["stopPolicy"] = self.rng.choice(["Hold", "HoldAndDrain"])
        elif fault == 3:
            local["clusterQueue"] += "x"
        elif fault == 4:
            flavors = spec["resourceGroups"][-1]["flavors"]
            flavors.append(flavors[0] | {"name": f"{self.name}-absent"})
        self.local_queues.append(f"other{number}" if number else local_queue)
        self.objects += [item(API, "ClusterQueue", name, spec=spec),
                         item(API, "LocalQueue", self.local_queues[-1], self.name, spec=local)]

    def _add_policies(self) -> None:
        if self.chance(0.15):
            defaults = {"type": "Container", "defaultRequest": {"cpu": self.rng.choice(["250m", "1", "3"])}}
            self.objects.append(item("v1", "LimitRange", "defaults", self.name, spec={"limits": [defaults]}))
        self.objects += [item("node.k8s.io/v1", "RuntimeClass", f"{self.name}-runtime", handler="runc",
                              overhead={"podFixed": {"cpu": "1500m"}}),
                         item(API, "WorkloadPriorityClass", f"{self.name}-high", value=10)]
