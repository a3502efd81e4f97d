"""How `--live` runs kubectl. A script stands in for it here; `tests/cluster/test_live.py` has the real one."""
import fcntl
import json
import os
import pty
import signal
import subprocess
import sys
import tempfile
import termios
import time
import unittest
from pathlib import Path

from binary import BINARY, environment
from repository import pod_text
from test_pending import waiting
from test_verdicts import job, node

SCRIPT = f"""#!{sys.executable} -S
import json, os, subprocess, sys, time
from pathlib import Path
here, words = Path(__file__).parent, sys.argv[1:]
with open(here / "calls", "a") as calls:
    print(json.dumps(words), file=calls)
reply = json.loads((here / "replies").read_text()).get(words[1] if words[0] == "get" else words[0], {{}})
sys.stdin.isatty() or sys.stdin.read()
print(reply.get("err", ""), file=sys.stderr, flush=True)
if "helper" in reply:
    helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    (here / "writing").write_text(f"{{os.getpid()}} {{helper.pid}}")
    (here / "writing").rename(here / "ids")
time.sleep(reply.get("sleep", 0))
print(reply.get("out", '{{"items": [], "kind": "List"}}' if words[0] == "get" else ""))
sys.exit(reply.get("code", 0))
"""
SERVED = ["nodes", "pods", "secrets", "configmaps", "jobs.batch", "widgets.example.com"]


def listing(*items):
    return {"out": json.dumps({"apiVersion": "v1", "items": items, "kind": "List", "metadata": {}}, indent=4)}


def is_running(process_id):
    """An orphan that has ended stays a zombie where nothing reaps it, as in many containers."""
    try:
        os.kill(process_id, 0)
        return sys.platform != "linux" or ") Z " not in Path(f"/proc/{process_id}/stat").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return False


def wait_until(holds):
    for _ in range(1200):
        if holds():
            return
        time.sleep(0.05)
    raise AssertionError("it did not come about")


