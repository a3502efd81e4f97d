"""ResourceQuotas. The real controller counts what the other pods use."""

from control_plane import Object
from scenarios import plain
from scenarios.device_plugin import GPU
from scenarios.scenario import Dice, Scenario, make
from scenarios.workloads import TEMPLATE_HASH

COUNTS = {"pods": [0, 1, 2, 3, 4, 6, 8], "count/pods": [1, 2, 3, 6, 8]}
COMPUTE = {**{f"{prefix}cpu": [1, 2, 4, 6, 12] for prefix in ("", "requests.", "limits.")},
           **{f"{prefix}memory": ["1Gi", "4Gi", "6Gi", "12Gi"] for prefix in ("", "requests.", "limits.")}}

FIXTURES = [
    make("v1", "ResourceQuota", "fixture", spec={"hard": {"services": "1"}}),
    make("v1", "LimitRange", "fixture", spec={"limits": [{"type": "Pod", "max": {"cpu": "1"}}]}),
]


def _scope(dice: Dice) -> Object:
    name = dice.choice(["BestEffort", "NotBestEffort", "Terminating", "NotTerminating", *["PriorityClass"] * 3])
    if name != "PriorityClass" and dice.chance(0.6):
        return {"scopes": [name]}
    expression = {"scopeName": name, "operator": "Exists"}
    if name == "PriorityClass":
        expression["operator"] = dice.choice(["In", "NotIn", "Exists", "DoesNotExist"])
        if expression["operator"].endswith("In"):
            expression["values"] = dice.some(["low", "middle", "high"], 1, 2)
    return {"scopeSelector": {"matchExpressions": [expression]}}


def _spec(dice: Dice, scenario: Scenario) -> Object:
    scope = _scope(dice) if dice.chance(0.35) else {}
    if scenario.claims and dice.chance(0.8):
        return {"hard": {f"{kind}.example.com.deviceclass.resource.k8s.io/devices":
                         str(dice.choice([0, 1, 2, 3, 4, 6, 8, 40])) for kind in ("gpu", "part")}}
    devices = {f"requests.{GPU}": [0, 1, 2, 3, 4, 6, 8, 12]}
    groups = [COUNTS] if "'BestEffort'" in str(scope) else dice.some([COUNTS, COMPUTE, devices, devices], 1, 2)
    keys = {dice.choice(list(group)): group for group in groups}
    return {"hard": {key: str(dice.choice(group[key])) for key, group in keys.items()}, **scope}


def _add_predecessor(dice: Dice, scenario: Scenario) -> None:
    pod = scenario.new_pod(dice.choice(scenario.node_names()), resources=plain.resources(dice, 1))
    metadata = pod["metadata"]
    owner = {"uid": scenario.name, "controller": True}
    if scenario.kind == "Pod":
        metadata["name"] = scenario.name
    elif scenario.kind == "Job":
        metadata["ownerReferences"] = [{"apiVersion": "batch/v1", "kind": "Job", "name": scenario.name, **owner}]
    else:
        metadata["labels"] = {TEMPLATE_HASH: "5d8f7c9b64"}
        metadata["ownerReferences"] = [
            {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{scenario.name}-5d8f7c9b64", **owner}]
    scenario.predecessors.append(pod)


def add_quotas(dice: Dice, scenario: Scenario) -> None:
    scenario.is_guarded = True
    scenario.policies += [scenario.own(make("v1", "ResourceQuota", f"quota-{index}", spec=_spec(dice, scenario)))
                          for index in range(dice.choice([1, 1, 1, 2]))]
    if scenario.kind != "Deployment" and dice.chance(0.25):
        scenario.pod_spec["activeDeadlineSeconds"] = 3600
    if scenario.kind in ("Pod", "Job", "Deployment") and not scenario.slices and dice.chance(0.25):
        _add_predecessor(dice, scenario)
