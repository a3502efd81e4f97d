"""Puts scenarios' clusters on a control plane, and waits until every component has seen them."""

from typing import Iterable

from control_plane import DRA, ControlPlane, Object, object_path, wait_for
from scenarios import dra, families
from scenarios.scenario import TENANT_LABEL, Scenario, namespaced

CONTROLLERS = ("resourcequota-controller", "persistentvolume-binder-controller")
TIMEOUT = 300


def _of_kind(kind: str, items: Iterable[Object]) -> list[Object]:
    return [item for item in items if item["kind"] == kind]


class Builder:
    def __init__(self, plane: ControlPlane, node_labels: dict[str, str]) -> None:
        """`node_labels` are for the nodes that belong to no scenario."""
        self._plane = plane
        self._node_labels = node_labels
        self._markers = 0
        self._create_fixtures(families.FIXTURES)

    def build(self, scenarios: list[Scenario]) -> None:
        plane = self._plane
        self._create_fixtures([item for each in scenarios for item in each.fixtures])
        pods = [pod for each in scenarios for pod in each.residents + each.daemons + each.friends + each.predecessors]
        plane.create_all([item for each in scenarios for item in each.nodes + each.slices] + pods)
        plane.in_parallel(
            lambda pod: plane.request("PATCH", f"{object_path(pod)}/status", {"status": pod["status"]}),
            (pod for pod in pods if "status" in pod))
        if tenants := [item for each in scenarios for item in each.tenants]:
            self._let_scheduler_catch_up()
            plane.create_all(_of_kind("ResourceClaim", tenants))
            plane.wait_for_pods(len(plane.create_all(_of_kind("Pod", tenants))), TENANT_LABEL, TIMEOUT)
        plane.in_parallel(self._enforce_security, (each for each in scenarios if each.security_level))
        plane.create_all(item for each in scenarios for item in each.policies)
        wait_for("quotas to be counted and volumes to be bound", self._is_settled)
        self._let_scheduler_catch_up()

    def remove_predecessors(self, scenarios: list[Scenario]) -> None:
        """Call `build` next. The quotas are made anew, because nothing tells when old ones are recounted."""
        quotas = [item for each in scenarios if each.predecessors for item in _of_kind("ResourceQuota", each.policies)]
        self._plane.in_parallel(self._plane.delete, quotas + [pod for each in scenarios for pod in each.predecessors])
        self._let_scheduler_catch_up()
        self._plane.create_all(quotas)

    def _create_fixtures(self, items: list[Object]) -> None:
        claims = _of_kind("PersistentVolumeClaim", items)
        self._plane.create_all(_of_kind("Namespace", items))
        self._plane.create_all(item for item in items if item["kind"] not in ("Namespace", "PersistentVolumeClaim"))
        self._plane.create_all(claims)

    def _enforce_security(self, scenario: Scenario) -> None:
        labels = {"pod-security.kubernetes.io/enforce": scenario.security_level}
        self._plane.request("PATCH", f"/api/v1/namespaces/{scenario.namespace}", {"metadata": {"labels": labels}})

    def _is_settled(self) -> bool:
        plane = self._plane
        plane.check_alive()
        return (all(set(quota["status"].get("used", {})) == set(quota["spec"]["hard"])
                    for quota in plane.get_all("v1", "ResourceQuota"))
                and all(volume["status"]["phase"] != "Pending" for volume in plane.get_all("v1", "PersistentVolume"))
                and all(claim["status"]["phase"] == "Bound" or "volumeName" not in claim["spec"]
                        for claim in plane.get_all("v1", "PersistentVolumeClaim")))

    def _let_scheduler_catch_up(self) -> None:
        """It sees each kind's changes in order. To bind this pod it must see the newest node, pod and device."""
        self._markers += 1
        name = f"marker-{self._markers}"
        marker = Scenario(name)
        node = marker.add_node({"pods": "1"}, self._node_labels, {})
        driver = f"{name}.example.com"
        dra.add_slice(marker, driver, {"name": node}, [dra.device(name, name, {})], nodeName=node)
        request = {"name": name, "exactly": {"deviceClassName": driver}}
        claim = dra.claim(DRA, name, {"requests": [request]}, False)
        spec = {**dra.pod_spec([claim]), "nodeSelector": marker.nodes[0]["metadata"]["labels"]}
        pod = namespaced("v1", "Pod", name, spec=spec)
        for item in [*marker.nodes, *marker.slices, dra.device_class(name, driver), claim, pod]:
            self._plane.create(item)
        wait_for("the scheduler", lambda: "nodeName" in self._plane.request("GET", object_path(pod))["spec"])
