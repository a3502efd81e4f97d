"""Submits workloads, and follows their pods until the API server and the scheduler have had their say."""

import threading
import time
from collections import defaultdict
from http import HTTPStatus

from control_plane import ApiError, ControlPlane, Object, refusal, wait_for
from differential.builder import TIMEOUT
from differential.outcome import Outcome
from scenarios import workloads
from scenarios.scenario import APPLICANT_LABEL, Scenario

# A refusal can pass, as when another replica's claim is being allocated. Seconds to wait for more pods.
PATIENCE = 12
# This error depends on the order in which the scheduler happens to read slices, and one order can be rare.
ORDER_ERROR = "claim constraint would not be satisfied"
PATIENCE_WITH_ORDER = 300
DENIED = (HTTPStatus.FORBIDDEN, HTTPStatus.UNPROCESSABLE_ENTITY)
SELECTED_NODE = "volume.kubernetes.io/selected-node"


class Trial:
    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._lock = threading.Lock()
        self._pods: dict[str, dict[str, Object]] = defaultdict(dict)
        self._nominated: dict[str, set[str]] = defaultdict(set)
        # By namespace: the node for which a volume would now be provisioned.
        self._selected: dict[str, str] = {}

    def run(self, scenarios: list[Scenario], hopes: dict[str, int]) -> dict[str, Outcome]:
        """`hopes` says how many of each scenario's pods are worth some patience."""
        for path in (f"pods?watch=true&labelSelector={APPLICANT_LABEL}", "persistentvolumeclaims?watch=true"):
            threading.Thread(target=self._follow, args=[f"/api/v1/{path}&resourceVersion=0"], daemon=True).start()
        submitted = self._plane.in_parallel(self._submit, scenarios)

        def outcomes() -> dict[str, Outcome]:
            self._plane.check_alive()
            with self._lock:
                return {each.name: self._outcome(each, *answer) for each, answer in zip(scenarios, submitted)}

        def undecided() -> list[str]:
            return [name for name, each in outcomes().items() if len(each.bound + each.refusals) < each.admitted]

        def is_worth_waiting(name: str, found: Outcome) -> bool:
            patience = PATIENCE_WITH_ORDER if ORDER_ERROR in str(found.refusals) else PATIENCE
            return (bool(found.refusals) and len(found.bound) + found.nominated < hopes[name]
                    and time.monotonic() < decided + patience)

        def is_patience_over() -> bool:
            found = outcomes()
            return not any(each.claims and is_worth_waiting(each.name, found[each.name]) for each in scenarios)

        try:
            wait_for("the scheduler", lambda: not undecided(), TIMEOUT)
        except AssertionError as error:
            raise AssertionError(f"{error}, which has not decided on {undecided()}") from None
        decided = time.monotonic()
        wait_for("refusals to pass", is_patience_over, PATIENCE_WITH_ORDER + TIMEOUT)
        return outcomes()

    def _submit(self, scenario: Scenario) -> tuple[int, list[str]]:
        """Returns how many pods there will be, and why no more."""
        admitted = 0
        try:
            for claim in scenario.claims:
                self._plane.create(claim)
            if workloads.has_controller(scenario):
                self._plane.create(workloads.manifest(scenario))
                return scenario.replicas, []
            for index in range(scenario.replicas):
                for item in workloads.replica(scenario, index):
                    self._plane.create(item)
                admitted += 1
        except ApiError as error:
            if not scenario.is_guarded or error.status not in DENIED:
                raise
            return admitted, [str(error)]
        return admitted, []

    def _follow(self, path: str) -> None:
        for item in self._plane.watch(path):
            metadata = item["metadata"]
            with self._lock:
                if item["kind"] == "Pod":
                    name = metadata["labels"][APPLICANT_LABEL]
                    self._pods[name][metadata["name"]] = item
                    if item["status"].get("nominatedNodeName"):
                        self._nominated[name].add(metadata["name"])
                elif node := metadata.get("annotations", {}).get(SELECTED_NODE):
                    self._selected[metadata["namespace"]] = node

    def _outcome(self, scenario: Scenario, admitted: int, denials: list[str]) -> Outcome:
        outcome = Outcome(admitted, nominated=len(self._nominated[scenario.name]), denials=denials)
        for pod in self._pods[scenario.name].values():
            if node := pod["spec"].get("nodeName") or self._selected.get(scenario.namespace):
                outcome.bound.append(node)
            elif reason := refusal(pod):
                outcome.refusals.append(reason)
        return outcome
