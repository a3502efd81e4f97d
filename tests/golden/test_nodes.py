"""Nodes that do not offer their GPUs, pods that would start without one, cures, and the listings of nodes."""
import json

from autoscaled import REQUIRED, TYPE, ZONE
from queued import GPU, QueueCase, cluster_queue, flavor, gpu_node, in_kueue, kueue_object, local_queue, with_metadata
from test_admission import cluster_object, labelled, quota, volume_claim
from test_batch_schedulers import in_kai, kai_job, kai_queue, volcano_queue
from test_findings import GKE, claim, kind, pod, pod_spec
from test_gangs import volcano_job
from test_ignores import placed_in, stream
from test_karpenter import G6, POOL, member, pool
from test_node_groups import gke_pool
from test_pending import owned, running, waiting
from test_rules import report, run, trim
from test_verdicts import job, named, pools

PRODUCT = "nvidia.com/gpu.product"
SOCKETS = [{"name": "sockets", "hostPath": {"path": "/var/lib/kubelet/device-plugins"}}]


def silent(name="g", taint=None, labels=None):
    made = gpu_node(name, **(labels or {TYPE: "g4dn.xlarge"}))
    del made["status"]["allocatable"][GPU]
    return made | {"spec": {"taints": [{"key": taint, "effect": "NoSchedule"}] if taint else []}}


def unhealthy(name, capacity, allocatable):
    made = gpu_node(name, allocatable)
    made["status"]["capacity"] = made["status"]["allocatable"] | {GPU: str(capacity)}
    return made


def plugin_spec(container=None, **spec):
    return {"containers": [{"name": "main", "image": "i"} | (container or {})], "volumes": SOCKETS} | spec


def plugin(name="nvidia-device-plugin", **spec):
    return named(name, kind("apps/v1", "DaemonSet", {"template": {"spec": plugin_spec(**spec)}}), namespace="sys")


def plugin_pod(state=None, name="nvidia-device-plugin", namespace="sys", **spec):
    status = {"phase": "Running", "containerStatuses": [{"name": "main", "state": state or {"running": {}}}]}
    made = named(f"{name}-x", kind("v1", "Pod", plugin_spec(nodeName="g", **spec)), namespace=namespace)
    return owned(made, f"DaemonSet/{name}") | {"status": status}


def service(replicas, gpus=1):
    template = {"metadata": {"labels": {"a": "a"}}, "spec": pod_spec({GPU: gpus})}
    return named("serve", kind("apps/v1", "Deployment", {"replicas": replicas, "template": template,
                                                         "selector": {"matchLabels": {"a": "a"}}}))


