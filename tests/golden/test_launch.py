"""The launch rules: whose GPUs a command is held against, and when they say nothing."""
import json
import unittest

from binary import gpuspec

OVER, IDLE, SHM = "launch-exceeds-gpus", "idle-gpus", "missing-shared-memory"
GPU, EFA = "nvidia.com/gpu", "vpc.amazonaws.com/efa"
MOUNT = [{"name": "shm", "mountPath": "/dev/shm/"}]


def container(script, gpus=0, **fields):
    return {"name": "main", "image": "example.com/a:1", "command": ["sh", "-c", script], "volumeMounts": MOUNT,
            "resources": {"limits": gpus if isinstance(gpus, dict) else {GPU: gpus}}, **fields}


def template(*containers, **fields):
    return {"spec": {"containers": list(containers), **fields}}


def made(api_version, kind, spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, "spec": spec}


def pod(*containers, **fields):
    return made("v1", "Pod", template(*containers, **fields)["spec"])


def job(pods, main):
    return made("batch/v1", "Job", {"completionMode": "Indexed", "completions": pods, "parallelism": pods,
                                    "template": template(main)})


def lws(size, leader, worker):
    return made("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", {"replicas": 3, "leaderWorkerTemplate": {
        "size": size, "leaderTemplate": template(leader), "workerTemplate": template(worker)}})


def pytorch_job(main, **fields):
    roles = {"Master": {"template": template(main)}}
    return made("kubeflow.org/v1", "PyTorchJob", {"pytorchReplicaSpecs": roles, **fields})


def train_job(gpus, **fields):
    trainer = {"command": ["torchrun", "t.py"], "resourcesPerNode": {"limits": {GPU: gpus}}, **fields}
    return made("trainer.kubeflow.org/v1alpha1", "TrainJob", {"runtimeRef": {"name": "r"}, "trainer": trainer})


def ray(stated, main):
    return made("ray.io/v1", "RayCluster",
                {"headGroupSpec": {"rayStartParams": {"num-gpus": stated}, "template": template(main)}})


def claiming(script, name, *others):
    use = {"resources": {"claims": [{"name": "c"}]}}
    return pod(container(script, **use), *({"name": each, "image": "a", **use} for each in others),
               resourceClaims=[{"name": "c", "resourceClaimTemplateName": name}])


