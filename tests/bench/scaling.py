"""The dimensions in which an input can grow. Each gives a command line and its files, at any size."""

import json
from typing import Any, Callable, Iterable, NamedTuple

Object = dict[str, Any]

GPU = "nvidia.com/gpu"
KUEUE = "kueue.x-k8s.io"


class Work(NamedTuple):
    command: str  # It names the files below, which are in the working directory.
    files: dict[str, str]
    status: int = 0


class Dimension(NamedTuple):
    name: str
    usual: int
    make: Callable[[int], Work]


def stream(objects: Iterable[Object]) -> str:
    return "".join(f"---\n{json.dumps(each)}\n" for each in objects)


def made(api_version: str, kind: str, name: str, spec: Object, **metadata: Any) -> Object:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def container(name: str = "main", count: float = 1, **fields: Any) -> Object:
    return {"name": name, "image": "example.com/train:1", "resources": {"limits": {GPU: count}}, **fields}


def pod(name: str = "a", **spec: Any) -> Object:
    return made("v1", "Pod", name, {"containers": [container()], **spec})


def pods(count: int, **spec: Any) -> list[Object]:
    return [pod(f"p{index}", **spec) for index in range(count)]


def in_list(objects: list[Object], kind: str = "List") -> Object:
    return {"apiVersion": "v1", "kind": kind, "items": objects}


def node(index: int = 0) -> Object:
    return {**made("v1", "Node", f"n{index}", {}, labels={"kubernetes.io/hostname": f"n{index}"}),
            "status": {"allocatable": {"cpu": 64, "memory": "500Gi", "pods": 110, GPU: 8}}}


def among(key: str, value: str) -> Object:
    return {"key": key, "operator": "In", "values": [value]}


def with_terms(terms: list[list[Object]]) -> Object:
    selector = {"nodeSelectorTerms": [{"matchExpressions": each} for each in terms]}
    return pod(affinity={"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": selector}})


