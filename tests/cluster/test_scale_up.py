"""No autoscaler runs here. The test starts the nodes that gpuspec names, and the real scheduler decides.

GPUSPEC_SCENARIOS is how many clusters, and GPUSPEC_SEED which.
"""

import contextlib
import os
import sys
import unittest
from collections import Counter

import control_plane
from control_plane import ControlPlane, Object, refusal, wait_for
from scale_up.case import Case
from scale_up.pools import KINDS
from scenarios.scenario import SCENARIO_LABEL

SCENARIOS = int(os.environ.get("GPUSPEC_SCENARIOS", "400"))
SEED = os.environ.get("GPUSPEC_SEED", "1")
# Clusters on one control plane. The scheduler looks at every node for every pod, so more are slower.
ROUND = 400


def add_nodes(plane: ControlPlane, items: list[Object]) -> None:
    """The pods come first, so that the scheduler never sees a node without them."""
    plane.create_all(item for item in items if item["kind"] == "Pod")
    plane.create_all(item for item in items if item["kind"] == "Node")


def unbound(plane: ControlPlane) -> dict[str, str | None]:
    """The cases that have a pod without a node, with the scheduler's reason."""
    return {pod["metadata"]["labels"][SCENARIO_LABEL]: refusal(pod)
            for pod in plane.get_all("v1", "Pod", selector=SCENARIO_LABEL) if "nodeName" not in pod["spec"]}


class ScaleUp(unittest.TestCase):
    maxDiff = None

    def test_the_new_nodes_take_every_replica_and_one_fewer_does_not(self) -> None:
        tally: Counter[str] = Counter()
        for first in range(0, SCENARIOS, ROUND):
            plane = control_plane.start(admission_plugins=["ExtendedResourceToleration"])
            try:
                tally += self.play(plane, [Case(SEED, index) for index in range(SCENARIOS)[first:first + ROUND]])
            finally:
                plane.stop()
        print(f"seed {SEED}: {dict(sorted(tally.items()))}", file=sys.stderr)
        for kind in KINDS:
            self.assertGreaterEqual(tally[kind], SCENARIOS // len(KINDS) // 8, f"{kind}: too rare to prove much")

    def play(self, plane: ControlPlane, cases: list[Case]) -> Counter[str]:
        """Counts the scale-ups of each kind of pool, and their totals."""
        rows = plane.in_parallel(lambda case: case.judge(plane.directory), cases)
        growing = {case: row["newNodes"] for case, row in zip(cases, rows) if row["newNodes"]}
        self.assertEqual([], [(case.name, faults) for case, new in growing.items() if (faults := case.breaches(new))])

        first: list[Object] = []
        held_back: dict[str, list[Object]] = {}
        for case, new_nodes in growing.items():
            nodes = case.start(new_nodes)
            if case.needs_last_node(new_nodes):
                held_back[case.name] = nodes.pop()
            first += [*case.existing, *(item for node in nodes for item in node)]
        add_nodes(plane, first)
        pods = plane.create_all(pod for case in growing for pod in case.pods())
        plane.wait_for_pods(len(pods), SCENARIO_LABEL)
        with contextlib.suppress(AssertionError):
            wait_for("the pods that have their nodes", lambda: unbound(plane).keys() <= held_back.keys(), 30)
        self.assertEqual(set(), held_back.keys() - unbound(plane).keys(), "these need fewer nodes")

        add_nodes(plane, [item for node in held_back.values() for item in node])
        with contextlib.suppress(AssertionError):
            wait_for("every pod", lambda: not unbound(plane), 60)
        self.assertEqual({}, unbound(plane))

        totals = {"scale-ups": len(growing), "pods": len(pods), "also one node short": len(held_back)}
        return Counter(case.kind for case in growing) + Counter(totals)
