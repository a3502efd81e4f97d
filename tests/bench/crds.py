"""CustomResourceDefinitions in controller-gen's layout: deep schemas, half of them descriptions."""

import functools
import random
import textwrap
from typing import Iterator

# The fields of a pod are here because real CRDs embed pods, so a search for those words alone would find them all.
_FIELDS = """affinity annotations args capacity claims command containers effect env format headers httpGet image items
key labels lifecycle limits matchExpressions metadata mode name namespace nodeSelector operator output path policy
port ports priorityClassName protocol replicas requests resourceClaims resources runtimeClassName schedulerName scheme
secretRef selector status storage template timeoutSeconds tolerations topologyKey values volumeMounts volumes""".split()
_SUBJECTS = ["The controller", "This field", "An empty list", "The kubelet", "Each entry", "A nil selector",
             "The scheduler", "The `name` of a claim", 'The value "Always"', "The node's driver"]
_VERBS = ["selects", "is compared with", "must not exceed", "overrides", "is merged into", "defaults to", "limits"]
_OBJECTS = ["the resources that the container requests", "the labels of the pod's namespace", "every matching taint",
            "the output of the last probe", "a device path inside the volume", "the throughput of one replica",
            "the quota of the queue (if any)", "'*', which stands for all groups", "the variable $(POD_NAME)"]
_ENDINGS = [".", ".", " when the pod starts.", ", unless a policy forbids it.", ". It cannot be updated.",
            ". See: https://docs.example.com/reference/workloads#fields"]
_ABOUT_GPUS = "description: The number of GPUs for each replica, requested as nvidia.com/gpu unless a type is set."
_LEAVES = [["type: string"], ["type: string"], ["type: boolean"], ["format: int32", "type: integer"],
           ["items:", "  type: string", "type: array", "x-kubernetes-list-type: atomic"],
           ["anyOf:", "- type: integer", "- type: string", r"pattern: ^[0-9]+(\.[0-9]*)?([KMGT]i|[mkMGT])?$",
            "x-kubernetes-int-or-string: true"]]


@functools.cache
def _description(seed: int) -> list[str]:
    choose = random.Random(seed).choice
    text = " ".join(f"{choose(_SUBJECTS)} {choose(_VERBS)} {choose(_OBJECTS)}{choose(_ENDINGS)}"
                    for _ in range(choose((1, 1, 2, 3, 6))))
    if len(text) < 70 and ":" not in text:
        return [f"description: {text}"]
    return ["description: |-", *(f"  {line}" for line in textwrap.wrap(text, 90))]


def _field(chance: random.Random, name: str, indent: str, depth: int, is_described: bool) -> Iterator[str]:
    yield f"{indent}{name}:\n"
    indent += "  "
    if is_described:
        yield from (f"{indent}{line}\n" for line in _description(chance.randrange(2000)))
    if depth == 0 or chance.random() < 0.55:
        yield from (f"{indent}{line}\n" for line in chance.choice(_LEAVES))
        return
    yield f"{indent}properties:\n"
    for child in sorted(chance.sample(_FIELDS, chance.randint(2, 6))):
        yield from _field(chance, child, indent + "  ", depth - 1, is_described)
    yield f"{indent}type: object\n"


def crd(index: int, size: int) -> str:
    """Of about `size` bytes. Every fifth mentions GPUs in a description, and every third has no others."""
    chance = random.Random(f"crd {index}")
    indent = " " * 14
    fields: list[str] = []
    while size > 0:
        name = f"{chance.choice(_FIELDS)}{len(fields)}"
        fields.append("".join(_field(chance, name, indent, 5, index % 3 != 2)))
        size -= len(fields[-1])
    if index % 5 == 0:
        fields.insert(len(fields) // 2, f"{indent}perReplica:\n{indent}  {_ABOUT_GPUS}\n{indent}  type: integer\n")
    return f"""\
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.17.0
  name: widget{index}s.example.com
spec:
  group: example.com
  names:
    kind: Widget{index}
    plural: widget{index}s
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
{"".join(fields)}            type: object
        type: object
    served: true
    storage: true
"""