def claim_and_pod(name: str, requests: int = 1) -> list[Object]:
    devices = {"requests": [{"name": f"r{index}", "exactly": {"deviceClassName": "gpu.nvidia.com"}}
                            for index in range(requests)]}
    user = {"name": "main", "image": "example.com/train:1", "resources": {"claims": [{"name": "gpu"}]}}
    return [made("resource.k8s.io/v1", "ResourceClaimTemplate", name, {"spec": {"devices": devices}}),
            pod(name, containers=[user], resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": name}])]


def check(objects: Iterable[Object], status: int = 0, flags: str = "") -> Work:
    return Work(f"validate input.yaml {flags}", {"input.yaml": stream(objects)}, status)


def judge(objects: Iterable[Object], cluster: Iterable[Object], status: int = 0) -> Work:
    return Work("validate input.yaml --cluster cluster.yaml",
                {"input.yaml": stream(objects), "cluster.yaml": stream(cluster)}, status)


def move(objects: Iterable[Object], flags: str) -> Work:
    return Work(f"render --template input.yaml {flags}", {"input.yaml": stream(objects)})


def config(command: str, **sections: Any) -> Work:
    return Work(f"{command} input.yaml", {"input.yaml": json.dumps({"apiVersion": "gpuspec/v1", **sections})})


def pools_and_workloads(count: int) -> Work:
    return config("validate", pools=[{"name": f"p{index}", "gpu": "A100:8"} for index in range(count)],
                  workloads=[{"name": f"w{index}", "pool": f"p{index}", "image": f"a:{index}"}
                             for index in range(count)])


def unmet_claim(nodes: int) -> Work:
    """Nine requests for a device, on nodes that have eight."""
    def slice_of(index: int) -> Object:
        return made("resource.k8s.io/v1", "ResourceSlice", f"n{index}", {
            "driver": "gpu.nvidia.com", "nodeName": f"n{index}", "devices": [{"name": f"g{each}"} for each in range(8)],
            "pool": {"name": f"n{index}", "generation": 1, "resourceSliceCount": 1}})

    device_class = made("resource.k8s.io/v1", "DeviceClass", "gpu.nvidia.com", {})
    return judge(claim_and_pod("a", 9), [device_class, *map(node, range(nodes)), *map(slice_of, range(nodes))], 1)


def node_pools(count: int) -> Work:
    def pool(index: int) -> Object:
        spec = {"nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "a"},
                "requirements": [among("karpenter.k8s.aws/instance-family", "g5")]}
        return made("karpenter.sh/v1", "NodePool", f"p{index}", {"template": {"spec": spec}})

    return judge(pods(20), map(pool, range(count)))


def queued(count: int, cohort_of: Callable[[int], str]) -> Work:
    """Twenty pods that must borrow, among that many queues."""
    def queue(index: int) -> list[Object]:
        flavors = [{"name": "a", "resources": [{"name": GPU, "nominalQuota": min(index, 4)}]}]
        spec = {"namespaceSelector": {}, "cohortName": cohort_of(index),
                "resourceGroups": [{"coveredResources": [GPU], "flavors": flavors}]}
        return [made(f"{KUEUE}/v1beta2", "ClusterQueue", f"q{index}", spec),
                made(f"{KUEUE}/v1beta2", "LocalQueue", f"q{index}", {"clusterQueue": f"q{index}"})]

    cohorts = [made(f"{KUEUE}/v1beta2", "Cohort", name, {"parentName": "root"})
               for name in sorted({cohort_of(index) for index in range(count)})]
    work = [made("v1", "Pod", f"p{index}", pod()["spec"], labels={f"{KUEUE}/queue-name": "q0"}) for index in range(20)]
    return judge(work, [node(), made(f"{KUEUE}/v1beta2", "ResourceFlavor", "a", {}), *cohorts,
                        *(each for index in range(count) for each in queue(index))])


def quotas(count: int) -> Work:
    hard = {"hard": {f"requests.{GPU}": 8}}
    return judge((made("v1", "Pod", "a", pod()["spec"], namespace=f"n{index}") for index in range(count)),
                 [node(), *(made("v1", "ResourceQuota", "a", hard, namespace=f"n{index}") for index in range(count))])


def volumes(count: int) -> Work:
    def pair(index: int) -> list[Object]:
        claim = made("v1", "PersistentVolumeClaim", f"v{index}", {"volumeName": f"v{index}"},
                     annotations={"pv.kubernetes.io/bind-completed": "yes"})
        return [claim | {"status": {"phase": "Bound"}}, made("v1", "PersistentVolume", f"v{index}", {})]

    return judge((pod(f"p{index}", volumes=[{"name": "a", "persistentVolumeClaim": {"claimName": f"v{index}"}}])
                  for index in range(count)), [node(), *(each for index in range(count) for each in pair(index))])


def pod_affinity_terms(count: int) -> Work:
    terms = [{"labelSelector": {"matchLabels": {"app": f"a{index}"}}, "topologyKey": "kubernetes.io/hostname"}
             for index in range(count)]
    return judge([pod(affinity={"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}})],
                 map(node, range(20)))


def faulty_pods(count: int) -> list[Object]:
    return pods(count, containers=[container(resources={"limits": {"nvidia.com/gpus": 1}})])


def baseline(count: int) -> Work:
    """Its entries are of findings that have since been mended."""
    entries = [{"rule": "unknown-resource-key", "severity": "error", "file": "input.yaml", "object": f"Pod/old{index}",
                "namespace": "default", "message": "no device plugin advertises nvidia.com/gpus"}
               for index in range(count)]
    work = check(faulty_pods(count), 1, "--baseline baseline.json")
    return work._replace(files=work.files | {"baseline.json": json.dumps({"diagnostics": entries})})


def long_script(count: int) -> Work:
    script = "".join(f"export A{index}=$A{index // 2}; echo {index}\n" for index in range(count))
    return check([pod(containers=[container(command=["sh", "-c", script + "vllm serve /models/llm"])])])


DIMENSIONS = [
    Dimension("documents moved to DRA", 500, lambda n: move(pods(n), "--allocator dra")),
    Dimension("items of a `List` moved to DRA", 500, lambda n: move([in_list(pods(n))], "--allocator dra")),
    Dimension("items of a `PodList` moved to DRA", 500,
              lambda n: move([in_list(pods(n), "PodList")], "--allocator dra")),
    Dimension("new counts printed as JSON", 500, lambda n: move(pods(n), "--quantity 2 -o json")),
    Dimension("claim templates moved", 400,
              lambda n: move((each for index in range(n) for each in claim_and_pod(f"t{index}")), "--gpu H100")),
    Dimension("node selector terms moved", 500, lambda n: move(
        [with_terms([[among("team", f"t{index}"), among("nvidia.com/gpu.product", "Tesla-T4")] for index in range(n)])],
        "--gpu H100")),
    Dimension("fixes in one stream", 500, lambda n: check(faulty_pods(n), 1, "-o diff")),
    Dimension("fixes in one `List`", 500, lambda n: check([in_list(faulty_pods(n))], 1, "-o diff")),
    Dimension("containers of a pod", 1000, lambda n: check([pod(containers=[container(f"c{i}") for i in range(n)])])),
    Dimension("labels of a node selector", 2000, lambda n: check([pod(nodeSelector={f"k{i}": "v" for i in range(n)})])),
    Dimension("expressions of a term", 2000, lambda n: check([with_terms([[among(f"k{i}", "v") for i in range(n)]])])),
    Dimension("lines of a launch script", 2000, long_script),
    Dimension("ignored findings", 1000, lambda n: check(faulty_pods(n), 0, "--ignore unknown-resource-key")),
    Dimension("baseline entries", 1000, baseline),
    Dimension("models of a config file", 1000, lambda n: config(
        "validate", accelerators={f"M{index}": {"memory": "24Gi", "products": [f"P {index}"]} for index in range(n)})),
    Dimension("variables of a workload", 5000, lambda n: config(
        "render -f", workloads=[{"image": "a", "env": {f"E{index}": "v" for index in range(n)}}])),
    Dimension("pools and workloads of a config file", 400, pools_and_workloads),
    Dimension("nodes of a rendered pool", 20,
              lambda n: Work(f"render --kind resource-slice --dynamic-mig --gpu A100:8 --nodes {n}", {})),
    Dimension("equal nodes that cannot meet a claim", 100, unmet_claim),
    Dimension("NodePools", 100, node_pools),
    Dimension("queues of one cohort", 200, lambda n: queued(n, lambda index: "all")),
    Dimension("cohorts", 200, lambda n: queued(n, lambda index: f"c{index}")),
    Dimension("quotas", 500, quotas),
    Dimension("volumes", 500, volumes),
    Dimension("pod affinity terms", 500, pod_affinity_terms),
]
