"""Runs the transcripts `*.t` and the console blocks of the docs, and compares whole outputs.

A transcript's commands run in order, by bash, in a fresh copy of `data/`:

    # a comment
    $ a command
    > its next line, as for a here-document
    | a line of standard output
    ! a line of standard error
    ? its exit code, unless that is 0

GPUSPEC_UPDATE_GOLDEN=1 rewrites the expected outputs, here and in the docs.
"""
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from binary import ROOT, UPDATE, shell

HERE = Path(__file__).parent


def commands_of(text: str) -> list[list[str]]:
    """The comments, blank lines and commands of a transcript, without the outputs."""
    steps: list[list[str]] = []
    for line in text.splitlines():
        if line.startswith(">"):
            steps[-1].append(line)
        elif not line.startswith(("|", "!", "?")):
            steps.append([line])
    return steps


def replay_transcript(text: str, folder: Path) -> str:
    lines = []
    for step in commands_of(text):
        lines += step
        if step[0].startswith("$"):
            done = shell("\n".join(line[2:] for line in step), folder)
            for mark, output in (("|", done.stdout), ("!", done.stderr)):
                lines += [f"{mark} {line}" if line else mark for line in output.splitlines()]
            if done.returncode != 0:
                lines.append(f"? {done.returncode}")
    return "\n".join(lines) + "\n"


def replay_page(text: str, folder: Path) -> str:
    def replay_block(block: re.Match[str]) -> str:
        commands = re.findall(r"^\$ ((?:.*\\\n)*.*)$", block[1], re.M)
        return "```console\n" + "".join(f"$ {c}\n{shell(c, folder, merge=True).stdout}" for c in commands) + "```"

    return re.sub(r"^```console\n(.*?)^```$", replay_block, text, flags=re.M | re.S)


class Golden(unittest.TestCase):
    maxDiff = None

    def check(self, path: Path, data: Path) -> None:
        expected = path.read_text(encoding="utf-8")
        with self.subTest(path.name), tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(data, Path(scratch) / "work"))
            actual = (replay_transcript if path.suffix == ".t" else replay_page)(expected, folder)
            if UPDATE:
                path.write_text(actual, encoding="utf-8")
            else:
                self.assertEqual(expected, actual)

    def test_transcripts(self):
        transcripts = sorted(HERE.glob("*.t"))
        self.assertTrue(transcripts)
        for path in transcripts:
            self.check(path, HERE / "data")

    def test_docs(self):
        for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
            self.check(path, ROOT / "docs" / "examples")
