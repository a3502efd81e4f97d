"""Scenarios for the scheduler's node filters. Amounts are small and round, so that exact fits are common."""

from control_plane import Object
from scenarios.scenario import IMAGE, Dice, Scenario, make, namespaced
from server_version import HAS_POD_LEVEL_RESOURCES, HAS_RESIZE

GPU = "nvidia.com/gpu"
OTHER_DEVICES = ["nvidia.com/mig-1g.5gb", "amd.com/gpu"]
NIC = "example.com/nic"
OVERHEAD = {"cpu": "500m", "memory": "512Mi"}
MEBI = 1 << 20

# The steps in which containers ask, in thousandths of a core and in bytes.
STEPS = {"cpu": 500, "memory": 512 * MEBI, "ephemeral-storage": 1024 * MEBI}
LABELS = {
    "example.com/zone": ["a", "b", "c"],
    "example.com/tier": ["gold", "silver", ""],
    "example.com/rank": ["1", "2", "03", "10", "high"],
}
TAINTS = [
    {"key": GPU, "value": "present", "effect": "NoSchedule"},
    {"key": "example.com/team", "value": "a", "effect": "NoSchedule"},
    {"key": "example.com/team", "value": "b", "effect": "NoExecute"},
    {"key": "example.com/spot", "effect": "NoSchedule"},
    {"key": "example.com/spot", "effect": "PreferNoSchedule"},
    {"key": "node.kubernetes.io/not-ready", "effect": "NoExecute"},
    {"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"},
]
CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}

FIXTURES = [make("node.k8s.io/v1", "RuntimeClass", "sandbox", handler="box", overhead={"podFixed": OVERHEAD})]


def spell(dice: Dice, resource: str, amount: int) -> str:
    """One of the ways to write an amount, now and then a hair above it."""
    if resource == "cpu":
        return f"{amount}.1m" if dice.chance(0.05) else dice.choice([f"{amount}m", str(amount / 1000)])
    if dice.chance(0.05):
        return dice.choice([str(amount + 1), f"{amount // 1_000_000 + 1}M"])
    return dice.choice([f"{amount // MEBI}Mi", f"{amount / MEBI / 1024}Gi", f"{amount}e0"])


def container(dice: Dice, name: str, devices: dict[str, int], most_steps: int) -> Object:
    requests, limits = {}, {}
    for resource, step in STEPS.items():
        if dice.chance(0.2 if resource == "ephemeral-storage" else 0.6):
            steps = dice.randint(0, most_steps)
            form = dice.choice(["request", "limit", "both"])
            if form != "limit":
                requests[resource] = spell(dice, resource, steps * step)
            if form != "request":
                limits[resource] = spell(dice, resource, (steps + (form == "both")) * step)
    for key, count in devices.items():
        limits[key] = dice.choice([str(count), str(count), f"{count}000m"])
        if dice.chance(0.3):
            requests[key] = str(count)
    return {"name": name, "image": IMAGE, "resources": {"requests": requests, "limits": limits}}


def round_up_cpu(containers: list[Object]) -> None:
    """For a pod-level request the API server sums before it rounds, and then finds its own sum too small."""
    for each in containers:
        for amounts in each.get("resources", {}).values():
            if "cpu" in amounts and amounts["cpu"].endswith(".1m"):
                amounts["cpu"] = f"{int(amounts['cpu'].removesuffix('.1m')) + 1}m"


def pod_level_resources(dice: Dice, containers: list[Object], most_steps: int) -> Object:
    """At least what the containers could ask for together, or the API server would refuse it."""
    resources: Object = {}
    round_up_cpu(containers)
    for resource in dice.some(["cpu", "memory"], 1, 2):
        askers = sum(any(resource in part for part in each["resources"].values()) for each in containers)
        amount = (askers * (most_steps + 2) + dice.randint(1, 3)) * STEPS[resource]
        for part in dice.some(["requests", "limits"], 1, 2):
            spelling = f"{amount}m" if resource == "cpu" else str(amount)
            resources.setdefault(part, {})[resource] = spelling
    return resources


def pod_spec(dice: Dice, devices: dict[str, int]) -> Object:
    has_pod_level = dice.chance(0.15) and HAS_POD_LEVEL_RESOURCES
    most_steps = 1 if has_pod_level else 4

    def helper(name: str) -> Object:
        own = {key: dice.randint(0, 2) for key in devices if dice.chance(0.35)}
        return container(dice, name, own, most_steps)

    apps = [container(dice, "main", devices, most_steps)] + [helper("second")] * dice.chance(0.25)
    inits = [helper(f"init-{index}") for index in range(dice.choice([0, 0, 0, 1, 2, 3]))]
    for init in inits:
        if dice.chance(0.45):
            init["restartPolicy"] = "Always"
    spec: Object = {"containers": apps, "initContainers": inits}
    if has_pod_level:
        spec["resources"] = pod_level_resources(dice, apps + inits, most_steps)
    if dice.chance(0.15):
        spec.update(runtimeClassName="sandbox", overhead=OVERHEAD)
    return spec


