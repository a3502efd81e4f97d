"""gpuspec judges random workloads from a snapshot, and then the real scheduler decides.

GPUSPEC_SCENARIOS is how many (default 400: three of device plugins for each of DRA), GPUSPEC_SEED which.
"""

import json
import math
import os
import sys
import tempfile
import time
import unittest
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import control_plane
from control_plane import DRA, ControlPlane, Object
from scenarios import device_plugin, dra
from scenarios.scenario import (APPLICANT_LABEL, NAMESPACE, TENANT_LABEL, Dice, Scenario, labelled, make,
                                namespaced)

SCENARIOS = int(os.environ.get("GPUSPEC_SCENARIOS", "400"))
SEED = os.environ.get("GPUSPEC_SEED", "1")
ROUND_SIZE = 400
# A refusal can pass, as when another replica's claim is being allocated. Seconds to wait for more pods.
PATIENCE = 20
TIMEOUT = 600


def generate(index: int, suffix: str = "") -> Scenario:
    family, generator = ("dra", dra.generate) if index % 4 == 3 else ("plugin", device_plugin.generate)
    return generator(Dice(f"{SEED}/{index}"), f"{family}-{index}{suffix}")


def emptied(index: int) -> Scenario:
    """The same nodes with nothing on them, and one replica: what tells `busy` from `never`."""
    return replace(generate(index, "-emptied"), residents=[], tenants=[], kind="Pod", replicas=1)


def is_empty(scenario: Scenario) -> bool:
    return not scenario.residents and not scenario.tenants


def as_list(items: list[Object]) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


def bound_nodes(pods: list[Object]) -> list[str]:
    return [pod["spec"]["nodeName"] for pod in pods if "nodeName" in pod["spec"]]


def agrees(scenario: Scenario, row: Object, bound: list[str]) -> bool:
    """Whether the verdict, the count of replicas and the named nodes are what the scheduler made of it."""
    if bound:
        verdicts = ["fits" if len(bound) == scenario.replicas else "busy"]
    else:
        verdicts = ["never"] if is_empty(scenario) else ["busy", "never"]
    # Where a replica is left over, each named node has got one, unless the nodes compete for something.
    compete = any("nodeSelector" in each["spec"] for each in scenario.slices) or \
        any(each["kind"] == "ResourceClaim" for each in scenario.claims)
    may_skip_nodes = len(bound) == scenario.replicas or (bound and compete)
    return (row["verdict"] in verdicts
            and (row["replicas"], row["placed"]) == (scenario.replicas, len(bound))
            and (set(bound) <= set(row["nodes"]) if may_skip_nodes else set(bound) == set(row["nodes"])))


