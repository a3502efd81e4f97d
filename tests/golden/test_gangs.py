"""Pods that run together or not at all, and the counts that operators make."""
import unittest

from test_admission import GPUS, labelled, quota
from test_findings import GPU, kind, pod, pod_spec
from test_ignores import stream
from test_rules import findings, run
from test_verdicts import named, node, outcomes, pools, rows

FOUR_GPUS = [node("a"), node("b")]


def template(limits=GPU, **spec):
    return {"template": {"spec": pod_spec(limits, **spec)}}


def indexed_job(pods, **container):
    return kind("batch/v1", "Job", template(container=container) | {
        "completionMode": "Indexed", "parallelism": pods, "completions": pods})


def job_set(*sizes, **last):
    jobs = [{"name": f"j{index}", "template": {"spec": template() | {"parallelism": size}}}
            for index, size in enumerate(sizes)]
    return kind("jobset.x-k8s.io/v1alpha2", "JobSet", {"replicatedJobs": [*jobs[:-1], jobs[-1] | last]})


def leader_worker_set(groups, size, **spec):
    return kind("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", {
        "replicas": groups, "leaderWorkerTemplate": {"size": size, "workerTemplate": template(**spec)["template"]}})


def pytorch_job(workers, master=GPU, **spec):
    roles = {"Master": template(master), "Worker": template() | {"replicas": workers}}
    return kind("kubeflow.org/v1", "PyTorchJob", {"pytorchReplicaSpecs": roles} | spec)


def train_job(nodes):
    return kind("trainer.kubeflow.org/v1alpha1", "TrainJob", {
        "runtimeRef": {"name": "r"}, "trainer": {"numNodes": nodes, "resourcesPerNode": {"limits": GPU}}})


def volcano_job(pods, **spec):
    return kind("batch.volcano.sh/v1alpha1", "Job", {"tasks": [template() | {"name": "t", "replicas": pods}]} | spec)


def verdicts(manifest, cluster=FOUR_GPUS):
    return " ".join(row["verdict"] for row in rows([manifest], cluster))


