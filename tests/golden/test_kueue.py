"""Kueue: the answers of a real one, and what those cannot show."""
import unittest
from collections import Counter

import kueue_answers
from queued import (GPU, KUEUE, QueueCase, cluster_queue, flavor, gpu_node, in_kueue, kueue_job, kueue_object,
                    local_queue, resource_groups, with_metadata)
from test_findings import kind, pod, pod_spec
from test_gangs import leader_worker_set, template, train_job
from test_ignores import stream
from test_rules import findings, run
from test_verdicts import job, named, outcomes

NODES = [gpu_node("a1", pool="a"), gpu_node("a2", pool="a"), gpu_node("b1", 2, pool="b")]
SITE = [*NODES, flavor("a"), flavor("b"), local_queue()]


def admitted(owner, gpus, template_limits=None, usage=None, queue="research"):
    pod_set = {"name": "main", "template": {"spec": pod_spec(template_limits or {GPU: gpus})}}
    assignment = {"name": "main", "count": 1, "flavors": {GPU: "a"}, "resourceUsage": usage or {GPU: gpus}}
    workload = kueue_object("Workload", f"job-{owner}", {"podSets": [pod_set]},
                            status={"admission": {"clusterQueue": queue, "podSetAssignments": [assignment]}})
    workload["metadata"]["ownerReferences"] = [{"kind": "Job", "name": owner}]
    return workload


def deployment(replicas):
    return in_kueue(kind("apps/v1", "Deployment", template() | {
        "replicas": replicas, "strategy": {"type": "Recreate"}, "selector": {}}))


class RecordedAnswers(unittest.TestCase):
    def test_verdicts_agree_with_a_real_kueue_and_scheduler(self):
        verdicts = Counter()
        for record in kueue_answers.load():
            verdict, faults = kueue_answers.judge(record)
            verdicts[verdict] += 1
            with self.subTest(record["name"]):
                self.assertEqual([], faults)
        self.assertGreaterEqual(min(verdicts[each] for each in ("fits", "busy", "never")), 20)
        self.assertLess(verdicts["unknown"], 15)