class Round:
    """Many scenarios side by side in a new control plane, which starts faster than a full one is emptied."""

    def __init__(self, plane: ControlPlane, number: int) -> None:
        self.plane = plane
        self.number = number
        indices = range(SCENARIOS)[number * ROUND_SIZE:][:ROUND_SIZE]
        self.scenarios = {index: generate(index) for index in indices}
        self.rows: dict[str, Object] = {}
        self.disagreements: list[str] = []
        self.snapshot = ""
        self.manifests = as_list(
            [item for each in self.scenarios.values() for item in [*each.claims, each.workload()]])

    def play(self) -> None:
        admits_admins = {"resource.kubernetes.io/admin-access": "true"}
        self.plane.create(labelled(make("v1", "Namespace", NAMESPACE), admits_admins))
        self.plane.create_all(device_plugin.FIXTURES + dra.FIXTURES)
        self._build(list(self.scenarios.values()), "first")
        self._ask_gpuspec()

        twins = {each.name: emptied(index) for index, each in self.scenarios.items()
                 if self.rows[each.name]["placed"] == 0 and not is_empty(each) and not each.joins_tenant}
        self._build(list(twins.values()), "second")
        expected = {name: row["placed"] for name, row in self.rows.items()}
        expected |= {twin.name: int(self.rows[name]["verdict"] == "busy") for name, twin in twins.items()}
        pods = self._schedule([*self.scenarios.values(), *twins.values()], expected)

        for each in self.scenarios.values():
            twin = twins.get(each.name)
            if not agrees(each, self.rows[each.name], bound_nodes(pods[each.name])):
                self._disagree(each, "the scheduler", pods[each.name])
            elif twin and len(bound_nodes(pods[twin.name])) != expected[twin.name]:
                self._disagree(each, "the scheduler, on empty nodes", pods[twin.name])

    def save(self) -> Path:
        """Keeps gpuspec's inputs, for a look at what went wrong."""
        directory = Path(tempfile.mkdtemp(prefix="gpuspec-differential-"))
        (directory / "disagreements.txt").write_text("\n".join(self.disagreements))
        (directory / "snapshot.json").write_text(self.snapshot)
        (directory / "workloads.json").write_text(self.manifests)
        return directory

    def _build(self, scenarios: list[Scenario], stage: str) -> None:
        plane = self.plane
        plane.create_all(item for each in scenarios for item in each.nodes + each.slices + each.residents)
        plane.in_parallel(
            lambda pod: plane.request("PATCH", f"{control_plane.object_path(pod)}/status",
                                      {"status": pod["status"]}),
            (pod for each in scenarios for pod in each.residents if "status" in pod))
        self._let_scheduler_catch_up(stage)
        tenants = [item for each in scenarios for item in each.tenants]
        plane.create_all(item for item in tenants if item["kind"] != "Pod")
        pods = plane.create_all(item for item in tenants if item["kind"] == "Pod")
        plane.wait_for_pods(len(pods), TENANT_LABEL, TIMEOUT)

    def _let_scheduler_catch_up(self, name: str) -> None:
        """It sees each kind's changes in order. To bind this pod it must see the newest of every kind."""
        marker = Scenario(name)
        node = marker.add_node({"pods": "1"}, {}, {})
        driver = f"{name}.example.com"
        dra.add_slice(marker, driver, {"name": node}, [dra.device(name, name, {})], nodeName=node)
        request = {"name": name, "exactly": {"deviceClassName": driver}}
        claim = dra.claim(DRA, name, {"requests": [request]}, False)
        pod = namespaced("v1", "Pod", name, spec=dra.pod_spec([claim]))
        for item in [*marker.nodes, *marker.slices, dra.device_class(name, driver), claim, pod]:
            self.plane.create(item)
        path = control_plane.object_path(pod)
        control_plane.wait_for("the scheduler", lambda: bound_nodes([self.plane.request("GET", path)]))

    def _ask_gpuspec(self) -> None:
        """The first round asks with a snapshot in each version of the DRA API, and the others in one."""
        core = self.plane.get_all("v1", "Node") + self.plane.get_all("v1", "Pod")
        path = self.plane.directory / "snapshot.json"
        versions = dra.API_VERSIONS
        for version in [versions[self.number % len(versions)]] if self.number else versions:
            self.snapshot = as_list(core + [item for kind in ("ResourceSlice", "ResourceClaim", "DeviceClass")
                                            for item in self.plane.get_all(version, kind)])
            path.write_text(self.snapshot)
            done = control_plane.gpuspec("validate", "-", "--cluster", str(path), "-o", "json",
                                         stdin=self.manifests, check=False)
            if done.returncode not in (0, 1):
                raise AssertionError(f"gpuspec exited {done.returncode} on {self.save()}:\n{done.stderr}")
            rows = {row["name"]: row for row in json.loads(done.stdout)["workloads"]}
            self.disagreements += [f"{name}\n  from {version}: {rows[name]}\n  before: {row}"
                                   for name, row in self.rows.items() if rows[name] != row]
            self.rows = rows

    def _schedule(self, scenarios: list[Scenario], expected: dict[str, int]) -> dict[str, list[Object]]:
        """Creates the workloads, and returns each scenario's pods once the scheduler has had its say."""
        self.plane.create_all(claim for each in scenarios for claim in each.claims)
        self.plane.create_all(each.workload() for each in scenarios)
        deadline = None
        while True:
            pods = defaultdict(list)
            for pod in self.plane.wait_for_pods(sum(each.replicas for each in scenarios), APPLICANT_LABEL,
                                                TIMEOUT):
                pods[pod["metadata"]["labels"][APPLICANT_LABEL]].append(pod)
            deadline = deadline or time.monotonic() + PATIENCE
            if time.monotonic() > deadline or all(len(bound_nodes(pods[name])) >= least
                                                  for name, least in expected.items()):
                return pods
            time.sleep(2)

    def _disagree(self, scenario: Scenario, judge: str, pods: list[Object]) -> None:
        row = {key: self.rows[scenario.name][key] for key in ("verdict", "placed", "nodes", "reason")}
        outcomes = [pod["spec"].get("nodeName") or control_plane.refusal(pod) for pod in pods]
        self.disagreements.append(f"{scenario.name}\n  gpuspec: {row}\n  {judge}: {outcomes}")


class DifferentialTest(unittest.TestCase):
    def test_verdicts_agree_with_the_scheduler(self):
        verdicts = defaultdict(Counter)
        for number in range(math.ceil(SCENARIOS / ROUND_SIZE)):
            plane = control_plane.start()
            try:
                played = Round(plane, number)
                played.play()
            finally:
                plane.stop()
            for name, row in played.rows.items():
                verdicts[name.partition("-")[0]][row["verdict"]] += 1
            print(f"round {number}: {len(played.disagreements)} disagreements", file=sys.stderr)
            with self.subTest(seed=SEED, round=number):
                if played.disagreements:
                    self.fail("\n".join([f"inputs are in {played.save()}", *played.disagreements]))

        for family, counts in sorted(verdicts.items()):
            print(f"seed {SEED}, {family}: {dict(sorted(counts.items()))}", file=sys.stderr)
            for verdict in ("fits", "busy", "never"):
                with self.subTest(family=family, verdict=verdict):
                    self.assertGreater(counts[verdict], counts.total() / 10, "too rare to prove much")
