"""Persistent volumes and their claims. The real controller binds them, and nothing provisions."""

from control_plane import Object
from scenarios.scenario import HOSTNAME_LABEL, ZONE_LABEL, Dice, Scenario, labelled, make

DRIVER = "disk.example.com"
NO_PROVISIONER = "kubernetes.io/no-provisioner"
LATE = "WaitForFirstConsumer"


def _class(name: str, provisioner: str, mode: str, **fields: object) -> Object:
    return make("storage.k8s.io/v1", "StorageClass", name, provisioner=provisioner, volumeBindingMode=mode,
                **fields)


def _volume(name: str, class_name: str, mode: str = "ReadWriteOnce", size: str = "10Gi") -> Object:
    return make("v1", "PersistentVolume", name, spec={
        "storageClassName": class_name, "accessModes": [mode], "capacity": {"storage": size},
        "csi": {"driver": DRIVER, "volumeHandle": name}})


def _claim(name: str, class_name: str, mode: str = "ReadWriteOnce", **fields: object) -> Object:
    return make("v1", "PersistentVolumeClaim", name, spec={
        "storageClassName": class_name, "accessModes": [mode], "resources": {"requests": {"storage": "5Gi"}},
        **fields})


FIXTURES = [_class("fixture", NO_PROVISIONER, LATE), _volume("fixture", "fixture"), _claim("fixture", "fixture")]


def _zones(dice: Dice, scenario: Scenario) -> list[str]:
    return [scenario.domain(letter) for letter in dice.some("abc", dice.choice([1, 2]), 2)]


def _confined(dice: Dice, scenario: Scenario, volume: Object) -> Object:
    key, values = dice.choice([(ZONE_LABEL, _zones(dice, scenario)),
                               (HOSTNAME_LABEL, [dice.choice(scenario.node_names())])])
    term = {"matchExpressions": [{"key": key, "operator": "In", "values": values}]}
    volume["spec"]["nodeAffinity"] = {"required": {"nodeSelectorTerms": [term]}}
    return volume


def _mount(spec: Object, name: str) -> None:
    volume = {"name": f"data-{name[-1]}", "persistentVolumeClaim": {"claimName": name}}
    spec.setdefault("volumes", []).append(volume)


def _add_bound(dice: Dice, scenario: Scenario, name: str) -> None:
    mode = dice.choice(["ReadWriteOnce", "ReadWriteMany", "ReadWriteOncePod"])
    volume = _volume(name, name, mode)
    if dice.chance(0.5):
        volume = _confined(dice, scenario, volume)
    elif dice.chance(0.7):
        volume = labelled(volume, {ZONE_LABEL: "__".join(_zones(dice, scenario))})
    scenario.fixtures += [volume, scenario.own(_claim(name, name, mode, volumeName=name))]
    scenario.is_coupled |= mode == "ReadWriteOncePod"
    if dice.chance(0.5):
        scenario.residents.append(scenario.new_pod(dice.choice(scenario.node_names())))
        _mount(scenario.residents[-1]["spec"], name)


def _add_provisioned(dice: Dice, scenario: Scenario, name: str) -> None:
    zones = {"matchLabelExpressions": [{"key": ZONE_LABEL, "values": _zones(dice, scenario)}]}
    scenario.fixtures += [_class(name, DRIVER, LATE, allowedTopologies=[zones] * dice.chance(0.7)),
                          scenario.own(_claim(name, name))]


def _add_static(dice: Dice, scenario: Scenario, name: str) -> None:
    scenario.fixtures += [_class(name, NO_PROVISIONER, LATE), scenario.own(_claim(name, name))]
    for index in range(dice.choice([0, 1, 2, 2])):
        volume = _volume(f"{name}-{index}", name, dice.choice(["ReadWriteOnce"] * 4 + ["ReadOnlyMany"]),
                         dice.choice(["1Gi", "5Gi", "10Gi", "10Gi"]))
        scenario.fixtures.append(_confined(dice, scenario, volume))


def _add_stuck(dice: Dice, scenario: Scenario, name: str) -> None:
    """The claim is absent, or its class is, or it should have been bound at once."""
    scenario.fixtures += [scenario.own(_claim(name, name)), _class(name, DRIVER, "Immediate")][:dice.randint(0, 2)]


def add_volumes(dice: Dice, scenario: Scenario) -> None:
    scenario.label_domains(dice, ZONE_LABEL)
    # The first replica's node would decide where an unbound claim lets the others go.
    unbound = [_add_provisioned, _add_static] * 3 if scenario.replicas == 1 else []
    for index in range(dice.choice([1, 1, 1, 2])):
        name = f"{scenario.name}-v{index}"
        dice.choice([_add_bound] * 6 + unbound + [_add_stuck])(dice, scenario, name)
        _mount(scenario.pod_spec, name)
