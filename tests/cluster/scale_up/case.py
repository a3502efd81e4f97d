"""One random cluster of pools, and a Job for it."""

import json
from collections import Counter
from pathlib import Path

from control_plane import Object, gpuspec
from scale_up.machines import BY_NAME, Machine, allocatable
from scale_up.pools import CLASS, GPU, KINDS, TYPE, ZONE, ZONES, Pool
from scenarios.scenario import HOSTNAME_LABEL, IMAGE, SCENARIO_LABEL, Dice


def _pod(name: str, labels: dict[str, str], spec: Object) -> Object:
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": labels}, "spec": spec}


def _asking(**resources: object) -> Object:
    return {"containers": [{"name": "main", "image": IMAGE, "resources": resources}]}


class Case:
    def __init__(self, seed: str, index: int) -> None:
        dice = Dice(f"{seed} scale-up {index}")
        self.kind = list(KINDS)[index % len(KINDS)]
        self.name = f"{self.kind}-{index}"
        self.own = {SCENARIO_LABEL: self.name}
        count = 1 if self.kind == "auto-provisioning" else dice.randint(1, 3)
        made = [KINDS[self.kind](dice, f"p{number}", self.own) for number in range(count)]
        self.pools = {pool.name: pool for pool in made}
        self.replicas = dice.choice([1, 1, 2, 3, 5, 8])
        self.spreads = count == 1 and dice.chance(0.3)
        self.zones = dice.some(ZONES, 1, 2) if dice.chance(0.3) else ZONES
        self._daemon = _asking(requests={"cpu": dice.choice(["100m", "1"]), "memory": dice.choice(["64Mi", "2Gi"])})
        self._daemon["tolerations"] = [{"operator": "Exists"}]
        self.spec = self._pod_spec(dice, dice.choice(made))
        self._serial = 0
        # Those that exist, each with its pool, and with the pods on them.
        self.live = [(pool, machine) for pool in made for machine in pool.machines[:1]
                     if not self.spreads and pool.limits.get("nodes") != 1 and dice.chance(0.3)]
        self.existing = [item for pool, machine in self.live
                         for item in self._node(pool, machine, pool.zones[0], dice.randint(0, machine.gpus))]

    def _pod_spec(self, dice: Dice, meant: Pool) -> Object:
        requests = {"cpu": dice.choice(["500m", "2", "3", "7"])}
        if dice.chance(0.6):
            requests["memory"] = dice.choice(["4Gi", "13Gi", "28Gi", "50Gi"])
        spec = _asking(requests=requests, limits={GPU: dice.choice([1, 1, 1, 2, 4])})
        tolerated = [SCENARIO_LABEL] + ["example.com/reserved"] * dice.chance(0.6)
        spec["tolerations"] = [{"key": key, "operator": "Exists"} for key in tolerated]
        spec["nodeSelector"] = self.own | {key: value for key, value in meant.labels.items()
                                           if key == CLASS or dice.chance(0.3)}
        expressions = [{"key": ZONE, "operator": "In", "values": self.zones}] * (self.zones != ZONES)
        if meant.machines and dice.chance(0.5):
            machine = dice.choice(meant.machines)
            key, value = (meant.gpu_label, machine.gpu) if meant.gpu_label else (TYPE, machine.name)
            expressions.append({"key": key, "operator": dice.choice(["In", "In", "NotIn"]), "values": [value]})
        required, affinity = "requiredDuringSchedulingIgnoredDuringExecution", {}
        if expressions:
            affinity["nodeAffinity"] = {required: {"nodeSelectorTerms": [{"matchExpressions": expressions}]}}
        if dice.chance(0.2):
            affinity["podAntiAffinity"] = {
                required: [{"topologyKey": HOSTNAME_LABEL, "labelSelector": {"matchLabels": self.own}}]}
        if self.spreads:
            spec["topologySpreadConstraints"] = [{"topologyKey": ZONE, "maxSkew": 1,
                                                  "whenUnsatisfiable": "DoNotSchedule",
                                                  "labelSelector": {"matchLabels": self.own}}]
        return spec | {"affinity": affinity}

    def _node(self, pool: Pool, machine: Machine, zone: str, taken_gpus: int = 0) -> list[Object]:
        """A node, its DaemonSet pod, and a pod that holds some of its GPUs."""
        self._serial += 1
        name = f"{self.name}-n{self._serial}"
        amounts = allocatable(machine)
        capacity = amounts | {"cpu": str(machine.cpus), "memory": f"{int(machine.memory_gib * 1024 * 0.925)}Mi"}
        labels = pool.node_labels(machine, zone) | {HOSTNAME_LABEL: name}
        node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
                "spec": {"taints": pool.taints}, "status": {"capacity": capacity, "allocatable": amounts}}
        daemon = _pod(f"{name}-daemon", {}, self._daemon | {"nodeName": name})
        daemon["metadata"]["ownerReferences"] = [
            {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "daemon", "uid": "0"}]
        tenant = _pod(f"{name}-tenant", {}, _asking(limits={GPU: taken_gpus}) | {"nodeName": name})
        return [node, daemon] + [tenant] * bool(taken_gpus)

    def judge(self, folder: Path) -> Object:
        daemon_set = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "daemon"},
                      "spec": {"template": {"spec": self._daemon}}}
        region = {"apiVersion": "v1", "kind": "Node", "status": {"allocatable": {}},
                  "metadata": {"name": "system", "labels": {"topology.kubernetes.io/region": "r"}}}
        items = [region, daemon_set, *self.existing, *(item for pool in self.pools.values() for item in pool.objects)]
        documents = [{"apiVersion": "v1", "kind": "List", "items": items}]
        flags = []
        for number, document in enumerate(documents + [pool.cloud_json for pool in self.pools.values()]):
            if document is not None:
                path = folder / f"{self.name}-{number}.json"
                path.write_text(json.dumps(document))
                flags += ["--cluster", str(path)]
        template = {"metadata": {"labels": self.own}, "spec": self.spec | {"restartPolicy": "Never"}}
        job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": self.name},
               "spec": {"parallelism": self.replicas, "template": template}}
        done = gpuspec("validate", "-", "-o", "json", *flags, stdin=json.dumps(job), check=False)
        if done.returncode not in (0, 1):
            raise AssertionError(f"{self.name}: {done.stderr}")
        [row] = json.loads(done.stdout)["workloads"]
        return row

    def start(self, new_nodes: list[Object]) -> list[list[Object]]:
        """Each goes to the zone that has the fewest of its pool, among those that the pool and the pod allow."""
        in_zone = Counter((pool.name, pool.zones[0]) for pool, _ in self.live)
        nodes = []
        for entry in new_nodes:
            pool = self.pools[entry["pool"]]
            for _ in range(entry["count"]):
                zone = min((each for each in pool.zones if each in self.zones), key=lambda z: in_zone[pool.name, z])
                in_zone[pool.name, zone] += 1
                nodes.append(self._node(pool, BY_NAME[entry["machine"]], zone))
        return nodes

    def breaches(self, new_nodes: list[Object]) -> list[str]:
        """Where the pools could not start those nodes."""
        faults = []
        for name in {entry["pool"] for entry in new_nodes}:
            pool = self.pools[name]
            started = [BY_NAME[entry["machine"]] for entry in new_nodes if entry["pool"] == name
                       for _ in range(entry["count"])]
            machines = started + [machine for own, machine in self.live if own is pool]
            used = {"nodes": len(machines), "cpu": sum(each.cpus for each in machines),
                    GPU: sum(each.gpus for each in machines)}
            faults += [f"{name} has no {each.name}" for each in started if each not in pool.machines]
            faults += [f"{name} is over its limit of {key}" for key, most in pool.limits.items() if used[key] > most]
        return faults

    def needs_last_node(self, new_nodes: list[Object]) -> bool:
        """Whether the others alone must be too few."""
        last = self.pools[new_nodes[-1]["pool"]]
        is_exact = last.is_exact or "memory" not in self.spec["containers"][0]["resources"]["requests"]
        return is_exact and not self.spreads and [entry["pool"] for entry in new_nodes].count(last.name) == 1

    def pods(self) -> list[Object]:
        """With the toleration that GKE adds for a ComputeClass."""
        added = [{"key": CLASS, "value": value} for key, value in self.spec["nodeSelector"].items() if key == CLASS]
        spec = self.spec | {"tolerations": self.spec["tolerations"] + added}
        return [_pod(f"{self.name}-{index}", self.own, spec) for index in range(self.replicas)]