def resized_status(dice: Dice) -> Object:
    """A pod in the middle of a resize holds what its status says, too."""
    actual = {"cpu": f"{dice.randint(1, 8) * STEPS['cpu']}m"}
    main = {"name": "main", "image": IMAGE, "imageID": "", "ready": True, "restartCount": 0,
            "resources": {"requests": actual}, "allocatedResources": actual}
    reason = dice.choice(["Infeasible", "Deferred"])
    pending = {"type": "PodResizePending", "status": "True", "reason": reason}
    return {"phase": "Running", "containerStatuses": [main], "conditions": [pending]}


def resident(dice: Dice, name: str, node: str, key: str) -> Object:
    spec = pod_spec(dice, {key: dice.choice([1, 1, 2, 4])} if dice.chance(0.8) else {})
    pod = namespaced("v1", "Pod", name, spec={**spec, "nodeName": node})
    if dice.chance(0.15):
        pod["status"] = {"phase": dice.choice(["Succeeded", "Failed"])}
    elif dice.chance(0.1) and HAS_RESIZE:
        pod["status"] = resized_status(dice)
    elif dice.chance(0.05):
        pod["spec"] = {**spec, "schedulingGates": [{"name": "example.com/wait"}]}
    return pod


def add_node(dice: Dice, scenario: Scenario, usual_key: str) -> None:
    key = usual_key if dice.chance(0.9) else dice.choice([GPU, *OTHER_DEVICES])
    allocatable = {"cpu": dice.choice(["4", "7500m", "8", "16"]),
                   "memory": dice.choice(["4Gi", "8G", "8Gi", "16Gi"]),
                   "pods": dice.choice(["1", "2", "110", "110", "110"]),
                   key: str(dice.choice([0, 1, 2, 2, 4, 4, 4, 4, 8, 8]))}
    if dice.chance(0.95):
        allocatable["ephemeral-storage"] = dice.choice(["4Gi", "20Gi"])
    if dice.chance(0.6):
        allocatable[NIC] = str(dice.randint(1, 3))
    labels = {label: dice.choice(values) for label, values in LABELS.items() if dice.chance(0.8)}
    spec = {"taints": dice.some(TAINTS, 1, 2) if dice.chance(0.25) else [], "unschedulable": dice.chance(0.1)}
    node = scenario.add_node(allocatable, labels, spec)
    for index in range(dice.choice([0, 0, 1, 1, 1, 2])):
        scenario.residents.append(resident(dice, f"{node}-r{index}", node, key))


def requirement(dice: Dice) -> Object:
    operator = dice.choice(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])
    if operator in ("Gt", "Lt"):
        return {"key": "example.com/rank", "operator": operator, "values": [str(dice.choice([1, 2, 3, 9]))]}
    key = dice.choice(list(LABELS))
    values = dice.some(LABELS[key], 1, 2) if operator in ("In", "NotIn") else []
    return {"key": key, "operator": operator, "values": values}


def term(dice: Dice, nodes: list[str]) -> Object:
    """A node selector term; an empty one matches no node."""
    found: Object = {}
    if dice.chance(0.85):
        found["matchExpressions"] = [requirement(dice) for _ in range(dice.choice([1, 1, 2]))]
    if dice.chance(0.3):
        operator, name = dice.choice(["In", "NotIn"]), dice.choice(nodes)
        found["matchFields"] = [{"key": "metadata.name", "operator": operator, "values": [name]}]
    return found


def toleration(dice: Dice, taint: Object) -> Object:
    """One that is aimed at the taint, and sometimes misses by its value or its effect."""
    if dice.chance(0.05):
        return {"operator": "Exists", "effect": dice.choice(["", "NoSchedule"])}
    effect = dice.choice([taint["effect"], taint["effect"], "", "NoExecute"])
    if dice.chance(0.5):
        return {"key": taint["key"], "operator": "Exists", "effect": effect}
    value = taint.get("value", "") if dice.chance(0.8) else "other"
    return {"key": taint["key"], "value": value, "effect": effect}


def placement(dice: Dice, scenario: Scenario) -> Object:
    present = [taint for node in scenario.nodes
               for taint in node["spec"]["taints"] + [CORDON] * node["spec"]["unschedulable"]]
    spec: Object = {"tolerations": [toleration(dice, taint) for taint in present if dice.chance(0.8)]}
    if dice.chance(0.08):
        label = dice.choice(list(LABELS))
        spec["nodeSelector"] = {label: dice.choice(LABELS[label])}
    affinity: Object = {}
    if dice.chance(0.35):
        terms = [term(dice, scenario.node_names()) for _ in range(dice.randint(1, 3))]
        affinity["requiredDuringSchedulingIgnoredDuringExecution"] = {"nodeSelectorTerms": terms}
    if dice.chance(0.1):
        affinity["preferredDuringSchedulingIgnoredDuringExecution"] = [
            {"weight": 1, "preference": {"matchExpressions": [requirement(dice)]}}]
    return {**spec, "affinity": {"nodeAffinity": affinity}} if affinity else spec


def generate(dice: Dice, name: str) -> Scenario:
    scenario = Scenario(name)
    key = GPU if dice.chance(0.8) else dice.choice(OTHER_DEVICES)
    for _ in range(dice.choice([1, 1, 2, 2, 3])):
        add_node(dice, scenario, key)
    devices = {key: dice.choice([1, 1, 1, 2, 2, 4])}
    if dice.chance(0.1):
        devices[NIC] = 1
    scenario.pod_spec = {**pod_spec(dice, devices), **placement(dice, scenario)}
    if dice.chance(0.25):
        scenario.replicate(dice)
    return scenario
