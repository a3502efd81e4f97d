"""Properties that tie render, validate and render --template together, over the whole catalog.

GPUSPEC_TEST_SEED picks another sample of requests.
"""
import itertools
import json
import os
import random
import re
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, Iterator

import binary

Words = tuple[str, ...]

SEED = int(os.environ.get("GPUSPEC_TEST_SEED", "1"))
TARGETS: list[Words] = [
    ("--platform", platform, "--allocator", allocator)
    for platform in ("generic", "gke", "eks", "aks")
    for allocator in ("device-plugin", "dra", "hami")
]
TARGET_OPTIONS = ["", "", "", "--mig-strategy single", "--rename-shared", "--kube-version 1.32",
                  "--kube-version 1.33", "--kube-version 1.35"]
SHARES = ["", "", "", "--sharing time-slicing --max-clients 4", "--sharing time-slicing", "--sharing mps",
          "--sharing mps --max-clients 2", "--gpu-memory 4Gi", "--gpu-memory 3Gi --gpu-cores 30"]
POOL_KINDS = ("node", "node-pool", "device-plugin-config", "mig-config", "resource-slice")


def gpuspec(*words: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    """Runs a command that may refuse its input, but must not crash or print half a result."""
    result = binary.gpuspec(words[0], "--no-config", *words[1:], stdin=stdin)
    if result.returncode not in (0, 1) or (result.returncode and words[0] == "render" and result.stdout):
        raise AssertionError(f"{' '.join(words)}: exit {result.returncode}\n{result.stderr}")
    return result


@cache
def names(*topic: str) -> list[str]:
    return [row["name"] for row in json.loads(gpuspec("list-resources", *topic, "-o", "json").stdout or "[]")]


def sample_size(count: int) -> int:
    """The sanitizers look for faults of memory, which a part of each sample shows as well as the whole."""
    return count // 3 if binary.SANITIZED else count


def some(rng: random.Random, choices: list[str]) -> Words:
    return tuple(rng.choice(choices).split())


def some_models(rng: random.Random, count: int) -> list[str]:
    """A fixed number, so that the tests take no longer as the catalog grows."""
    return rng.choices(names("gpus"), k=sample_size(count))


def some_hardware(rng: random.Random, model: str) -> Words:
    partitions = names("partitions", "--gpu", model)
    partition = ("--partition", rng.choice(partitions)) if partitions and rng.random() < 0.4 else ()
    return ("--gpu", model + rng.choice(["", "", ":2", ":4"]), *partition, *some(rng, SHARES))


def some_target(rng: random.Random) -> Words:
    return rng.choice(TARGETS) + some(rng, TARGET_OPTIONS)


def objects_of(text: str) -> list[Any]:
    root = json.loads(text)
    return list(root["items"]) if root["kind"] == "List" else [root]


class RenderedOutputValidates(unittest.TestCase):
    def check(self, commands: Iterator[tuple[Words, Words]], at_least: int) -> None:
        """Validates what each command prints, both with its target stated and with none."""
        given: dict[str, tuple[Words, set[str]]] = {}
        files_of: dict[Words, list[str]] = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as workers:
            results = workers.map(lambda command: (*command, gpuspec("render", *command[0], *command[1])), commands)
            for index, (target, request, result) in enumerate(results):
                if result.returncode == 0:
                    file = str(Path(folder, f"{index}.yaml"))
                    Path(file).write_text(result.stdout)
                    warned = re.findall(r"warning\b.*\[([a-z0-9-]+)\]", result.stderr)
                    given[file] = (target + request, set(warned))
                    for stated in {target, ()}:
                        files_of[stated].append(file)
            surplus = []
            for target, files in files_of.items():
                report = json.loads(gpuspec("validate", "-o", "json", *target, *files).stdout)
                self.assertEqual(report["summary"]["files"], len(files))
                for finding in report["diagnostics"]:
                    words, warned_of = given[finding["file"]]
                    if finding["severity"] == "error" or finding["rule"] not in warned_of:
                        surplus.append(f"{' '.join(words)}: {finding['rule']}: {finding['message']}")
        self.assertFalse(surplus, "\n" + "\n".join(surplus[:30]))
        self.assertGreaterEqual(len(given), at_least, "render refused too many requests")

    def test_every_model_on_every_target(self):
        models = random.Random(SEED).sample(names("gpus"), sample_size(len(names("gpus"))))
        self.check(((target, ("--gpu", model, "--image", "example.com/app:1"))
                    for model, target in itertools.product(models, TARGETS)), at_least=sample_size(180))

    def test_partitions_shares_and_kinds(self):
        rng = random.Random(SEED)
        self.check(((some_target(rng),
                     (*some_hardware(rng, model), *some(rng, ["", "--distinct"]), "--image", "app:1",
                      *some(rng, ["", "--kind job", "--kind job --replicas 2", "--kind deployment"])))
                    for model in some_models(rng, 600)), at_least=sample_size(60))

    def test_shared_partitions(self):
        request = tuple("--gpu A100 --partition 1g.5gb --max-clients 4 --image app:1".split())
        self.check(((target + tuple(option.split()), request)
                    for option, target in itertools.product(sorted(set(TARGET_OPTIONS)), TARGETS)),
                   at_least=30)

    def test_requests_without_a_model(self):
        self.check(((target, ("--image", "app:1", *share.split()))
                    for share, target in itertools.product(sorted(set(SHARES)), TARGETS)), at_least=40)

    def test_named_resources(self):
        sample = random.Random(SEED).sample(names("named"), 60)
        self.check((((), ("--resource", name, "--image", "app:1")) for name in sample), at_least=60)

    def test_pools(self):
        rng = random.Random(SEED)
        pools = []
        for model, kind in itertools.product(some_models(rng, 100), POOL_KINDS):
            allocator = {"resource-slice": "dra", "device-plugin-config": "device-plugin"}.get(kind)
            platform = "eks" if kind == "node-pool" else rng.choice(["generic", rng.choice(TARGETS)[1]])
            target = ("--platform", platform, "--allocator", allocator or rng.choice(TARGETS)[3])
            is_dynamic = kind == "resource-slice" and rng.random() < 0.5
            hardware = ("--gpu", model, "--dynamic-mig") if is_dynamic else some_hardware(rng, model)
            pools.append((target + some(rng, TARGET_OPTIONS), ("--kind", kind, *hardware)))
        self.check(iter(pools), at_least=sample_size(50))


class MovedManifests(unittest.TestCase):
    WORKLOAD = ("--name", "app", "--image", "app:1", "--cpu", "1", "--node-selector", "team=red")

    def requests(self, rng: random.Random) -> Iterator[tuple[Words, Words, Words]]:
        """Requests with two targets, the first of which records all that the request says."""
        common = ["A100-40GB", "A100-80GB", "H100", "H200", "T4", "L4", "L4,T4"]
        for model in some_models(rng, 150) + common * sample_size(40):
            source, destination = some_target(rng), some_target(rng)
            request = some_hardware(rng, model)
            allocator = source[3]
            loses_clients = allocator == "dra" and "--max-clients" in request
            if not loses_clients:
                yield request, source, destination

    def test_a_move_equals_a_direct_render_and_a_second_run_changes_nothing(self):
        rng = random.Random(SEED)
        moves: Counter[tuple[str, str]] = Counter()
        for request, source, destination in self.requests(rng):
            workload = (*self.WORKLOAD, "--kind", rng.choice(["pod", "job", "deployment"]))
            before = gpuspec("render", *request, *workload, *source)
            if before.returncode != 0 or "left out" in before.stderr:
                continue
            direct = gpuspec("render", *request, *workload, *destination, "-o", "json")
            with self.subTest(" ".join((*request, "|", *source, "|", *destination))):
                move = ("render", "--template", "-", *destination)
                moved = gpuspec(*move, stdin=before.stdout)
                self.assertEqual(moved.returncode, direct.returncode, moved.stderr + direct.stderr)
                if moved.returncode == 0:
                    moves[source[3], destination[3]] += 1
                    again = gpuspec(*move, stdin=moved.stdout)
                    self.assertEqual(again.stdout, moved.stdout, again.stderr)
                    as_json = gpuspec(*move, "-o", "json", stdin=before.stdout)
                    self.assertEqual(objects_of(as_json.stdout), objects_of(direct.stdout))
        self.assertEqual(len(moves), 9, "some pair of allocators was never tried")

    def test_a_template_without_flags_stays_as_it_is(self):
        rng = random.Random(SEED)
        count = 0
        for model in some_models(rng, 400):
            words = (*some_hardware(rng, model), *some_target(rng))
            rendered = gpuspec("render", *words, *self.WORKLOAD)
            if rendered.returncode == 0:
                count += 1
                with self.subTest(" ".join(words)):
                    again = gpuspec("render", "--template", "-", stdin=rendered.stdout)
                    self.assertEqual(again.stdout, rendered.stdout, again.stderr)
        self.assertGreaterEqual(count, sample_size(40))
