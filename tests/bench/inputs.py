"""The benchmark's inputs. They vary as real ones do, and are the same on every run."""

import json
import random
import textwrap
from pathlib import Path
from typing import Any, Iterator

from pods import MODELS, pod

Object = dict[str, Any]

# EC2's families, and Karpenter's name for their GPU.
FAMILIES = [(("g4dn",), "t4"), (("g5",), "a10g"), (("g6", "gr6"), "l4"), (("g6e",), "l40s"), (("p5",), "h100")]
TOLERATION = {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}
TOPOLOGY_KEYS = ["kubernetes.io/hostname"] * 5 + ["topology.kubernetes.io/zone"]


def anti_affinity(seed: str, app: str) -> Object:
    """Keeps away from an app's hosts or, less often, its zones."""
    choose = random.Random(seed).choice
    key = "app" if app.startswith("serve") else "app.kubernetes.io/name"
    selector = choose([{"matchLabels": {key: app}},
                       {"matchExpressions": [{"key": key, "operator": "In", "values": [app]}]}])
    term = {"labelSelector": selector, "topologyKey": choose(TOPOLOGY_KEYS)}
    if choose((True, False)) or key != "app":
        term["namespaceSelector"] = {}
    return {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}


def write_stream(path: Path, pods: int) -> Path:
    path.write_text("---\n".join(pod(index) for index in range(pods)))
    return path


def write_workloads(path: Path, pods: int) -> Path:
    """A stream in which every tenth pod shuns its own kind, or an app that runs in its namespace."""

    def affinity(index: int) -> Object:
        return anti_affinity(f"workload {index}", f"serve-{index}" if index % 20 else f"train-{index}")

    path.write_text("---\n".join(pod(index, None if index % 10 else affinity(index)) for index in range(pods)))
    return path


def write_list(path: Path, pods: int) -> Path:
    """In the layout of `kubectl get -o yaml`, where the kind follows the items and nothing has an anchor."""
    items = "".join("- " + textwrap.indent(pod(index, may_have_anchors=False), "  ")[2:] for index in range(pods))
    path.write_text(f"apiVersion: v1\nitems:\n{items}kind: List\n")
    return path


def write_tree(path: Path, pods: int) -> Path:
    for index in range(pods):
        folder = path / f"team-{index // 1000}/app-{index // 50}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"train-{index}.yaml").write_text(pod(index))
    return path


def write_small_pods(path: Path, count: int) -> Path:
    """The smaller its documents, the more a stream shows what each of them costs."""
    container = "{name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}}}"
    path.write_text("".join(f"---\napiVersion: v1\nkind: Pod\nmetadata: {{name: a{index}}}\n"
                            f"spec:\n  containers:\n  - {container}\n" for index in range(count)))
    return path


def write_named_resources(path: Path, count: int) -> Path:
    """Declares box0, box1 and so on, each with an alias and fractions."""
    lines = [f"  box{index}: {{gpu: A100-80GB, quantity: 8, cpu: 96, memory: {1024 + index}Gi, "
             f"aliases: [host{index}], fractionals: powers-of-two-gpus}}\n" for index in range(count)]
    path.write_text("apiVersion: gpuspec/v1\nresources:\n" + "".join(lines))
    return path


def node(index: int) -> Object:
    product, memory, count = MODELS[index % len(MODELS)]
    amounts = {"cpu": "96", "memory": "768Gi", "pods": "110", "nvidia.com/gpu": str(count)}
    labels = {"kubernetes.io/hostname": f"node-{index}", "kubernetes.io/os": "linux",
              "topology.kubernetes.io/zone": f"zone-{index % 3}", "nvidia.com/gpu.present": "true",
              "nvidia.com/gpu.product": product, "nvidia.com/gpu.count": str(count),
              "nvidia.com/gpu.memory": str(memory)}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"labels": labels, "name": f"node-{index}"},
            "spec": {"taints": [{"effect": "NoSchedule", "key": "nvidia.com/gpu", "value": "present"}]},
            "status": {"allocatable": amounts, "capacity": amounts,
                       "conditions": [{"reason": "KubeletReady", "status": "True", "type": "Ready"}]}}


