"""What is tied to one host: its ports, its DaemonSet and static pods, and pods that name it."""

from control_plane import Object
from scenarios import plain
from scenarios.scenario import NAMESPACE, TOP_PRIORITY, Dice, Scenario


def _add_daemon(dice: Dice, scenario: Scenario, pod: Object) -> None:
    """It lives outside the scenario's namespace, as real ones do, and so uses none of its quota."""
    metadata = pod["metadata"]
    owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent"}
    if dice.chance(0.35):
        owner = {"apiVersion": "v1", "kind": "Node", "name": pod["spec"]["nodeName"]}
        metadata["annotations"] = {"kubernetes.io/config.mirror": "0", "kubernetes.io/config.source": "file"}
        pod["spec"]["priorityClassName"] = TOP_PRIORITY
    metadata.update(namespace=NAMESPACE, ownerReferences=[{**owner, "uid": owner["name"], "controller": True}])
    scenario.daemons.append(pod)


def add_daemons(dice: Dice, scenario: Scenario) -> None:
    for node in scenario.node_names():
        resources = plain.resources(dice, dice.choice([0, 0, 1, 2]))
        if not scenario.slices and dice.chance(0.4):
            resources = {"requests": {"cpu": dice.choice(["10", "11", "12"])}}
        _add_daemon(dice, scenario, scenario.new_pod(node, resources=resources))


def _open_port(dice: Dice, spec: Object, container: Object) -> None:
    port: Object = {"containerPort": dice.choice([8000, 8000, 8000, 9000])}
    if dice.chance(0.25):
        spec["hostNetwork"] = True
    elif dice.chance(0.9):
        port["hostPort"] = port["containerPort"]
    if dice.chance(0.35):
        port["hostIP"] = dice.choice(["0.0.0.0", "192.0.2.1", "192.0.2.2"])
    if dice.chance(0.3):
        port["protocol"] = dice.choice(["TCP", "UDP"])
    container.setdefault("ports", []).append(port)


def add_host_ports(dice: Dice, scenario: Scenario) -> None:
    spec = scenario.pod_spec
    _open_port(dice, spec, dice.choice(spec["containers"] + spec.get("initContainers", [])))
    are_daemons = dice.chance(0.45)
    for node in scenario.node_names():
        if dice.chance(0.85):
            pod = scenario.new_pod(node)
            _open_port(dice, pod["spec"], pod["spec"]["containers"][0])
            if are_daemons:
                _add_daemon(dice, scenario, pod)
            else:
                scenario.residents.append(pod)


def add_node_name(dice: Dice, scenario: Scenario) -> None:
    node = dice.choice(scenario.nodes)
    scenario.pod_spec["nodeName"] = node["metadata"]["name"]
    node["spec"]["unschedulable"] |= dice.chance(0.2)
    if dice.chance(0.45):
        node["spec"]["taints"].append({"key": "example.com/held", "effect": dice.choice(["NoSchedule", "NoExecute"])})
