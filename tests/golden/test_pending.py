"""`validate --pending`: the cluster's own waiting work."""
import json
import unittest

from queued import GPU, KUEUE, cluster_queue, flavor, gpu_node, in_kueue, kueue_job, kueue_object, local_queue
from test_admission import cluster_object, labelled, quota, storage_class, volume_claim
from test_findings import kind, pod, pod_spec
from test_ignores import placed_in, stream
from test_node_groups import gke_pool
from test_rules import report, run
from test_verdicts import job, named, node

REFUSAL = "0/1 nodes are available: 1 Insufficient nvidia.com/gpu."
QUEUES = [gpu_node("n", pool="a"), flavor("a"), local_queue()]


def owned(manifest, owner):
    title, name = owner.split("/")
    return manifest | {"metadata": manifest["metadata"] | {"ownerReferences": [{"kind": title, "name": name}]}}


def waiting(name, gpus=1, owner=None, says=REFUSAL, labels=None, annotations=None, **spec):
    conditions = [{"type": "PodScheduled", "status": "False", "message": says}] if says else []
    made = named(name, pod({GPU: gpus}, **spec), labels=labels or {}, annotations=annotations or {})
    made |= {"status": {"phase": "Pending", "conditions": conditions}}
    return owned(made, owner) if owner else made


def running(name, gpus=1, owner=None, host="n"):
    made = named(name, pod({GPU: gpus}, nodeName=host)) | {"status": {"phase": "Running"}}
    return owned(made, owner) if owner else made


def gated(name, **fields):
    labels = {f"{KUEUE}queue-name": "team"} | fields.pop("labels", {})
    return waiting(name, labels=labels, schedulingGates=[{"name": f"{KUEUE}admission"}], says="gated", **fields)


def workload(*counts, owner=None, conditions=(), **spec):
    sets = [{"name": f"set{index}", "count": count, "template": {"spec": pod_spec()}}
            for index, count in enumerate(counts)]
    made = kueue_object("Workload", "w", {"queueName": "team", "podSets": sets} | spec,
                        status={"conditions": list(conditions)})
    return owned(made, owner) if owner else made


def suspended(manifest):
    return manifest | {"spec": manifest["spec"] | {"suspend": True}}


class Pending(unittest.TestCase):
    def explain(self, cluster, *flags):
        """Each row as "KIND/NAME[ ROLE] REPLICAS VERDICT STAGE". The findings' words go to `self.told`."""
        found = report("", "--pending", "--allow-empty", "--ignore", "not-a-manifest", *flags,
                       snapshot=stream(*cluster))
        self.findings = found["diagnostics"]
        self.told = "\n".join(f"{each['message']}; {each['help']}" for each in self.findings)
        return [" ".join(str(part) for part in (f"{row['kind']}/{row['name']}", row["role"], row["replicas"],
                                                row["verdict"], row["stage"]) if part is not None)
                for row in found["workloads"]]


