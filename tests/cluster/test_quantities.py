"""gpuspec reads seeded random quantities as kubectl and the API server do.

GPUSPEC_TEST_SEED picks another sample.
"""

import json
import os
import random
import re
from fractions import Fraction

from cluster_case import ClusterCase, pod
from control_plane import ApiError, gpuspec

SEED = int(os.environ.get("GPUSPEC_TEST_SEED", "1"))
SCALES = {**{suffix: Fraction(1000) ** power for power, suffix in enumerate([*"num", "", *"kMGTPE"], -3)},
          **{f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTPE", 1)}}
SUFFIXES = [*SCALES, *[""] * 10, "m", "e0", "e3", "E2", "e-1", "e+2", "e-3", "e-12"]
WRONG_SUFFIXES = ["K", "GB", "gi", "ki", "i", "e", "e1.5", "Gi1", " Gi", "mi", "ee1", "e1k", ".", "x"]
POD = """---
apiVersion: v1
kind: Pod
metadata: {{name: {name}}}
spec:
  containers:
    - name: main
      image: example.com/app:1
      resources:
        limits:
          example.com/other: 1
          nvidia.com/gpu: {count}
"""


def some_quantity(rng: random.Random) -> str:
    def digits() -> str:
        return "".join(rng.choices("0001123456789", k=rng.choice([1, 1, 1, 2, 3, 4, 7, 12])))

    number = rng.choice([digits()] * 4 + [f"{digits()}000", f"{digits()}.{digits()}", f"{digits()}.0",
                                          f".{digits()}", f"{digits()}."])
    suffix = rng.choice(WRONG_SUFFIXES if rng.random() < 0.15 else SUFFIXES)
    return rng.choice([""] * 12 + ["+", "+", "-", "--"]) + number + suffix


def value_of(canonical: str) -> Fraction:
    number = re.match(r"[-+]?[\d.]+([eE][-+]?\d+)?", canonical)
    assert number, canonical
    return Fraction(number[0]) * SCALES[canonical[number.end():]]


def is_huge(text: str) -> bool:
    try:
        return value_of(text) * 1000 >= 2 ** 63
    except (AssertionError, KeyError, ValueError):
        return False


class Quantities(ClusterCase):
    def servers_value(self, text: str) -> Fraction | None:
        """A volume's size limit, unlike a container's resources, is stored without rounding."""
        probe = pod("probe", {"volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": text}}]})
        try:
            stored = self.plane.request("POST", "/api/v1/namespaces/default/pods?dryRun=All", probe)
        except ApiError as error:
            self.assertIn(error.status, (400, 422))
            return None
        return value_of(stored["spec"]["volumes"][0]["emptyDir"]["sizeLimit"])

    def test_a_flag_has_the_value_that_the_server_reads(self):
        rng = random.Random(SEED)
        texts = [some_quantity(rng) for _ in range(400)]
        # The flag takes only amounts that a node could have.
        expected = [value if value and value <= 2 ** 60 else None
                    for value in self.plane.in_parallel(self.servers_value, texts)]
        self.assertTrue(50 < expected.count(None) < 200)
        for text, value in zip(texts, expected):
            with self.subTest(text):
                result = gpuspec("resolve", "--gpu", "T4", f"--cpu={text}", "-o", "json", check=False)
                self.assertEqual(result.returncode, 0 if value else 1, result.stderr)
                if value:
                    self.assertEqual(value_of(json.loads(result.stdout)["limits"]["cpu"]), value)

    def test_validate_refuses_the_counts_that_the_server_refuses(self):
        rng = random.Random(SEED)
        # Past 2**63 thousandths the server's test for a whole number overflows, and its answer is chance.
        texts = [text for text in (some_quantity(rng) for _ in range(150)) if not is_huge(text)]
        texts += ["010", "0x1F", "1_0", "0.9999", "1.0001", "1u"]
        counts = {f"count-{index}": count
                  for index, count in enumerate(texts + [json.dumps(text) for text in texts] + ["", '""'])}
        stream = "".join(POD.format(name=name, count=count) for name, count in counts.items())
        created = self.plane.kubectl("create", "--dry-run=server", "-o", "name", "-f", "-", stdin=stream,
                                     check=False).stdout.split()
        self.assertTrue(50 < len(created) < len(counts) - 50)

        rules = json.loads(gpuspec("list-resources", "rules", "-o", "json").stdout)
        refusals = {rule["name"] for rule in rules if rule["rejectedByApiServer"]}
        report = json.loads(gpuspec("validate", "-", "-o", "json", stdin=stream, check=False).stdout)
        refused = {finding["object"] for finding in report["diagnostics"] if finding["rule"] in refusals}
        self.assertEqual([(count, "accepted" if f"pod/{name}" in created else "refused")
                          for name, count in counts.items()
                          if (f"pod/{name}" in created) == (f"Pod/{name}" in refused)], [])
