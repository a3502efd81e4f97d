"""Volcano and KAI, as their source code has them."""
from queued import GPU, QueueCase, gpu_node, with_metadata
from test_admission import priority_class, runtime_class
from test_findings import kind, pod
from test_gangs import leader_worker_set, template, volcano_job
from test_verdicts import job, named, outcomes

NODES = [gpu_node("a"), gpu_node("b")]
VGPU = "volcano.sh/vgpu-"


def ray_cluster(workers, label, queue, **group):
    spec = {"headGroupSpec": template({}), "workerGroupSpecs": [template() | {"replicas": workers} | group]}
    return with_metadata(kind("ray.io/v1", "RayCluster", spec), "labels", {label: queue})


def volcano_queue(name="research", gpus=None, status=None, **spec):
    spec |= {} if gpus is None else {"capability": {GPU: gpus}}
    return named(name, kind("scheduling.volcano.sh/v1beta1", "Queue", spec)) | {"status": status or {"state": "Open"}}


class Volcano(QueueCase):
    def test_the_gang_must_fit_the_capability(self):
        cluster = [*NODES, volcano_queue(gpus=4)]
        row = self.expect("fits", [volcano_job(4, queue="research")], cluster)
        self.assertEqual({"name": "research", "flavors": [], "borrows": False}, row["queue"])
        self.expect("never", [volcano_job(5, queue="research")], cluster, "at most 4 nvidia.com/gpu", "gang need 5")
        self.assertEqual(4, self.expect("busy", [volcano_job(5, queue="research", minAvailable=3)], cluster)["placed"])
        self.expect("fits", [volcano_job(16, queue="research")], [*NODES, volcano_queue(capability={"cpu": 1})])

    def test_what_the_queue_has_allocated_is_named(self):
        holder = named("old", pod({GPU: 3}, nodeName="a"), labels={"volcano.sh/queue-name": "research"})
        cluster = [*NODES, holder, volcano_queue(gpus=4, status={"state": "Open", "allocated": {GPU: 3}})]
        row = self.expect("busy", [volcano_job(2, queue="research")], cluster, "1 of 4", "default/old (3)")
        self.assertEqual(("queue", 0), (row["stage"], row["placed"]))

    def test_queues_that_take_no_job(self):
        cluster = [*NODES, volcano_queue("root"), volcano_queue(), volcano_queue("team", parent="research"),
                   volcano_queue("old", status={"state": "Closing"})]
        for queue, says in (("taem", "did you mean team?"), ("research", "use team"), ("root", "leaf"),
                            ("old", "Closing")):
            self.expect("never", [volcano_job(1, queue=queue)], cluster, says)
        self.expect("fits", [volcano_job(1)], cluster)

    def test_what_depends_on_the_plugins(self):
        work = [volcano_job(4, queue="team")]
        self.expect("unknown", work, [*NODES, volcano_queue(gpus=2), volcano_queue("team", parent="research")],
                    "capacity")
        self.expect("unknown", work, [*NODES, volcano_queue("team"), volcano_queue(status={"pending": 1})], "by weight")
        self.expect("never", work, [*NODES, volcano_queue("team"), volcano_queue(guarantee={"resource": {GPU: 13}})],
                    "at most 3 nvidia.com/gpu beside the other queues' guarantees")

    def test_other_kinds_name_their_queue_and_gang(self):
        cluster = [*NODES, volcano_queue(gpus=2)]
        plain = job("a", 3, schedulerName="volcano")
        annotations = {"scheduling.volcano.sh/queue-name": "research"}
        plain["spec"]["template"]["metadata"] = {"annotations": annotations}
        self.expect("busy", [plain], cluster)
        gang = with_metadata(plain, "annotations", {"scheduling.volcano.sh/group-min-member": "3"})
        self.expect("never", [gang], cluster)
        self.expect("never", [ray_cluster(3, "volcano.sh/queue-name", "research")], cluster)
        group = named("g", kind("scheduling.volcano.sh/v1beta1", "PodGroup", {"queue": "research", "minMember": 3}))
        pods = [named(name, pod(schedulerName="volcano"), annotations={"scheduling.k8s.io/group-name": "g"})
                for name in "xyz"]
        self.expect("never", [group, *pods], cluster, "gang need 3")
        self.expect("unknown", [group, pods[0]], cluster, "the other pods of the PodGroup g")

    def test_a_pod_group_starts_only_with_its_min_resources(self):
        member = pod(schedulerName="volcano", annotations={"scheduling.k8s.io/group-name": "g"})
        group = named("g", kind("scheduling.volcano.sh/v1beta1", "PodGroup",
                                {"queue": "research", "minResources": {GPU: 4}})) | {"status": {"phase": "Inqueue"}}
        self.expect("never", [member], [*NODES, group, volcano_queue(gpus=3)], "minResources are 4")
        self.expect("fits", [member], [*NODES, group, volcano_queue(gpus=4)])
        self.expect("busy", [volcano_job(1, queue="research")], [*NODES, group, volcano_queue(gpus=4)])

    def test_a_gang_above_all_its_pods(self):
        cluster = [*NODES, volcano_queue("default"), kai_queue()]
        self.expect("never", [volcano_job(2, minAvailable=3)], cluster, "minAvailable is above")
        for key, work in (("scheduling.volcano.sh/group-min-member", job("a", 2, schedulerName="volcano")),
                          ("kai.scheduler/batch-min-member", kai_job(2))):
            self.expect("never", [with_metadata(work, "annotations", {key: "3"})], cluster, "wait for 3 pods")

    def test_a_task_that_can_never_run_beside_one_that_can(self):
        tasks = [template({}) | {"name": "ps"}, template({GPU: 8}) | {"name": "worker"}]
        self.expect("never", [volcano_job(1, queue="research", tasks=tasks, minAvailable=1)],
                    [*NODES, volcano_queue(gpus=4)], "a pod needs 8")

    def test_a_namespace_that_names_a_queue(self):
        namespace = named("default", kind("v1", "Namespace", {}), annotations={"scheduling.volcano.sh/queue-name": "x"})
        self.expect("unknown", [volcano_job(2)], [*NODES, namespace, volcano_queue("default", 1)], "its namespace")

    def test_vgpus_fit_card_by_card(self):
        register = {"volcano.sh/node-vgpu-register": "".join(f"G{n},10,16000,T4,true,hami-core:" for n in range(2))}
        keys = {f"{VGPU}number": "20", f"{VGPU}memory": "32000", f"{VGPU}cores": "200"}
        cluster = [gpu_node("a", 0, register, keys), volcano_queue("default")]
        holder = named("old", pod({}, nodeName="a"), annotations={"volcano.sh/vgpu-ids-new": "G0,NVIDIA,9000,0:;"})

        def share(**amounts):
            return [pod({VGPU + key: amount for key, amount in amounts.items()}, schedulerName="volcano")]

        self.expect("fits", share(number=2, memory=16000), cluster)
        self.expect("never", share(number=3, memory=10), cluster, "2 physical GPUs")
        self.expect("never", share(number=1, memory=20000), cluster, "lower volcano.sh/vgpu-memory to 16000")
        self.expect("busy", share(number=2, memory=8000), [*cluster, holder], "default/old")
        self.expect("busy", share(number=2), [*cluster, holder])
        small = volcano_queue("default", capability={f"{VGPU}memory": 1000})
        self.expect("never", share(number=2, memory=600), [cluster[0], small], "a pod needs 1200")
        self.expect("unknown", share(number=1), [gpu_node("a", 0, more=keys), cluster[1]], "Volcano's cards")
        older = {"volcano.sh/gpu-memory": "900"}
        self.expect("unknown", [pod(older, schedulerName="volcano")], [gpu_node("a", 0, more=older), cluster[1]],
                    "how Volcano fits")

    def test_a_priority_promises_no_eviction(self):
        cluster = [gpu_node("a", 1), volcano_queue("default"), priority_class("high", 9), named("x", pod(nodeName="a"))]
        self.assertEqual(["preemption"], self.expect("busy", [pod(priorityClassName="high")], cluster)["after"])
        of_volcano = pod(priorityClassName="high", schedulerName="volcano")
        self.assertEqual([], self.expect("busy", [of_volcano], cluster)["after"])