class Answers(QueueCase):
    def test_a_ceiling_names_what_is_own_and_what_is_borrowed(self):
        queues = [cluster_queue({"a": 8}, cohortName="all"), cluster_queue({"a": 8}, "other", cohortName="all")]
        row = self.expect("never", [kueue_job(4, 8)], SITE + queues,
                          "ClusterQueue research can hold at most 16 nvidia.com/gpu of flavor a (8 of its own, 8 "
                          "borrowed), and the job needs 32")
        self.assertEqual(("queue", {"name": "research", "flavors": [], "borrows": False}), (row["stage"], row["queue"]))
        row = self.expect("fits", [kueue_job(2, 8)], SITE + queues, flags=["--require-fit"])
        self.assertEqual({"name": "research", "flavors": ["a"], "borrows": True}, row["queue"])

    def test_busy_names_who_holds_the_quota(self):
        cluster = [*SITE, cluster_queue({"a": 8}, used={"a": 4}, cohortName="all"), admitted("warmup", 4),
                   cluster_queue({"a": 0}, "other", used={"a": 2}, cohortName="all")]
        self.expect("busy", [kueue_job(4)], cluster, "has 2 of 8 nvidia.com/gpu of flavor a free", "default/warmup (4)",
                    "other work in ClusterQueue other (2)")

    def test_a_job_that_runs_gets_its_own_quota_back(self):
        cluster = [*SITE, cluster_queue({"a": 8}, used={"a": 8})]
        self.expect("fits", [kueue_job(8)], [*cluster, admitted("a", 8)])
        running = named("a-1", pod(nodeName="a1"), ownerReferences=[{"kind": "Job", "name": "a"}])
        self.expect("unknown", [kueue_job(8)], [*cluster, running], "its own running pods")

    def test_a_queue_of_another_namespace_is_pointed_out(self):
        self.expect("never", [named("a", kueue_job(1), namespace="web", labels={f"{KUEUE}queue-name": "team"})],
                    [*SITE, cluster_queue({"a": 8})], "there is one in the namespace default")

    def test_a_local_queue_that_leads_nowhere(self):
        self.expect("never", [kueue_job(1)], [*NODES, kueue_object("LocalQueue", "team", {})], "names no ClusterQueue")

    def test_a_queue_of_the_input_keeps_the_usage_of_its_namesake(self):
        cluster = [*SITE, cluster_queue({"a": 4}, used={"a": 4})]
        raised = cluster_queue({"a": 12})
        self.expect("fits", [raised, kueue_job(8)], cluster)
        self.expect("busy", [raised, kueue_job(9)], cluster)

    def test_a_flavor_of_the_input_makes_the_queue_active(self):
        inactive = {"conditions": [{"type": "Active", "status": "False", "reason": "FlavorNotFound", "message": "m"}]}
        cluster = [*NODES, local_queue(), cluster_queue({"a": 8}, status=inactive)]
        self.expect("never", [kueue_job(1)], cluster, "FlavorNotFound")
        self.expect("fits", [flavor("a"), kueue_job(1)], cluster)

    def test_together_charges_the_queue(self):
        jobs = [named(name, kueue_job(pods), labels={f"{KUEUE}queue-name": "team"})
                for name, pods in (("x", 3), ("y", 2), ("z", 1))]
        self.assertEqual(["fits 3", "busy 0", "fits 1"], outcomes(jobs, [*SITE, cluster_queue({"a": 4})], "--together"))
        self.assertEqual(["fits 3", "busy 0", "unknown 1"],
                         outcomes(jobs, [*SITE, cluster_queue({"a": 4}, queueingStrategy="StrictFIFO")], "--together"))

    def test_a_flavor_that_is_only_the_free_one_is_no_ground_for_never(self):
        self.expect("busy", [kueue_job(1, 4)], [*SITE, cluster_queue({"a": 4, "b": 4}, used={"a": 4})],
                    "would hang with the flavor that is free now", "select the nodes of the flavor a")

    def test_waiting_replicas_are_never_only_if_none_would_get_a_flavor_that_works(self):
        nodes = [gpu_node("a1", 0, pool="a"), gpu_node("b1", 2, pool="b")]
        cluster = [*nodes, flavor("a"), flavor("b"), local_queue(),
                   cluster_queue({"a": 2, "b": 2}, used={"a": 2, "b": 2})]
        self.expect("never", [deployment(2)], cluster, "gives it the flavor a")
        self.expect("busy", [deployment(3)], cluster, "some replicas would hang", "gives it the flavor a",
                    "select the nodes of the flavor b, so that it gets no other")


