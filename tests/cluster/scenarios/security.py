"""Pod Security levels, and pods that keep to them but for a lapse or two."""

from control_plane import Object
from scenarios.scenario import Dice, Scenario

POD_LAPSES: list[Object] = [
    {"hostNetwork": True}, {"hostPID": True}, {"hostIPC": True},
    {"volumes": [{"name": "host", "hostPath": {"path": "/data"}}]},
    {"volumes": [{"name": "share", "nfs": {"server": "nfs.example.com", "path": "/"}}]},
    {"volumes": [{"name": "shm", "emptyDir": {"medium": "Memory"}}]},
]
# None removes the field.
CONTAINER_LAPSES: list[Object] = [
    {"privileged": True, "allowPrivilegeEscalation": None}, {"allowPrivilegeEscalation": None},
    {"allowPrivilegeEscalation": True}, {"capabilities": None}, {"runAsUser": 0}, {"runAsNonRoot": False},
    {"runAsNonRoot": None}, {"seccompProfile": None}, {"seccompProfile": {"type": "Unconfined"}},
    *({"capabilities": {"drop": ["ALL"], "add": [name]}}
      for name in ("IPC_LOCK", "SYS_ADMIN", "CHOWN", "NET_BIND_SERVICE")),
]


def add_pod_security(dice: Dice, scenario: Scenario) -> None:
    scenario.is_guarded = True
    scenario.security_level = dice.choice(["baseline", "baseline", "restricted", "restricted", "privileged"])
    spec = scenario.pod_spec
    containers = spec["containers"] + spec.get("initContainers", [])
    if dice.chance(0.9 if scenario.security_level == "restricted" else 0.3):
        inherited = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
        if dice.chance(0.5):
            spec["securityContext"], inherited = inherited, {}
        for each in containers:
            each["securityContext"] = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]},
                                       **inherited}
    container = dice.choice(containers)
    if dice.chance(0.4):
        context = {**container.get("securityContext", {}), **dice.choice(CONTAINER_LAPSES)}
        container["securityContext"] = {key: value for key, value in context.items() if value is not None}
    if dice.chance(0.25):
        for key, value in dice.choice(POD_LAPSES).items():
            spec[key] = spec.get(key, []) + value if key == "volumes" else value
    if dice.chance(0.08):
        container.setdefault("ports", []).append({"containerPort": 7000, "hostPort": 7000})
