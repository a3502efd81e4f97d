"""`--queue` and `--allocator kai`: what is rendered, and that the queue it names takes it."""
import json
import unittest

from queued import GPU, KUEUE, QueueCase, cluster_queue, flavor, gpu_node, local_queue
from test_batch_schedulers import fraction, kai_queue, volcano_queue
from test_findings import kind, pod, pod_spec
from test_gangs import job_set, leader_worker_set, pytorch_job, template, train_job, volcano_job
from test_rules import run
from test_verdicts import job

CLUSTER = [gpu_node("a", pool="a", **{"nvidia.com/gpu.memory": "15360"}), flavor("a"), local_queue(),
           cluster_queue({"a": 8}), volcano_queue("team"), kai_queue()]
QUEUE_NAMES = {"team": "research", "kueue/team": "research", "volcano/team": "team", "kai/team": "team"}


def attempt(flags, manifest=None):
    source = ["--template", "-"] if manifest else ["--image", "i"]
    return run(json.dumps(manifest), "render", "-o", "json", *source, *flags.split())


def render(flags, manifest=None):
    done = attempt(flags, manifest)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    return found.get("items", [found])


class Queues(QueueCase):
    def test_each_kind_reaches_each_queue(self):
        for queue, name in QUEUE_NAMES.items():
            for flags in ("--kind pod", "--kind job", "--kind job --replicas 2", "--kind deployment"):
                with self.subTest(queue, flags=flags):
                    row = self.expect("fits", render(f"{flags} --queue {queue}"), CLUSTER)
                    self.assertEqual(name, row["queue"]["name"])

    def test_each_kind_of_a_template_does(self):
        ray = kind("ray.io/v1", "RayCluster", {"headGroupSpec": template(), "workerGroupSpecs": []})
        for queue, name in QUEUE_NAMES.items():
            for manifest in (pod(), job_set(1, 1), leader_worker_set(1, 2), pytorch_job(1), ray,
                             kind("batch/v1", "CronJob", {"jobTemplate": {"spec": template()}})):
                with self.subTest(queue, kind=manifest["kind"]):
                    [moved] = render(f"--queue {queue}", manifest)
                    self.assertEqual(name, self.expect("fits", [moved], CLUSTER)["queue"]["name"])
                    self.assertEqual([moved], render(f"--queue {queue}", moved))

    def test_a_move_leaves_nothing_of_the_old_queue(self):
        for old in QUEUE_NAMES:
            for new in QUEUE_NAMES:
                with self.subTest(old=old, new=new):
                    flags = "--kind job --replicas 2 --queue"
                    self.assertEqual(render(f"{flags} {new}")[1:],
                                     render(f"--queue {new}", render(f"{flags} {old}")[1]))

    def test_the_replicas_of_a_job_are_a_gang_in_each(self):
        for queue in QUEUE_NAMES:
            service, gang = render(f"--kind job --replicas 9 --queue {queue}")
            self.assertEqual(["app.kubernetes.io/name"], list(service["metadata"]["labels"]))
            self.expect("never", [gang], CLUSTER)

    def test_a_rendered_queue_admits_the_rendered_job(self):
        pool = "render -o json --gpu H100:8 --nodes 2 --name team --kind".split()
        cluster = [json.loads(run("", *pool, each).stdout) for each in ("node", "queue")]
        self.expect("fits", render("--gpu H100:8 --kind job --replicas 2 --queue team"), cluster)
        self.expect("never", render("--gpu H100:8 --kind job --replicas 3 --queue team"), cluster, "at most 16")

    def test_what_cannot_be_submitted(self):
        for flags, manifest in (("--queue kay/a", None), ("--queue kai/", None), ("--queue A", None),
                                (f"--queue {'a' * 64}", None), ("--queue volcano/a --allocator kai", None),
                                ("--queue kai/a --allocator hami", None), ("--queue kai/a", volcano_job(1)),
                                ("--queue kai/a", train_job(1)), ("--allocator kai", train_job(1)),
                                ("--queue volcano/a", pod(annotations={"scheduling.k8s.io/group-name": "g"})),
                                ("--queue a", kind("ray.io/v1", "RayJob",
                                                   {"rayClusterSpec": {"headGroupSpec": template()}})),
                                ("--queue a", kind("example.com/v1", "Trainer", template()))):
            with self.subTest(flags):
                done = attempt(flags, manifest)
                self.assertEqual((1, ""), (done.returncode, done.stdout), done.stderr)

    def test_kueue_and_kai_together(self):
        [both] = render("--allocator kai --queue team --label kai.scheduler/queue=team")
        self.assertEqual(("kai-scheduler", "team"),
                         (both["spec"]["schedulerName"], both["metadata"]["labels"][f"{KUEUE}queue-name"]))