class Kinds(QueueCase):
    def test_each_group_of_a_leader_worker_set_gets_one_flavor(self):
        cluster = [*SITE, cluster_queue({"b": 3, "a": 3})]
        row = self.expect("fits", [in_kueue(leader_worker_set(2, 2))], cluster)
        self.assertEqual(["b", "a"], row["queue"]["flavors"])
        self.assertEqual(4, self.expect("busy", [in_kueue(leader_worker_set(3, 2))], cluster)["placed"])
        self.expect("never", [in_kueue(leader_worker_set(1, 4))], cluster, "a group needs 4")

    def test_any_count_of_replicas_is_quick(self):
        row = self.expect("busy", [deployment(10 ** 9)], [*SITE, cluster_queue({"a": 10 ** 8, "b": 10 ** 8})])
        self.assertEqual((18, 10 ** 9), (row["placed"], row["replicas"]))

    def test_a_cron_job_is_queued_by_its_job_template(self):
        cron = kind("batch/v1", "CronJob", {"jobTemplate": kueue_job(9)})
        self.expect("never", [cron], [*SITE, cluster_queue({"a": 8})], "the job needs 9")

    def test_the_label_on_a_kind_that_kueue_does_not_manage(self):
        cluster = [*SITE, cluster_queue({"a": 0})]
        self.assertIsNone(self.expect("fits", [in_kueue(kind("apps/v1", "ReplicaSet", template()))], cluster)["queue"])
        self.expect("unknown", [in_kueue(kind("example.com/v1", "Trainer", template()))], cluster, "of a Trainer")

    def test_a_stopped_default_queue_holds_only_what_names_it(self):
        queues = [*SITE, cluster_queue({"a": 0})]
        unlabelled = job("a", 1, {GPU: 1})
        self.expect("never", [unlabelled], [*queues, local_queue("default")], "can hold at most 0")
        for policy in ("Hold", "HoldAndDrain"):
            cluster = [*queues, local_queue("default", stopPolicy=policy)]
            self.assertIsNone(self.expect("fits", [unlabelled], cluster)["queue"])
            self.expect("never", [in_kueue(unlabelled, "default")], cluster, "is stopped")

    def test_the_priority_class_is_that_of_what_kueue_queues(self):
        def labelled(manifest, on_object, on_pods):
            pods = manifest["spec"]["template"] | {"metadata": {"labels": on_pods}}
            return manifest | {"metadata": {"name": "a", "labels": on_object},
                               "spec": manifest["spec"] | {"template": pods}}

        cluster = [*SITE, cluster_queue({"a": 8}), kueue_object("WorkloadPriorityClass", "high", {})]
        queue = {f"{KUEUE}queue-name": "team"}
        high, absent = ({f"{KUEUE}priority-class": name} for name in ("high", "absent"))
        for verdict, manifest, on_object, on_pods in (
                ("never", kueue_job(1), {}, queue | absent), ("fits", kueue_job(1), queue, absent),
                ("never", kueue_job(1), high, queue | absent), ("fits", kueue_job(1), absent, queue),
                ("never", deployment(1), queue, absent), ("fits", deployment(1), queue | high, absent),
                ("never", deployment(1), {}, queue | absent), ("fits", deployment(1), absent, queue)):
            with self.subTest(kind=manifest["kind"], on_object=on_object, on_pods=on_pods):
                self.expect(verdict, [labelled(manifest, on_object, on_pods)], cluster)

    def test_a_pod_group_in_a_template_is_not_evaluated(self):
        grouped = deployment(2)
        grouped["spec"]["template"]["metadata"] = {"labels": {f"{KUEUE}pod-group-name": "g"}}
        self.expect("unknown", [grouped], [*SITE, cluster_queue({"a": 8})], "the pod group that its template names")

    def test_kube_system_is_exempt(self):
        exempt = named("a", kueue_job(1), namespace="kube-system", labels={f"{KUEUE}queue-name": "absent"})
        self.expect("fits", [exempt], [*SITE, cluster_queue({"a": 0})])

    def test_a_train_job_has_the_pod_sets_of_its_runtime(self):
        def runtime(container="node", **resources):
            node = template(container={"name": container, "resources": resources})
            return named("r", kind("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", {
                "mlPolicy": {"numNodes": 1},
                "template": {"spec": {"replicatedJobs": [{"name": "node", "template": {"spec": node}}]}}}))

        cluster = [*SITE, cluster_queue({"a": 8})]
        self.expect("unknown", [in_kueue(train_job(8))], cluster, "the rest of the pod")
        self.expect("never", [in_kueue(train_job(9))], cluster, "the job needs 9")
        self.expect("never", [in_kueue(train_job(9))], [*cluster, runtime("other")], "the job needs 9")
        self.assertEqual(8, self.expect("fits", [in_kueue(train_job(8))], [*cluster, runtime()])["placed"])
        self.expect("never", [in_kueue(train_job(1))], [*cluster, runtime(requests={"cpu": 1})], "does not cover cpu")

    def test_a_part_of_a_pod_group(self):
        member = with_metadata(in_kueue(pod(annotations={f"{KUEUE}pod-group-total-count": "3"})), "labels",
                               {f"{KUEUE}pod-group-name": "g"})
        self.expect("unknown", [member], [*SITE, cluster_queue({"a": 8})], "3 in all and 1 in the input")
        stray = in_kueue(member | {"metadata": member["metadata"] | {"name": "b"}}, "other")
        self.expect("never", [member, stray], [*SITE, cluster_queue({"a": 8})], "differ in")

    def test_its_own_replicas_are_no_other_work(self):
        self.expect("busy", [deployment(3)], [*SITE, cluster_queue({"a": 2})],
                    "beside its other replicas, ClusterQueue research has 0 of 2 nvidia.com/gpu of flavor a free, and "
                    "a pod needs 1; lower the replicas")


