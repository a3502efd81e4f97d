"""Times gpuspec beside its peers, and prints whether each speed target holds. Exits 1 if one does not."""

import argparse
import os
import shutil
import socket
import sys
import tempfile
from pathlib import Path
from typing import Iterator, NamedTuple

import inputs
import scaling
from measure import Figures, Stopwatch
from pods import MODELS
from repository import write_repository

# The numbers behind the targets "grows linearly", "near the size of the file", "a few times that" and
# "both cores busy".
LINEAR_GROWTH = 12.5
NEAR_FILE_SIZE = 1.5
FEW_TIMES = 6
BOTH_CORES = 1.6
# How much longer an input of ten times the size may take.
MOST_GROWTH = 15

NOTE = """\
Times are medians of whole processes, and memory is the peak resident set. The peers do other work: yq and
jq only parse, kubectl edits one field, and kubeconform parses and finds no schema to check.
Growth compares the fastest of five runs at each size.
In the repository, the peers get every file but Helm's templates, which they cannot parse."""


class Row(NamedTuple):
    work: str
    figures: str
    target: str = ""
    measured: str = ""
    holds: str = ""


def at_most(name: str, value: float, limit: float) -> tuple[str, str, str]:
    return f"{name} <= {limit:g}", f"{value:.2f}", "yes" if value <= limit else "NO"


def at_least(name: str, value: float, limit: float) -> tuple[str, str, str]:
    return f"{name} >= {limit:g}", f"{value:.2f}", "yes" if value >= limit else "NO"


def rows(work: str, figures: Figures, *checks: tuple[str, str, str]) -> Iterator[Row]:
    first, *others = checks or [()]
    yield Row(work, str(figures), *first)
    yield from (Row("", "", *check) for check in others)


