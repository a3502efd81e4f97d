"""Plays many scenarios side by side on one control plane, and records what Kueue and the scheduler make of them."""

import time
from collections import defaultdict
from typing import Callable

import control_plane
from control_plane import ApiError, Object, refusal

from .controller import API, CUSTOM_KINDS, Controller
from .scenario import KUEUE, Scenario
from .site import item

# Kueue leaves no sign that it has tried its last flavor, so an answer is a state that has lasted.
QUIET_SECONDS = 4
SAVED_KINDS = [("v1", "Namespace"), ("v1", "Node"), ("v1", "Pod"), ("v1", "LimitRange"),
               ("node.k8s.io/v1", "RuntimeClass")]
KUEUE_KINDS = ["ResourceFlavor", "Cohort", "ClusterQueue", "LocalQueue", "Workload", "WorkloadPriorityClass"]
ByScenario = dict[str, list[Object]]


def admission_of(workload: Object) -> list[Object]:
    return workload.get("status", {}).get("admission", {}).get("podSetAssignments", [])


def is_subject(found: Object) -> bool:
    names = [found["metadata"]["name"], *(owner["name"] for owner in found["metadata"].get("ownerReferences", []))]
    return not any("earlier" in name for name in names)


def progress_of(found: Object) -> tuple:
    """Without the messages, which Kueue rewrites for ever while it goes round the flavors of some Workloads."""
    status = found.get("status", {})
    return (found["metadata"]["uid"], found["metadata"].get("generation"), found["spec"].get("nodeName"),
            len(status.get("conditions", [])), status.get("admission"), status.get("flavorsReservation"))


def trimmed(found: Object) -> Object:
    kept = ("name", "namespace", "labels", "ownerReferences")
    return found | {"metadata": {key: value for key, value in found["metadata"].items() if key in kept}}