class Silent(QueueCase):
    def test_a_node_that_shows_a_gpu_is_named_apart_and_first(self):
        for labels, shown in [({TYPE: "g4dn.xlarge"}, "T4"), ({GKE + "accelerator": "nvidia-l4"}, "L4"),
                              ({PRODUCT: "Unheard-Of"}, "GPU"), ({"nvidia.com/gpu.present": "true"}, "GPU"),
                              ({"feature.node.kubernetes.io/pci-0302_10de.present": "true"}, "GPU")]:
            cluster = [silent("cpu", labels={TYPE: "m6i.large"}), silent(labels=labels)]
            self.expect("never", [job("a", 1)], cluster,
                        f"pod: 1 node (g) has {shown} hardware but no {GPU}; 1 node (cpu) has no {GPU}")

    def test_another_vendors_device_is_beside_the_point(self):
        self.expect("never", [job("a", 1)], [silent(labels={TYPE: "inf2.xlarge"})], f"1 node (g) has no {GPU}")

    def test_each_cause_that_the_snapshot_shows(self):
        baseline = labelled(cluster_object("v1", "Namespace", "sys"),
                            **{"pod-security.kubernetes.io/enforce": "baseline"})
        crashing = plugin_pod({"waiting": {"reason": "CrashLoopBackOff"}})
        others = [plugin("aws-efa-k8s-device-plugin"), plugin("neuron-device-plugin"),
                  plugin("nvidia-device-plugin-gpu-feature-discovery", volumes=[])]
        for cluster, says in [
                ([silent(), *others], "since the cluster has no device plugin for it"),
                ([silent(taint="team"), plugin()], "sys/nvidia-device-plugin does not tolerate the taint team:NoSch"),
                ([silent(), plugin(nodeSelector={"gpu": "on"})], "selects only nodes with gpu=on"),
                ([silent(), plugin(), baseline], "is refused by the Pod Security level baseline"),
                ([silent(), plugin(), crashing], "is crashing there (CrashLoopBackOff)"),
                ([silent(), plugin_pod({"waiting": {"reason": "ErrImagePull"}})], "cannot start there (ErrImagePull"),
                ([silent(), plugin_pod()], "runs there and finds no device"),
                ([silent(), plugin(), running("x", 0, host="g")], "has no pod there"),
                ([unhealthy("g", 8, 0), plugin_pod()], "every device there is unhealthy"),
                ([unhealthy("g", 8, 0), crashing], "is crashing"),
                ([silent(taint="team"), plugin("nvidia-other", nodeSelector={"a": "b"}), plugin()], "not tolerate")]:
            with self.subTest(says):
                self.expect("never", [job("a", 1)], cluster, says)

    def test_no_cause_is_made_up(self):
        for cluster in ([silent()], [silent(), plugin("our-own")], [silent(), plugin()],
                        [silent(taint="node.kubernetes.io/disk-pressure"), plugin()]):
            self.assertNotIn("since", self.expect("never", [job("a", 1)], cluster)["reason"])

    def test_nor_is_a_plugin_missed_that_may_run_on_the_host(self):
        bottlerocket = silent()
        bottlerocket["status"]["nodeInfo"] = {"osImage": "Bottlerocket OS 1.40.0 (aws-k8s-1.33-nvidia)"}
        other = plugin("neuron-device-plugin")
        self.assertNotIn("since", self.expect("never", [job("a", 1)], [bottlerocket, other])["reason"])
        self.assertNotIn("since", self.expect("busy", [job("a", 2)], [silent(), gpu_node("n", 1), other])["reason"])
        dra = named("gpu.nvidia.com", kind("resource.k8s.io/v1", "DeviceClass", {}))
        self.expect("never", [job("a", 1)], [silent(), other, dra], "no DRA driver publishes its devices")

    def test_a_plugin_that_is_on_its_way_proves_nothing(self):
        deploy = "nvidia.com/gpu.deploy.device-plugin"
        paused = silent(labels={TYPE: "g4dn.xlarge", deploy: "paused-for-mig-change"})
        for cluster, says in [([silent(), plugin_pod({"waiting": {"reason": "PodInitializing"}})], "has not started"),
                              ([paused, plugin(nodeSelector={deploy: "true"})], "is paused there"),
                              ([silent(taint="node.cilium.io/agent-not-ready"), plugin()], "waits for the taint")]:
            self.expect("unknown", [job("a", 1)], cluster, says)

    def test_a_node_claim_does_not_hide_a_plugin_that_will_not_come(self):
        claim = named("c", kind("karpenter.sh/v1", "NodeClaim", {}))
        claim["status"] = {"nodeName": "g", "allocatable": {GPU: 1}}
        cluster = [pool(G6), claim, silent(labels={TYPE: "g4dn.xlarge", POOL: "gpu"})]
        self.expect("fits", [job("a", 1)], [*cluster, plugin_pod({"waiting": {"reason": "ContainerCreating"}})])
        self.expect("unknown", [job("a", 1)], [*cluster, plugin_pod({"waiting": {"reason": "CrashLoopBackOff"}})],
                    "whether the next node of NodePool gpu fares better than g", "is crashing there")

    def test_a_plugin_that_crashes_on_k3s_is_told_even_without_labels(self):
        host = silent(labels={"a": "b"})
        host["status"]["nodeInfo"] = {"kubeletVersion": "v1.33.4+k3s1"}
        self.expect("never", [job("a", 1)], [host, plugin_pod({"waiting": {"reason": "CrashLoopBackOff"}})],
                    "is crashing there", "give the plugin runtimeClassName: nvidia")

    def test_a_share_of_hami_gets_the_same_cause(self):
        row = self.expect("never", [job("a", 1, {GPU: 1, "nvidia.com/gpumem": 1000})],
                          [silent(), plugin("hami-device-plugin", nodeSelector={"gpu": "on"})])
        self.assertRegex(row["reason"], "^1 node .g. has T4 hardware[^;]* selects only nodes with gpu=on$")

    def test_a_plugin_that_the_input_mends_leaves_it_open(self):
        cluster = [silent(taint="team"), plugin()]
        self.expect("unknown", [job("a", 1), plugin(tolerations=[{"operator": "Exists"}])], cluster, "will advertise")
        self.expect("never", [job("a", 1), plugin()], cluster)

    def test_missing_and_unhealthy_gpus_are_told_to_a_pod_that_waits(self):
        self.expect("busy", [job("a", 1)], [gpu_node("n", 1), running("x"), silent()], "1 node (g) has T4 hardware")
        self.expect("busy", [job("a", 1)], [unhealthy("n", 2, 1), running("x")], f"has 1 unhealthy {GPU} of 2")
        self.expect("never", [job("a", 1, {GPU: 8})], [unhealthy("n", 8, 7)], f"has 1 unhealthy {GPU} of 8", "replace")
        self.expect("never", [job("a", 1, {GPU: 9})], [unhealthy("n", 8, 7)], "at most 7")