def claim_template(name, **request):
    devices = {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu.nvidia.com", **request}}]}
    return {**made("resource.k8s.io/v1", "ResourceClaimTemplate", {"spec": {"devices": devices}}),
            "metadata": {"name": name}}


def serving(size, more=""):
    return f"vllm serve m --tensor-parallel-size {size} {more}"


class Launches(unittest.TestCase):
    maxDiff = None

    def check(self, cases, *others, rules=(OVER, IDLE, SHM), field="rule"):
        """Each case is an object and what is found in it. The others come after them all."""
        stream = "\n---\n".join(json.dumps(each) for each in [{}, *(each for each, _ in cases), *others])
        report = json.loads(gpuspec("validate", "-", "-o", "json", stdin="---\n" + stream).stdout)
        found = [[each[field] for each in report["diagnostics"]
                  if each["line"] == 4 + 2 * index and each["rule"] in rules]
                 for index in range(len(cases))]
        self.assertEqual(list(enumerate(found)), [(index, expected) for index, (_, expected) in enumerate(cases)])

    def test_a_command_is_held_against_its_own_container(self):
        self.check([
            (pod(container(serving(4), 2)), [OVER]), (pod(container(serving(2), 2)), []),
            (pod(container(serving(2), 4)), [IDLE]), (pod(container(serving(4), {"amd.com/gpu": 2})), [OVER]),
            (pod(container(serving(4), 2), container("sleep 9", 2, name="other")), [OVER]),
            (pod(container("true"), initContainers=[container(serving(4), 2, name="first")]), [OVER]),
            (pod(container(serving(4), 2, volumeMounts=[])), [OVER, SHM]),
            (pod(container("text-generation-launcher", 2, volumeMounts=[])), [SHM]),
            (pod(container("text-generation-launcher", 1, volumeMounts=[])), []),
            (pod(container("vllm serve m -dp 2", 2, volumeMounts=[])), []),
            (pod(container("NCCL_SHM_DISABLE=1 " + serving(2), 2, volumeMounts=[])), []),
        ])

    def test_a_count_that_may_not_be_of_whole_gpus_proves_less(self):
        self.check([
            (pod(container(serving(4))), []), (pod(container(serving(4), "$GPUS")), []),
            (pod(container(serving(2), {"aws.amazon.com/neuron": 1})), []),
            (pod(container(serving(8), {"google.com/tpu": 4})), []),
            (pod(container(serving(4), 2, securityContext={"privileged": True})), []),
            (pod(container(serving(1), {"nvidia.com/gpu.shared": 2})), []),
            (pod(container(serving(4), {"nvidia.com/gpu.shared": 2})), [OVER]),
            (pod(container(serving(1), {GPU: 2, "nvidia.com/gpumem": 100})), []),
            (pod(container(serving(1), 2), nodeSelector={"nvidia.com/gpu.sharing-strategy": "time-slicing"}), []),
            (pod(container(serving(1), 2, image=None, volumeMounts=[])), []),
            (made("example.com/v1", "Fleet", {"template": template(container(serving(16), 8))}), []),
        ])

    def test_claims_are_counted_wherever_they_stand(self):
        self.check([
            (claiming(serving(4), "two"), [OVER]), (claiming(serving(2), "two"), []),
            (claiming(serving(1), "two"), [IDLE]),
            (claiming(serving(1), "two", "other"), []), (claiming(serving(4), "all"), []),
            (claiming(serving(4), "absent"), []),
        ], claim_template("two", count=2), claim_template("all", allocationMode="All"))

    def test_a_launcher_that_spans_pods_is_held_against_its_group(self):
        joins, spans = container("ray start --address=leader:6379 --block", 8), "--distributed-executor-backend ray"
        self.check([
            (lws(2, container(serving(16, spans), 8), joins), []),
            (lws(2, container(serving(32, spans), 8), joins), [OVER]),
            (lws(4, container(serving(16, spans), 8), joins), [IDLE]),
            (lws(3, container(serving(16, spans)), joins), []),
            (lws("$SIZE", container(serving(32, spans), 8), joins), []),
            (lws(2, container(serving(16), 8), joins), [OVER]),
            (lws(2, container("./serve.sh leader; " + serving(16), 8), joins), []),
            (pod(container("ray start --address=a:1; " + serving(16), 8)), []),
            (job(2, container("torchrun --nnodes 2 --nproc-per-node 8 t.py", 8)), []),
            (job(2, container("torchrun --nnodes 4 --nproc-per-node 8 t.py", 8)), [OVER]),
            (job(2, container("torchrun --nnodes 2:4 --nproc-per-node 8 t.py", 8)), []),
            (job(1, container("torchrun --nnodes 4 --nproc-per-node 8 t.py", 8)), []),
            (job(2, container("accelerate launch --num_processes 16 t.py", 8)), []),
        ])

    def test_a_flag_that_beats_the_count_of_pods_is_told(self):
        def training(flags):
            return job(2, container(f"torchrun {flags} t.py", 1, env=[{"name": "PET_NNODES", "value": "2"}]))

        beaten = "launch-overrides-nodes"
        self.check([(training("--nnodes 1"), [beaten]), (training("--standalone"), [beaten]), (training(""), []),
                    (training("--nnodes 2"), []), (training("--nnodes 1:2"), []), (training("--nnodes 4"), [OVER])],
                   rules=[OVER, beaten])

    def test_a_command_may_reach_past_the_gpus_by_their_numbers(self):
        self.check([(pod(container("deepspeed --include localhost:4,5 t.py", 4)), [OVER]),
                    (pod(container("deepspeed --include localhost:2,3 t.py", 4)), []),
                    (pod(container("sglang serve --tp 8 --base-gpu-id 4", 8)), [OVER]),
                    (pod(container("CUDA_VISIBLE_DEVICES=0,1 " + serving(4), 4)), [OVER]),
                    (pod(container("CUDA_VISIBLE_DEVICES=0,1 " + serving(2), 4)), [])])

    def test_what_is_out_of_sight_may_explain_a_count(self):
        ray_backend, hook = "--distributed-executor-backend ray", {"postStart": {"exec": {"command": ["start"]}}}
        self.check([(pod(container(serving(2), 8, envFrom=[{"configMapRef": {"name": "a"}}])), []),
                    (job(4, container(serving(16, "--nnodes $N"), 8)), []),
                    (pod(container(serving(16, ray_backend), 8, lifecycle=hook)), []),
                    (pod(container("vllm serve --help", 8)), []),
                    (pod(container("sudo mount -o remount,size=8G /dev/shm; " + serving(2), 2, volumeMounts=[])), []),
                    (pod(container(". ./env.sh && get gray/model && " + serving(4), 2)), [OVER])])

    def test_a_controller_may_set_the_count(self):
        bare = container("torchrun t.py", 4)
        self.check([
            (pytorch_job(bare), []), (pytorch_job(bare, nprocPerNode="8"), [OVER]),
            (pytorch_job(bare, nprocPerNode="2"), [IDLE]),
            (pytorch_job(container("torchrun --nproc-per-node 4 t.py", 4), nprocPerNode="8"), []),
            (train_job(4), []), (train_job(4, numProcPerNode=8), [OVER]),
            (ray("4", container("true", 2)), [OVER]), (ray("1", container("true", 2)), [IDLE]),
            (ray("0", container("true", 2)), []), (ray("2", container(serving(4), 2, volumeMounts=[])), []),
        ])

    def test_the_message_gives_the_arithmetic(self):
        self.check([
            (pod(container(serving(4, "-pp 4 --nnodes 2"), 4)),
             ["vLLM is told to use 8 GPUs in each pod (--tensor-parallel-size 4 x -pp 4 / --nnodes 2), "
              "but the container has 4"]),
            (pod(container("NUM_SHARD=2 text-generation-launcher", 8)),
             ["TGI uses 2 GPUs (NUM_SHARD=2), but the container has 8, which leaves 6 idle"]),
        ], field="message")

    def test_efa_is_held_against_the_best_machine_that_is_selected(self):
        def asking(count, key, *values):
            term = {"matchExpressions": [{"key": key, "operator": "In", "values": list(values)}]}
            required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
            return pod(container("true", {EFA: count}), affinity={"nodeAffinity": required})

        kind, family = "node.kubernetes.io/instance-type", "karpenter.k8s.aws/instance-family"
        self.check([
            (asking(17, kind, "p5en.48xlarge"), ["error"]), (asking(16, kind, "p5en.48xlarge"), []),
            (asking(1, kind, "g5.xlarge"), ["error"]), (asking(0, kind, "g5.xlarge"), []),
            (asking(32, kind, "p5en.48xlarge", "p5e.48xlarge"), []),
            (asking(32, kind, "p5en.48xlarge", "p9.48xlarge"), []),
            (asking(4, kind, "p6e-gb300.36xlarge"), []), (asking("$EFA", kind, "g5.xlarge"), []),
            (asking(32, family, "p5en"), ["warning"]), (asking(99, "team", "a"), []),
        ], rules=["too-many-devices"], field="severity")


class Printed(unittest.TestCase):
    MANIFEST = ("apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  hostIPC: true\n  containers:\n"
                "  - name: main\n    image: a\n    command: [sh, -c]\n"
                "    args:\n    - |\n      vllm serve m \\\n        -tp 4\n"
                "    resources: {limits: {nvidia.com/gpu: 4}}\n")

    def move(self, *flags, manifest=MANIFEST):
        return gpuspec("render", "--template", "-", *flags, stdin=manifest)

    def test_a_move_that_breaks_the_command_points_at_its_flag(self):
        for flags in (["--gpu", "H100:2"], ["--gpu", "H100:2", "--allocator", "dra"]):
            done = self.move(*flags)
            self.assertEqual(done.returncode, 0)
            self.assertRegex(done.stderr, rf"<stdin>:14:9: warning: Pod/a: .*has 2 \[{OVER}\]")
        self.assertEqual((self.move("--gpu", "H100:2", "--strict").stdout, self.move("--gpu", "H100").stderr), ("", ""))

    def test_a_new_claim_counts_for_each_of_its_users(self):
        users = [pod(container("sleep 1", 1)), job(1, container(serving(4), 1))]
        for ordered in (users, users[::-1]):
            done = self.move("--allocator", "dra", manifest="".join(f"---\n{json.dumps(each)}\n" for each in ordered))
            self.assertEqual(done.stdout.count("ResourceClaimTemplate"), 1)
            self.assertRegex(done.stderr, rf"warning: Job/a: .*has 1 \[{OVER}\]")

    def test_only_what_was_picked_and_is_not_ignored_is_told(self):
        broken = self.MANIFEST.replace("gpu: 4", "gpu: 2")
        ignoring = broken.replace("  name: a\n", f"  name: a\n  annotations: {{gpuspec/ignore: {OVER}}}\n")
        beside = self.MANIFEST + "---\n" + broken.replace("name: a", "name: b")
        self.assertIn(OVER, self.move("--gpu", "H100", manifest=beside).stderr)
        self.assertEqual(self.move("--gpu", "H100", "--select", "Pod/a", manifest=beside).stderr, "")
        self.assertEqual(self.move("--gpu", "H100", manifest=ignoring).stderr, "")

    def test_a_new_workload_is_checked_too(self):
        command = ["--image", "a", "--gpu", "GB200:4", "--allocator", "dra", "--", "torchrun", "--nproc-per-node=8",
                   "t.py"]
        self.assertRegex(gpuspec("render", *command).stderr, f"(?s){OVER}.*{SHM}")
        self.assertRegex(gpuspec("render", "--nodes", "2", *command).stderr, OVER)
