"""Scenarios for DRA allocation.

They steer around these faults of kube-scheduler 1.34.3, which gpuspec does not imitate:

- It checks capacity a second time against the slice's Nth device for a request's Nth pick, whatever the
  candidate is. So each slice starts with roomy devices that no class selects.
- `distinctAttribute` remembers one device for each request, and tells devices apart rather than values. So it
  covers two picks, and an attribute that no two devices share.
- A shareable device takes its counters with every allocation, and a device that a constraint turns down
  keeps them. So devices with counters are exclusive, and meet no constraint.
- An alternative that asks for `All` shares its selector results with the alternative before it. So only the
  first one asks for `All`.

And around these of older ones:

- 1.33 can fail to go on to the next alternative after one that asks for `All`. So none does.
- 1.32 grants `All` where no device matches (kubernetes/kubernetes#129560). So such a request has no selectors.
- 1.32 gives a claim with admin access one device several times. So that is used from 1.34, where it is beta.

The scheduler visits slices in no fixed order, and which devices one pod takes decides how many more fit. So
only a single pod meets a node whose GPUs are in several slices.
"""

from control_plane import DRA, Object
from scenarios import cel
from scenarios.scenario import (HOSTNAME_LABEL, IMAGE, SCENARIO_LABEL, TENANT_LABEL, Dice, Scenario, labelled,
                                make, namespaced)
from server_version import DRA_VERSIONS, HAS_ADMIN_ACCESS, HAS_ALTERNATIVES, HAS_PARTITIONS, HAS_SHARED_DEVICES, MINOR

NIC_DRIVER = "nic.example.com"
MOST_PICKS = 4
# The first memory block and the number of blocks of each partition of a card.
PLACEMENTS = {"small": [(0, 1), (1, 1), (2, 1), (3, 1)], "half": [(0, 2), (2, 2)], "most": [(0, 3)]}
POLICIES: list[Object] = [
    {},
    {"requestPolicy": {"default": "4Gi", "validRange": {"min": "4Gi"}}},
    {"requestPolicy": {"default": "8Gi", "validRange": {"min": "4Gi", "step": "4Gi", "max": "12Gi"}}},
    {"requestPolicy": {"default": "2Gi", "validValues": ["2Gi", "8Gi", "16Gi"]}},
]


def selectors(*expressions: str) -> list[Object]:
    return [{"cel": {"expression": expression}} for expression in expressions]


def device_class(kind: str, driver: str) -> Object:
    tests = selectors(f"device.driver == '{driver}'", f"device.attributes['{driver}'].type == '{kind}'")
    return make(DRA, "DeviceClass", f"{kind}.example.com", spec={"selectors": tests})


FIXTURES = [device_class("gpu", cel.DRIVER), device_class("part", cel.DRIVER),
            device_class("nic", NIC_DRIVER)]


def device(name: str, kind: str, attributes: Object, **fields: object) -> Object:
    body = {"attributes": {"type": {"string": kind}, **attributes}, **fields}
    return {"name": name, **({"basic": body} if DRA.endswith("v1beta1") else body)}


def add_slice(scenario: Scenario, driver: str, pool: Object, devices: list[Object], **fields: object) -> None:
    name = f"{scenario.name}-s{len(scenario.slices)}"
    roomy = {"memory": {"value": "1Ti"}, "shares": {"value": "1k"}}
    padding = [device(f"{name}-pad{index}", "padding", {}, capacity=roomy) for index in range(MOST_PICKS)]
    spec = {"driver": driver, "pool": {"generation": 2, "resourceSliceCount": 1, **pool},
            "devices": padding + devices, **fields}
    scenario.slices.append(make(DRA, "ResourceSlice", name, spec=spec))


def gpu(dice: Dice, index: int, is_shareable: bool) -> Object:
    attributes = {"model": {"string": dice.choice(cel.MODELS)}, "index": {"int": index},
                  "uuid": {"string": f"GPU-{index}"}, "ecc": {"bool": dice.chance(0.6)},
                  f"{cel.DRIVER}/firmware": {"version": dice.choice(cel.VERSIONS)},
                  cel.NUMA: {"int": dice.randint(0, 1)}}
    if dice.chance(0.7):
        attributes["link"] = {"string": dice.choice(["fast", "slow"])}
    capacity: Object = {"memory": {"value": dice.choice(cel.MEMORY)}}
    if not is_shareable:
        return device(f"gpu-{index}", "gpu", attributes, capacity=capacity)
    capacity["memory"].update(dice.choice(POLICIES))
    if dice.chance(0.5):
        policy = {"default": "1", "validRange": {"min": "1", "step": "1"}}
        capacity["shares"] = {"value": str(dice.randint(2, 4)), "requestPolicy": policy}
    return device(f"gpu-{index}", "gpu", attributes, capacity=capacity, allowMultipleAllocations=True)


