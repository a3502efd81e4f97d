"""Many scenarios side by side in a new control plane, which starts faster than a full one is emptied."""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, Sequence

import control_plane
from control_plane import DRA, SNAPSHOT_KINDS, ControlPlane, Object
from differential import outcome
from differential.builder import CONTROLLERS, Builder
from differential.trial import Trial
from scenarios import admission, families, workloads
from scenarios.scenario import Scenario
from server_version import DRA_VERSIONS, MINOR


class Platform(NamedTuple):
    """Whether the API server tolerates devices' taints for a pod, and how gpuspec is to know."""
    adds_tolerations: bool
    node_label: str = ""
    flag: str = ""


PLATFORMS = [
    Platform(False),
    Platform(True, node_label="eks.amazonaws.com/nodegroup"),
    Platform(False, node_label="cloud.google.com/gke-nodepool", flag="generic"),
    Platform(True, flag="eks"),
    Platform(False),
    Platform(True, node_label="cloud.google.com/gke-nodepool"),
    Platform(False),
    Platform(True, node_label="kubernetes.azure.com/agentpool"),
]


def _as_list(items: list[Object]) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


class Round:
    def __init__(self, seed: str, number: int, indices: Sequence[int]) -> None:
        self.scenarios = {index: families.generate(seed, index) for index in indices}
        self.disagreements: list[str] = []
        # What the cluster decided, where that is one verdict.
        self.verdicts: dict[str, str] = {}
        # The owners of Pending pods for which `--pending` has named an obstacle.
        self.explained = 0
        self._seed = seed
        self._number = number
        self._platform = PLATFORMS[number % len(PLATFORMS)]
        self._flags = [f"--kube-version=1.{MINOR}", *[f"--platform={self._platform.flag}"] * bool(self._platform.flag)]
        self._rows: dict[str, Object] = {}
        self._snapshot = ""
        self._manifests = _as_list(
            [item for each in self.scenarios.values() for item in [*each.claims, workloads.manifest(each)]])

    def play(self) -> None:
        plane = control_plane.start(CONTROLLERS, ["ExtendedResourceToleration"] * self._platform.adds_tolerations)
        try:
            self._play(plane)
        finally:
            plane.stop()

    def save(self) -> Path:
        """Keeps gpuspec's inputs, for a look at what went wrong."""
        directory = Path(tempfile.mkdtemp(prefix="gpuspec-differential-"))
        command = f"gpuspec validate workloads.json --cluster snapshot.json -o json {' '.join(self._flags)}"
        (directory / "disagreements.txt").write_text("\n".join([command, *self.disagreements, ""]))
        (directory / "snapshot.json").write_text(self._snapshot)
        (directory / "workloads.json").write_text(self._manifests)
        scenarios = {each.name: asdict(each) for each in self.scenarios.values()}
        (directory / "scenarios.json").write_text(json.dumps(scenarios))
        return directory

    def _play(self, plane: ControlPlane) -> None:
        scenarios, label = list(self.scenarios.values()), self._platform.node_label
        if self._number % 3 == 1:
            plane.create(admission.DEFAULT_PRIORITY)
        builder = Builder(plane, {label: "pool"} if label else {})
        builder.build(scenarios)
        self._ask_gpuspec(plane)

        twins = {each.name: families.generate(self._seed, index, "-emptied").emptied()
                 for index, each in self.scenarios.items() if self._needs_twin(each)}
        builder.remove_predecessors(scenarios)
        builder.build(list(twins.values()))
        hopes = {name: row["placed"] for name, row in self._rows.items()}
        hopes |= {twin.name: twin.replicas * (self._rows[name]["verdict"] == "busy") for name, twin in twins.items()}
        outcomes = Trial(plane).run([*scenarios, *twins.values()], hopes)

        for each in scenarios:
            now = outcomes[each.name]
            emptied = outcomes[twins[each.name].name] if each.name in twins else now if each.is_own_twin() else None
            self._compare(each, now, emptied)
        self._ask_why_pods_wait(plane)

    def _ask_why_pods_wait(self, plane: ControlPlane) -> None:
        """`--pending` must find an obstacle for each pod that the scheduler has refused."""
        done = control_plane.gpuspec("validate", "--pending", "--live", f"--kubeconfig={plane.kubeconfig}", "-o",
                                     "json", "--request-timeout=120", *self._flags, check=False, home=plane.directory)
        if done.returncode not in (0, 1):
            raise AssertionError(f"--pending exited {done.returncode}:\n{done.stderr}")
        rows = json.loads(done.stdout)["workloads"]
        self.explained = sum(row["verdict"] in ("busy", "never") for row in rows)
        # It says `fits` only of a pod that the scheduler has not refused, as while its volume is being bound.
        self.disagreements += [f"--pending: {row}" for row in rows
                               if row["verdict"] == "unknown" and "on a scheduling gate;" not in row["reason"]]

    def _needs_twin(self, scenario: Scenario) -> bool:
        """If gpuspec is wrong about this, it is wrong about `placed` too."""
        is_short = self._rows[scenario.name]["placed"] < outcome.needed(scenario)
        return is_short and not scenario.is_own_twin() and not scenario.joins_tenant

    def _compare(self, scenario: Scenario, now: outcome.Outcome, emptied: outcome.Outcome | None) -> None:
        row, verdicts = self._rows[scenario.name], sorted(outcome.verdicts(scenario, now, emptied))
        if len(verdicts) == 1:
            self.verdicts[scenario.name] = verdicts[0]
        if faults := outcome.faults(scenario, row, now, emptied):
            said = {key: row.get(key) for key in ("verdict", "replicas", "placed", "nodes", "stage", "after", "reason")}
            self.disagreements.append(
                f"{scenario.name} ({' '.join([scenario.kind, *scenario.traits])}): wrong {', '.join(faults)}\n"
                f"  gpuspec: {said}\n  cluster: {' or '.join(verdicts)}, {now}"
                + (f"\n  emptied: {emptied}" if emptied and emptied is not now else ""))

    def _ask_gpuspec(self, plane: ControlPlane) -> None:
        """The first round asks with a snapshot in each version of the DRA API, and the others in one."""
        core = [item for version, kind in SNAPSHOT_KINDS if version != DRA for item in plane.get_all(version, kind)]
        path = plane.directory / "snapshot.json"
        for version in [DRA_VERSIONS[self._number % len(DRA_VERSIONS)]] if self._number else DRA_VERSIONS:
            self._snapshot = _as_list(core + [item for usual, kind in SNAPSHOT_KINDS if usual == DRA
                                              for item in plane.get_all(version, kind)])
            path.write_text(self._snapshot)
            done = control_plane.gpuspec("validate", "-", "--cluster", str(path), "-o", "json", *self._flags,
                                         stdin=self._manifests, check=False)
            if done.returncode not in (0, 1):
                raise AssertionError(f"gpuspec exited {done.returncode} on {self.save()}:\n{done.stderr}")
            rows = {row["name"]: row for row in json.loads(done.stdout)["workloads"]}
            if missing := [each.name for each in self.scenarios.values() if each.name not in rows]:
                raise AssertionError(f"gpuspec gave no verdict on {missing} in {self.save()}")
            self.disagreements += [f"{name}\n  from {version}: {rows[name]}\n  before: {row}"
                                   for name, row in self._rows.items() if rows[name] != row]
            self._rows = rows
        path.write_text(control_plane.gpuspec("render", "--kind", "snapshot", "--cluster", str(path)).stdout)
        if done.stdout != control_plane.gpuspec("validate", "-", "--cluster", str(path), "-o", "json", *self._flags,
                                                stdin=self._manifests, check=False).stdout:
            self.disagreements.append("the trimmed snapshot gives another report")
