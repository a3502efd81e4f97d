"""Verdicts that no single scheduler run can show: unreadable counts, `--together`, and pools."""
import json
import unittest

from test_findings import GPU, affinity, kind, pod, pod_spec
from test_ignores import stream
from test_rules import report, run


def node(name="n", gpus=2):
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name},
            "status": {"allocatable": {"pods": "9", "nvidia.com/gpu": str(gpus)}}}


def named(name, manifest, **metadata):
    return manifest | {"metadata": {"name": name} | metadata}


def job(name, replicas, limits=GPU, **spec):
    template = {"spec": pod_spec(limits, tolerations=[{"operator": "Exists"}], **spec)}
    return named(name, kind("batch/v1", "Job", {"parallelism": replicas, "template": template}))


def pools(*entries):
    return {"apiVersion": "gpuspec/v1", "pools": list(entries)}


def rows(objects, cluster, *flags):
    return report(stream(*objects), *flags, snapshot=stream(*cluster))["workloads"]


def outcomes(objects, cluster, *flags):
    return [f"{row['verdict']} {row['placed']}" for row in rows(objects, cluster, *flags)]


class Counts(unittest.TestCase):
    def test_a_count_that_is_a_placeholder_is_unknown(self):
        template = {"template": {"spec": pod_spec()}}
        for api_version, name, body in [
                ("apps/v1", "StatefulSet", template | {"replicas": "$N", "selector": {}}),
                ("batch/v1", "Job", template | {"completions": "${N}", "parallelism": 2}),
                ("ray.io/v1", "RayCluster", {"workerGroupSpecs": [template | {"replicas": "$N", "minReplicas": 1}]}),
                ("ray.io/v1", "RayCluster",
                 {"workerGroupSpecs": [template | {"replicas": 1, "numOfHosts": "<hosts>"}]}),
                ("jobset.x-k8s.io/v1alpha2", "JobSet",
                 {"replicatedJobs": [{"replicas": "$N", "template": {"spec": template}}]}),
                ("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
                 {"leaderWorkerTemplate": {"size": "$N", "workerTemplate": template["template"]}})]:
            with self.subTest(name):
                [row] = rows([kind(api_version, name, body)], [node()])
                self.assertEqual("unknown", row["verdict"])
                self.assertIn("count of replicas", row["reason"])

    def test_no_count_helps_a_pod_that_no_node_can_take(self):
        self.assertEqual(["never 0"], outcomes([job("a", "$N", {"nvidia.com/gpu": 3})], [node()]))


class Together(unittest.TestCase):
    def test_an_object_that_is_listed_twice_is_one_object(self):
        running = [named("a-0", pod(nodeName="n"), labels={"job-name": "a"}), named("other", pod(nodeName="n"))]
        objects = [job("a", 1), job("a", 1), job("b", 1)]
        self.assertEqual(["fits 1", "fits 1", "busy 0"], outcomes(objects, [node(), *running], "--together"))

    def test_its_last_definition_stays(self):
        self.assertEqual(["fits 2", "fits 1", "fits 1"],
                         outcomes([job("a", 2), job("b", 1), job("a", 1)], [node()], "--together"))

    def test_a_pod_with_two_owners_is_freed_once(self):
        running = [named("a-0", pod(nodeName="n"), labels={"job-name": "a"}), named("other", pod(nodeName="n"))]
        self.assertEqual(["fits 1", "busy 0"], outcomes([job("a", 1), named("a-0", pod())], [node(), *running],
                                                        "--together"))

    def test_generated_names_are_different_objects(self):
        generated = pod({"nvidia.com/gpu": 2}) | {"metadata": {"generateName": "a-"}}
        self.assertEqual(["fits 1", "busy 0"], outcomes([generated, generated], [node()], "--together"))

    def test_the_workloads_of_a_config_file_meet_the_manifests_and_each_other(self):
        config = {"apiVersion": "gpuspec/v1", "workloads": [{"name": name, "quantity": 1} for name in "bc"]}
        self.assertEqual(["fits 1"] * 3, outcomes([job("a", 1), config], [node()]))
        self.assertEqual(["fits 1", "fits 1", "busy 0"], outcomes([job("a", 1), config], [node()], "--together"))


