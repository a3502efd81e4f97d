"""gpuspec judges random jobs from a snapshot, and a real Kueue and scheduler decide. See docs/testing.md."""

import os
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from kueue.controller import paths
from kueue.round import Round

sys.path.insert(0, str(Path(__file__).parents[1] / "golden"))
import kueue_answers  # noqa: E402

SCENARIOS = int(os.environ.get("GPUSPEC_SCENARIOS", "1000"))
SEED = os.environ.get("GPUSPEC_SEED", "1")
IN_A_ROUND = 100
RECORDED = 300


class LiveKueueTest(unittest.TestCase):
    def test_verdicts_agree_with_kueue(self) -> None:
        paths()
        saved = Path(tempfile.mkdtemp(prefix="gpuspec-kueue-")) / "answers.jsonl.gz"
        records, verdicts, faults = [], Counter(), []
        for first in range(0, SCENARIOS, IN_A_ROUND):
            for record in Round(SEED, range(first, min(first + IN_A_ROUND, SCENARIOS))).play():
                verdict, found = kueue_answers.judge(record)
                records.append(record)
                verdicts[verdict] += 1
                faults += found
            kueue_answers.save(records, saved)
            print(f"seed {SEED}: {dict(verdicts)}, {len(faults)} faults; answers in {saved}", file=sys.stderr)
        self.assertFalse(faults, "\n".join(faults))
        self.assertLess(verdicts["unknown"], SCENARIOS / 20, "too many claim nothing")
        if os.environ.get("GPUSPEC_UPDATE_GOLDEN"):
            kueue_answers.save(records[:RECORDED])
