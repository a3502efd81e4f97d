"""What the API server changes in a pod or refuses it for: LimitRanges, classes and added tolerations."""

from control_plane import Object
from scenarios.device_plugin import GPU, round_up_cpu
from scenarios.scenario import Dice, Scenario, make
from server_version import HAS_POD_LEVEL_RESOURCES

POOL_LABEL = "example.com/pool"
UNITS = {"cpu": "", "memory": "Gi"}
PRIORITIES = {"low": -10, "middle": 100, "high": 1000}

FIXTURES = [
    *(make("scheduling.k8s.io/v1", "PriorityClass", name, value=value) for name, value in PRIORITIES.items()),
    make("scheduling.k8s.io/v1", "PriorityClass", "polite", value=1000, preemptionPolicy="Never"),
]
DEFAULT_PRIORITY = make("scheduling.k8s.io/v1", "PriorityClass", "usual", value=500, globalDefault=True)


def _limit(dice: Dice, kind: str, gives_defaults: bool) -> Object:
    """For a container, `min` and `max` give defaults too."""
    item: Object = {"type": kind}
    for resource in dice.some(list(UNITS), 1, 2):
        least, request, default, most = sorted(dice.choice([0.5, 1, 1, 2, 2, 4, 8]) for _ in range(4))
        amounts = {"min": least, "max": max(most, dice.choice([2, 4]))} if gives_defaults or kind == "Pod" else {}
        if gives_defaults:
            amounts |= {"defaultRequest": request, "default": default}
        chosen = {key: amount for key, amount in amounts.items() if dice.chance(0.5)}
        for key, amount in chosen.items():
            item.setdefault(key, {})[resource] = f"{amount}{UNITS[resource]}"
        if not {"min", "max"} <= set(chosen) and dice.chance(0.15 if amounts else 1):
            item.setdefault("maxLimitRequestRatio", {})[resource] = dice.choice(["1", "1500m", "2", "4"])
    if (gives_defaults or kind == "Pod") and dice.chance(0.1):
        item.setdefault("max", {})[GPU] = dice.choice(["1", "2"])
    return item


def add_limit_ranges(dice: Dice, scenario: Scenario) -> None:
    scenario.is_guarded = True
    limits = [_limit(dice, "Container", True)] if dice.chance(0.8) else []
    if not limits or dice.chance(0.25):
        limits.append(_limit(dice, dice.choice(["Pod", "Pod", "Container"]), False))
    scenario.policies += [scenario.own(make("v1", "LimitRange", f"range-{index}", spec={"limits": [limit]}))
                          for index, limit in enumerate(limits)]


def add_clashing_amounts(dice: Dice, scenario: Scenario) -> None:
    """Requests and limits, of the container or the pod, that need not be in order."""
    scenario.is_guarded = True
    owner = scenario.pod_spec if dice.chance(0.6) and HAS_POD_LEVEL_RESOURCES else scenario.main()
    resource = dice.choice(list(UNITS))
    for part in dice.some(["requests", "limits"], 1, 2):
        owner.setdefault("resources", {}).setdefault(part, {})[resource] = f"{dice.randint(1, 4)}{UNITS[resource]}"
    round_up_cpu(scenario.pod_spec["containers"] + scenario.pod_spec.get("initContainers", []))


def _taint_nodes(dice: Dice, scenario: Scenario, taint: Object) -> None:
    for node in scenario.nodes:
        taints = node["spec"].setdefault("taints", [])
        if dice.chance(0.75) and all(each["key"] != taint["key"] for each in taints):
            taints.append(taint)


def add_runtime_class(dice: Dice, scenario: Scenario) -> None:
    scenario.is_guarded = True
    spec = scenario.pod_spec
    spec.pop("overhead", None)
    spec["runtimeClassName"] = scenario.name
    fields: Object = {"handler": "box", "scheduling": {}}
    if dice.chance(0.6):
        fields["overhead"] = {"podFixed": {"cpu": dice.choice(["250m", "4", "10"]), "memory": "1Gi"}}
    if dice.chance(0.1):
        spec["overhead"] = {"cpu": "250m", "memory": "1Gi"}
    if dice.chance(0.5):
        for node in scenario.nodes:
            node["metadata"]["labels"][POOL_LABEL] = dice.choice("aab")
        fields["scheduling"]["nodeSelector"] = {POOL_LABEL: "a"}
        if dice.chance(0.3):
            spec.setdefault("nodeSelector", {})[POOL_LABEL] = dice.choice("ab")
    if dice.chance(0.4):
        _taint_nodes(dice, scenario, {"key": "example.com/sandbox", "effect": "NoSchedule"})
        if dice.chance(0.8):
            fields["scheduling"]["tolerations"] = [{"key": "example.com/sandbox", "operator": "Exists"}]
    if dice.chance(0.9):
        scenario.fixtures.append(make("node.k8s.io/v1", "RuntimeClass", scenario.name, **fields))


def add_gpu_taints(dice: Dice, scenario: Scenario) -> None:
    """The ExtendedResourceToleration plugin tolerates them, if their effect is NoSchedule."""
    effect = "NoSchedule" if dice.chance(0.85) else "NoExecute"
    _taint_nodes(dice, scenario, {"key": GPU, "value": "present", "effect": effect})


def add_priorities(dice: Dice, scenario: Scenario) -> None:
    for pod in scenario.residents + scenario.daemons:
        if dice.chance(0.7):
            pod["spec"].setdefault("priorityClassName", dice.choice(["low", "low", "middle", "high"]))
    name = dice.choice(["", "middle", "middle", "high", "high", "high", "polite", "absent"])
    if name:
        scenario.pod_spec["priorityClassName"] = name
    scenario.is_guarded |= name == "absent"