class Pods(Pending):
    def test_replicas_of_one_owner_are_one_finding(self):
        replicas = [waiting(f"serve-{each}", 3, "ReplicaSet/serve-5d9c",
                            volumes=[{"name": f"kube-api-access-{each}", "projected": {}}]) for each in "abc"]
        self.assertEqual(["Deployment/serve 3 never scheduler", "Pod/lab 1 never scheduler"],
                         self.explain([node(), *replicas, waiting("lab", 3)]))
        self.assertEqual(["Deployment/serve", "Pod/lab"], [each["object"] for each in self.findings])
        self.assertIn("3 pods waiting in default: no node can take this pod", self.told)

    def test_owners_with_the_same_trouble_are_each_told(self):
        self.explain([node(), waiting("a", 3), waiting("b", 3), placed_in("ml", waiting("a", 3))])
        self.assertEqual(3, len(self.findings))

    def test_pods_that_differ_are_told_by_the_worst(self):
        pods = [waiting(f"db-{index}", 1, "StatefulSet/db",
                        volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": f"data-db-{index}"}}])
                for index in range(2)]
        cluster = [node(), storage_class("s", volumeBindingMode="WaitForFirstConsumer"),
                   volume_claim("data-db-0", storageClassName="s"), *pods]
        self.assertEqual(["StatefulSet/db 2 never scheduler"], self.explain(cluster))
        self.assertEqual(1, len(self.findings))
        self.assertIn("data-db-1", self.told)

    def test_each_role_has_its_row(self):
        def member(name, role, gpus):
            labels = {"jobset.sigs.k8s.io/jobset-name": "train", "jobset.sigs.k8s.io/replicatedjob-name": role}
            return waiting(name, gpus, f"Job/train-{name}", labels=labels)

        cluster = [node(), running("other", 2), member("a", "leader", 1), member("b", "w", 4), member("c", "w", 4)]
        self.assertEqual(["JobSet/train leader 1 busy scheduler", "JobSet/train w 2 never scheduler"],
                         self.explain(cluster))

    def test_running_siblings_keep_their_gpus_and_are_not_waited_for(self):
        cluster = [node(), *(running(name, 1, "ReplicaSet/serve-1") for name in "ab"),
                   waiting("c", 1, "ReplicaSet/serve-1")]
        self.assertEqual(["Deployment/serve 1 busy scheduler"], self.explain(cluster))
        self.assertIn("even without other work, only 2 would fit", self.told)
        self.assertNotIn("wait for", self.told)

    def test_a_job_runs_in_waves_and_a_rollout_waits_for_its_old_pods(self):
        self.explain([node(gpus=1), running("a", 1, "Job/j"), waiting("b", 1, "Job/j")])
        self.assertIn("wait for those pods to end", self.told)
        self.explain([node(gpus=1), running("a", 1, "ReplicaSet/serve-1"), waiting("b", 1, "ReplicaSet/serve-2")])
        self.assertIn("maxSurge: 0", self.told)

    def test_two_jobs_that_each_have_half_are_not_told_to_wait_for_each_other(self):
        pods = [make(f"{name}-{make.__name__}", 1, f"PyTorchJob/{name}")
                for name in "ab" for make in (running, waiting)]
        self.explain([node(), *pods])
        self.assertNotIn("wait for", self.told)
        self.assertIn("stop or scale down PyTorchJob/b", self.told)
        self.explain([node(), *pods[:3]])
        self.assertIn("wait for those pods", self.told)

    def test_a_date_in_a_jobs_name_shows_no_cron_job(self):
        pods = [waiting(f"p{index}", 3, f"Job/{name}")
                for index, name in enumerate(("a-20260101", "a-20260102", "b-29450880", "b-29450940"))]
        self.assertEqual(["CronJob/b 2", "Job/a-20260101 1", "Job/a-20260102 1"],
                         [row.removesuffix(" never scheduler") for row in self.explain([node(), *pods])])

    def test_a_pod_that_exists_has_passed_admission_and_kueue(self):
        strict = labelled(cluster_object("v1", "Namespace", "default"),
                          **{"pod-security.kubernetes.io/enforce": "restricted"})
        cluster = [*QUEUES, cluster_queue({"a": 0}), strict, quota({f"requests.{GPU}": 0}), running("other", 8),
                   waiting("a", labels={f"{KUEUE}queue-name": "team"})]
        self.assertEqual(["Pod/a 1 busy scheduler"], self.explain(cluster))

    def test_without_an_obstacle_the_cluster_is_quoted(self):
        self.assertEqual(["Pod/a 1 unknown scheduler"], self.explain([node(), waiting("a", says="too many disks")]))
        self.assertIn('gpuspec finds no obstacle; the cluster says "too many disks"', self.told)
        self.assertEqual(["Pod/a 1 fits"], self.explain([node(), waiting("a", says=None)]))
        self.assertIn("gpuspec finds no obstacle; the cluster gives no reason", self.told)
        self.assertEqual(["Pod/a 1 unknown queue"], self.explain([node(), waiting("a", schedulerName="mine")]))
        self.assertIn(f'the scheduler mine; the cluster says "{REFUSAL}"', self.told)

    def test_a_pool_starts_a_node_for_it_or_never_does(self):
        self.assertEqual(["Pod/a 1 fits", "Pod/b 1 never autoscaler"],
                         self.explain([gke_pool(), waiting("a", tolerations=[{"operator": "Exists"}]),
                                       waiting("b", 2, tolerations=[{"operator": "Exists"}])]))
        self.assertIn("no obstacle once a new node has started", self.told)

    def test_a_pod_that_has_its_node_is_told_only_if_it_is_held_up(self):
        shared = gpu_node("n", **{f"{GPU}.sharing-strategy": "mps", f"{GPU}.replicas": "4"})
        pulling = waiting("c", nodeName="n")
        pulling["status"]["containerStatuses"] = [{"name": "main", "state": {"waiting": {"reason": "ErrImagePull"}}}]
        self.assertEqual(["Pod/a 1 never node", "Pod/c 1 unknown node"],
                         self.explain([shared, waiting("a", 2, nodeName="n"), waiting("b", nodeName="n"), pulling]))
        self.assertIn('the cluster says "ErrImagePull"', self.told)

    def test_the_claims_that_were_made_for_a_pod_count(self):
        request = {"name": "a", "exactly": {"deviceClassName": "gone"}}
        claim = named("a-gpu-x", kind("resource.k8s.io/v1", "ResourceClaim", {"devices": {"requests": [request]}}))
        claimant = waiting("a", 0, resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "unsaved"}])
        claimant["status"]["resourceClaimStatuses"] = [{"name": "gpu", "resourceClaimName": "a-gpu-x"}]
        cluster = [node(), kind("resource.k8s.io/v1", "DeviceClass", {}), claim, claimant]
        self.assertEqual(["Pod/a 1 never scheduler"], self.explain(cluster))
        self.assertIn("no DeviceClass gone", self.told)

    def test_kai_may_have_the_queue_from_the_owner(self):
        cluster = [node(), named("q", kind("scheduling.run.ai/v2", "Queue", {})),
                   waiting("a", schedulerName="kai-scheduler"),
                   waiting("b", schedulerName="kai-scheduler", labels={"kai.scheduler/queue": "gone"})]
        self.assertEqual(["Pod/a 1 unknown scheduler", "Pod/b 1 never queue"], self.explain(cluster))

    def test_other_pods_are_passed_over(self):
        plain = named("plain", pod({"cpu": 99})) | {"status": {"phase": "Pending"}}
        leaving = waiting("leaving", 3)
        leaving["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
        cluster = [node(), plain, leaving, running("a"), placed_in("ml", waiting("b", 3))]
        self.assertEqual(["Pod/b 1 never scheduler"], self.explain(cluster))
        self.assertEqual([], self.explain(cluster, "-n", "default"))


class Queued(Pending):
    def test_a_suspended_job_is_judged_by_its_queue(self):
        cluster = [*QUEUES, cluster_queue({"a": 4}, used={"a": 3}), running("other")]
        for pods, expected in ((1, "fits"), (2, "busy queue"), (5, "never queue")):
            self.assertEqual([f"Job/a {pods} {expected}"], self.explain([*cluster, suspended(kueue_job(pods))]))
        self.assertEqual([], self.explain([*cluster, suspended(job("by-hand", 5))]))

    def test_a_workload_stands_for_any_kind_and_for_its_job(self):
        cluster = [*QUEUES, cluster_queue({"a": 4})]
        self.assertEqual(["RayJob/r set0 1 never queue", "RayJob/r set1 4 never queue"],
                         self.explain([*cluster, workload(1, 4, owner="RayJob/r")]))
        self.assertEqual(1, len(self.findings))
        self.assertEqual(["Job/a 5 never queue"],
                         self.explain([*cluster, workload(5, owner="Job/a"), suspended(kueue_job(5))]))

    def test_a_workload_without_an_obstacle_quotes_kueue(self):
        cluster = [*QUEUES, cluster_queue({"a": 4}), running("other")]
        held = {"type": "QuotaReserved", "status": "False", "message": "requeued"}
        self.assertEqual(["Workload/w 1 unknown queue"], self.explain([*cluster, workload(1, conditions=[held])]))
        self.assertIn('"requeued"', self.told)
        checked = workload(1, conditions=[held | {"status": "True"}])
        checked["status"] |= {"admission": {"clusterQueue": "research"},
                              "admissionChecks": [{"name": "stock", "state": "Pending", "message": "none yet"}]}
        self.explain([*cluster, checked])
        self.assertIn('"stock: none yet"', self.told)
        self.explain([*cluster, gated("a"), workload(1, owner="Pod/a", conditions=[held])])
        self.assertIn('"requeued"', self.told)
        self.assertEqual(["Workload/w 1 never queue"], self.explain([*cluster, workload(1, active=False)]))
        self.assertIn("deactivated", self.told)
        admitted = workload(1, conditions=[{"type": each, "status": "True"} for each in ("QuotaReserved", "Admitted")])
        admitted["status"]["admission"] = {"clusterQueue": "research"}
        finished = workload(9, conditions=[{"type": "Finished", "status": "True"}])
        self.assertEqual([], self.explain([*cluster, admitted]) + self.explain([*cluster, finished]))

    def test_gated_pods_go_singly_or_as_their_group(self):
        cluster = [*QUEUES, cluster_queue({"a": 2})]
        singles = [gated(name, owner="ReplicaSet/serve-1") for name in "abc"]
        self.assertEqual(["Deployment/serve 3 busy queue"],
                         self.explain([*cluster, *singles, workload(1, owner="Pod/a")]))
        group = [gated(name, owner="StatefulSet/s", labels={f"{KUEUE}pod-group-name": "g"}) for name in "abc"]
        self.assertEqual(["StatefulSet/s 3 never queue"], self.explain([*cluster, *group]))
        bare = [gated(name, labels={f"{KUEUE}pod-group-name": "g"}) for name in "abc"]
        self.assertEqual(["PodGroup/g 3 never queue"], self.explain([*cluster, *bare]))

    def test_the_jobs_within_an_object_are_not_told_again(self):
        cluster = [*QUEUES, cluster_queue({"a": 1})]
        part = suspended(kueue_job(2))
        part["metadata"]["labels"]["jobset.sigs.k8s.io/jobset-name"] = "t"
        self.assertEqual(["TrainJob/t 2 never queue"], self.explain([*cluster, workload(2, owner="TrainJob/t"), part]))
        runs = [owned(in_kueue(suspended(job(name, 2))), "CronJob/c") for name in "ab"]
        self.assertEqual(["CronJob/c 4 never queue"], self.explain([*cluster, *runs]))

    def test_a_pod_group_stands_for_an_operators_job_until_it_has_pods(self):
        group = named("g", kind("scheduling.volcano.sh/v1beta1", "PodGroup",
                                {"queue": "q", "minMember": 3, "minResources": {GPU: 6}}))
        group = owned(group, "PyTorchJob/t") | {"status": {"phase": "Pending"}}
        for most, expected in ((4, "never queue"), (6, "unknown scheduler")):
            queue = named("q", kind("scheduling.volcano.sh/v1beta1", "Queue", {"capability": {GPU: most}}))
            self.assertEqual([f"PyTorchJob/t 3 {expected}"], self.explain([gpu_node("n"), queue, group]))
        self.assertEqual(1, len(self.explain([gpu_node("n"), queue, group, waiting("a", owner="PyTorchJob/t")])))
        self.assertEqual([], self.explain([gpu_node("n"), running("x"), queue, owned(group, "ReplicaSet/old-1")]))

    def test_a_volcano_job_without_pods(self):
        tasks = [{"name": "w", "replicas": 3, "template": {"spec": pod_spec()}}]
        held = kind("batch.volcano.sh/v1alpha1", "Job", {"queue": "q", "tasks": tasks})
        held["status"] = {"state": {"phase": "Pending"}}
        group = owned(named("a-1", kind("scheduling.volcano.sh/v1beta1", "PodGroup", {"queue": "q"})), "Job/a")
        group["status"] = {"conditions": [{"type": "Unschedulable", "status": "True", "message": "overused"}]}
        for most, expected in ((2, "never queue"), (3, "unknown queue")):
            queue = named("q", kind("scheduling.volcano.sh/v1beta1", "Queue", {"capability": {GPU: most}}))
            self.assertEqual([f"Job/a w 3 {expected}"], self.explain([gpu_node("n"), queue, held, group]))
        self.assertIn('"overused"', self.told)


class Refused(Pending):
    QUOTA = quota({f"requests.{GPU}": 1}, used={f"requests.{GPU}": 1})

    def test_a_controller_whose_pods_a_quota_refuses(self):
        short = job("j", 3) | {"status": {"active": 1}}
        cluster = [gpu_node("n"), running("j-0", 1, "Job/j"), short]
        self.assertEqual(["Job/j 2 busy admission"], self.explain([*cluster, self.QUOTA]))
        self.assertEqual([], self.explain(cluster))
        elsewhere = short | {"spec": short["spec"] | {"managedBy": f"{KUEUE}multikueue"}}
        self.assertEqual([], self.explain([*cluster[:2], self.QUOTA, elsewhere]))
        for status in ({"succeeded": 1}, {"conditions": [{"type": "Failed", "status": "True"}]}):
            self.assertEqual([], self.explain([*cluster[:2], self.QUOTA, short | {"status": status}]))

    def test_a_job_that_kueue_has_admitted_is_not_queued_again(self):
        admitted = in_kueue(job("j", 1)) | {"status": {}}
        self.assertEqual(["Job/j 1 busy admission"],
                         self.explain([*QUEUES, cluster_queue({"a": 0}), running("x"), self.QUOTA, admitted]))

    def test_a_refusal_that_gpuspec_cannot_see_is_quoted(self):
        failure = {"type": "ReplicaFailure", "status": "True", "message": "the webhook denied it"}
        serve = kind("apps/v1", "Deployment", {"replicas": 2, "template": {"spec": pod_spec()}})
        cluster = [running("x", 0), serve | {"status": {"conditions": [failure]}}]
        for gpus, expected in ((2, "unknown admission"), (0, "never scheduler")):
            self.assertEqual([f"Deployment/a 2 {expected}"], self.explain([node(gpus=gpus), *cluster]))
            self.assertIn('the cluster says "the webhook denied it"', self.told)


class Command(unittest.TestCase):
    def test_the_exit_code_and_the_summary(self):
        for pods, code, summary in (([waiting("a", 3)], 1, "1 waiting workload: 1 error, 0 warnings\n"),
                                    ([running("a")], 0, "0 waiting workloads: 0 errors, 0 warnings\n")):
            done = run("", "validate", "--pending", snapshot=stream(node(), *pods))
            self.assertEqual(code, done.returncode)
            self.assertTrue(done.stdout.endswith(summary), done.stdout)

    def test_it_needs_a_cluster_with_pods(self):
        for snapshot, says in ((None, "--pending needs a snapshot"), (stream(node()), "--pending needs the pods")):
            done = run("", "validate", "--pending", snapshot=snapshot)
            self.assertEqual((2, ""), (done.returncode, done.stdout))
            self.assertIn(says, done.stderr)

    def test_manifests_are_judged_beside_it(self):
        found = report(json.dumps(job("j", 1)), "--pending", snapshot=stream(node(), waiting("a", 3)))
        self.assertEqual([(None, "never"), ("<stdin>", "fits")],
                         [(row["file"], row["verdict"]) for row in found["workloads"]])

    def test_the_clusters_words_stay_text(self):
        snapshot = stream(node(), waiting("a", says="\x1b[2J<b>\n::error::x"))
        for output in ("text", "github", "junit", "sarif"):
            text = run("", "validate", "--pending", "-o", output, snapshot=snapshot).stdout
            self.assertIn("[2J", text)
            self.assertNotRegex(text, "\x1b|\n::error::x")