class Gangs(unittest.TestCase):
    def test_a_gang_that_the_empty_cluster_cannot_hold_is_never(self):
        rendezvous = [{"env": [{"name": "PET_NNODES", "value": "5"}]}, {"args": ["torchrun", "--nnodes=5"]},
                      {"command": ["sh", "-c", "torchrun --nnodes $N"]},
                      {"env": [{"name": "MASTER_ADDR", "value": "a-0.a"}]}]
        for gang in (job_set(2, 3), leader_worker_set(1, 5), pytorch_job(4), train_job(5), volcano_job(5),
                     volcano_job(9, minAvailable=5), *(indexed_job(5, **each) for each in rendezvous)):
            with self.subTest(gang):
                answers = rows([gang], FOUR_GPUS)
                self.assertEqual({("never", 0)}, {(row["verdict"], row["placed"]) for row in answers})
                self.assertRegex(answers[0]["reason"], "needs 5 .* at once.*, and the cluster has 4")

    def test_one_that_it_just_holds_is_not(self):
        for gang, expected in ((job_set(2, 2), "fits fits"), (leader_worker_set(1, 4), "fits"),
                               (pytorch_job(3), "fits fits"), (train_job(4), "unknown"), (volcano_job(4), "unknown")):
            with self.subTest(gang):
                self.assertEqual(expected, verdicts(gang))

    def test_what_can_run_in_waves_is_only_busy(self):
        for waves in (indexed_job(5), indexed_job(5, args=["--nnodes=1"]), indexed_job(5, args=["--nnodes=2:5"]),
                      indexed_job(5, env=[{"name": "MASTER_ADDR", "value": "localhost"}]),
                      leader_worker_set(2, 3), volcano_job(9, minAvailable=4),
                      pytorch_job(9, elasticPolicy={"minReplicas": 2}),
                      job_set(3, 3, dependsOn=[{"name": "j0", "status": "Complete"}])):
            with self.subTest(waves):
                self.assertNotIn("never", verdicts(waves))

    def test_the_sum_is_not_enough_where_the_pods_do_not_pack(self):
        roles = {"Master": template({"nvidia.com/gpu": 2}), "Worker": template({"nvidia.com/gpu": 2}) | {"replicas": 2}}
        gang = kind("kubeflow.org/v1", "PyTorchJob", {"pytorchReplicaSpecs": roles})
        self.assertEqual("never never", verdicts(gang, [node("a", 3), node("b", 3)]))
        self.assertEqual("fits fits", verdicts(gang, [node("a", 4), node("b", 2)]))

    def test_a_gang_over_the_whole_quota_is_never(self):
        cluster = [*FOUR_GPUS, quota({GPUS: 3})]
        self.assertEqual([("never", "admission")] * 2,
                         [(row["verdict"], row["stage"]) for row in rows([pytorch_job(3)], cluster)])
        self.assertEqual(["busy 3"], outcomes([indexed_job(4)], cluster))

    def test_a_multi_host_tpu_slice_is_a_gang(self):
        selector = {"cloud.google.com/gke-tpu-accelerator": "tpu-v6e-slice", "cloud.google.com/gke-tpu-topology": "4x4"}
        hosts = [labelled(node(name) | {"status": {"allocatable": {"pods": 9, "google.com/tpu": 4}}}, **selector)
                 for name in "abcd"]
        job = kind("batch/v1", "Job", template({"google.com/tpu": 4}, selector=selector) | {
            "completionMode": "Indexed", "parallelism": 4, "completions": 4})
        self.assertEqual(("fits", "never"), (verdicts(job, hosts), verdicts(job, hosts[:3])))

    def test_the_roles_share_a_verdict_and_are_named(self):
        taken = [*FOUR_GPUS, named("other", pod(nodeName="a"))]
        self.assertEqual([("Master", "busy"), ("Worker", "busy")],
                         [(row["role"], row["verdict"]) for row in rows([pytorch_job(3)], taken)])
        [only] = findings(stream(pytorch_job(1, master={"example.com/licence": 1, "nvidia.com/gpu": 1})),
                          snapshot=stream(*FOUR_GPUS))
        self.assertRegex(only["message"], "^Master: ")

    def test_no_object_has_a_fits_line_beside_its_failure(self):
        groups = [template() | {"groupName": "small", "replicas": 1},
                  template({"nvidia.com/gpu": 3}) | {"groupName": "large", "replicas": 1}]
        for count, has_line in ((1, True), (2, False)):
            ray = kind("ray.io/v1", "RayCluster", {"workerGroupSpecs": groups[:count]})
            text = run(stream(ray), "validate", "-", snapshot=stream(*FOUR_GPUS)).stdout
            self.assertEqual(has_line, ": fits: " in text, text)

    def test_a_term_on_a_label_that_the_operator_deals_out_is_not_evaluated(self):
        cluster = [labelled(each, zone="z") for each in FOUR_GPUS]
        for key, expected in (("leaderworkerset.sigs.k8s.io/group-key", "unknown"), ("example.com/unset", "never")):
            term = {"labelSelector": {}, "mismatchLabelKeys": [key], "topologyKey": "zone"}
            apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
            self.assertEqual(expected, verdicts(leader_worker_set(1, 2, affinity=apart), cluster))

    def test_the_nodes_of_a_pool_are_told_apart(self):
        cluster = [pools({"name": "h", "gpu": "H100:8", "maxNodes": 5, "zones": ["a", "b"]})]
        for key, expected in (("kubernetes.io/hostname", "busy 5"), ("topology.kubernetes.io/zone", "busy 2")):
            terms = [{"labelSelector": {"matchLabels": {"job-name": "a"}}, "topologyKey": key}]
            apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}
            job = kind("batch/v1", "Job", template(affinity=apart, tolerations=[{"operator": "Exists"}]) | {
                "parallelism": 9})
            self.assertEqual([expected], outcomes([job], cluster))


class Counts(unittest.TestCase):
    def test_kuberay_clamps_and_suspends(self):
        for group, expected in (({"replicas": 9, "maxReplicas": 2}, 2), ({"replicas": 0, "minReplicas": 3}, 3),
                                ({"replicas": 9, "maxReplicas": 2, "numOfHosts": 2}, 4),
                                ({"replicas": 9, "minReplicas": 9, "suspend": True}, 0)):
            with self.subTest(group):
                ray = kind("ray.io/v1", "RayCluster", {"workerGroupSpecs": [template() | group | {"groupName": "g"}]})
                [row] = rows([ray], FOUR_GPUS)
                self.assertEqual(("g", "fits", expected), (row["role"], row["verdict"], row["replicas"]))

    def test_kserve_sizes_a_multi_node_predictor(self):
        def service(pipeline, tensor, gpus):
            resources = {"resources": {"requests": {"nvidia.com/gpu": gpus}}} if gpus else {}
            workers = {"pipelineParallelSize": pipeline, "tensorParallelSize": tensor,
                       "containers": [{"name": "worker-container"} | resources]}
            return kind("serving.kserve.io/v1beta1", "InferenceService", {"predictor": {
                "model": {"modelFormat": {"name": "huggingface"}} | resources, "workerSpec": workers}})

        for sizes, expected in (((2, 2, 2), "fits 1"), ((4, 1, None), "fits 3"), ((3, 2, 2), "never 2")):
            with self.subTest(sizes):
                head, worker = rows([service(*sizes)], FOUR_GPUS)
                self.assertEqual((1, expected), (head["replicas"], f"{worker['verdict']} {worker['replicas']}"))
                self.assertEqual([], findings(stream(service(*sizes))))
