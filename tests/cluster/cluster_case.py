"""The base of tests that put rendered objects before the real scheduler."""

import copy
import itertools
import json
import shlex
import unittest

import control_plane
from control_plane import Object, gpuspec, refusal, wait_for

_serial = itertools.count()


def render(flags: str, stdin: str = "") -> list[Object]:
    root = json.loads(gpuspec("render", "-o", "json", *shlex.split(flags), stdin=stdin).stdout)
    return list(root["items"]) if root["kind"] == "List" else [root]


def node(name: str, labels: dict[str, str], allocatable: dict[str, str], *taints: str) -> Object:
    """A node written by hand. Each taint is KEY=VALUE, with the effect NoSchedule."""
    amounts = {"cpu": "64", "memory": "512Gi", "pods": "110", **allocatable}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
            "spec": {"taints": [dict(zip(("key", "value"), taint.split("=")), effect="NoSchedule")
                                for taint in taints]},
            "status": {"capacity": amounts, "allocatable": amounts}}


def pod(name: str, spec: Object | None = None, **container: object) -> Object:
    """A pod that tolerates every taint."""
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name},
            "spec": {"containers": [{"name": "main", "image": "example.com/app:1", **container}],
                     "tolerations": [{"operator": "Exists"}], **(spec or {})}}


def nodes_of(pods: list[Object]) -> list[str]:
    return sorted(each["spec"]["nodeName"] for each in pods if "nodeName" in each["spec"])


class ClusterCase(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.plane = control_plane.shared()
        self.plane.reset()

    def add_hardware(self, items: list[Object]) -> None:
        """Creates nodes, slices and classes, and waits until the scheduler has seen the last node."""
        ordered = sorted(items, key=lambda item: item["kind"] == "Node")
        for item in ordered:
            if item["kind"] != "DeviceClass" or item["metadata"]["name"] not in self.names_of(item):
                self.plane.create(item)
        term = {"matchFields": [{"key": "metadata.name", "operator": "In",
                                 "values": [ordered[-1]["metadata"]["name"]]}]}
        affinity = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
        self.place([pod("probe", {"affinity": {"nodeAffinity": affinity}})], bound=1)

    def add_pool(self, flags: str, stdin: str = "") -> None:
        slices = render(f"{flags} --kind resource-slice", stdin) if "--allocator dra" in flags else []
        self.add_hardware(slices + render(f"{flags} --kind node", stdin))

    def place(self, items: list[Object], bound: int, pending: int = 0) -> list[Object]:
        """Creates copies of the last item, a pod, and asserts how many bind and how many are refused."""
        *others, original = items
        for item in others:
            if '"opaque"' in json.dumps(item):
                # The server compares these parameters as bytes, so `reset` needs them in kubectl's form.
                self.plane.apply(json.dumps(item))
            elif item["metadata"]["name"] not in self.names_of(item):
                self.plane.create(item)
        batch = f"batch-{next(_serial)}"
        copies = [copy.deepcopy(original) for _ in range(bound + pending)]
        for index, each in enumerate(copies):
            each["metadata"].update(name=f"{batch}-{index}", labels={"batch": batch})
        self.plane.create_all(copies)
        return self.expect(f"batch={batch}", bound, pending)

    def names_of(self, example: Object) -> list[str]:
        items = self.plane.get_all(example["apiVersion"], example["kind"])
        return [item["metadata"]["name"] for item in items]

    def expect(self, selector: str, bound: int, pending: int = 0) -> list[Object]:
        """A refusal can be passing, while the scheduler's caches catch up, so too few bound is no answer."""
        pods: list[Object] = []

        def settled() -> bool:
            pods[:] = self.plane.wait_for_pods(bound + pending, selector)
            return len(nodes_of(pods)) >= bound

        try:
            wait_for(f"{bound} pods to bind", settled, timeout=20)
        except AssertionError as error:
            self.fail(f"{error}; bound to {nodes_of(pods)}; refused: {set(map(refusal, pods)) - {None}}")
        self.assertEqual((len(nodes_of(pods)), len(pods)), (bound, bound + pending), nodes_of(pods))
        return pods

    def remove(self, pods: list[Object]) -> None:
        for each in pods:
            self.plane.request("DELETE", control_plane.object_path(each), control_plane.DELETE_AT_ONCE)

    def devices_of(self, bound_pod: Object) -> list[str]:
        """The names of the devices that the scheduler gave to the pod's claim."""
        [claim] = [each for each in self.plane.get_all(control_plane.DRA, "ResourceClaim")
                   if each["metadata"]["ownerReferences"][0]["uid"] == bound_pod["metadata"]["uid"]]
        return sorted(result["device"] for result in claim["status"]["allocation"]["devices"]["results"])