class Benchmark:
    def __init__(self, gpuspec: Path, yq: Path, scale: float, directory: Path) -> None:
        self.binary, self.yq, self.scale, self.directory = gpuspec, yq, scale, directory
        self.measure = Stopwatch(directory).measure

    def scaled(self, count: int, least: int = 1) -> int:
        return max(round(count * self.scale), least)

    def gpuspec(self, command: str, *arguments: str | Path, runs: int) -> Figures:
        return self.measure(self.binary, command, "--no-config", *arguments, runs=runs)

    def one_pod(self) -> Iterator[Row]:
        pod = inputs.write_stream(self.directory / "pod.yaml", 1)
        runs = self.scaled(500, least=10)
        true = self.measure("true", runs=runs)
        ours = self.measure(self.binary, "render", "--gpu", "H100:8", "--image", "example.com/train:1", "--",
                            "python", "train.py", runs=runs)
        yq = self.measure(self.yq, ".kind", pod, runs=runs // 5)
        yield from rows("`render` of one pod", ours,
                        at_most("time / `true`", ours.seconds / true.seconds, 2.5),
                        at_least("yq / time", yq.seconds / ours.seconds, 4))
        yield from rows("peer: `true`", true)
        yield from rows("peer: `yq .kind`", yq)
        if shutil.which("kubectl"):
            yield from rows("peer: `kubectl set resources --local`", self.kubectl(pod))

    def kubectl(self, pod: Path) -> Figures:
        # Its server is a port that we hold and never listen on, so it cannot reach anybody's cluster.
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            return self.measure("kubectl", "set", "resources", "--local", "-f", pod, "-o", "yaml",
                                f"--server=http://127.0.0.1:{closed.getsockname()[1]}",
                                "--limits=nvidia.com/gpu=8", runs=10)

    def kubeconform(self, *paths: Path, status: int = 0) -> Figures:
        # Any location replaces the default one, which is on the network.
        schemas = self.directory / "no-schemas"
        schemas.mkdir(exist_ok=True)
        return self.measure("kubeconform", "-schema-location", schemas, "-ignore-missing-schemas", *paths,
                            runs=3, status=status)

    def named_resources(self) -> Iterator[Row]:
        count = self.scaled(1000)
        config = inputs.write_named_resources(self.directory / "named.yaml", count)
        ours = self.measure(self.binary, "resolve", "--config", config, "--resource", f"box{count - 1}_2",
                            runs=20)
        yield from rows(f"`resolve` of one name among {count:,}", ours,
                        at_most("ms", ours.seconds * 1000, 50))
        yield from rows("peer: `yq .apiVersion`", self.measure(self.yq, ".apiVersion", config, runs=20))

    def many_pods(self) -> Iterator[Row]:
        count = self.scaled(10_000)
        path = inputs.write_stream(self.directory / "stream.yaml", count)
        stream = self.gpuspec("validate", path, runs=5)
        yq = self.measure(self.yq, ".kind", path, runs=3)
        yield from rows(f"`validate` of {count:,} pods in a stream", stream,
                        at_least("yq / time", yq.seconds / stream.seconds, 1),
                        at_most("MB", stream.megabytes, 64))
        yield from rows("peer: `yq .kind`", yq)
        if shutil.which("kubeconform"):
            yield from rows("peer: `kubeconform`", self.kubeconform(path))

        for form, write in (("a stream", inputs.write_stream), ("one `List`", inputs.write_list)):
            path = write(self.directory / "large.yaml", 10 * count)
            size = path.stat().st_size / 1e6
            ours = self.gpuspec("validate", path, runs=2)
            yield from rows(f"{10 * count:,} pods in {form} ({size:.0f} MB)", ours,
                            at_most("time / first stream", ours.seconds / stream.seconds, LINEAR_GROWTH),
                            at_most("memory / file", ours.megabytes / size, NEAR_FILE_SIZE))

        ours = self.gpuspec("validate", inputs.write_tree(self.directory / "tree", count), runs=5)
        yield from rows(f"{count:,} files in a tree", ours,
                        at_least("busy cores", ours.cores, BOTH_CORES),
                        at_most("time / first stream", ours.seconds / stream.seconds, 2))

    def repository(self) -> Iterator[Row]:
        root = self.directory / "repository"
        parsable = write_repository(root, self.scale)
        sizes = [path.stat().st_size for path in root.rglob("*") if path.is_file()]
        # hyperfine takes a command as one argument, whose length Linux limits.
        files = [path.relative_to(self.directory) for path in parsable]
        ours = self.gpuspec("validate", root, runs=5)
        # One process, which holds one document at a time and prints next to nothing.
        peers = {"yq": self.measure(self.yq, "eval", "--input-format=yaml", "--output-format=yaml", ".kind", *files,
                                    runs=3)}
        if shutil.which("kubeconform"):
            # It parses the files that have no `kind` too, and then counts them as errors.
            peers["kubeconform"] = self.kubeconform(*files, status=1)
        yield from rows(f"a repository of {len(sizes):,} files ({sum(sizes) / 1e6:.0f} MB)", ours,
                        *(at_least(f"{name} / time", peer.seconds / ours.seconds, 10) for name, peer in peers.items()))
        for name, peer in peers.items():
            yield from rows(f"peer: `{name}` on {len(files):,} of them", peer)

    def cluster(self) -> Iterator[Row]:
        nodes, count = self.scaled(5000, least=len(MODELS)), self.scaled(1000)
        snapshot = inputs.write_snapshot(self.directory / "snapshot.json", nodes, 10)
        workloads = inputs.write_workloads(self.directory / "workloads.yaml", count)
        ours = self.gpuspec("validate", workloads, "--cluster", snapshot, runs=3)
        jq = self.measure("jq", ".items | length", snapshot, runs=3)
        size = snapshot.stat().st_size / 1e6
        yield from rows(f"{count:,} workloads, {nodes:,} nodes, {10 * nodes:,} pods ({size:.0f} MB)", ours,
                        at_most("time / jq", ours.seconds / jq.seconds, 1),
                        at_most("memory / jq", ours.megabytes / jq.megabytes, 1))
        yield from rows("peer: jq counting the items", jq)

    def pools(self) -> Iterator[Row]:
        pools, count = self.scaled(100, least=len(inputs.FAMILIES)), self.scaled(1000)
        snapshot = inputs.write_pools(self.directory / "pools.json", pools)
        workloads = inputs.write_pool_workloads(self.directory / "for-pools.yaml", count, pools)
        ours = self.gpuspec("validate", workloads, "--cluster", snapshot, "--ignore", "never-schedulable", runs=5)
        yield from rows(f"{count:,} workloads, {pools:,} NodePools", ours, at_most("s", ours.seconds, 1))

    def template(self) -> Iterator[Row]:
        count = self.scaled(50_000)
        path = inputs.write_small_pods(self.directory / "small.yaml", count)
        size = path.stat().st_size / 1e6
        ours = self.gpuspec("render", "--template", path, "--gpu", "T4", runs=2)
        yield from rows(f"`--template` on {count:,} small pods ({size:.0f} MB)", ours,
                        at_most("memory / file", ours.megabytes / size, FEW_TIMES))

    def growth(self) -> Iterator[Row]:
        for name, usual, make in scaling.DIMENSIONS:
            count = self.scaled(usual, least=2)
            small, large = (self.work(make(size)) for size in (count, 10 * count))
            yield from rows(f"{10 * count:,} {name}", large,
                            at_most("time / a tenth", large.fastest / small.fastest, MOST_GROWTH))

    def work(self, work: scaling.Work) -> Figures:
        for name, text in work.files.items():
            (self.directory / name).write_text(text)
        return self.measure(self.binary, *work.command.split(), "--no-config", "--jobs=1", runs=5, status=work.status)


def print_table(table: list[Row]) -> None:
    """As Markdown, ready for the docs."""
    header = Row("Work", "Time, memory", "Target", "Measured", "Holds")
    widths = [max(map(len, column)) for column in zip(header, *table)]
    for row in (header, ["-" * width for width in widths], *table):
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--gpuspec", type=Path, required=True, help="the binary to time")
    parser.add_argument("--yq", type=Path, required=True, help="the Go program of that name")
    parser.add_argument("--scale", type=float, default=1,
                        help="multiplies the sizes; a missed target fails the run only at 1")
    parser.add_argument("--growth", action="store_true", help="only the run that tries each dimension at two sizes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gpuspec-bench-") as directory:
        bench = Benchmark(options.gpuspec.resolve(), options.yq.resolve(), options.scale, Path(directory))
        parts = [] if options.growth else [bench.one_pod, bench.named_resources, bench.many_pods, bench.repository,
                                           bench.cluster, bench.pools, bench.template]
        table = [row for part in [*parts, bench.growth] for row in part()]
    print_table(table)
    print(f"\n{NOTE}\nCores: {os.cpu_count()}. Scale: {options.scale:g}.")
    return 1 if options.scale == 1 and any(row.holds == "NO" for row in table) else 0


if __name__ == "__main__":
    sys.exit(main())