class Round:
    def __init__(self, seed: str, numbers: range) -> None:
        self.scenarios = [Scenario(seed, number) for number in numbers]
        self.plane = control_plane.start(controllers=["statefulset-controller", "garbage-collector-controller"])

    def play(self) -> list[Object]:
        """For each scenario its snapshot, its subject and the answers.

        One that does not run `now` has two more: once it has `waited` for all other work to leave, and once it is
        submitted anew to the `emptied` cluster.
        """
        try:
            Controller(self.plane).start()
            self._fill()
            snapshots = self._save()
            now = self._submit(self.scenarios)
            stuck = [each for each in self.scenarios if not now[each.name]["runs"]]
            self._empty(stuck, lambda each: not is_subject(each))
            waited = self._answers(stuck)
            self._empty(stuck, is_subject)
            emptied = self._submit(stuck)
        finally:
            self.plane.stop()
        return [{"name": each.name, "kind": each.kind, "snapshot": snapshots[each.name], "subject": each.subject,
                 "now": now[each.name], "waited": waited.get(each.name), "emptied": emptied.get(each.name)}
                for each in self.scenarios]

    def _get(self, api_version: str, kind: str) -> ByScenario:
        found = defaultdict(list)
        for each in self.plane.get_all(api_version, kind):
            found[each["metadata"].get("namespace", each["metadata"]["name"]).partition("-")[0]].append(each)
        return found

    def _settle(self) -> None:
        """Waits until nothing has changed for a while, and the scheduler has seen every pod that has no gate."""
        last, since = None, time.monotonic()

        def is_quiet() -> bool:
            nonlocal last, since
            self.plane.check_alive()
            found = [each for kind in ((API, "Workload"), (API, "ClusterQueue"), ("v1", "Pod"))
                     for each in self.plane.get_all(*kind)]
            if (state := list(map(progress_of, found))) != last:
                last, since = state, time.monotonic()
            return time.monotonic() - since > QUIET_SECONDS and all(
                pod["spec"].get("nodeName") or pod["spec"].get("schedulingGates") or refusal(pod)
                for pod in found if pod["kind"] == "Pod")

        control_plane.wait_for("Kueue and the scheduler to settle", is_quiet, timeout=600)

    def _fill(self) -> None:
        """Leaves the earlier jobs that are admitted, so that none competes with the subject."""
        objects = [each for scenario in self.scenarios for each in scenario.site.objects]
        self.plane.create_all(each for each in objects if each["kind"] == "Namespace")
        self.plane.create_all(each for each in objects if each["kind"] != "Namespace")
        self._settle()
        self.plane.create_all(job for scenario in self.scenarios for job in scenario.background)
        self._settle()
        waiting = [job for job in self.plane.get_all("batch/v1", "Job") if job["spec"]["suspend"]]
        self.plane.in_parallel(self.plane.delete, waiting)
        self._remove(lambda each: each["kind"] == "Workload" and not admission_of(each))

    def _remove(self, goes: Callable[[Object], bool]) -> None:
        def remove_rest() -> bool:
            rest = [each for kind in (("v1", "Pod"), (API, "Workload")) for each in self.plane.get_all(*kind)
                    if goes(each)]
            self.plane.in_parallel(self.plane.delete, rest)
            return not rest

        for _ in range(2):
            control_plane.wait_for("the work to leave", remove_rest, timeout=600)
            self._settle()

    def _save(self) -> ByScenario:
        """Every third snapshot is in v1beta1, as Kueue converts it."""
        common = [self._get(*kind) for kind in SAVED_KINDS]
        versions = [[self._get(version, kind) for kind in KUEUE_KINDS]
                    for version in (API.replace("beta2", "beta1"), API, API)]
        return {each.name: [trimmed(found) for kind in common + versions[number % 3] for found in kind[each.name]]
                for number, each in enumerate(self.scenarios)}

    def _empty(self, scenarios: list[Scenario], goes: Callable[[Object], bool]) -> None:
        names = {each.name for each in scenarios}
        owners = [("batch/v1", "Job"), ("apps/v1", "Deployment"), ("apps/v1", "ReplicaSet"), ("apps/v1", "StatefulSet"),
                  *((version, kind) for kind, version in CUSTOM_KINDS.items())]
        for kind in owners:
            self.plane.in_parallel(self.plane.delete, [each for each in self.plane.get_all(*kind)
                                                       if each["metadata"]["namespace"] in names and goes(each)])
        self._remove(lambda each: each["metadata"]["namespace"] in names and goes(each))

    def _create_unless_refused(self, subject: Object) -> None:
        try:
            self.plane.create(subject)
        except ApiError as error:
            if "denied the request" not in str(error):
                raise

    def _submit(self, scenarios: list[Scenario]) -> dict[str, Object]:
        self.plane.in_parallel(self._create_unless_refused, [each for one in scenarios for each in one.subject])
        self._settle()
        workloads = self._get(API, "Workload")
        self.plane.create_all([
            pod for each in scenarios if each.kind in CUSTOM_KINDS for workload in workloads[each.name]
            if is_subject(workload) for pod in self._pods_of(each, workload)])
        self._settle()
        return self._answers(scenarios)

    def _answers(self, scenarios: list[Scenario]) -> dict[str, Object]:
        workloads, pods, queues = self._get(API, "Workload"), self._get("v1", "Pod"), self._get(API, "ClusterQueue")
        return {each.name: self._answer(each, list(filter(is_subject, workloads[each.name])),
                                        list(filter(is_subject, pods[each.name])), queues[each.name][0])
                for each in scenarios}

    @staticmethod
    def _pods_of(scenario: Scenario, workload: Object) -> list[Object]:
        """In place of the operator: the pods of an admitted Workload, with what its flavors add."""
        flavors = {each["metadata"]["name"]: each["spec"] for each in scenario.site.objects
                   if each["kind"] == "ResourceFlavor"}
        pods = []
        for pod_set, assignment in zip(workload["spec"]["podSets"], admission_of(workload)):
            spec = pod_set["template"]["spec"]
            spec["containers"] = spec["containers"][:1]
            for name in assignment.get("flavors", {}).values():
                spec["nodeSelector"] = spec.get("nodeSelector", {}) | flavors[name].get("nodeLabels", {})
                spec["tolerations"] = spec.get("tolerations", []) + flavors[name].get("tolerations", [])
            pods += [item("v1", "Pod", f"subject-{pod_set['name']}-{number}", scenario.name, spec=spec)
                     for number in range(pod_set["count"]) if pod_set["name"] != "submitter"]
        return pods

    @staticmethod
    def _answer(scenario: Scenario, workloads: list[Object], pods: list[Object], queue: Object) -> Object:
        """`flavors` are by role, or in a group by pod. `starts` says that enough pods are bound to be of use.

        Work that bypasses Kueue counts as admitted, with no entry in `flavors`.
        """
        flavors, accounts = defaultdict(set), set()
        for assignment in (each for workload in workloads for each in admission_of(workload)):
            members = [pod["metadata"]["name"] for pod in pods if scenario.kind == "PodGroup"
                       and pod["metadata"]["annotations"][f"{KUEUE}role-hash"] == assignment["name"]]
            for key in members or [assignment["name"] if scenario.kind in CUSTOM_KINDS else "main"]:
                flavors[key] |= set(assignment.get("flavors", {}).values())
            accounts |= set(assignment.get("flavors", {}).items())
        is_free = bool(pods) and not any(pod["spec"].get("schedulingGates") for pod in pods)
        is_whole = (bool(workloads) or is_free) and all(
            [one["count"] for one in admission_of(workload)] == [one["count"] for one in workload["spec"]["podSets"]]
            for workload in workloads)
        bound = sum(bool(pod["spec"].get("nodeName")) for pod in pods)
        starts = bound >= (scenario.unit or len(pods)) > 0
        return {"admitted": "all" if is_whole else "some" if flavors else "none",
                "flavors": {key: sorted(names) for key, names in flavors.items()},
                "borrows": any(resource.get("borrowed", "0") != "0" and (resource["name"], flavor["name"]) in accounts
                               for flavor in queue["status"].get("flavorsReservation", [])
                               for resource in flavor["resources"]),
                "bound": bound, "starts": starts, "runs": is_whole and starts and bound == len(pods)}