def add_partitionable_cards(dice: Dice, scenario: Scenario, node: str) -> None:
    """Each card is published whole and as every partition, over one set of counters."""
    devices, counter_sets = [], []
    for card in range(dice.randint(1, 2)):

        def counters(start: int, blocks: int, engines: int) -> Object:
            taken = {f"block-{block}": {"value": "1"} for block in range(start, start + blocks)}
            return {**taken, "engines": {"value": str(engines)}}

        name, engines = f"card-{card}", dice.randint(3, 4)
        counter_sets.append({"name": name, "counters": counters(0, 4, engines)})
        whole = [{"counterSet": name, "counters": counters(0, 4, engines)}]
        devices.append({**gpu(dice, card, False), "consumesCounters": whole})
        for profile, places in PLACEMENTS.items():
            for start, blocks in places:
                uses = [{"counterSet": name, "counters": counters(start, blocks, blocks)}]
                devices.append(device(f"{name}-{profile}-{start}", "part", {"profile": {"string": profile}},
                                      consumesCounters=uses))
    dice.shuffle(devices)
    add_slice(scenario, cel.DRIVER, {"name": node}, devices, nodeName=node, sharedCounters=counter_sets)


def add_gpus(dice: Dice, scenario: Scenario, node: str, style: str, may_split: bool) -> None:
    gpus = [gpu(dice, index, style == "shared" and dice.chance(0.85))
            for index in range(dice.randint(1, MOST_PICKS))]
    parts = [gpus[:1], gpus[1:]] if may_split and dice.chance(0.25) else [gpus]
    for part in parts:
        add_slice(scenario, cel.DRIVER, {"name": node, "resourceSliceCount": len(parts)}, part, nodeName=node)
    if dice.chance(0.1):
        stale = [gpu(dice, index, False) for index in range(MOST_PICKS)]
        add_slice(scenario, cel.DRIVER, {"name": node, "generation": 1}, stale, nodeName=node)


def add_nics(dice: Dice, scenario: Scenario) -> None:
    """Either a pool that every node reaches, or one slice whose devices each name their node."""
    pool = {"name": scenario.name}
    if dice.chance(0.5) or not HAS_PARTITIONS:
        nics = [device(f"nic-{index}", "nic", {cel.NUMA: {"int": 0}}) for index in range(dice.randint(1, 3))]
        here = {"key": SCENARIO_LABEL, "operator": "In", "values": [scenario.name]}
        add_slice(scenario, NIC_DRIVER, pool, nics,
                  nodeSelector={"nodeSelectorTerms": [{"matchExpressions": [here]}]})
        return
    nics = [device(f"nic-{index}", "nic", {cel.NUMA: {"int": dice.randint(0, 1)}}) for index in range(4)]
    add_slice(scenario, NIC_DRIVER, pool, nics, perDeviceNodeSelection=True)
    for each in scenario.slices[-1]["spec"]["devices"]:
        each["nodeName"] = dice.choice(scenario.node_names())


def ask(dice: Dice, style: str, may_fail: bool = False) -> Object:
    """The fields of an `exactly` request, or of one alternative."""
    if style == "partitioned" and dice.chance(0.75):
        profiles = selectors(f"{cel.OWN}.profile in {dice.some(list(PLACEMENTS), 1, 2)}")
        return {"deviceClassName": "part.example.com", "selectors": profiles, "count": dice.choice([1, 1, 2])}
    fields: Object = {"deviceClassName": "gpu.example.com"}
    if may_fail or dice.chance(0.5):
        expressions = [cel.selector(dice, may_fail) for _ in range(dice.choice([1, 1, 2]))]
        fields["selectors"] = selectors(*expressions)
    if dice.chance(0.35):
        fields["count"] = dice.choice([1, 2, 2, 3])
    if dice.chance(0.7 if style == "shared" else 0.1) and HAS_SHARED_DEVICES:
        amounts = {"memory": dice.choice(["1Gi", "5Gi", "8Gi", "8Gi", "13Gi", "20Gi"])}
        if dice.chance(0.2):
            amounts["shares"] = str(dice.randint(1, 2))
        fields["capacity"] = {"requests": amounts}
    return fields


def take_all(fields: Object) -> Object:
    dropped = ("count",) if MINOR >= 33 else ("count", "selectors")
    return {**{key: value for key, value in fields.items() if key not in dropped}, "allocationMode": "All"}


def request(dice: Dice, name: str, style: str, may_fail: bool) -> Object:
    def one(may_take_all: bool = True) -> Object:
        fields = ask(dice, style, may_fail)
        return take_all(fields) if style != "shared" and dice.chance(0.12) and may_take_all else fields

    if dice.chance(0.25) and HAS_ALTERNATIVES:
        alternatives = [{"name": f"choice-{index}", **one(index == 0 and MINOR >= 34)}
                        for index in range(dice.randint(2, 3))]
        return {"name": name, "firstAvailable": alternatives}
    admin = {"adminAccess": True} if style == "whole" and dice.chance(0.1) and HAS_ADMIN_ACCESS else {}
    return {"name": name, "exactly": {**one(), **admin}}