class Limits(QueueCase):
    def test_what_is_not_evaluated_is_named_and_a_ceiling_still_wins(self):
        check = kueue_object("AdmissionCheck", "c", {"controllerName": f"{KUEUE}provisioning-request"})
        lender = cluster_queue({"a": 8}, "other", cohortName="all")
        for says, objects in {
            "admission check c": [cluster_queue({"a": 8}, admissionChecks=["c"]), check],
            "another cluster": [cluster_queue({"a": 8}, admissionChecksStrategy={"admissionChecks": [{"name": "c"}]})],
            "topology-aware": [cluster_queue({"a": 8}), flavor("a", topologyName="racks")],
            "fair sharing": [cluster_queue({"a": 0}, cohortName="all", fairSharing={"weight": 1}), lender],
            "StrictFIFO": [cluster_queue({"a": 8}, queueingStrategy="StrictFIFO", status={"pendingWorkloads": 1})],
            "preemption": [cluster_queue({"a": 8}, used={"a": 8}, preemption={"withinClusterQueue": "LowerPriority"})],
            "v0.18.0": [cluster_queue({"a": 8, "b": 0}), flavor("a", nodeLabels={})],
        }.items():
            with self.subTest(says):
                selector = {"nodeSelector": {"pool": "a"}}
                self.expect("unknown", [kueue_job(2, **selector)], SITE + objects, says, "ClusterQueue research")
                self.expect("never", [kueue_job(9, **selector)], SITE + objects, "the job needs 9")

    def test_nodes_prove_nothing_of_a_job_that_may_run_elsewhere(self):
        def site(controller):
            return [*SITE, cluster_queue({"b": 8}, admissionChecks=["c"]),
                    kueue_object("AdmissionCheck", "c", {"controllerName": KUEUE + controller})]

        self.expect("unknown", [kueue_job(1, 4)], site("multikueue"))
        self.expect("never", [kueue_job(1, 4)], site("provisioning-request"))

    def test_the_charges_of_others_show_the_configuration(self):
        wants_cpu = in_kueue(job("a", 1, {GPU: 1, "cpu": 1}))
        cluster = [*SITE, cluster_queue({"a": 8})]
        self.expect("never", [wants_cpu], [*cluster, admitted("x", 1)], "does not cover cpu")
        self.expect("unknown", [wants_cpu], [*cluster, admitted("x", 1, {GPU: 1, "cpu": 1})], "has not charged cpu")

    def test_a_covered_name_that_no_node_has_may_be_derived(self):
        for name, verdict in (("example.com/credits", "unknown"), ("amd.com/gpu", "never"),
                              ("nvidia.com/gpus", "never")):
            groups = [{"coveredResources": [name], "flavors": [{"name": "a"}]}]
            self.expect(verdict, [kueue_job(1)], [*SITE, cluster_queue({}, resourceGroups=groups)], "does not cover")

    def test_what_was_not_saved_is_no_ground_for_never(self):
        for saved in ([], [local_queue()], [local_queue(), cluster_queue({"a": 8})]):
            self.expect("unknown", [kueue_job(1)], NODES + saved, "of whose kind the snapshot has none")
        chosen = cluster_queue({"a": 8}, namespaceSelector={"matchLabels": {"team": "ml"}})
        self.expect("unknown", [kueue_job(1)], [*SITE, chosen], "whether the namespace default has the labels")

    def test_placeholders(self):
        cluster = [*SITE, cluster_queue({"a": 8})]
        self.expect("unknown", [in_kueue(kueue_job(1), "${QUEUE}")], cluster, "placeholder")
        self.expect("unknown", [cluster_queue({"a": "${GPUS}"}), kueue_job(9)], cluster, "cannot be read")