def running_pod(index: int, node_index: int, has_gpu: bool) -> Object:
    amounts = {"cpu": f"{250 * (1 + index % 7)}m", "memory": f"{1 + index % 11}Gi"}
    amounts.update({"nvidia.com/gpu": "1"} if has_gpu else {})
    owner = {"apiVersion": "apps/v1", "controller": True, "kind": "ReplicaSet",
             "name": f"serve-{index // 20}"}
    container = {"image": f"example.com/serve:{index % 100}", "name": "main",
                 "resources": {"limits": amounts, "requests": amounts}}
    spec = {"containers": [container], "nodeName": f"node-{node_index}", "tolerations": [TOLERATION]}
    # Every tenth app shuns its own kind, or a workload.
    if (app := index // 20) % 10 == 0:
        spec["affinity"] = anti_affinity(owner["name"], owner["name"] if app % 30 else f"train-{app // 10}")
    return {"apiVersion": "v1", "kind": "Pod",
            "metadata": {"labels": {"app": owner["name"]}, "name": f"{owner['name']}-{index}",
                         "namespace": f"team-{index // 20 % 40}", "ownerReferences": [owner]},
            "spec": spec,
            "status": {"conditions": [{"status": "True", "type": "Ready"}], "phase": "Running"}}


def cluster_objects(nodes: int, pods_per_node: int) -> Iterator[Object]:
    yield from map(node, range(nodes))
    for node_index in range(nodes):
        busy_gpus = random.Random(node_index).randint(0, 4)
        for slot in range(pods_per_node):
            yield running_pod(node_index * pods_per_node + slot, node_index, slot < busy_gpus)


def write_snapshot(path: Path, nodes: int, pods_per_node: int) -> Path:
    """In the layout of `kubectl get -o json`."""
    snapshot = {"apiVersion": "v1", "items": list(cluster_objects(nodes, pods_per_node)), "kind": "List"}
    path.write_text(json.dumps(snapshot, indent=4))
    return path


def _node_pool(index: int) -> Object:
    """A quarter allow every machine with a GPU, which costs the most to judge."""
    choose = random.Random(f"pool {index}").choice
    machines = {"key": "karpenter.k8s.aws/instance-family", "operator": "In",
                "values": list(FAMILIES[index % len(FAMILIES)][0])}
    if index % 4 == 0:
        machines = {"key": "karpenter.k8s.aws/instance-category", "operator": "In", "values": ["g", "p"]}
    template = {"metadata": {"labels": {"example.com/team": f"team-{index}"}},
                "spec": {"nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "gpu"},
                         "requirements": [machines,
                                          {"key": "kubernetes.io/arch", "operator": "In", "values": ["amd64"]}],
                         "taints": [{"key": "nvidia.com/gpu", "effect": "NoSchedule"}]}}
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": f"pool-{index}"},
            "spec": {"weight": choose(range(1, 100)), "limits": {"nvidia.com/gpu": choose((4, 16, 64))},
                     "template": template}}


def write_pools(path: Path, pools: int) -> Path:
    subnets = [{"id": f"subnet-{zone}", "zone": f"us-west-2{zone}"} for zone in "abc"]
    node_class = {"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": "gpu"},
                  "spec": {"instanceStorePolicy": "RAID0"}, "status": {"subnets": subnets}}
    agent = {"tolerations": [{"operator": "Exists"}],
             "containers": [{"name": "main", "resources": {"requests": {"cpu": "50m", "memory": "100Mi"}}}]}
    daemon_sets = [{"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": f"agent-{index}"},
                    "spec": {"template": {"spec": agent}}} for index in range(10)]
    items = [node_class, *daemon_sets, *map(_node_pool, range(pools))]
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    return path


def write_pool_workloads(path: Path, count: int, pools: int) -> Path:
    """Jobs that select a team's pool, a model, both or neither. Some get no node, so every pool is tried."""

    def job(index: int) -> str:
        choose = random.Random(f"job {index}").choice
        selector = choose([{}, {"example.com/team": f"team-{choose(range(pools))}"}])
        selector |= choose([{}, {"karpenter.k8s.aws/instance-gpu-name": choose(FAMILIES)[1]}])
        resources = {"requests": {"cpu": choose(range(1, 9)), "memory": f"{choose((8, 16, 32, 64))}Gi"},
                     "limits": {"nvidia.com/gpu": choose((1, 1, 2, 4, 8))}}
        if index % 10 == 0:
            resources["requests"]["ephemeral-storage"] = "100Ti"
        spec = {"restartPolicy": "Never", "nodeSelector": selector, "tolerations": [TOLERATION],
                "containers": [{"name": "main", "image": "example.com/train:1", "resources": resources}]}
        return json.dumps({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": f"train-{index}"},
                           "spec": {"parallelism": choose((1, 2, 4, 16)), "template": {"spec": spec}}})

    path.write_text("\n---\n".join(map(job, range(count))))
    return path
