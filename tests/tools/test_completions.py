"""Each completion script in its real shell: what a line becomes when Tab is pressed at its end."""

import os
import pty
import select
import shlex
import subprocess

from sandbox import ROOT, SandboxTest

COMPLETIONS = shlex.quote(str(ROOT / "completions"))

# What is typed after `gpuspec`, and what its last word becomes.
CASES = [
    ("list-r", "list-resources"),
    ("list-resources part", "partitions"),
    ("render --mig-s", "--mig-strategy"),
    ("render --platform gk", "gke"),
    ("render --platform=gk", "--platform=gke"),
    ("resolve --gpu H100-N", "H100-NVL"),
    ("resolve --gpu h100-n", "H100-NVL"),
    ("resolve --gpu A100 --partition 7", "7g.40gb"),
    ("resolve --gpu H100:2 --partition 7", "7g.80gb"),
    ("resolve --gpu=H100:2 --partition=7", "--partition=7g.80gb"),
    ("resolve --gpu 'A100 80G' --partition 7", "7g.80gb"),
    ("resolve --resource team_b", "team_box"),
    ("validate --ignore unknown-resource-k", "unknown-resource-key"),
    ("validate trai", "training job.yaml"),
    ("validate --cluster=snap", "--cluster=snapshot.json"),
    ("render --platform snap", "snap"),
]


class CompletionTest(SandboxTest):
    def setUp(self) -> None:
        super().setUp()
        self.write(".gpuspec.yaml", "apiVersion: gpuspec/v1\nresources: {team_box: {gpu: L4}}\n")
        self.write("training job.yaml", "")
        self.write("snapshot.json", "")

    def press_tab(self, shell: list[str], setup: str, line: str) -> str:
        """Types the line and Tab on a terminal, then runs it as arguments of a function that saves them."""
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        environment = {**self.environment, "TERM": "dumb"}
        process = subprocess.Popen(shell, stdin=terminal, stdout=terminal, stderr=terminal, cwd=self.work,
                                   env=environment, start_new_session=True)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        self.addCleanup(os.close, terminal)

        def type_and_wait(keys: str, answer: bytes) -> None:
            os.write(keyboard, keys.encode())
            screen = b""
            while answer not in screen:
                self.assertTrue(select.select([keyboard], [], [], 60)[0], f"no answer after {screen!r}")
                screen += os.read(keyboard, 4096)

        # The quotes keep the echo of this line from looking like an answer.
        save = "save() { printf '%s\\n' \"$@\" >~/words; echo 'saved''>'; }"
        type_and_wait(f"{setup}; {save}; PS1='ready''>'\n", b"ready>")
        type_and_wait(f"gpuspec {line}\t\x01save \n", b"saved>")
        return (self.home / "words").read_text().splitlines()[-1]

    def test_bash(self):
        for line, expected in CASES:
            with self.subTest(line):
                word = self.press_tab(["bash", "--norc", "-i"], f"source {COMPLETIONS}/gpuspec.bash", line)
                self.assertEqual(word, expected)

    def test_zsh(self):
        self.need("zsh")
        setup = f"bindkey -e; fpath=({COMPLETIONS} $fpath); autoload -U compinit; compinit -u"
        for line, expected in CASES:
            with self.subTest(line):
                self.assertEqual(self.press_tab(["zsh", "-f", "-i"], setup, line), expected)

    def test_fish(self):
        self.need("fish")
        script = f"source {COMPLETIONS}/gpuspec.fish; complete --do-complete $argv[1]"
        for line, expected in CASES:
            with self.subTest(line):
                offered = self.run_program("fish", "-c", script, f"gpuspec {line}").splitlines()
                values = [each.split("\t")[0] for each in offered] or line.split()[-1:]
                self.assertEqual(values, [expected])
