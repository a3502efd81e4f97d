"""A small cluster and a workload that usually fits, so that what is added to them decides the verdict."""

from control_plane import Object
from scenarios.device_plugin import GPU
from scenarios.scenario import IMAGE, Dice, Scenario


def resources(dice: Dice, gpus: int) -> Object:
    requests, limits = {}, {GPU: str(gpus)} if gpus else {}
    for resource, unit in (("cpu", ""), ("memory", "Gi")):
        amount, form = dice.randint(1, 2), dice.choice(["none", "request", "limit", "both", "both", "both"])
        if form in ("request", "both"):
            requests[resource] = f"{amount}{unit}"
        if form in ("limit", "both"):
            limits[resource] = f"{amount * dice.choice([1, 1, 2])}{unit}"
    return {"requests": requests, "limits": limits}


def generate(dice: Dice, name: str, crowding: float) -> Scenario:
    """`crowding` is the chance that a node has no GPU free."""
    scenario = Scenario(name)
    for _ in range(dice.choice([1, 2, 2, 3])):
        gpus = dice.choice([2, 2, 4])
        node = scenario.add_node({"cpu": "12", "memory": "24Gi", "pods": "110", GPU: str(gpus)}, {},
                                 {"taints": [], "unschedulable": False})
        for used in [gpus // 2] * 2 if dice.chance(crowding) else dice.choice([[], [], [0], [1]]):
            scenario.residents.append(scenario.new_pod(node, resources=resources(dice, used)))
    main = {"name": "main", "image": IMAGE, "resources": resources(dice, dice.choice([1, 1, 1, 2]))}
    scenario.pod_spec = {"containers": [main]}
    if dice.chance(0.15):
        helper = {"name": "helper", "image": IMAGE, "resources": resources(dice, 0)}
        scenario.pod_spec.setdefault(dice.choice(["containers", "initContainers"]), []).append(helper)
    if dice.chance(0.45):
        scenario.replicate(dice)
    return scenario