class BadInput(QueueCase):
    def test_a_malformed_queue_in_a_snapshot_is_exit_2_with_its_position(self):
        for broken in (cluster_queue({"a": "many"}), cluster_queue({"a": -1}),
                       cluster_queue({"a": 1}, resourceGroups={}),
                       cluster_queue({"a": 1}, stopPolicy="Stop"), cluster_queue({"a": 1}, used={"a": []}),
                       local_queue(clusterQueue=[]), cluster_queue({"a": {"nominal": 1}}),
                       flavor("a", nodeLabels=["a"]),
                       kueue_object("Cohort", "c", {"parentName": ["c"]}), admitted("x", "some"),
                       kind("scheduling.volcano.sh/v1beta1", "Queue", {"capability": {GPU: "all"}}),
                       kind("scheduling.run.ai/v2", "Queue", {"resources": {"gpu": {"limit": "8"}}})):
            with self.subTest(broken):
                done = run(stream(kueue_job(1)), "validate", "-", snapshot=stream(NODES[0], broken))
                self.assertEqual((2, ""), (done.returncode, done.stdout))
                self.assertRegex(done.stderr, r"cluster.yaml:3:\d+: error: .*\[invalid-snapshot\]")

    def test_a_malformed_queue_in_the_input_is_named_with_its_position(self):
        broken = cluster_queue({"a": "many"})
        column = stream(broken).index('"many"') + 1
        self.expect("unknown", [broken, kueue_job(1)], [*SITE, cluster_queue({"a": 8})],
                    f"(<stdin>:1:{column}: this nominalQuota is no quantity")


class Offline(unittest.TestCase):
    def drawn(self, objects, *flags, cluster=None):
        found = findings(stream(*objects), *flags, snapshot=cluster and stream(*cluster))
        return [f"{each['severity']} {each['rule']}" for each in found]

    def test_an_absent_flavor_and_a_cycle(self):
        queue = cluster_queue({"h100": 8})
        self.assertEqual([], self.drawn([queue]))
        self.assertEqual(["warning inactive-queue"], self.drawn([queue, flavor("h200")]))
        self.assertEqual(["error inactive-queue"], self.drawn([queue], cluster=SITE))
        ring = [kueue_object("Cohort", name, {"parentName": parent}) for name, parent in ("ab", "bc", "cb")]
        self.assertEqual(["error inactive-queue"] * 2, self.drawn(ring))

    def test_keys_that_no_node_has(self):
        def queue(key, quota=1):
            return kueue_object("ClusterQueue", "q", {"resourceGroups": [{"coveredResources": [key], "flavors": [
                {"name": "a", "resources": [{"name": key, "nominalQuota": quota}]}]}]})

        warned = ["warning quota-for-absent-key"]
        self.assertEqual(warned, self.drawn([queue("nvidia.com/mig-1g.7gb")]))
        self.assertEqual(warned, self.drawn([queue("nvidia.com/mig-1g.5gb")], "--mig-strategy", "single"))
        self.assertEqual(warned, self.drawn([queue("amd.com/gpu")], cluster=SITE))
        self.assertEqual([], self.drawn([queue("amd.com/gpu", 0), queue(GPU)], cluster=SITE))
        self.assertEqual([], self.drawn([queue("nvidia.com/mig-1g.5gb")]))
        misspelt = kind("scheduling.volcano.sh/v1beta1", "Queue", {"capability": {"nvidia.com/gpus": 1}})
        self.assertEqual(["warning ineffective-quota"], self.drawn([misspelt]))

    def test_claims_escape_a_queue_of_the_plugins_key(self):
        groups = resource_groups({"a": 8})
        queue = kueue_object("ClusterQueue", "q", {"resourceGroups": groups})
        self.assertEqual([], self.drawn([queue]))
        self.assertEqual(["warning quota-escaped-by-claims"], self.drawn([queue], "--allocator", "dra"))
        groups.append({"coveredResources": ["dra-gpus"], "flavors": [
            {"name": "b", "resources": [{"name": "dra-gpus", "nominalQuota": 8}]}]})
        self.assertEqual([], self.drawn([queue], "--allocator", "dra"))
