"""What the cluster made of a workload, and which of gpuspec's answers that allows."""

from dataclasses import dataclass, field

from control_plane import Object
from scenarios.scenario import Scenario


@dataclass
class Outcome:
    admitted: int = 0
    # The node of each pod that got one.
    bound: list[str] = field(default_factory=list)
    # How many pods the scheduler began to evict others for.
    nominated: int = 0
    # Why the API server refused a pod, and why the scheduler did.
    denials: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)

    def stages(self) -> set[str]:
        return {stage for stage, reasons in (("admission", self.denials), ("scheduler", self.refusals)) if reasons}


def needed(scenario: Scenario) -> int:
    """The fewest pods that are of any use."""
    return scenario.replicas if scenario.is_gang else 1


def verdicts(scenario: Scenario, now: Outcome, emptied: Outcome | None) -> set[str]:
    """One verdict, unless it takes an emptied cluster to tell and there is none."""
    if len(now.bound) == scenario.replicas:
        return {"fits"}
    if len(now.bound) >= needed(scenario):
        return {"busy"}
    if emptied is None:
        return {"busy", "never"}
    return {"busy" if len(emptied.bound) + emptied.nominated >= needed(scenario) else "never"}


def _afters(scenario: Scenario, verdict: str, now: Outcome) -> list[list[str]]:
    if verdict != "busy" or not now.nominated or (scenario.is_gang and now.denials):
        return [[]]
    # The scheduler preempts for each pod alone, so it does not tell whether one node could take several.
    if scenario.is_gang and scenario.replicas - len(now.bound) > 1:
        return [[], ["preemption"]]
    return [["preemption"]]


def _nodes_agree(scenario: Scenario, named: set[str], now: Outcome) -> bool:
    bound = set(now.bound)
    if bound and scenario.is_coupled and scenario.replicas > 1:
        return bool(bound & named)
    # Where a replica is left over, each named node has got one, unless the nodes compete for something.
    if bound and (not now.refusals or scenario.shares_devices()):
        return bound <= named
    return bound == named


def faults(scenario: Scenario, row: Object, now: Outcome, emptied: Outcome | None) -> list[str]:
    """The fields of gpuspec's row that the outcome contradicts."""
    verdict = row["verdict"]
    stages = now.stages() | (emptied.stages() if emptied and verdict == "never" else set())
    has_nodes = row.get("stage") != "admission" and not (scenario.is_gang and verdict == "never")
    checks = {
        "verdict": verdict in verdicts(scenario, now, emptied),
        "replicas": row["replicas"] == scenario.replicas,
        "placed": row["placed"] == (0 if verdict == "never" and scenario.is_gang else len(now.bound)),
        "nodes": not has_nodes or _nodes_agree(scenario, set(row["nodes"]), now),
        "stage": row.get("stage", "absent") in (stages or {None}),
        "after": row.get("after") in _afters(scenario, verdict, now),
    }
    return [name for name, holds in checks.items() if not holds]