def distinct_pair(dice: Dice, style: str) -> Object:
    counts = dice.choice([[2], [1, 1]])
    requests = [{"name": f"gpu-{index}", "exactly": {**ask(dice, style), "count": count}}
                for index, count in enumerate(counts)]
    return {"requests": requests, "constraints": [{"distinctAttribute": f"{cel.DRIVER}/uuid"}]}


def match_constraint(dice: Dice, requests: list[Object]) -> Object:
    names = [each["name"] for each in requests]
    names += [f"{each['name']}/choice-0" for each in requests if "firstAvailable" in each]
    own = [f"{cel.DRIVER}/{name}" for name in ("model", "ecc", "firmware", "link")]
    return {"matchAttribute": dice.choice([cel.NUMA, dice.choice(own)]),
            "requests": dice.some(names, 1, 2) if dice.chance(0.4) else []}


def wanted_devices(dice: Dice, scenario: Scenario, style: str, may_fail: bool) -> list[Object]:
    """The `devices` of each of the pod's claims."""
    if style == "shared" and dice.chance(0.15):
        return [{"requests": [{"name": "all", "exactly": take_all(ask(dice, style))}]}]
    if style != "partitioned" and dice.chance(0.3 if style == "shared" else 0.05) and HAS_SHARED_DEVICES:
        return [distinct_pair(dice, style)]
    requests = [request(dice, f"gpu-{index}", style, may_fail) for index in range(dice.choice([1, 1, 2]))]
    if dice.chance(0.2):
        add_nics(dice, scenario)
        requests.append({"name": "nic", "exactly": {"deviceClassName": "nic.example.com"}})
    elif dice.chance(0.03):
        requests.append({"name": "other", "exactly": {"deviceClassName": "absent.example.com"}})
    if len(requests) > 1 and dice.chance(0.3):
        return [{"requests": requests[:1]}, {"requests": requests[1:]}]
    # A constraint that `All` breaks is an error, which a later replica may meet on one node and not another.
    takes_all = "allocationMode" in str(requests)
    may_constrain = style != "partitioned" and (scenario.replicas == 1 or not takes_all)
    constraints = [match_constraint(dice, requests)] if may_constrain and dice.chance(0.4) else []
    return [{"requests": requests, "constraints": constraints}]


def claim(api_version: str, name: str, devices: Object, is_template: bool) -> Object:
    if api_version.endswith("v1beta1"):
        flat = [{"name": each["name"], **each.get("exactly", each)} for each in devices["requests"]]
        devices = {**devices, "requests": flat}
    if is_template:
        return namespaced(api_version, "ResourceClaimTemplate", name, spec={"spec": {"devices": devices}})
    return namespaced(api_version, "ResourceClaim", name, spec={"devices": devices})


def pod_spec(claims: list[Object]) -> Object:
    entries = [{"name": f"claim-{index}", f"r{each['kind'][1:]}Name": each["metadata"]["name"]}
               for index, each in enumerate(claims)]
    resources = {"claims": [{"name": entry["name"]} for entry in entries]}
    main = {"name": "main", "image": IMAGE, "resources": resources}
    return {"containers": [main], "resourceClaims": entries}


def add_tenant(dice: Dice, scenario: Scenario, name: str, node: str, style: str) -> Object:
    held = claim(DRA, name, {"requests": [{"name": "gpu", "exactly": ask(dice, style)}]}, False)
    spec = {**pod_spec([held]), "nodeSelector": {HOSTNAME_LABEL: node}}
    scenario.tenants += [held, labelled(namespaced("v1", "Pod", name, spec=spec), {TENANT_LABEL: "true"})]
    return held


def generate(dice: Dice, name: str) -> Scenario:
    scenario = Scenario(name)
    style = dice.choice(["whole", "whole"] + ["shared"] * HAS_SHARED_DEVICES + ["partitioned"] * HAS_PARTITIONS)
    if dice.chance(0.35):
        scenario.replicate(dice)
    may_fail = scenario.replicas == 1 and dice.chance(0.12)
    held = []
    for _ in range(dice.choice([1, 1, 2, 2, 3])):
        node = scenario.add_node({"pods": "110"}, {}, {"unschedulable": dice.chance(0.05)})
        if style == "partitioned":
            add_partitionable_cards(dice, scenario, node)
        else:
            add_gpus(dice, scenario, node, style, may_split=scenario.replicas == 1 and not may_fail)
        held += [add_tenant(dice, scenario, f"{node}-t{index}", node, style)
                 for index in range(dice.choice([0, 1, 1, 2, 3]))]
    if held and dice.chance(0.05):
        scenario.pod_spec = pod_spec([dice.choice(held)])
        scenario.joins_tenant = True
        return scenario
    api_version, is_template = dice.choice(DRA_VERSIONS), dice.chance(0.75)
    scenario.claims = [claim(api_version, f"{name}-c{index}", devices, is_template)
                       for index, devices in enumerate(wanted_devices(dice, scenario, style, may_fail))]
    scenario.pod_spec = pod_spec(scenario.claims)
    return scenario
