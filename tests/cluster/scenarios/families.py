"""Mixes scenarios: a cluster with a workload, the trait that names the family, and often more traits."""

from typing import Callable

from scenarios import admission, device_plugin, dra, hosts, plain, quota, security, topology, volumes, workloads
from scenarios.scenario import ADMITS_ADMINS, NAMESPACE, Dice, Scenario, labelled, make

# In the order in which they are applied: priorities are dealt to the pods that the others have added.
TRAITS: dict[str, Callable[[Dice, Scenario], None]] = {
    "gang": workloads.make_gang,
    "amounts": admission.add_clashing_amounts,
    "limits": admission.add_limit_ranges,
    "runtime": admission.add_runtime_class,
    "taints": admission.add_gpu_taints,
    "quota": quota.add_quotas,
    "volumes": volumes.add_volumes,
    "affinity": topology.add_affinity,
    "anti": topology.add_anti_affinity,
    "spread": topology.add_spread,
    "ports": hosts.add_host_ports,
    "security": security.add_pod_security,
    "daemons": hosts.add_daemons,
    "pinned": hosts.add_node_name,
    "priority": admission.add_priorities,
}
CLASHES = [
    # Spread stops counting a victim at once, so a replica would be bound thanks to preemption.
    {"spread", "priority"},
    # The pods that affinity keeps on an emptied cluster would use quota.
    {"affinity", "quota"},
    # The scheduler that stands in for the kubelet would judge these, and the kubelet does not.
    *({"pinned", other} for other in ("volumes", "affinity", "anti", "spread", "priority")),
]
# Each family and the traits of which it has one.
FAMILIES = {
    "admission": ["amounts", "limits", "limits", "runtime", "runtime", "taints"], "affinity": ["affinity", "anti"],
    **{name: [name] for name in ("security", "quota", "volumes", "spread", "ports", "daemons", "pinned",
                                 "priority", "gang")},
}
CYCLE = [*FAMILIES, *["plugin"] * 4, *["dra"] * 2]

FIXTURES = [
    labelled(make("v1", "Namespace", NAMESPACE), ADMITS_ADMINS),
    *device_plugin.FIXTURES, *dra.FIXTURES, *admission.FIXTURES, *quota.FIXTURES, *volumes.FIXTURES,
]


def _traits(dice: Dice, family: str) -> list[str]:
    chosen = {dice.choice(FAMILIES[family])}
    likely = ["priority"] * 5 if family in ("quota", "daemons", "gang", "affinity") else []
    for _ in range(dice.choice([0, 0, 1, 1, 2])):
        more = chosen | {dice.choice([*TRAITS, *likely])}
        if not any(clash <= more for clash in CLASHES):
            chosen = more
    return [trait for trait in TRAITS if trait in chosen]


def _base(dice: Dice, name: str, traits: list[str]) -> Scenario:
    dra_weight = 0 if "pinned" in traits else 3 if "quota" in traits else 1
    style = dice.choice(["plain"] * 6 + ["plugin"] + ["dra"] * dra_weight)
    while True:
        if style == "plain":
            scenario = plain.generate(dice, name, 0.7 if "priority" in traits else 0.4 if "gang" in traits else 0.15)
        else:
            scenario = (dra if style == "dra" else device_plugin).generate(dice, name)
        if scenario.joins_tenant or (scenario.replicas > 1 and scenario.shares_devices()):
            continue
        if scenario.replicas > 1 or "gang" not in traits:
            break
    if style == "dra":
        for node in scenario.nodes:
            node["status"]["allocatable"].update(cpu="12", memory="24Gi")
    return scenario


def generate(seed: str, index: int, suffix: str = "") -> Scenario:
    """The suffix changes names only."""
    dice, family = Dice(f"{seed}/{index}"), CYCLE[index % len(CYCLE)]
    name = f"{family}-{index}{suffix}"
    if family not in FAMILIES:
        return (dra if family == "dra" else device_plugin).generate(dice, name)
    traits = _traits(dice, family)
    scenario = _base(dice, name, traits)
    scenario.traits = traits
    scenario.move_to_own_namespace()
    for trait in traits:
        TRAITS[trait](dice, scenario)
    return scenario