class Pools(unittest.TestCase):
    LARGE = pools({"name": "h", "gpu": "H100:8", "nodes": 100_000, "zones": ["a", "b", "c"]})

    def test_a_pool_holds_as_much_as_its_nodes(self):
        self.assertEqual(["fits 800000", "busy 800000"], outcomes([job("a", 800_000), job("b", 800_001)], [self.LARGE]))
        self.assertEqual(["fits 799995", "busy 2", "fits 1"],
                         outcomes([job("a", 799_995), job("b", 3, {"nvidia.com/gpu": 2}), job("c", 1)], [self.LARGE],
                                  "--together"))
        stock = json.loads(run(json.dumps(self.LARGE), "list-resources", "cluster", "-o", "json", "--cluster",
                               "-").stdout)
        self.assertEqual([(100_000, 800_000)], [(each["nodes"], each["free"]) for each in stock])

    def test_its_nodes_have_zones_and_names(self):
        [row] = rows([job("a", 1, selector={"topology.kubernetes.io/zone": "a"})], [self.LARGE])
        self.assertEqual(33_334, row["nodeCount"])
        self.assertEqual(sorted(f"h-{number}" for number in range(0, 100_000, 3))[:20], row["nodes"])
        others = affinity([("kubernetes.io/hostname", "NotIn", ["h-7", "h-99999", "h-100000"])])
        for spec, expected in (({"nodeName": "h-70001"}, (1, 8)), ({"nodeName": "h-100000"}, (0, 0)),
                               ({"selector": {"kubernetes.io/hostname": "h-0"}}, (1, 8)),
                               ({"affinity": others}, (99_998, 9))):
            with self.subTest(spec):
                [row] = rows([job("a", 9, **spec)], [self.LARGE])
                self.assertEqual(expected, (row["nodeCount"], row["placed"]))

    def test_a_live_node_of_a_pool_counts_once(self):
        cluster = [pools({"name": "h", "gpu": "T4:2", "nodes": 3}), node("h-1"), named("other", pod(nodeName="h-2"))]
        self.assertEqual(["busy 5"], outcomes([job("a", 6)], cluster))

    def test_a_pool_answers_as_its_rendered_nodes_do(self):
        for allocator, request in (("device-plugin", {}), ("dra", {}), ("hami", {"gpuMemory": "6Gi"})):
            pool = pools({"name": "t", "gpu": "T4:2", "nodes": 7, "zones": ["a", "b"], "allocator": allocator})
            nodes = "---\n".join(run(json.dumps(pool), "render", "-f", "-", "--kind", each).stdout
                                 for each in ("node", "resource-slice"))
            workloads = [{"name": f"w{index}", "gpu": f"T4:{gpus}", "kind": "job", "replicas": replicas} | request
                         for index, (gpus, replicas) in enumerate([(2, 2), (1, 3), (2, 9), (1, 30), (3, 1)])]
            config = json.dumps({"apiVersion": "gpuspec/v1", "target": {"allocator": allocator},
                                 "workloads": workloads})
            with self.subTest(allocator):
                from_pool, from_nodes = (
                    [(row["verdict"], row["placed"], row["nodeCount"])
                     for row in report(config, "--together", snapshot=cluster)["workloads"]]
                    for cluster in (json.dumps(pool), nodes))
                self.assertEqual(from_nodes, from_pool)
                self.assertEqual({"fits", "busy", "never"}, {each[0] for each in from_pool})

    def test_only_the_catalog_says_which_models_have_arm_cores(self):
        for model, products, expected in (("GHOST", ["Ghost"], "amd64"), ("Mine", ["NVIDIA GH200 480GB"], "arm64")):
            config = pools({"gpu": model}) | {"accelerators": {model: {"products": products}}}
            rendered = json.loads(run(json.dumps(config), "render", "-f", "-", "--kind", "node", "-o", "json").stdout)
            self.assertEqual(expected, rendered["metadata"]["labels"]["kubernetes.io/arch"])