class Fractions(unittest.TestCase):
    def test_the_annotations(self):
        for flags, expected in (("--max-clients 2", {"gpu-fraction": "0.5"}),
                                ("--max-clients 3", {"gpu-fraction": "0.33"}),
                                ("--max-clients 20", {"gpu-fraction": "0.05"}), ("--max-clients 1", {}), ("", {}),
                                ("--gpu-memory 2Gi --quantity 2",
                                 {"gpu-memory": "2048", "gpu-fraction-num-devices": "2"})):
            with self.subTest(flags):
                [rendered] = render(f"--allocator kai {flags}")
                self.assertEqual(expected, rendered["metadata"].get("annotations", {}))
                self.assertEqual(not expected, GPU in json.dumps(rendered["spec"]["containers"]))
                self.assertEqual("kai-scheduler", rendered["spec"]["schedulerName"])
                self.assertEqual([rendered], render("", rendered))

    def test_what_kai_cannot_share(self):
        for flags in ("--sharing mps --max-clients 2", "--sharing time-slicing", "--max-clients 101", "--gpu-cores 10",
                      "--gpu MI300X --max-clients 2", "--gpu A100 --partition 1g.5gb --max-clients 2",
                      "--gpu T4 --gpu-memory 99Gi"):
            with self.subTest(flags):
                self.assertEqual(1, attempt(f"--allocator kai {flags}").returncode)

    def test_moves_to_and_from_it(self):
        for share in ("--max-clients 4", "--gpu-memory 3Gi", "--gpu-memory 3Gi --quantity 2"):
            of_kai, of_hami = (render(f"--gpu T4 {share} --allocator {each}") for each in ("kai", "hami"))
            self.assertEqual(of_hami, render("--allocator hami", of_kai[0]))
            self.assertEqual(of_kai, render("--allocator kai", of_hami[0]))
        self.assertIn("no number of clients", attempt("--allocator hami", fraction(gpu_fraction="0.3")).stderr)

    def test_the_share_names_a_container_that_is_not_the_first(self):
        two = pod()
        two["spec"]["containers"].insert(0, {"name": "log", "image": "i"})
        [moved] = render("--allocator kai --max-clients 2", two)
        self.assertEqual("main", moved["metadata"]["annotations"]["gpu-fraction-container-name"])
        [back] = render("--allocator device-plugin --sharing none", moved)
        self.assertEqual([False, True], ["resources" in each for each in back["spec"]["containers"]])
        two["spec"]["containers"][0] |= pod_spec()["containers"][0] | {"name": "log"}
        self.assertIn("to only one", attempt("--allocator kai --max-clients 2", two).stderr)

    def test_leaving_another_scheduler_is_told(self):
        self.assertIn("takes the place of 'volcano'", attempt("--allocator kai", pod(schedulerName="volcano")).stderr)

    def test_whole_gpus_stay_with_their_scheduler(self):
        moved = render("--allocator dra", job("a", 1, schedulerName="kai-scheduler"))[-1]
        self.assertEqual("kai-scheduler", moved["spec"]["template"]["spec"]["schedulerName"])
