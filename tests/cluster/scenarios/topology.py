"""Required pod affinity, anti-affinity and topology spread.

Each has a label of its own, whose value is the scenario's name, so no term matches another scenario's pods.
"""

from control_plane import Object
from scenarios.scenario import HOSTNAME_LABEL, SCENARIO_LABEL, ZONE_LABEL, Dice, Scenario, labelled, make
from scenarios.workloads import TEMPLATE_HASH

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
VERSION_LABEL = "example.com/version"
GROUP_LABEL = "example.com/group"


def _selector(dice: Dice, scenario: Scenario, label: str) -> Object:
    return dice.choice([{"matchLabels": {label: scenario.name}},
                        {"matchExpressions": [{"key": label, "operator": "In", "values": [scenario.name]}]}])


def _other_namespace(scenario: Scenario) -> str:
    name = f"{scenario.name}-other"
    namespace = labelled(make("v1", "Namespace", name), {GROUP_LABEL: scenario.name})
    if namespace not in scenario.fixtures:
        scenario.fixtures.append(namespace)
    return name


def _term(dice: Dice, scenario: Scenario, label: str, key: str) -> Object:
    term = {"labelSelector": _selector(dice, scenario, label), "topologyKey": key}
    if dice.chance(0.2):
        term["namespaces"] = dice.some([scenario.namespace, _other_namespace(scenario)], 1, 2)
    if dice.chance(0.2):
        term["namespaceSelector"] = dice.choice([{}, {"matchLabels": {GROUP_LABEL: scenario.name}}])
    if dice.chance(0.25):
        term[dice.choice(["matchLabelKeys", "matchLabelKeys", "mismatchLabelKeys"])] = [VERSION_LABEL]
    return term


def _require(spec: Object, kind: str, term: Object) -> None:
    spec.setdefault("affinity", {}).setdefault(kind, {}).setdefault(REQUIRED, []).append(term)


def _neighbour(dice: Dice, scenario: Scenario, label: str) -> Object:
    labels = {label: scenario.name, VERSION_LABEL: dice.choice("1112")}
    pod = scenario.new_pod(dice.choice(scenario.node_names()), labels)
    if dice.chance(0.2):
        pod["metadata"]["namespace"] = _other_namespace(scenario)
    return pod


def _prepare(dice: Dice, scenario: Scenario) -> str:
    """Returns a topology key."""
    scenario.label_domains(dice, ZONE_LABEL)
    scenario.pod_labels[VERSION_LABEL] = "1"
    return dice.choice([HOSTNAME_LABEL, ZONE_LABEL])


def _reaches_own_pods(scenario: Scenario, term: Object) -> bool:
    namespaces = term.get("namespaces", [] if "namespaceSelector" in term else [scenario.namespace])
    return "mismatchLabelKeys" not in term and (scenario.namespace in namespaces or term.get("namespaceSelector") == {})


def add_affinity(dice: Dice, scenario: Scenario) -> None:
    key, label = _prepare(dice, scenario), "example.com/liked"
    wants_itself = dice.chance(0.35)
    if wants_itself:
        scenario.pod_labels[label] = scenario.name
        # The first replica picks the domain of the others, so there is only one.
        key = key if scenario.replicas == 1 else SCENARIO_LABEL
    for _ in range(dice.choice([0, 0, 1] if wants_itself else [0, 1, 1, 2, 2, 3])):
        scenario.friends.append(_neighbour(dice, scenario, label))
    term = _term(dice, scenario, label, key)
    _require(scenario.pod_spec, "podAffinity", term)
    scenario.is_own_friend = wants_itself and _reaches_own_pods(scenario, term)
    if not wants_itself and dice.chance(0.15):
        _require(scenario.pod_spec, "podAffinity", _term(dice, scenario, label, ZONE_LABEL))


def add_anti_affinity(dice: Dice, scenario: Scenario) -> None:
    key, label = _prepare(dice, scenario), "example.com/shunned"
    direction = dice.choice(["outward", "inward", "itself"])
    if direction == "itself" and "spread" in scenario.traits:
        direction = "outward"
    if direction != "outward":
        scenario.pod_labels[label] = scenario.name
    if direction != "inward":
        _require(scenario.pod_spec, "podAntiAffinity", _term(dice, scenario, label, key))
    scenario.is_coupled |= direction == "itself" and key != HOSTNAME_LABEL
    for _ in range(dice.randint(direction != "itself", 2)):
        pod = _neighbour(dice, scenario, label)
        if direction == "inward":
            _require(pod["spec"], "podAntiAffinity", _term(dice, scenario, label, key))
        scenario.residents.append(pod)


def _constraint(dice: Dice, scenario: Scenario, label: str, key: str) -> Object:
    constraint = {"topologyKey": key, "maxSkew": dice.choice([1, 1, 1, 2]),
                  "labelSelector": _selector(dice, scenario, label),
                  "whenUnsatisfiable": "DoNotSchedule" if dice.chance(0.92) else "ScheduleAnyway"}
    if constraint["whenUnsatisfiable"] == "DoNotSchedule" and dice.chance(0.35):
        constraint["minDomains"] = dice.randint(2, 4)
    # Every other scenario's hosts would be domains too.
    if key != HOSTNAME_LABEL and dice.chance(0.5):
        constraint["nodeAffinityPolicy"] = dice.choice(["Honor", "Ignore"])
    if dice.chance(0.5):
        constraint["nodeTaintsPolicy"] = dice.choice(["Honor", "Ignore"])
    if dice.chance(0.25):
        constraint["matchLabelKeys"] = [dice.choice([VERSION_LABEL, TEMPLATE_HASH])]
    return constraint


def add_spread(dice: Dice, scenario: Scenario) -> None:
    label, rack = "example.com/spread", f"example.com/rack-{scenario.name}"
    scenario.is_coupled = True
    scenario.pod_labels[VERSION_LABEL] = "1"
    if dice.chance(0.9):
        scenario.pod_labels[label] = scenario.name
    if dice.chance(0.85):
        scenario.label_domains(dice, rack)
    if dice.chance(0.3):
        closed = {"key": "example.com/closed", "effect": "NoSchedule"}
        dice.choice(scenario.nodes)["spec"].setdefault("taints", []).append(closed)
    if len(scenario.nodes) > 1 and dice.chance(0.3):
        scenario.pod_spec.setdefault("nodeSelector", {})["example.com/open"] = "true"
        for node in scenario.nodes[1:]:
            node["metadata"]["labels"]["example.com/open"] = "true"
    for _ in range(dice.randint(0, 4)):
        scenario.residents.append(_neighbour(dice, scenario, label))
    keys = [rack, HOSTNAME_LABEL]
    if scenario.replicas > 1 or dice.chance(0.7):
        keys = [dice.choice([rack, *keys])]
    scenario.pod_spec["topologySpreadConstraints"] = [_constraint(dice, scenario, label, key) for key in keys]
