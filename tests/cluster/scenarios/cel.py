"""Random device selectors over the attributes that `dra` gives its GPUs."""

from scenarios.scenario import Dice
from server_version import HAS_SHARED_DEVICES

DRIVER = "gpu.example.com"
MODELS = ["Aster 100", "Aster 200 NVL", "Birch-4"]
VERSIONS = ["1.9.0", "1.10.0-rc.1", "1.10.0", "2.0.3"]
MEMORY = ["16Gi", "24Gi", "40Gi"]
NUMA = "topology.example.com/numa"

OWN = f"device.attributes['{DRIVER}']"
PATTERNS = ["^Aster", "[12]00$", "(?i)^birch-[0-9]+$", r"^\\w+ \\d{3}( NVL)?$", "(NVL|-4)$", "^[^B].*0"]


def _text_test(dice: Dice) -> str:
    model = dice.choice([f"{OWN}.model", f'device.attributes["{DRIVER}"]["model"]'])
    search = dice.choice(["startsWith", "endsWith", "contains"])
    return dice.choice([
        f"{model} {dice.choice(['==', '!=', '<', '>='])} '{dice.choice(MODELS)}'",
        f"{model} in {dice.some(MODELS, 1, 2)}",
        f"{model}.{search}('{dice.choice(['Aster', '00', 'L'])}')",
        f"{model}.matches('{dice.choice(PATTERNS)}')",
        f"{model}.lowerAscii().contains('{dice.choice(['nvl', 'aster'])}')",
        f"{model}.upperAscii() + '!' != 'BIRCH-4!'",
        f"size({model}) > {dice.choice([7, 9])}",
        f"{model}.indexOf('00') == {dice.choice([-1, 7])}",
    ])


def _ordered_test(dice: Dice, value: str, other: str) -> str:
    return dice.choice([
        f"{value}.compareTo({other}) {dice.choice(['>=', '>', '==', '<='])} 0",
        f"{value}.{dice.choice(['isGreaterThan', 'isLessThan'])}({other})",
        f"{value} == {other}",
    ])


def _test(dice: Dice, may_fail: bool) -> str:
    if may_fail and dice.chance(0.5):
        return f"{OWN}.link == 'fast'"
    amount = dice.choice([*MEMORY, "24576Mi", "20G"])
    order = dice.choice(["<", "<=", ">", ">=", "==", "!="])
    return dice.choice([
        _text_test(dice),
        _text_test(dice),
        _ordered_test(dice, f"device.capacity['{DRIVER}'].memory", f"quantity('{amount}')"),
        _ordered_test(dice, f"{OWN}.firmware", f"semver('{dice.choice(VERSIONS)}')"),
        f"{OWN}.firmware.{dice.choice(['major', 'minor', 'patch'])}() {order} 1",
        f"{OWN}.index{dice.choice(['', ' % 2', ' * 2 - 1'])} {order} {dice.randint(0, 2)}",
        f"device.attributes['topology.example.com'].numa in {dice.some([0, 1, 2], 1, 2)}",
        f"{OWN}.ecc",
        f"cel.bind(gpu, {OWN}, gpu.ecc || gpu.index == 0)",
        dice.choice([f"has({OWN}.link)", f"'link' in {OWN}", "!has(device.attributes['absent.io'].link)"]),
        f"has({OWN}.link) && {OWN}.link == 'fast'",
        "device.allowMultipleAllocations || " * HAS_SHARED_DEVICES
        + f"device.driver {dice.choice(['==', '!='])} '{DRIVER}'",
    ])


def selector(dice: Dice, may_fail: bool, depth: int = 2) -> str:
    """With `may_fail` it can read `link`, which only some devices have, without testing for it."""
    if depth == 0 or dice.chance(0.45):
        return _test(dice, may_fail)
    a, b, c = (f"({selector(dice, may_fail, depth - 1)})" for _ in range(3))
    return dice.choice([f"{a} && {b}", f"{a} || {b}", f"{a} || {b} && {c}", f"!{a}", f"{a} ? {b} : {c}"])