class Kubectl(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "kubectl").write_text(SCRIPT)
        (self.folder / "kubectl").chmod(0o755)
        self.variables = environment() | {"PATH": scratch.name}
        self.variables.pop("KUBERNETES_SERVICE_HOST", None)
        self.reply()

    def reply(self, **replies):
        usual = {"api-resources": {"out": "\n".join(SERVED)}, "nodes": listing(node()),
                 "pods": listing(waiting("a", 3))}
        (self.folder / "replies").write_text(json.dumps(usual | replies))

    def start(self, *arguments, **streams):
        """In the foreground of the terminal, if standard error is one."""
        def prepare():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            # Or the end of gpuspec would hang the terminal up, and so end what it has left behind.
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            if os.isatty(2):
                fcntl.ioctl(2, termios.TIOCSCTTY, 0)

        piped = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        return subprocess.Popen([BINARY, *arguments, "--live"], env=self.variables, cwd=self.folder, text=True,
                                start_new_session=True, preexec_fn=prepare, **piped | streams)

    def open_terminal(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        return ends

    def run_live(self, *arguments, stdin=""):
        with self.start(*arguments) as process:
            output, errors = process.communicate(stdin, timeout=90)
        return process.returncode, output, errors

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def process_ids(self):
        wait_until((self.folder / "ids").exists)
        return [int(each) for each in (self.folder / "ids").read_text().split()]

    def assert_cannot_run(self, *says, flags=()):
        code, output, errors = self.run_live("validate", "--pending", *flags)
        self.assertEqual((2, ""), (code, output), errors)
        for text in says:
            self.assertIn(text, errors)
        return errors

    def test_fixes_list_the_cluster_once_however_many_passes_they_take(self):
        manifest = self.folder / "a.yaml"
        manifest.write_text(pod_text("nvidia.com/gpus: 1").replace("limits", "requests"))
        self.run_live("validate", "a.yaml")
        plain = len(self.calls())
        self.assertIn("fixed 2 findings", self.run_live("validate", "a.yaml", "--fix")[2])
        self.assertEqual(2 * plain, len(self.calls()))

    def test_it_only_reads_what_verdicts_use_and_the_cluster_serves(self):
        self.assertEqual(1, self.run_live("validate", "--pending")[0])
        calls = self.calls()
        self.assertEqual([["api-resources", "--verbs=list"], ["config", "view"], ["get", "nodes"], ["get", "pods"],
                          ["get", "jobs.batch"], *[["get", "configmaps"]] * 3], [call[:2] for call in calls])
        for call in calls[-3:]:
            self.assertRegex(" ".join(call), "--field-selector=metadata.name=[a-z-]+ ")

    def test_a_name_stays_one_argument(self):
        name = "--a b; $(touch x) 'c'"
        self.run_live("list-resources", "nodes", f"--context={name}", "--kubeconfig", "a b")
        for call in self.calls():
            self.assertEqual([f"--context={name}", "--kubeconfig=a b", "--request-timeout=20s"], call[-3:])

    def test_within_a_pod_no_flag_overrides_the_service_account(self):
        self.variables["KUBERNETES_SERVICE_HOST"] = "set"
        self.reply(config={"code": 1, "err": "error: current-context must exist in order to minify"})
        self.assertEqual(0, self.run_live("list-resources", "nodes")[0])
        self.assertNotIn("--request-timeout", json.dumps(self.calls()))

    def test_standard_input_stays_with_gpuspec_and_the_context_gives_the_namespace(self):
        self.reply(config={"out": "ml"})
        [row] = json.loads(self.run_live("validate", "-", "-o", "json", stdin=json.dumps(job("j", 1)))[1])["workloads"]
        self.assertEqual(("ml", "fits"), (row["namespace"], row["verdict"]))

    def test_it_takes_the_place_of_a_project_files_snapshot(self):
        (self.folder / ".gpuspec.yaml").write_text("apiVersion: gpuspec/v1\ntarget: {cluster: [absent.json]}\n")
        (self.folder / "more.json").write_text(json.dumps(node("m")))
        self.assertEqual("n\n", self.run_live("list-resources", "nodes", "-o", "name")[1])
        self.assertEqual("m\nn\n", self.run_live("list-resources", "nodes", "-o", "name", "--cluster", "more.json")[1])

    def test_the_warnings_of_a_file_beside_it_lose_no_object(self):
        warned = [{"name": f"p{index}", "gpu": "T4", "allocator": "hami"} for index in range(30)]
        (self.folder / "pools.json").write_text(json.dumps({"apiVersion": "gpuspec/v1", "pools": warned}))
        self.assertIn("1 waiting workload", self.run_live("validate", "--pending", "--cluster", "pools.json")[1])

    def test_a_refusal_is_found_after_a_long_log(self):
        log = 'I0101 10:00:00.000000 7 request.go:697] Waited for a second due to throttling\n' * 3000
        self.reply(**{"jobs.batch": {"code": 1, "err": log + "Error from server (Forbidden): jobs is forbidden"}})
        self.assertIn("the user may not list jobs", self.run_live("validate", "--pending")[1])

    def test_texts_that_look_like_brackets_do_not_cut_an_item(self):
        pods = [waiting(f"p{index}", says='"items": [} ] \\" \\\\' * 40) for index in range(300)]
        self.reply(pods=listing(*pods))
        rows = json.loads(self.run_live("validate", "--pending", "-o", "json")[1])["workloads"]
        self.assertEqual(300, len(rows))
        self.assertIn(pods[0]["status"]["conditions"][0]["message"], rows[-1]["reason"])

    def test_an_extension_that_is_down_does_no_harm(self):
        self.reply(**{"api-resources": {"out": "nodes\npods", "code": 1, "err": "error: metrics.k8s.io: stale"}})
        self.assertEqual(1, self.run_live("validate", "--pending")[0])

    def test_a_failure_is_never_a_verdict(self):
        noise = 'E0101 10:00:00.000000 7 memcache.go:265] "Unhandled Error"\n'
        whole = listing(waiting("a"))["out"]
        for reply, says in (({"code": 1, "err": noise + "error: You must be logged in"}, "pods: error: You must be"),
                            ({"code": 1, "err": noise}, "Unhandled Error"), ({"code": 1}, "without a word"),
                            ({"code": 1, "err": "Error from server (Forbidden): session expired"}, "expired"),
                            ({"out": whole[:-1]}, "cut off"), ({"out": whole[:200]}, "cut off"),
                            ({"out": ""}, "no JSON list"), ({"out": "<html>"}, "no JSON list"),
                            ({"out": '{"items": [1], "kind": "List"}'}, "no JSON list"),
                            (listing(waiting("a") | {"spec": {}}), "kubectl get pods:1:1: error: Pod/a: ")):
            with self.subTest(says):
                self.reply(pods=reply)
                self.assert_cannot_run(says)

    def test_no_kubectl(self):
        (self.folder / "kubectl").unlink()
        self.assert_cannot_run("cannot start kubectl", "PATH")

    def test_flags_that_would_lead_to_another_cluster(self):
        self.assert_cannot_run("--context needs a value", flags=["--context", ""])
        self.assert_cannot_run("number of seconds", flags=["--request-timeout", "soon"])
        done = subprocess.run([BINARY, "list-resources", "nodes", "--context", "a"], capture_output=True, text=True,
                              env=self.variables)
        self.assertEqual((2, "gpuspec: --context is for --live, which is not given\n"), (done.returncode, done.stderr))
        self.assertFalse((self.folder / "calls").exists())

    def test_a_kubectl_that_hangs_is_ended(self):
        self.reply(**{"api-resources": {"sleep": 100, "helper": True, "err": "Open the link to log in"}})
        self.assert_cannot_run("within 4 seconds: Open the link", flags=["--request-timeout", "1s"])
        wait_until(lambda: not any(map(is_running, self.process_ids())))

    def test_an_interrupt_leaves_no_child_behind(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            self.reply(pods={"sleep": 100, "helper": True})
            with self.start("validate", "--pending") as process:
                children = self.process_ids()
                process.send_signal(number)
                self.assertEqual(("", ""), process.communicate(timeout=60))
            self.assertEqual(-number, process.returncode)
            wait_until(lambda: not any(map(is_running, children)))
            (self.folder / "ids").unlink()

    def test_a_browser_that_a_login_has_opened_is_neither_awaited_nor_ended(self):
        self.reply(config={"helper": True})
        self.assertEqual(1, self.run_live("validate", "--pending")[0])
        browser = self.process_ids()[1]
        self.assertTrue(is_running(browser))
        os.kill(browser, signal.SIGKILL)

    def test_a_terminal_shows_the_progress_and_a_logins_prompt(self):
        self.reply(nodes=listing(node()) | {"sleep": 1.5}, pods={"sleep": 1.5, "err": "Enter the code"})
        screen, terminal = self.open_terminal()
        with self.start("validate", "--pending", stderr=terminal) as process:
            process.communicate(timeout=90)
        self.assertRegex(os.read(screen, 1 << 16).decode(), r"nodes: 0%.*Enter the code\r\n$")

    @unittest.skipUnless(sys.platform == "linux", "only /proc shows the programs that kubectl has started")
    def test_on_a_terminal_too_an_interrupt_leaves_no_child_and_the_echo_on(self):
        self.reply(pods={"sleep": 100, "helper": True})
        _, terminal = self.open_terminal()
        with self.start("validate", "--pending", stderr=terminal) as process:
            children = self.process_ids()
            modes = termios.tcgetattr(terminal)
            modes[3] &= ~termios.ECHO
            termios.tcsetattr(terminal, termios.TCSANOW, modes)
            process.terminate()
            process.communicate(timeout=60)
        wait_until(lambda: not any(map(is_running, children)))
        self.assertTrue(termios.tcgetattr(terminal)[3] & termios.ECHO)
