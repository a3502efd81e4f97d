"""A site, the jobs that already hold its quota, and the subject: the objects that gpuspec judges."""

import random

from control_plane import Object

from .controller import CUSTOM_KINDS
from .site import GPU, POOLS, Site, item

KUEUE = "kueue.x-k8s.io/"
KINDS = ["Job"] * 6 + ["Deployment"] * 3 + ["JobSet"] * 3 + ["StatefulSet", "Pod", "PodGroup", *CUSTOM_KINDS]


class Scenario:
    def __init__(self, seed: str, number: int) -> None:
        self.name = f"s{number:05}"
        self.rng = rng = random.Random(f"{seed}/{number}")
        self.kind = rng.choice(KINDS)
        self._is_single = self.kind in ("Job", "StatefulSet", "Pod")
        uses_default = self.kind not in CUSTOM_KINDS and rng.random() < 0.08
        self.site = Site(self.name, rng, not self._is_single, "default" if uses_default else "training")
        self.chance = self.site.chance
        self.background = [self._background_job(number) for number in range(rng.choice([0, 2, 3, 4, 5, 6]))]
        # One size for all, so that the scheduler's choice of nodes cannot matter.
        self._gpus = rng.choice([1, 1, 1, 2, 2, 2, 4])
        self._labels = {} if uses_default else {f"{KUEUE}queue-name": "trainig" if self.chance(0.02) else "training"}
        if self.chance(0.06):
            self._labels[f"{KUEUE}priority-class"] = f"{self.name}-{rng.choice(['high', 'high', 'absent'])}"
        # The pods that are of use without the others; 0 if only all are.
        self.unit = 0
        self.subject = getattr(self, f"_{self.kind.lower()}")()

    def _pod_spec(self, resources: Object, selector: Object) -> Object:
        return {"nodeSelector": {"scenario": self.name} | selector,
                "containers": [{"name": "main", "image": "example.com/x:1", "resources": resources}]}

    def _background_job(self, number: int) -> Object:
        selector = {"pool": self.rng.choice(list(POOLS))} if self.chance(0.4) else {}
        # Some hold their quota without a node.
        selector |= {"scenario": "none"} if self.chance(0.7) else {}
        spec = self._pod_spec({"requests": {"cpu": "1"}, "limits": {GPU: self.rng.choice([1, 2, 2, 2])}}, selector)
        spec |= {"restartPolicy": "Never", "tolerations": [{"operator": "Exists"}]}
        labels = {f"{KUEUE}queue-name": self.rng.choice(self.site.local_queues), "background": "true"}
        return item("batch/v1", "Job", f"earlier{number}", self.name, metadata={"labels": labels},
                    spec={"parallelism": self.rng.randint(1, 4), "template": {"spec": spec}})

    def _template(self, has_gpus: bool = True, **fields) -> Object:
        rng = self.rng
        resources = {"limits": {GPU: self._gpus} if has_gpus else {GPU: 0} if self.chance(0.3) else {}, "requests": {}}
        for name, amounts in (("cpu", ["500m", "1", "2", "4"]), ("memory", ["1Gi", "4Gi", "3G"])):
            if self.chance(0.8):
                resources[rng.choice(["requests", "requests", "limits"])][name] = rng.choice(amounts)
        if self.chance(0.02):
            resources["requests"]["ephemeral-storage"] = "0" if self.chance(0.5) else "1Gi"
        selector = {"pool": rng.choice(list(POOLS))} if self.chance(0.12) else {}
        selector |= {"tier": rng.choice(["fast", "slow"])} if self.chance(0.04) else {}
        spec = self._pod_spec(resources, selector) | fields
        if self.chance(0.12):
            terms = [{"matchExpressions": [{"key": "pool", "operator": rng.choice(["In", "In", "NotIn"]),
                                            "values": rng.sample(list(POOLS), rng.randint(1, 2))}]}]
            terms += [{"matchExpressions": [{"key": "tier", "operator": "In", "values": ["slow"]}]}] * self.chance(0.3)
            spec["affinity"] = {"nodeAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
        spec["tolerations"] = [{"key": key, "operator": "Exists"} for key in ("spot", "dedicated") if self.chance(0.5)]
        if self.chance(0.08):
            spec["runtimeClassName"] = f"{self.name}-runtime"
        if self.chance(0.08):
            spec["initContainers"] = [{"name": "first", "image": "example.com/x:1",
                                       "resources": {"requests": {"cpu": "3"}}}
                                      | ({"restartPolicy": "Always"} if self.chance(0.5) else {})]
        return {"metadata": {"labels": {"app": "subject"}}, "spec": spec}

    def _object(self, api_version: str, spec: Object, **annotations: str) -> list[Object]:
        metadata = {"labels": self._labels, "annotations": {KUEUE + key: text for key, text in annotations.items()}}
        return [item(api_version, self.kind, "subject", self.name, metadata=metadata, spec=spec)]

    def _count(self) -> int:
        return self.rng.choice([1, 1, 2, 2, 3, 4, 6])

    def _job(self) -> list[Object]:
        count, template = self._count(), self._template(restartPolicy="Never")
        spec = {"parallelism": count, "template": template}
        if count > 1 and self.chance(0.2):
            return self._object("batch/v1", spec, **{"job-min-parallelism": str(self.rng.randint(1, count - 1))})
        if self.chance(0.08):
            template["metadata"]["labels"] |= self._labels
            self._labels = {}
        return self._object("batch/v1", spec | ({"completions": self._count()} if self.chance(0.3) else {}))

    def _replicated(self) -> Object:
        return {"replicas": self._count(), "selector": {"matchLabels": {"app": "subject"}},
                "template": self._template()}

    def _deployment(self) -> list[Object]:
        self.unit = 1
        return self._object("apps/v1", self._replicated())

    def _statefulset(self) -> list[Object]:
        return self._object("apps/v1", self._replicated() | {"podManagementPolicy": "Parallel"})

    def _pod(self) -> list[Object]:
        return self._object("v1", self._template()["spec"])

    def _podgroup(self) -> list[Object]:
        specs = [spec for _ in range(self.rng.randint(1, 2))
                 for spec in [self._template(restartPolicy="Never")["spec"]] * self.rng.randint(1, 3)]
        metadata = {"labels": self._labels | {f"{KUEUE}pod-group-name": "subject"},
                    "annotations": {f"{KUEUE}pod-group-total-count": str(len(specs))}}
        return [item("v1", "Pod", f"subject{number}", self.name, metadata=metadata, spec=spec)
                for number, spec in enumerate(specs)]

    def _jobset(self) -> list[Object]:
        jobs = [{"name": f"part{number}", "replicas": self.rng.randint(1, 2), "template": {"spec": {
            "parallelism": self.rng.randint(1, 2), "template": self._template(not number or self.chance(0.8))}}}
            for number in range(self.rng.randint(2, 3))]
        return self._object(CUSTOM_KINDS[self.kind], {"replicatedJobs": jobs})

    def _leaderworkerset(self) -> list[Object]:
        self.unit = self.rng.randint(2, 3)
        group = {"size": self.unit, "workerTemplate": self._template()}
        group |= {"leaderTemplate": self._template()} if self.chance(0.6) else {}
        # Of several groups, the real scheduler may bind a part of each.
        return self._object(CUSTOM_KINDS[self.kind], {"replicas": 1, "leaderWorkerTemplate": group})

    def _pytorchjob(self) -> list[Object]:
        roles = {"Worker": {"replicas": self.rng.randint(1, 3), "template": self._template()},
                 "Master": {"template": self._template()}}
        return self._object(CUSTOM_KINDS[self.kind], {"pytorchReplicaSpecs": roles})

    def _ray(self) -> Object:
        group = {"groupName": "workers", "replicas": self.rng.randint(1, 2), "numOfHosts": self.rng.randint(1, 2),
                 "template": self._template()}
        return {"headGroupSpec": {"template": self._template(False)}, "workerGroupSpecs": [group]}

    def _raycluster(self) -> list[Object]:
        return self._object(CUSTOM_KINDS[self.kind], self._ray() | {"enableInTreeAutoscaling": self.chance(0.1)})

    def _rayjob(self) -> list[Object]:
        return self._object(CUSTOM_KINDS[self.kind], {
            "submissionMode": self.rng.choice(["K8sJobMode", "SidecarMode", "HTTPMode"]),
            "shutdownAfterJobFinishes": self.chance(0.9), "rayClusterSpec": self._ray()})
