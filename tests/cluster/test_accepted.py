"""The API server accepts every kind that gpuspec renders, as YAML and with no unknown field."""

import itertools
import shlex

from cluster_case import ClusterCase
from control_plane import gpuspec

KINDS = ["--kind pod", "--kind job", "--kind job --replicas 3", "--kind deployment --replicas 2"]
EVERY_WORKLOAD_FLAG = (
    "--cpu 500m:2 --memory 1Gi --disk 10G --shm 1Gi --device vpc.amazonaws.com/efa=4 --port 8080 "
    "--volume data:/data:ro --env-from secret/keys --env-from configmap/flags --service-account trainer "
    "--toleration spot=true:NoExecute --toleration dedicated --arg 1 --arg on --node-selector team=0755")
REQUESTS = [
    f"--gpu H100:8 {EVERY_WORKLOAD_FLAG}",
    "--quantity 2",
    "--gpu A100 --partition 1g.5gb+me",
    "--gpu H100 --partition 3g.40gb --mig-strategy single --sharing time-slicing --max-clients 2",
    "--gpu T4 --sharing time-slicing --rename-shared",
    "--gpu L4 --platform gke --sharing mps",
    "--gpu L4,A10G --platform eks",
    "--gpu A100-80GB --platform aks",
    "--gpu MI300X --partition cpx_nps4",
    "--gpu TPU-v6e --partition 2x2",
    "--resource aws_trn1.32xlarge_4",
    "--gpu A10 --allocator hami --gpu-memory 8Gi --gpu-cores 30",
    "--gpu A10:2 --allocator kai --max-clients 4 --queue kai/1",
    "--gpu A10 --queue volcano/on",
    "--gpu A10 --queue true",
    "--gpu H100:4 --allocator dra --sharing time-slicing --distinct --gpu-memory 8Gi",
    "--gpu L4 --allocator dra --sharing mps --gpu-cores 50 --gpu-memory 4Gi",
    "--gpu A100:2 --partition 1g.5gb --allocator dra --kube-version 1.32",
    "--gpu A100:2 --allocator dra --kube-version 1.33",
]
POOLS = [
    "--kind node --gpu H100:8 --platform eks --zone a --taint team=red:NoSchedule --label on=on",
    "--kind node --gpu A100:2 --partitions 3g.20gb=1,1g.5gb=4 --sharing time-slicing --max-clients 2",
    "--kind node --gpu T4:2 --allocator hami",
    "--kind device-plugin-config --gpu T4 --sharing mps --max-clients 4 -n default",
    "--kind mig-config --gpu A100:8 --partitions 3g.20gb=2 -n default",
    "--kind resource-slice --allocator dra --gpu B200:8 --dynamic-mig",
    "--kind resource-slice --allocator dra --gpu B200:8 --dynamic-mig --kube-version 1.33",
    "--kind resource-slice --allocator dra --gpu B200:8 --partition 1g.23gb --kube-version 1.32",
    "--kind resource-slice --allocator dra --gpu RTX-PRO-6000:2 --dynamic-mig",
    "--kind resource-slice --allocator dra --gpu A100:16 --partition 1g.5gb --max-clients 2",
    "--kind resource-slice --allocator dra --gpu L4:2 --max-clients 4,1",
    "--kind resource-slice --allocator dra --gpu L4 --gpu-memory 4Gi",
]
NOT_PLAIN_STRINGS = ["on", "y", "No", "true", "null", "1e3", "0755", "1_000", "0x1F", "0o17", "0b1", "1.0"]


class Accepted(ClusterCase):
    def assert_accepted(self, commands: list[str]) -> None:
        outputs = [gpuspec("render", "--name", f"case-{index}", *shlex.split(flags)).stdout
                   for index, flags in enumerate(commands)]
        stream = "---\n".join(outputs)
        applied = self.plane.apply(stream, dry_run=True)
        self.assertEqual(len(applied.stdout.splitlines()), stream.count("\nkind: "))
        warnings = [line for line in applied.stderr.splitlines() if "deprecated in v1.3" not in line]
        self.assertEqual(warnings, [])

    def test_workloads(self):
        self.assert_accepted([f"{kind} {request} --image example.com/app:1"
                              for kind, request in itertools.product(KINDS, REQUESTS)])

    def test_a_job_over_several_tpu_hosts(self):
        self.assert_accepted(["--kind job --gpu TPU-v5p --partition 2x2x4 --image example.com/app:1"])

    def test_pools(self):
        self.assert_accepted(POOLS)

    def test_strings_that_look_like_other_types(self):
        self.assert_accepted([f"--gpu T4 --label {text}={text} --annotation a={text} --env A={text} "
                              f"--node-selector b={text} --toleration c={text} -- {text}"
                              for text in NOT_PLAIN_STRINGS])