class Runtime(QueueCase):
    def warns(self, *cluster, version="v1.33.4+k3s1", **spec):
        host = gpu_node("g")
        host["status"]["nodeInfo"] = {"kubeletVersion": version}
        found = report(json.dumps(job("a", 1, **spec)), snapshot=stream(host, *cluster))
        self.assertEqual("fits", found["workloads"][0]["verdict"])
        return "missing-runtime-class" in [each["rule"] for each in found["diagnostics"]]

    def test_a_plugin_that_names_the_class_shows_that_it_is_needed(self):
        self.assertTrue(self.warns(plugin_pod(runtimeClassName="nvidia")))
        self.assertTrue(self.warns(plugin(runtimeClassName="nvidia"), version="v1.33.4+k0s"))
        self.assertFalse(self.warns(plugin_pod(runtimeClassName="nvidia"), runtimeClassName="nvidia"))

    def test_what_proves_nothing(self):
        cdi = {"env": [{"name": "DEVICE_LIST_STRATEGY", "value": "cdi-cri"}]}
        of_operator = labelled(plugin_pod(runtimeClassName="nvidia"),
                               **{"app.kubernetes.io/managed-by": "gpu-operator"})
        for cluster in ([], [plugin_pod()], [of_operator], [plugin_pod(container=cdi, runtimeClassName="nvidia")],
                        [plugin_pod(container={"command": ["--list=cdi-cri"]}, runtimeClassName="nvidia")],
                        [plugin_pod(namespace="gpu-operator", runtimeClassName="nvidia")]):
            self.assertFalse(self.warns(*cluster), cluster)
        self.assertFalse(self.warns(plugin_pod(runtimeClassName="nvidia"), version="v1.33.4"))

    def test_a_gpu_pod_that_runs_without_a_class_disproves_it(self):
        named_class = plugin_pod(runtimeClassName="nvidia")
        witness = running("x", host="g")
        self.assertFalse(self.warns(named_class, witness))
        witness["status"]["containerStatuses"] = [{"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]
        self.assertTrue(self.warns(named_class, witness))
        self.assertTrue(self.warns(named_class, running("x", 0, host="g")))


def kueue_holder(owner, gpus=1, queue="research"):
    usage = [{"flavors": {GPU: "a"}, "resourceUsage": {GPU: gpus}}]
    admission = {"clusterQueue": queue, "podSetAssignments": usage}
    return owned(kueue_object("Workload", owner.split("/")[1], {}, status={"admission": admission}), owner)


def pod_group(owner, gpus=None, phase="Running"):
    spec = {"queue": "research"} | ({"minResources": {GPU: gpus}} if gpus else {})
    made = named(owner.split("/")[1], kind("scheduling.volcano.sh/v1beta1", "PodGroup", spec))
    return owned(made, owner) | {"status": {"phase": phase}}


class Cures(QueueCase):
    BATCH, SERVICE = "Job/other", "ReplicaSet/web-1"

    def advice(self, objects, cluster):
        """What the cure says of waiting: "wait", "perhaps" or "no"."""
        cure = self.cure(objects, cluster)
        if "wait if you know" in cure:
            return "perhaps"
        return "wait" if "wait" in cure else "no"

    def cure(self, objects, cluster):
        [finding] = [each for each in report(stream(*objects), snapshot=stream(*cluster))["diagnostics"]
                     if each["rule"] in ("cluster-busy", "never-schedulable")]
        return finding["help"]

    def test_free_gpus_that_no_node_has_together(self):
        cluster = [gpu_node("n", 4), gpu_node("m", 3), running("x")]
        self.expect("busy", [job("a", 1, {GPU: 4})], cluster, "6 GPUs are free, but at most 3 on one node")
        self.assertNotIn("are free", self.expect("busy", [job("a", 1, {GPU: 4})], cluster[::2])["reason"])

    def test_hami_without_memory_wants_the_whole_card(self):
        card = {"id": "c", "count": 10, "devmem": 16000, "devcore": 100, "type": "NVIDIA-T4", "health": True}
        host = gpu_node("n", 10, {"hami.io/node-nvidia-register": json.dumps([card])})

        def tenant(mib):
            return named("x", running("x"), annotations={"hami.io/vgpu-devices-allocated": f"c,NVIDIA,{mib},0:;"})

        self.expect("busy", [job("a", 1)], [host, tenant(4000)], "for the whole card", "up to the 12000 MiB")
        sized = job("a", 1, {GPU: 1, "nvidia.com/gpumem": 13000})
        for workload, mib in ((sized, 4000), (job("a", 1), 16000)):
            self.assertNotIn("whole card", self.expect("busy", [workload], [host, tenant(mib)])["reason"])

    def test_a_cure_that_keeps_the_model_comes_first(self):
        wanted = gpu_node("z", 1, **{PRODUCT: "NVIDIA-L4"})
        wanted["spec"] = {"taints": [{"key": "team", "effect": "NoSchedule"}]}
        other = gpu_node("a", **{PRODUCT: "Tesla-T4"})
        asker = pod({GPU: 2}, {PRODUCT: "NVIDIA-L4"})
        self.assertRegex(self.cure([asker], [other, wanted]), "^ask for at most 1 .*; add the toleration [^;]*$")
        self.assertEqual(f"add such nodes, or for another model select {PRODUCT}=Tesla-T4", self.cure([asker], [other]))
        alike = gpu_node("b", **{PRODUCT: "NVIDIA-L4-SHARED"})
        self.assertRegex(self.cure([asker], [other, alike]), f"^select {PRODUCT}=NVIDIA-L4-SHARED")

    def test_and_so_among_pools(self):
        t4 = gke_pool("a", "n1-standard-8", gpus={"acceleratorType": "nvidia-tesla-t4", "acceleratorCount": "2"})
        l4 = gke_pool("b", taints=[{"key": "team", "effect": "NO_SCHEDULE"}])
        asker = pod({GPU: 2}, {GKE + "accelerator": "nvidia-l4"})
        self.assertNotIn("nvidia-tesla-t4", self.cure([asker], [[t4, l4]]))
        self.assertRegex(self.cure([asker], [t4]), "^let a pool have such nodes, or for another model select")

    def test_waiting_is_advised_only_where_it_helps(self):
        host, batch = gpu_node("n", 2), running("x", 1, "Job/other")
        self.assertRegex(self.cure([service(2)], [host, batch]), "^wait for those pods")
        self.assertNotIn("wait", self.cure([service(3)], [host, batch]))
        self.assertEqual("stop or scale down Deployment/web, whose pods do not end by themselves, or add nodes",
                         self.cure([service(2)], [host, running("x", 1, "ReplicaSet/web-1")]))

    def test_the_pods_that_end_must_free_enough(self):
        holders = [running("x", 1, "Job/other"), running("y", 3, "ReplicaSet/web-1")]
        for cluster in ([gpu_node("n", 4)], [gpu_node("n"), quota({f"requests.{GPU}": 4})]):
            self.assertRegex(self.cure([job("a", 1)], cluster + holders), "^wait for")
            self.assertRegex(self.cure([job("a", 1, {GPU: 2})], cluster + holders), "^stop or scale down Deploym")
        notebook = named("lab", pod(nodeName="n", restartPolicy="Always"))
        self.assertRegex(self.cure([job("a", 1)], [gpu_node("n", 1), notebook]), "^stop or scale down Pod/lab")

    def test_a_service_does_not_give_a_queue_its_quota_back(self):
        cluster = [gpu_node("n", pool="a"), flavor("a"), local_queue(), cluster_queue({"a": 1}, used={"a": 1}),
                   kueue_holder("Pod/x")]
        for owner, cure in (("Job/other", "^wait for"), ("ReplicaSet/web-1", "^stop or scale down")):
            self.assertRegex(self.cure([in_kueue(job("a", 1))], [*cluster, running("x", 1, owner)]), cure)

    def test_likewise_where_a_pool_is_at_its_limit(self):
        host = gpu_node("n", 1, **{GKE + "nodepool": "a", ZONE: "z1"})
        cluster = [gke_pool(scaling={"enabled": True, "maxNodeCount": 2}), host, running("x", 1, "Job/other")]
        self.assertIn("wait", self.cure([service(2)], cluster))
        self.assertNotIn("wait", self.cure([service(3)], cluster))

    def test_likewise_under_a_quota_and_in_a_queue(self):
        roomy = [gpu_node("n", pool="a"), running("x", 1, "Job/other")]
        held = kueue_object("Workload", "w", {}, status={"admission": {
            "clusterQueue": "research", "podSetAssignments": [{"flavors": {GPU: "a"}, "resourceUsage": {GPU: 1}}]}})
        queues = [flavor("a"), local_queue(), cluster_queue({"a": 2}, used={"a": 1}), held]
        volcano = named("default", kind("scheduling.volcano.sh/v1beta1", "Queue", {"capability": {GPU: 2}}))
        volcano["status"] = {"allocated": {GPU: 1}}

        def in_volcano(manifest):
            manifest["spec"]["template"]["spec"]["schedulerName"] = "volcano"
            return manifest

        for submit, limits in ((dict, [quota({f"requests.{GPU}": 2})]), (in_kueue, queues), (in_volcano, [volcano])):
            self.assertIn("wait", self.cure([submit(service(2))], roomy + limits))
            self.assertNotIn("wait", self.cure([submit(service(3))], roomy + limits))

    def test_whether_a_holder_ends_follows_from_its_kind(self):
        for owner, labels, expected in [
                ("Job/j", {}, "wait"), ("XGBoostJob/j", {}, "wait"), ("Workflow/w", {}, "wait"), (None, {}, "wait"),
                ("RayCluster/r", {}, "perhaps"), ("SparkApplication/s", {}, "perhaps"),
                (None, {"component": "singleuser-server"}, "perhaps"),
                ("RayCluster/r", {"ray.io/serve": "true"}, "no"), ("Notebook/lab", {}, "no"),
                ("VirtualMachineInstance/vm", {}, "no"), ("StatefulSet/lab", {}, "no"),
                ("Custom/c", {"serving.kserve.io/inferenceservice": "m"}, "no"),
                ("Custom/c", {"serving.knative.dev/service": "m"}, "no")]:
            holder = with_metadata(running("x", 1, owner), "labels", labels)
            for cluster in ([gpu_node("n", 1)], [gpu_node("n"), quota({f"requests.{GPU}": 1})]):
                self.assertEqual(expected, self.advice([job("a", 1)], [*cluster, holder]), (owner, labels))

    def test_a_holder_that_may_end_is_named_only_if_it_is_needed(self):
        cluster = [gpu_node("n", 2), running("x", 1, self.BATCH), running("y", 1, "RayCluster/r")]
        self.assertEqual("wait", self.advice([job("a", 1)], cluster))
        self.assertEqual("stop or scale down RayCluster/r, or wait if you know that it ends by itself, or add nodes",
                         self.cure([job("a", 1, {GPU: 2})], cluster))

    def test_a_deadline_ends_a_pod_that_always_restarts(self):
        for spec, expected in (({}, "no"), ({"activeDeadlineSeconds": 60}, "wait")):
            holder = named("lab", pod(nodeName="n", restartPolicy="Always", **spec))
            self.assertEqual(expected, self.advice([job("a", 1)], [gpu_node("n", 1), holder]))

    def test_all_that_must_run_together_need_room(self):
        names = [f"n{index:02}" for index in range(12)]
        for batches, expected in ((1, "no"), (2, "wait")):
            cluster = [gpu_node(name, 1) for name in names] + [
                running(name, 1, self.BATCH if name in names[-batches:] else self.SERVICE, name) for name in names]
            self.assertEqual(expected, self.advice([service(2)], cluster))
            self.assertEqual(expected, self.advice([volcano_job(2)], cluster))
            self.assertEqual("wait", self.advice([job("a", 2)], cluster))

    def test_a_daemon_set_needs_room_on_each_node(self):
        agent = service(1) | {"kind": "DaemonSet"}
        del agent["spec"]["replicas"]
        for owner, expected in ((self.SERVICE, "no"), (self.BATCH, "wait")):
            cluster = [gpu_node("m", 2), gpu_node("n", 1), running("x", 1, self.BATCH, "m"), running("y", 1, owner)]
            self.assertEqual(expected, self.advice([agent], cluster))

    def test_every_pod_that_repels_it_must_end(self):
        term = {"labelSelector": {"matchLabels": {"app": "x"}}, "topologyKey": ZONE}
        asker = job("a", 1, affinity={"podAntiAffinity": {REQUIRED: [term]}})
        nodes = [gpu_node("n", **{ZONE: "z"}), gpu_node("cpu", 0, **{ZONE: "z"})]
        for owner, expected in ((self.SERVICE, "no"), (self.BATCH, "wait")):
            others = [with_metadata(each, "labels", {"app": "x"})
                      for each in (running("x", 0, self.BATCH), running("y", 0, owner, "cpu"))]
            self.assertEqual(expected, self.advice([asker], nodes + others))

    def test_the_shares_that_end_must_free_enough_of_a_card(self):
        card = {"id": "c", "count": 10, "devmem": 16000, "devcore": 100, "type": "NVIDIA-T4", "health": True}
        cluster = [gpu_node("n", 10, {"hami.io/node-nvidia-register": json.dumps([card])})] + [
            with_metadata(running(name, 1, owner), "annotations",
                          {"hami.io/vgpu-devices-allocated": "c,NVIDIA,8000,0:;"})
            for name, owner in (("x", self.BATCH), ("y", self.SERVICE))]
        for mib, expected in ((8000, "wait"), (9000, "no")):
            self.assertEqual(expected, self.advice([job("a", 1, {GPU: 1, "nvidia.com/gpumem": mib})], cluster))

    def test_a_claim_keeps_its_device_until_its_last_user_ends(self):
        driver = "gpu.nvidia.com"
        devices = {"driver": driver, "nodeName": "n", "pool": {"name": "n", "generation": 1, "resourceSliceCount": 1},
                   "devices": [{"name": "d"}]}
        cluster = [gpu_node("n", 0), kind("resource.k8s.io/v1", "ResourceSlice", devices),
                   named(driver, kind("resource.k8s.io/v1", "DeviceClass", {})),
                   running("x", 0, self.BATCH), running("y", 0, self.SERVICE)]
        asker = [claim("true"), pod({}, resourceClaims=[{"name": "c", "resourceClaimName": "a"}],
                                    container={"resources": {"claims": [{"name": "c"}]}})]
        for users, cure in (([], "^delete the claim default/old, which no pod uses, or add"), (["x"], "^wait for"),
                            (["x", "y"], "^stop or scale down Deployment/web, whose"), (["unseen"], "wait if you")):
            held = named("old", claim("true")) | {"status": {
                "allocation": {"devices": {"results": [{"driver": driver, "pool": "n", "device": "d"}]}},
                "reservedFor": [{"name": name} for name in users]}}
            self.assertRegex(self.cure(asker, [*cluster, held]), cure)

    def test_a_deleted_volume_claim_stays_while_a_pod_uses_it(self):
        volumes = [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]
        deleted = named("data", volume_claim("data"), deletionTimestamp="2026-01-01T00:00:00Z")
        for owner, cure in ((self.BATCH, "^wait until it is gone"), (self.SERVICE, "^stop default/x")):
            user = owned(named("x", pod(nodeName="n", volumes=volumes)), owner)
            self.assertRegex(self.cure([job("a", 1, volumes=volumes)], [gpu_node("n"), deleted, user]), cure)

    def test_the_pods_that_end_must_free_enough_under_a_pools_limit(self):
        host = gpu_node("n", 2, **{GKE + "nodepool": "a", ZONE: "z1"})
        full = gke_pool(machine="g2-standard-24", scaling={"enabled": True, "maxNodeCount": 1},
                        gpus={"acceleratorCount": "2"})
        cluster = [full, host, running("x", 1, self.BATCH), running("y", 1, self.SERVICE)]
        self.assertRegex(self.cure([job("a", 1)], cluster), "or wait for those pods to end$")
        self.assertRegex(self.cure([job("a", 1, {GPU: 2})], cluster), "or stop or scale down Deployment/web")

    def test_a_node_gives_a_pools_limit_back_once_all_its_work_has_ended(self):
        names = "klmn"
        for owner, expected in ((self.BATCH, "wait"), ("RayCluster/r", "perhaps"), (self.SERVICE, "no")):
            cluster = [pool(G6, limits={GPU: 4}), *(member(name) for name in names), running("dns", 0, self.SERVICE),
                       *(running(name, 1, owner if name == "n" else self.BATCH, name) for name in names)]
            self.assertEqual(expected, self.advice([job("a", 1, {GPU: 4})], cluster))

    def test_the_pods_that_end_must_free_enough_in_volcano_and_kai(self):
        def holders(label, queue):
            return [with_metadata(running(name, gpus, owner), "labels", {label: queue})
                    for name, gpus, owner in (("x", 1, self.BATCH), ("y", 1, "RayCluster/r"), ("z", 2, self.SERVICE))]

        for gpus, limit, expected in ((1, 4, "wait"), (2, 4, "perhaps"), (3, 4, "no"), (1, 2, "no")):
            volcano = [gpu_node("n"), volcano_queue(gpus=limit), *holders("volcano.sh/queue-name", "research")]
            self.assertEqual(expected, self.advice([volcano_job(gpus, queue="research")], volcano))
            kai = [gpu_node("n"), kai_queue(limit=limit), *holders("kai.scheduler/queue", "team")]
            self.assertEqual(expected, self.advice([kai_job(1, {GPU: gpus})], kai))

    def test_preemptible_work_frees_none_of_kais_quota_for_the_rest(self):
        def marked(manifest, value):
            return in_kai(manifest, **{"kai.scheduler/preemptibility": value})

        queue = kai_queue(quota=1, status={"allocated": {GPU: 2}, "allocatedNonPreemptible": {GPU: 1}})
        for protected, other, expected in ((self.BATCH, self.SERVICE, "wait"), (self.SERVICE, self.BATCH, "no")):
            cluster = [gpu_node("n"), queue, marked(running("x", 1, protected), "non-preemptible"),
                       marked(running("y", 1, other), "preemptible")]
            self.assertEqual(expected, self.advice([marked(kai_job(1), "non-preemptible")], cluster))

    def test_a_pod_group_ends_as_its_owner_does(self):
        cluster = [gpu_node("n"), volcano_queue(gpus=2, status={"allocated": {GPU: 2}}), running("x", 2, self.SERVICE)]
        for groups, expected in [
                ([pod_group("PyTorchJob/t")], "wait"), ([pod_group(self.SERVICE)], "no"), ([pod_group("Pod/x")], "no"),
                ([pod_group("RayCluster/r")], "perhaps"), ([], "perhaps"),
                ([pod_group("PyTorchJob/t", 1), pod_group(self.SERVICE, 1)], "no"),
                ([pod_group("PyTorchJob/t"), pod_group(self.SERVICE)], "perhaps")]:
            self.assertEqual(expected, self.advice([volcano_job(2, queue="research")], cluster + groups), groups)

    def test_a_workload_of_kueue_ends_as_its_owner_does(self):
        cluster = [gpu_node("n", pool="a"), flavor("a"), local_queue()]
        alone = [cluster_queue({"a": 1}, used={"a": 1})]
        lent = [cluster_queue({"a": 0}, cohortName="all"), cluster_queue({"a": 1}, "rich", {"a": 1}, cohortName="all")]
        for owner, expected in (("RayJob/r", "wait"), ("RayCluster/r", "perhaps"), ("RayService/r", "no")):
            for queues, name in ((alone, "research"), (lent, "rich")):
                self.assertEqual(expected, self.advice([in_kueue(job("a", 1))],
                                                       [*cluster, *queues, kueue_holder(owner, queue=name)]))
        self.assertEqual("perhaps", self.advice([in_kueue(job("a", 1))], cluster + alone))

    def test_waiting_must_get_it_past_every_limit(self):
        def holder(name, limits, owner):
            return owned(named(name, pod(limits, nodeName="n"), labels={"kai.scheduler/queue": "team"}), owner)

        queue = kai_queue(limit=1)
        queue["spec"]["resources"]["cpu"]["limit"] = 1000
        needs = {GPU: 1, "cpu": 1}
        for owner, expected in ((self.BATCH, "wait"), (self.SERVICE, "no")):
            for first, second in ((GPU, "cpu"), ("cpu", GPU)):
                cluster = [gpu_node("n"), holder("x", {first: 1}, self.BATCH), holder("y", {second: 1}, owner)]
                self.assertEqual(expected, self.advice([kai_job(1, needs)], [*cluster, queue]))
                limits = quota({f"requests.{GPU}": 1, "requests.cpu": 1})
                self.assertEqual(expected, self.advice([job("a", 1, needs)], [*cluster, limits]))


class Listings(QueueCase):
    CLUSTER = [
        gpu_node("a", 4, **{PRODUCT: "NVIDIA-L4", GKE + "nodepool": "small"}) | {"spec": {
            "unschedulable": True, "taints": [{"key": key, "effect": "NoSchedule"}
                                              for key in (GPU, "team", "node.kubernetes.io/unschedulable")]}},
        unhealthy("b", 8, 7), silent(), silent("cpu", labels={TYPE: "m6i.large"}), plugin(nodeSelector={"gpu": "on"}),
        running("x", 1, "ReplicaSet/web-1", "a"), running("y", 2, host="b"), running("plain", 0, host="b"),
        placed_in("ml", running("z", 3, "Job/train", "b")),
        waiting("w", 2, "Job/w", selector={PRODUCT: "NVIDIA-L4"}), waiting("v", 1)]

    def listed(self, topic, *words, cluster=None):
        snapshot = stream(*(cluster or self.CLUSTER))
        full, trimmed = (json.loads(run(each, "list-resources", topic, *words, "-o", "json", "--cluster", "-").stdout)
                         for each in (snapshot, trim(snapshot)))
        self.assertEqual(full, trimmed)
        return full

    def names(self, topic, *words):
        return [each["name"] for each in self.listed(topic, *words)]

    def test_nodes(self):
        self.assertEqual(
            [("a", "L4", "small", 4, 1, 3, ["cordoned", "taint team:NoSchedule"]),
             ("b", None, None, 7, 5, 2, [f"1 unhealthy {GPU} of 8"]),
             ("g", "T4", None, 0, 0, 0,
              ["not advertised: the device plugin sys/nvidia-device-plugin selects only nodes with gpu=on"])],
            [tuple(each.values())[:7] for each in self.listed("nodes")])

    def test_keys_for_the_same_devices_count_once(self):
        neuron = "aws.amazon.com/neuron"
        cluster = [gpu_node("n", 0, more={neuron: 4, f"{neuron}core": 8}),
                   gpu_node("share", 0, more={"aliyun.com/gpu-count": 1, "aliyun.com/gpu-mem": 22}),
                   gpu_node("vgpu", 0, more={"volcano.sh/vgpu-number": 10, "volcano.sh/vgpu-memory": 9000}),
                   named("x", pod({neuron: 2}, nodeName="n")), named("y", pod({f"{neuron}core": 1}, nodeName="n"))]
        self.assertEqual([(4, 1), (1, 1), (10, 10)],
                         [(each["total"], each["free"]) for each in self.listed("nodes", cluster=cluster)])

    def test_a_config_files_pool_has_its_fixed_nodes(self):
        cluster = [pools({"name": "p", "gpu": "T4:2", "nodes": 2}, {"name": "q", "gpu": "T4", "minNodes": 0,
                                                                    "maxNodes": 2})]
        self.assertEqual([("p-0", "p", 2), ("p-1", "p", 2)],
                         [(each["name"], each["pool"], each["free"]) for each in self.listed("nodes", cluster=cluster)])

    def test_holders_and_their_sums(self):
        self.assertEqual([("default", "x", "Deployment/web", "a", "L4", GPU, 1),
                          ("default", "y", None, "b", None, GPU, 2), ("ml", "z", "Job/train", "b", None, GPU, 3)],
                         [tuple(each.values()) for each in self.listed("holders")])
        table = run(stream(*self.CLUSTER), "list-resources", "holders", "--cluster", "-").stdout
        self.assertRegex(table, r"\ndefault +2 +3\nml +1 +3\n$")

    def test_holders_of_claims_and_shares(self):
        results = [{"driver": driver, "pool": "n", "device": "d"} for driver in ("gpu.nvidia.com", "nic.example.com")]
        claim = kind("resource.k8s.io/v1", "ResourceClaim", {}) | {"status": {
            "allocation": {"devices": {"results": results}}, "reservedFor": [{"name": "x"}, {"name": "y"}]}}
        share = named("z", pod({}, nodeName="n", schedulerName="kai-scheduler"), annotations={"gpu-fraction": "0.5"})
        cluster = [gpu_node("n"), claim, running("x", 0), running("y", 0), share]
        self.assertEqual([("x", 1), ("y", 1), ("z", 1)],
                         [(each["name"], each["count"]) for each in self.listed("holders", cluster=cluster)])
        self.assertRegex(run(stream(*cluster), "list-resources", "holders", "--cluster", "-").stdout, r"default +3 +2")

    def test_the_pattern_filters_on_any_column(self):
        for topic, words, expected in (("nodes", ["small"], ["a"]), ("nodes", ["unhealthy"], ["b"]),
                                       ("nodes", ["t?"], ["g"]), ("nodes", ["--gpu", "L4"], ["a"]),
                                       ("holders", ["deployment"], ["x"]), ("holders", ["ml"], ["z"]),
                                       ("holders", ["-n", "default"], ["x", "y"]), ("holders", ["--gpu", "L4"], ["x"])):
            self.assertEqual(expected, self.names(topic, *words), words)

    def test_the_waiting_demand_counts_where_it_could_go(self):
        self.assertEqual({"L4": 3, GPU: 1}, {each["name"]: each["waiting"] for each in self.listed("cluster")})
        self.assertIn(f"Waiting in all: 3 of {GPU}.",
                      run(stream(*self.CLUSTER), "list-resources", "cluster", "--cluster", "-").stdout)
