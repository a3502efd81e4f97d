"""GPU pods as people write them, with comments, block strings, quotes and anchors. None has an error."""

import json
import random
import textwrap
from typing import Any

# Product label, memory in MiB, GPUs on a node.
MODELS = [("NVIDIA-A100-SXM4-40GB", 40960, 8), ("NVIDIA-A100-SXM4-80GB", 81920, 8),
          ("NVIDIA-H100-80GB-HBM3", 81559, 8), ("NVIDIA-L4", 23034, 4), ("Tesla-T4", 15360, 4)]

_HEADERS = ["", "# Fine-tunes the ranking model. Ask in #ml-platform before you change the image.\n",
            "# Run with:\n#   kubectl apply -f train.yaml && kubectl logs -f pod/train\n",
            "# Copyright The Example Authors.\n#\n# For use inside the company only. See the file LICENSE at the\n"
            "# root of this repository for the terms.\n"]
_VARIABLES = [("NCCL_DEBUG", "WARN"), ("HF_HOME", "/data/cache"), ("OMP_NUM_THREADS", '"4"'),
              ("TOKENIZERS_PARALLELISM", "'false'"), ("PYTORCH_CUDA_ALLOC_CONF", '"expandable_segments:True"'),
              ("LOG_FORMAT", r'"%(asctime)s\t%(message)s"'), ("NO_PROXY", '"*.svc,*.example.com"'),
              ("SCHEDULE", """'{"warmup": 500, "decay": "cosine"}'""")]
_TOLERATIONS = ["- key: nvidia.com/gpu\n  operator: Exists\n  effect: NoSchedule\n",
                '- key: "nvidia.com/gpu"\n  operator: "Exists"\n  effect: "NoSchedule"\n',
                "# Keeps other work off the expensive nodes.\n- {key: nvidia.com/gpu, operator: Exists}\n"]
_SPOT = "- key: example.com/spot\n  operator: Equal\n  value: \"true\"\n  effect: NoSchedule\n"


def _command(chance: random.Random, gpus: int) -> str:
    rate, epochs = chance.choice(("1e-4", "3e-4", "2e-5")), chance.randint(1, 90)
    script = f"""\
command: ["/bin/bash", "-c"]
args:
- |
  set -euo pipefail
  # Resume if an earlier attempt left a checkpoint.
  latest=$(ls -t /data/checkpoints/*.pt 2>/dev/null | head -1) || true
  torchrun --nproc-per-node={gpus} train.py \\
    --epochs {epochs} --learning-rate {rate} \\
    --resume "$latest" 2>&1 | tee /data/train.log
"""
    folded = f"""\
command:
- sh
- -c
- >-
  pip install --quiet -r requirements.txt &&
  python finetune.py --epochs={epochs} --learning-rate={rate}
  --output-dir=/data/runs/$(date +%s)
"""
    listed = f'command: [python, train.py]\nargs:\n- "--epochs={epochs}"\n- "--learning-rate={rate}"  # From a sweep.\n'
    return chance.choice((script, script, folded, listed))


def _environment(chance: random.Random, index: int) -> str:
    variables = [("SEED", f'"{index}"'), *chance.sample(_VARIABLES, chance.randint(1, 4))]
    text = "".join(f"- name: {name}\n  value: {value}\n" for name, value in variables)
    if chance.random() < 0.4:
        text += "- name: HUB_TOKEN\n  valueFrom:\n    secretKeyRef:\n      name: model-hub\n      key: token\n"
    return text


def _resources(chance: random.Random, gpus: int, has_anchors: bool) -> str:
    cpu, memory = chance.randint(1, 8), chance.choice((8, 16, 32, 64))
    count = chance.choice((f"{gpus}", f'"{gpus}"', f"{gpus}  # One process on each."))
    limits = f"  memory: {memory}Gi\n  nvidia.com/gpu: {count}\n"
    if has_anchors:
        return f"limits: &amounts\n  cpu: {cpu}\n{limits}requests: *amounts\n"
    return f'requests:\n  cpu: "{cpu}"\n  memory: {memory}Gi\nlimits:\n{limits}'


def _nested(text: str, depth: int) -> str:
    return textwrap.indent(text, " " * depth).rstrip("\n")


def pod_spec(index: int, may_have_anchors: bool = True) -> str:
    """One of 480 different demands, without indentation."""
    chance = random.Random(index)
    gpus = chance.choice((1, 2, 4))
    has_anchors = chance.random() < 0.15 and may_have_anchors
    mounts = "- name: data\n  mountPath: /data\n"
    volumes = "- name: data\n" + chance.choice(("  emptyDir: {}\n", "  nfs:\n    server: files.example.com\n"
                                                f"    path: /exports/team-{index % 40}\n"))
    if gpus > 1:
        mounts += "- name: shm\n  mountPath: /dev/shm\n"
        volumes += "# The data loaders need more than the default 64 MB.\n- name: shm\n  emptyDir: {medium: Memory}\n"
    fetch = ""
    if has_anchors or chance.random() < 0.1:
        fetch = f"""\
initContainers:
- name: fetch
  image: example.com/fetch:2.{index % 9}
  args: ['--from', 's3://datasets/shard-{index % 512}', '--to', '/data']
  volumeMounts:{" *mounts" if has_anchors else " [{name: data, mountPath: /data}]"}
"""
    return f"""\
restartPolicy: Never
nodeSelector:
  nvidia.com/gpu.product: {chance.choice(MODELS)[0]}
tolerations:
{chance.choice(_TOLERATIONS)}{chance.choice(("", "", _SPOT))}containers:
- name: main
  image: "example.com/train:{index % 100}"
{_nested(_command(chance, gpus), 2)}
  env:
{_nested(_environment(chance, index), 2)}
  resources:
{_nested(_resources(chance, gpus, has_anchors), 4)}
  volumeMounts:{" &mounts" if has_anchors else ""}
{_nested(mounts, 2)}
{fetch}volumes:
{volumes}"""


def pod(index: int, affinity: dict[str, Any] | None = None, may_have_anchors: bool = True) -> str:
    choose = random.Random(f"pod {index}").choice
    notes = choose(("", '  annotations:\n    prometheus.io/scrape: "true"\n    prometheus.io/port: "9090"\n',
                    f"  annotations:\n    example.com/purpose: >\n      Trial {index} of the sweep over learning\n"
                    "      rates. It is safe to delete once its metrics are uploaded.\n"))
    extra = f"  affinity: {json.dumps(affinity)}\n" if affinity else ""
    return f"""\
{choose(_HEADERS)}apiVersion: v1
kind: Pod
metadata:
  name: train-{index}
  namespace: team-{index % 40}
  labels:
    app.kubernetes.io/name: train-{index}
{notes}spec:
{extra}{_nested(pod_spec(index, may_have_anchors), 2)}
"""


def job(index: int) -> str:
    return f"""\
apiVersion: batch/v1
kind: Job
metadata:
  name: batch-{index}
spec:
  backoffLimit: {index % 4}  # Spot nodes go away.
  template:
    spec:
{_nested(pod_spec(index), 6)}
"""