def kai_queue(name="team", quota=-1, limit=-1, parent="", status=None, others=("cpu", "memory")):
    resources = {"gpu": {"quota": quota, "limit": limit}} | {each: {"quota": -1, "limit": -1} for each in others}
    return named(name, kind("scheduling.run.ai/v2", "Queue", {"parentQueue": parent, "resources": resources})) | (
        {"status": status} if status else {})


def in_kai(manifest, queue="team", **labels):
    return with_metadata(manifest, "labels", {"kai.scheduler/queue": queue} | labels)


def kai_job(pods, limits=None, **spec):
    return in_kai(job("a", pods, limits or {GPU: 1}, schedulerName="kai-scheduler", **spec))


def fraction(name="a", labels=None, node=None, **annotations):
    spec = pod({}, schedulerName="kai-scheduler", **({"nodeName": node} if node else {}))
    share = {key.replace("_", "-"): text for key, text in annotations.items()}
    return in_kai(named(name, spec, annotations=share), **(labels or {}))


CARDS = [gpu_node("a", 2, **{"nvidia.com/gpu.memory": "15360"}), kai_queue()]


class Kai(QueueCase):
    def test_every_ancestors_limit_holds(self):
        cluster = [*NODES, kai_queue("org", limit=4, status={"allocated": {GPU: "1500m"}}),
                   kai_queue(quota=1, parent="org")]
        self.assertTrue(self.expect("fits", [kai_job(2)], cluster)["queue"]["borrows"])
        self.assertEqual(2, self.expect("busy", [kai_job(5)], cluster, "KAI queue org has 2.50 of 4")["placed"])
        gang = with_metadata(kai_job(5), "annotations", {"kai.scheduler/batch-min-member": "5"})
        self.expect("never", [gang], cluster, "KAI queue org can hold at most 4")

    def test_queues_that_take_no_work(self):
        for queues, says in (([kai_queue("teams")], "did you mean teams?"),
                             ([kai_queue(parent="org")], "no KAI queue org"),
                             ([kai_queue(), kai_queue("x", parent="team")], "use x"),
                             ([kai_queue(parent="x"), kai_queue("x", parent="y"), kai_queue("y", parent="x")],
                              "cycle")):
            self.expect("never", [kai_job(1)], NODES + queues, says)

    def test_a_resource_that_is_left_out_is_zero(self):
        cluster = [*NODES, kai_queue(others=())]
        self.expect("fits", [kai_job(1)], cluster)
        self.expect("never", [kai_job(1, {GPU: 1, "cpu": "500m"})], cluster, "at most 0 cpu", "leaves out is 0")

    def test_only_non_preemptible_work_is_held_to_the_quota(self):
        cluster = [*NODES, kai_queue(quota=1), priority_class("low", 99), priority_class("high", 100)]
        self.expect("fits", [kai_job(1, {GPU: 2}, priorityClassName="low")], cluster)
        protected = kai_job(1, {GPU: 2}, priorityClassName="high")
        self.expect("never", [protected], cluster, "non-preemptible")
        self.expect("fits", [in_kai(protected, **{"kai.scheduler/preemptibility": "preemptible"})], cluster)

    def test_the_default_priority_class_counts(self):
        cluster = [*NODES, kai_queue(quota=1), priority_class("usual", 1000, globalDefault=True)]
        self.expect("never", [kai_job(1, {GPU: 2})], cluster, "priority class usual")

    def test_groups_are_admitted_whole(self):
        groups = in_kai(leader_worker_set(3, 2, schedulerName="kai-scheduler"))
        self.assertEqual(4, self.expect("busy", [groups], [*NODES, kai_queue(limit=5)])["placed"])

    def test_a_label_alone_does_not_make_a_pod_kais(self):
        self.assertIsNone(self.expect("fits", [in_kai(pod(), "absent")], CARDS)["queue"])

    def test_kuberay_hands_its_pods_over(self):
        cluster = [*NODES, kai_queue(limit=2)]
        self.expect("never", [ray_cluster(3, "kai.scheduler/queue", "team")], cluster)
        self.expect("busy", [ray_cluster(3, "kai.scheduler/queue", "team", minReplicas=2)], cluster)
        ray_job = in_kai(kind("ray.io/v1", "RayJob", {"rayClusterSpec": ray_cluster(1, "", "")["spec"]}))
        self.expect("never", [ray_job], cluster, "K8sJobMode")

    def test_shares_fill_the_cards(self):
        pods = [fraction(name, gpu_fraction="0.6") for name in "xyz"] + [fraction(gpu_memory="6000"), kai_job(1)]
        self.assertEqual(["fits 1", "fits 1", "busy 0", "fits 1", "busy 0"], outcomes(pods, CARDS, "--together"))
        self.expect("never", [fraction(gpu_memory="15301")], CARDS, "GPUs of 15300 MiB")
        self.expect("never", [fraction(gpu_fraction="0.1", gpu_fraction_num_devices="3")], CARDS, "2 GPUs")

    def test_running_shares_hold_their_gpu_once(self):
        group = {"runai-gpu-group": "g"}
        running = [fraction("x", group, "a", gpu_fraction="0.3"), fraction("y", group, "a", gpu_fraction="0.3"),
                   named("reservation", pod(nodeName="a"), labels=group)]
        self.expect("fits", [kai_job(1)], CARDS + running)
        self.expect("fits", [fraction(gpu_fraction="0.4", gpu_fraction_num_devices="2")], CARDS + running)
        self.expect("busy", [fraction(gpu_fraction="0.5", gpu_fraction_num_devices="2")], CARDS + running,
                    "default/x and default/y")

    def test_a_share_counts_against_the_limit(self):
        cluster = [CARDS[0], kai_queue(limit=0.5)]
        self.expect("fits", [fraction(gpu_memory="7650")], cluster)
        self.expect("never", [fraction(gpu_memory="7651")], cluster, "a pod needs 0.51")

    def test_no_share_of_a_node_with_mig(self):
        node = gpu_node("a", more={"nvidia.com/mig-1g.5gb": "7"}, **{"nvidia.com/mig.strategy": "mixed"})
        self.expect("never", [fraction(gpu_fraction="0.5")], [node, kai_queue()], "MIG")

    def test_the_runtime_class_that_it_adds(self):
        def config(name):
            return kind("kai.scheduler/v1", "Config", {"admission": {"gpuFractionRuntimeClassName": name}})

        share, cluster = [fraction(gpu_fraction="0.5")], [*CARDS, runtime_class("runc")]
        self.expect("never", share, [*cluster, config("nvidia")], "runtime class nvidia")
        self.expect("fits", share, [*cluster, config("")])
        self.expect("unknown", share, cluster, "KAI's Config")
        self.expect("fits", [kai_job(1)], [*cluster, config("nvidia")])
        self.expect("never", share, [*CARDS, runtime_class("nvidia", scheduling={"nodeSelector": {"k": "v"}})], "k=v")
