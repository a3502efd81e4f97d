"""gpuspec judges random workloads from a snapshot, and then the real API server and scheduler decide.

GPUSPEC_SCENARIOS is how many, and GPUSPEC_SEED which. The Kubernetes on PATH is 1.32, 1.33 or 1.34.
"""

import math
import os
import sys
import time
import unittest
from collections import Counter, defaultdict

from differential.round import Round
from server_version import MINOR

SCENARIOS = int(os.environ.get("GPUSPEC_SCENARIOS", "600"))
SEED = os.environ.get("GPUSPEC_SEED", "1")
# At least two, so that one API server adds tolerations and one does not.
ROUNDS = max(math.ceil(SCENARIOS / 400), 2)


class DifferentialTest(unittest.TestCase):
    def test_verdicts_agree_with_the_cluster(self) -> None:
        verdicts: dict[str, Counter[str]] = defaultdict(Counter)
        for number in range(ROUNDS):
            started = time.monotonic()
            played = Round(SEED, number, range(SCENARIOS * number // ROUNDS, SCENARIOS * (number + 1) // ROUNDS))
            # Outside the subtest, which would swallow the exit that a signal asks for.
            played.play()
            with self.subTest(seed=SEED, round=number):
                for name, verdict in played.verdicts.items():
                    verdicts[name.partition("-")[0]][verdict] += 1
                print(f"round {number} on 1.{MINOR}: {len(played.disagreements)} of {len(played.scenarios)} disagree, "
                      f"--pending explains {played.explained}, {time.monotonic() - started:.0f} s", file=sys.stderr)
                if played.disagreements:
                    self.fail("\n".join([f"inputs are in {played.save()}", *played.disagreements]))
                self.assertGreater(played.explained, len(played.scenarios) // 20)

        for family, counts in sorted(verdicts.items()):
            print(f"seed {SEED}, {family}: {dict(sorted(counts.items()))}", file=sys.stderr)
            for verdict in ("fits", "busy", "never"):
                with self.subTest(family=family, verdict=verdict):
                    self.assertGreaterEqual(counts[verdict], counts.total() // 20, "too rare to prove much")
