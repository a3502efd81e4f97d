"""Each rule that claims the API server's refusal is proved by its two examples."""

import json

from cluster_case import ClusterCase
from control_plane import Completed, gpuspec


class Rules(ClusterCase):
    def submit(self, manifests: str) -> Completed:
        return self.plane.kubectl("create", "--validate=strict", "--dry-run=server", "-f", "-",
                                  stdin=manifests, check=False)

    def test_the_server_rejects_the_failing_example_and_accepts_the_passing_one(self):
        rules = [rule for rule in json.loads(gpuspec("list-resources", "rules", "-o", "json").stdout)
                 if rule["rejectedByApiServer"]]
        self.assertGreaterEqual(len(rules), 10)
        answers = self.plane.in_parallel(
            lambda rule: (self.submit(rule["failing"]), self.submit(rule["passing"])), rules)
        for rule, (failing, passing) in zip(rules, answers):
            with self.subTest(rule["name"]):
                self.assertEqual(passing.returncode, 0, passing.stderr)
                self.assertNotEqual(failing.returncode, 0, failing.stdout)
                self.assertNotIn("(NotFound)", failing.stderr)
