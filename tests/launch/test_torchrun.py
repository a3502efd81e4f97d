"""A real torchrun judges a rendered Job: the Job controller makes its pods, and their commands run here."""
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "cluster"))

from cluster_case import ClusterCase, nodes_of  # noqa: E402
from control_plane import gpuspec, skip_or_fail  # noqa: E402

# With a namespace for processes too, none outlives the test.
ISOLATED = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]


class Torchrun(ClusterCase):
    def setUp(self):
        if missing := [program for program in ("torchrun", "unshare", "ip") if not shutil.which(program)]:
            raise skip_or_fail(f"not on PATH: {', '.join(missing)}. Run ./dev test launch")
        if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode != 0:
            raise skip_or_fail("this system lets no user make namespaces")
        super().setUp()

    def train(self, flags, command, pods):
        """Returns what each rank printed: its number, the count of ranks, and the sum."""
        self.add_pool(f"--gpu L4:2 --nodes {pods}")
        manifests = gpuspec("render", "--name", "train", "--image", "example.com/train:1", *shlex.split(flags), "--",
                            *command).stdout
        self.plane.apply(manifests)
        made = self.expect("job-name=train", bound=pods)
        self.assertEqual(len(set(nodes_of(made))), pods)
        services = self.plane.get_all("v1", "Service", selector="app.kubernetes.io/name=train")
        done = subprocess.run([*ISOLATED, sys.executable, HERE / "kubelet.py"], input=json.dumps(made + services),
                              capture_output=True, text=True, timeout=900)
        self.assertEqual(done.returncode, 0, done.stderr)
        results = json.loads(done.stdout)
        logs = "".join(result["log"] for result in results)
        self.assertEqual([result["status"] for result in results], [0] * pods, logs)
        return sorted(tuple(map(int, found)) for found in re.findall(r"rank (\d+) of (\d+): sum (\d+)", logs))

    def test_a_bare_torchrun_sums_over_every_rank(self):
        self.assertEqual(self.train("--gpu L4:2 --nodes 3", ["torchrun", "all_reduce.py"], pods=3),
                         [(rank, 6, 21) for rank in range(6)])

    def test_a_command_can_pass_the_variables_on_as_flags(self):
        command = ["env", *(f"--unset=PET_{name}" for name in ("NNODES", "NPROC_PER_NODE", "NODE_RANK", "MASTER_ADDR")),
                   "torchrun", "--nnodes=$(PET_NNODES)", "--nproc-per-node=$(PET_NPROC_PER_NODE)",
                   "--node-rank=$(PET_NODE_RANK)", "--master-addr=$(PET_MASTER_ADDR)",
                   "--master-port=$(PET_MASTER_PORT)", "all_reduce.py"]
        self.assertEqual(self.train("--gpu L4:2 --nodes 2", command, pods=2), [(rank, 4, 10) for rank in range(4)])

    def test_replicas_with_the_unprefixed_variables_each_train_alone(self):
        flags = ("--gpu L4:2 --kind job --replicas 2 --env MASTER_ADDR=train-0.train --env WORLD_SIZE=2 "
                 "--ignore idle-gpus")
        self.assertEqual(self.train(flags, ["torchrun", "all_reduce.py"], pods=2), [(0, 1, 1)] * 2)
