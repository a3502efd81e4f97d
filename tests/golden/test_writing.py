"""`render --template` over files and directories: --write, -o diff, and the stream on standard output.

GPUSPEC_TEST_SEED picks other repositories for the comparison with git and patch.
"""
import fcntl
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

import yaml

from binary import BINARY, SANITIZED, environment, gpuspec
from repository import RepositoryCase, pod_text

SEED = int(os.environ.get("GPUSPEC_TEST_SEED", "1"))
STREAMS = Path(__file__).parent / "data" / "streams"
POD = pod_text()
POD_AS_JSON = json.dumps(yaml.safe_load(pod_text(name="json")), indent=2) + "\n"
CPU_POD = pod_text("cpu: 1", name="web")
SERVICE = "# The way in.\napiVersion: v1\nkind: Service\nmetadata:   {name: web}\n"
CHART = POD.replace("name: train", "name: {{ .Release.Name }}")
TO_T4 = ("--gpu", "T4")
TO_DRA = ("--allocator", "dra")
APPLIERS = (("git", "apply"), ("patch", "-p1"))


def contents(folder: Path) -> dict[str, bytes | str]:
    """The bytes of each file, and where each link leads."""
    return {str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else path.read_bytes()
            for path in folder.rglob("*") if (path.is_symlink() or path.is_file()) and ".git" not in path.parts}


def titles(objects) -> list[str]:
    return [f"{each['kind']}/{each['metadata']['name']}" for each in objects if each]


class WritingCase(RepositoryCase):
    def render(self, *arguments, status=0, within=".", stdin=""):
        done = gpuspec("render", *arguments, cwd=self.root / within, stdin=stdin)
        self.assertEqual(status, done.returncode, done.stderr)
        return done

    def start(self, *arguments, within=".", **options):
        """Its output is bytes."""
        return self.enterContext(subprocess.Popen(
            [BINARY, "render", *arguments], cwd=self.root / within, env=environment(), stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options))

    def printed(self, *arguments, within=".") -> bytes:
        process = self.start(*arguments, within=within)
        output, errors = process.communicate(timeout=120)
        self.assertEqual(0, process.returncode, errors)
        return output

    def objects(self, *arguments):
        root = json.loads(self.render(*arguments, "-o", "json").stdout)
        return root["items"] if root["kind"] == "List" else [root]

    def text(self, name):
        return (self.root / name).read_text()

    def refusal(self, *arguments, status=2, **options):
        """What a run says that prints nothing and leaves all files alone."""
        before = contents(self.root)
        done = self.render(*arguments, status=status, **options)
        self.assertEqual(("", before), (done.stdout, contents(self.root)))
        return done.stderr


class Write(WritingCase):
    def test_it_writes_what_would_be_printed_and_then_nothing_more(self):
        self.write({"a.yaml": POD})
        wanted = self.render("--template", "a.yaml", *TO_DRA).stdout
        self.assertIn("kind: ResourceClaimTemplate", wanted)
        self.assertEqual("", self.render("--template", "a.yaml", *TO_DRA, "--write").stdout)
        self.assertEqual({"a.yaml": wanted.encode()}, contents(self.root))
        self.assertEqual("", self.render("--template", "a.yaml", *TO_DRA, "-o", "diff").stdout)

    def test_a_file_that_does_not_change_is_not_touched(self):
        self.write({"a.yaml": POD, "b.yaml": CPU_POD})
        (self.root / "b.yaml").chmod(0o444)
        before = (self.root / "b.yaml").stat()
        self.render("--template", "a.yaml", "--template", "b.yaml", *TO_T4, "--write")
        after = (self.root / "b.yaml").stat()
        self.assertEqual((before.st_ino, before.st_ctime_ns), (after.st_ino, after.st_ctime_ns))
        self.assertIn("Tesla-T4", self.text("a.yaml"))

    def test_the_mode_and_the_owner_stay(self):
        self.write({"a.yaml": POD})
        path = self.root / "a.yaml"
        if os.geteuid() == 0:
            os.chown(path, 1234, 5678)
        path.chmod(0o2751)
        before = path.stat()
        self.render("--template", "a.yaml", *TO_T4, "--write")
        after = path.stat()
        self.assertNotEqual(before.st_ino, after.st_ino)
        self.assertEqual((before.st_mode, before.st_uid, before.st_gid), (after.st_mode, after.st_uid, after.st_gid))

    def test_a_link_stays_and_its_file_changes_once(self):
        self.write({"base/a.yaml": POD})
        (self.root / "link.yaml").symlink_to("base/a.yaml")
        wanted = self.render("--template", "base/a.yaml", *TO_DRA).stdout
        paths = ("--template", "link.yaml", "--template", ".", "--template", str(self.root / "base/a.yaml"))
        self.assertEqual(wanted, self.render(*paths, *TO_DRA).stdout)
        self.render(*paths, *TO_DRA, "--write")
        self.assertEqual({"link.yaml": "base/a.yaml", "base/a.yaml": wanted.encode()}, contents(self.root))

    def test_the_encoding_stays(self):
        text = POD.replace("example.com/train:1", "é€😀")
        wanted = self.render("--template", "-", *TO_T4, stdin=text).stdout
        for encoding, line_end in (("utf-8", "\n"), ("utf-16-le", "\n"), ("utf-16-be", "\n"), ("utf-8", "\r")):
            with self.subTest(encoding=encoding, line_end=line_end):
                self.write({"a.yaml": ("\ufeff" + text.replace("\n", line_end)).encode(encoding)})
                self.render("--template", "a.yaml", *TO_T4, "--write")
                self.assertEqual(("\ufeff" + wanted.replace("\n", line_end)).encode(encoding),
                                 (self.root / "a.yaml").read_bytes())

    def test_json_stays_json(self):
        self.write({"a.json": POD_AS_JSON})
        wanted = self.objects("--template", "a.json", *TO_T4)
        self.render("--template", "a.json", *TO_T4, "--write")
        self.assertEqual(wanted, [json.loads(self.text("a.json"))])

    def test_a_config_file_names_one_template_or_several(self):
        self.write({"k8s/a.yaml": POD, "k8s/b.yaml": POD, "k8s/more/c.yaml": POD,
                    "k8s/moves.txt": "apiVersion: gpuspec/v1\nworkloads:\n- {name: a, template: a.yaml, gpu: T4}\n"
                                     "- {template: [b.yaml, more], gpu: L4}\n"})
        self.render("-f", "k8s/moves.txt", "--write")
        for name, product in (("a", "Tesla-T4"), ("b", "NVIDIA-L4"), ("more/c", "NVIDIA-L4")):
            self.assertIn(product, self.text(f"k8s/{name}.yaml"))


class NothingLost(WritingCase):
    both = ("--template", "a.yaml", "--template", "b.yaml")

    def test_flags_that_do_not_go_together(self):
        self.write({"a.yaml": POD, "new.txt": "apiVersion: gpuspec/v1\nworkloads: [{name: new, image: app}]\n"})
        without_template = "is for existing manifests; name them with --template PATH, or leave it out"
        for arguments, complaint in {
            "--template - --write": "--write cannot change standard input; name the files, or leave out --write",
            "--template a.yaml --write -o diff":
                "--write changes the files, and -o diff only shows how; give one of the two",
            "--image app --write": f"--write {without_template}",
            "--image app -o diff": f"-o diff {without_template}",
            "--kind node --write": f"--write {without_template}",
            "-f new.txt --write":
                "--write is for templates, and the workload 'new' has none; pick another with --only NAME",
        }.items():
            with self.subTest(arguments):
                self.assertEqual(f"gpuspec: {complaint}\n", self.refusal(*arguments.split(), *TO_T4, stdin=POD))

    def test_an_error_in_one_file_keeps_all(self):
        self.write({"a.yaml": POD, "b.yaml": pod_text("nvidia.com/gpu: [")})
        for flags in (["--write"], ["-o", "diff"]):
            self.assertIn("[syntax-error]", self.refusal(*self.both, *TO_T4, *flags, status=1))

    def test_so_does_a_warning_when_strict(self):
        self.write({"a.yaml": POD, "chart.yaml": CHART})
        self.assertIn("warning", self.refusal("--template", ".", *TO_T4, "--write", "--strict", status=1))

    def test_two_changes_of_one_file(self):
        self.write({"a.yaml": POD, "moves.txt": "apiVersion: gpuspec/v1\nworkloads:\n"
                    "- {name: a, template: a.yaml, gpu: T4}\n- {name: b, template: ./a.yaml, gpu: L4}\n"})
        self.assertIn("would be changed in two ways", self.refusal("-f", "moves.txt", "--write"))

    def test_a_read_only_file(self):
        self.write({"a.yaml": POD, "b.yaml": POD})
        (self.root / "b.yaml").chmod(0o444)
        self.assertEqual("gpuspec: cannot write 'b.yaml': it is read-only (chmod u+w allows it); no file was changed\n",
                         self.refusal(*self.both, *TO_T4, "--write"))

    def test_a_full_disk(self):
        self.write({"a.yaml": POD, "b.yaml": POD + "---\n" + "# More.\n" * 1000})
        before = contents(self.root)
        process = self.start(*self.both, *TO_T4, "--write",
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
        self.assertEqual((b"", b"gpuspec: cannot write 'b.yaml': File too large; no file was changed\n"),
                         process.communicate(timeout=120))
        self.assertEqual((2, before), (process.returncode, contents(self.root)))

    def test_a_file_that_changed_since_it_was_read(self):
        self.write({"a.yaml": POD, "b.yaml": POD})
        path = self.root / "b.yaml"
        times = (path.stat().st_atime_ns, path.stat().st_mtime_ns)
        os.mkfifo(self.root / "pipe")
        process = self.start(*self.both, "--template", "pipe", *TO_T4, "--write", "--jobs", "1")
        # The pipe opens once the files before it are read. The edit keeps the size and the time.
        with open(self.root / "pipe", "w"):
            path.write_text(pod_text(name="other"))
            os.utime(path, ns=times)
        self.assertIn(b"cannot write 'b.yaml': it changed after it was read", process.communicate(timeout=120)[1])
        self.assertEqual((2, {"a.yaml": POD.encode(), "b.yaml": pod_text(name="other").encode()}),
                         (process.returncode, contents(self.root)))


@unittest.skipUnless(hasattr(fcntl, "F_NOTIFY"), "it takes Linux to be told of changes in a folder")
class Killed(WritingCase):
    """The kernel sends the signal within the very call that changes a folder, so speed plays no part."""
    old = {f"{folder}/pod.yaml": pod_text(name=folder).encode() for folder in "abc"}
    command = ("--template", ".", *TO_T4, "--write")

    def interrupt(self, folder, event, number):
        def watch():
            descriptor = os.open(self.root / folder, os.O_RDONLY)
            os.set_inheritable(descriptor, True)
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, number)
            fcntl.fcntl(descriptor, fcntl.F_NOTIFY, event)

        self.write(self.old)
        process = self.start(*self.command, preexec_fn=watch, close_fds=False)
        process.communicate(timeout=120)
        self.assertEqual(-number, process.returncode)
        return contents(self.root)

    def test_every_file_is_old_or_new_and_a_second_run_does_the_rest(self):
        self.write(self.old)
        self.render(*self.command)
        new = contents(self.root)
        counts = set()
        for folder in "abc":
            for event in ("DN_MODIFY", "DN_CREATE", "DN_RENAME"):
                with self.subTest(folder=folder, event=event):
                    left = self.interrupt(folder, getattr(fcntl, event), signal.SIGKILL)
                    for name in self.old:
                        self.assertIn(left[name], (self.old[name], new[name]))
                    counts.add(sum(left[name] == new[name] for name in new))
                    self.render(*self.command)
                    self.assertEqual(left | new, contents(self.root))
        self.assertEqual({0, 1, 2, 3}, counts)
        self.assertGreater(len(contents(self.root)), 3, "some temporary files were left")
        self.assertEqual(["Pod/a", "Pod/b", "Pod/c"], titles(self.objects("--template", ".")))
        self.assertEqual(3, self.report(".")["summary"]["files"])

    def test_a_gentler_signal_leaves_all_or_nothing_and_no_temporary_file(self):
        self.assertEqual(self.old, self.interrupt("b", fcntl.DN_MODIFY, signal.SIGTERM))
        left = self.interrupt("a", fcntl.DN_RENAME, signal.SIGTERM)
        self.assertEqual(dict.fromkeys(self.old, True), {name: b"Tesla-T4" in text for name, text in left.items()})


def random_file(rng: random.Random, name: str) -> bytes:
    documents = [rng.choice([pod_text(name=f"{name}-{index}"), CPU_POD, SERVICE]) for index in range(rng.randrange(4))]
    documents.insert(rng.randint(0, len(documents)), pod_text(name=name))
    text = rng.choice(["", "---\n", "# Licence: é\n\n"]) + "---\n".join(documents)
    if rng.random() < 0.2:
        text = json.dumps(yaml.safe_load(pod_text(name=name)), indent=rng.choice([None, 2, "\t"])) + "\n"
    text = text.removesuffix(rng.choice(["", "\n"])).replace("\n", rng.choice(["\n", "\n", "\r\n", "\r\n", "\r"]))
    mark, encoding = rng.choice([("", "utf-8")] * 3 + [("\ufeff", each)
                                                       for each in ("utf-8", "utf-16-le", "utf-16-be")])
    return (mark + text).encode(encoding)


class Diff(WritingCase):
    def apply(self, applier, diff, folder):
        variables = environment() | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(applier, input=diff, cwd=folder, env=variables, capture_output=True, timeout=120)
        self.assertEqual(0, done.returncode, done.stdout + done.stderr)

    def check_against_write(self, *arguments, within=".", applied_in=None):
        before = contents(self.root)
        diff = self.printed(*arguments, "-o", "diff", within=within)
        self.assertEqual(before, contents(self.root))
        self.printed(*arguments, "--write", within=within)
        written = contents(self.root)
        self.assertNotEqual(before, written)
        for applier in APPLIERS:
            self.write({name: text for name, text in before.items() if isinstance(text, bytes)})
            self.apply(applier, diff, self.root / (applied_in or within))
            self.assertEqual(written, contents(self.root), applier)
        return diff

    def test_git_and_patch_make_what_write_makes(self):
        rng = random.Random(SEED)
        names = ["a.yaml", "with space.yml", "é.json", 'a"b\\c.yaml', "tab\t.yaml", "line\nend.yaml", " lead.yaml",
                 "deep/er/b.yaml", "a folder /c.yaml", "-dash.yaml"]
        for index in range(6 if SANITIZED else 40):
            folder = self.root / str(index)
            self.write({f"{index}/k8s/{name}": random_file(rng, f"pod{number}")
                        for number, name in enumerate(rng.sample(names, 4))})
            (folder / "linked").symlink_to("k8s")
            path = rng.choice(["k8s", "./k8s/", ".", "linked", "k8s/../k8s", str(folder / "k8s")])
            flags = rng.choice([TO_T4, TO_DRA, ("--gpu", "L4:2", "--platform", "gke"), ("--quantity", "2")])
            with self.subTest(index=index, path=path, flags=flags):
                self.check_against_write("--template", path, *flags, within=str(index))
            shutil.rmtree(folder)

    def test_it_names_the_file_behind_a_link_from_a_folder_within_a_git_repository(self):
        subprocess.run(["git", "init", "-q"], cwd=self.root, check=True, capture_output=True)
        self.write({"team/base/a.yaml": POD})
        (self.root / "team/link.yaml").symlink_to("base/a.yaml")
        diff = self.check_against_write("--template", "link.yaml", *TO_T4, within="team")
        self.assertRegex(diff, rb"\A--- a/base/a\.yaml\n\+\+\+ b/base/a\.yaml\n@@ ")

    def test_a_file_outside_of_the_working_directory(self):
        self.write({"team/here/a.yaml": POD, "other/b.yaml": POD})
        diff = self.check_against_write("--template", "a.yaml", "--template", "../../other", *TO_T4,
                                        within="team/here", applied_in=".")
        self.assertRegex(diff, rb"\AApply this in the folder \.\./\.\.\n--- a/team/here/a\.yaml\n")

    def test_a_file_that_loses_its_only_object(self):
        claim, pod = self.render("--template", "-", *TO_DRA, stdin=POD).stdout.split("---\n")
        self.write({"claim.yaml": claim, "pod.yaml": pod})
        self.check_against_write("--template", ".", "--allocator", "device-plugin")
        self.assertEqual("", self.text("claim.yaml"))

    def test_standard_input_has_the_name_that_it_is_given(self):
        self.write({"a.yaml": POD})
        self.assertEqual(self.render("--template", "a.yaml", *TO_T4, "-o", "diff").stdout,
                         self.render("--template", "-", "--stdin-name", "a.yaml", *TO_T4, "-o", "diff",
                                     stdin=POD).stdout)


class Directories(WritingCase):
    unrelated = {
        "k8s/web.yaml": CPU_POD, "k8s/service.yaml": SERVICE, "k8s/notes.txt": POD, "k8s/.hidden/a.yaml": POD,
        "k8s/values.yaml": "replicas: 2  # No GPU.\n", "k8s/broken.yaml": "a: [\n", "k8s/binary.json": b"\x00\x01",
        "k8s/chart.yaml": CPU_POD.replace("name: web", "name: {{ .Release.Name }}"), "k8s/empty.yaml": "",
        "k8s/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
        "k8s/dashboard.json": '{"title": "NVIDIA GPU usage", "gpus": 8}',
        "k8s/entries.yaml": "apiVersion: gpuspec/v1\nworkloads: [{name: a, gpu: T4}]\n"}

    def changed(self, *arguments):
        """The files that --write changes, and its standard error."""
        before = contents(self.root)
        done = self.render(*arguments, "--write")
        return sorted(name for name, text in contents(self.root).items() if text != before[name]), done.stderr

    def test_what_cannot_concern_accelerators_is_passed_over_in_silence(self):
        self.write(self.unrelated | {"k8s/deep/a.yml": POD})
        self.assertEqual(["Pod/train", "Service/web", "Pod/web"], titles(self.objects("--template", "k8s", *TO_T4)))
        self.assertEqual((["k8s/deep/a.yml"], ""), self.changed("--template", "k8s", *TO_T4, "--strict"))

    def test_what_mentions_one_and_cannot_be_changed_draws_a_warning(self):
        self.write({"a.yaml": POD, "chart.yaml": CHART, "other.yaml": "amd.com/gpu: [\n",
                    "patch.yaml": "- {op: add, path: /spec/containers/0/resources/limits/nvidia.com~1gpu, value: 2}\n",
                    "values.yaml": "# For the GPU.\nresources:\n  limits:\n    nvidia.com/gpu: 1\n"})
        changed, errors = self.changed("--template", ".", *TO_T4)
        self.assertEqual(["a.yaml"], changed)
        self.assertEqual(["chart.yaml:4:9:", "other.yaml:2:1:", "patch.yaml:1:1:", "values.yaml:4:5:"],
                         [line.split(" warning: ")[0] for line in errors.splitlines()
                          if line.endswith("[template-passed-over]")])

    def test_a_patch_changes_only_if_it_is_named(self):
        self.write({"base/a.yaml": POD, "prod/a.yaml": POD.replace("    image: example.com/train:1\n", "")})
        changed, errors = self.changed("--template", ".", *TO_DRA)
        self.assertEqual(["base/a.yaml"], changed)
        self.assertRegex(errors, r"\Aprod/a\.yaml:.* warning: .*looks like a patch")
        self.assertEqual((["prod/a.yaml"], ""), self.changed("--template", "prod/a.yaml", *TO_DRA))

    def test_a_broken_manifest_with_one_is_an_error(self):
        for text, rule in ((POD + "  - [\n", "syntax-error"), (POD.encode() + b"# \xE9\n", "wrong-encoding")):
            self.write({"a.yaml": POD, "b.yaml": text})
            self.assertRegex(self.refusal("--template", ".", *TO_T4, "--write", status=1),
                             rf"\Ab\.yaml:\d+:\d+: error: .*\[{rule}\]")

    def test_exclude_holds_in_a_directory_and_not_for_a_named_file(self):
        self.write({"a.yaml": POD, "old/b.yaml": POD, "old/c.yaml": POD, "vendor/d.yaml": POD,
                    ".gpuspec.yaml": "apiVersion: gpuspec/v1\nexclude: [old]\n"})
        self.assertEqual((["a.yaml", "old/c.yaml"], ""),
                         self.changed("--template", ".", "--template", "old/c.yaml", "--exclude", "vendor", *TO_T4))

    def test_the_snapshot_is_no_manifest_to_move(self):
        nodes = self.render("--kind", "node", *TO_T4, "--nodes", "2").stdout
        self.write({"a.yaml": POD, "snapshot.yaml": f"{nodes}---\n{pod_text(name='running')}"})
        self.assertEqual(["a.yaml"], self.changed("--template", ".", "--cluster", "snapshot.yaml", *TO_T4)[0])

    def test_a_workload_gets_an_accelerator_only_if_it_is_named(self):
        self.write({"web.yaml": CPU_POD})
        nothing = "no manifest of the directory asks for an accelerator, so nothing changes"
        self.assertIn(f"note: {nothing}", self.refusal("--template", ".", *TO_DRA, "--write", status=0))
        self.assertIn(f"error: {nothing}", self.refusal("--template", ".", *TO_T4, "--write", status=1))
        self.assertEqual((["web.yaml"], ""), self.changed("--template", ".", *TO_T4, "--select", "pod/web"))

    def test_an_empty_directory(self):
        self.assertIn("nothing changes", self.refusal("--template", ".", *TO_DRA, status=0))
        self.assertIn("the template has no workload", self.refusal("--template", ".", "--select", "a", status=1))


class Streams(WritingCase):
    def test_without_a_flag_yaml_comes_out_as_it_went_in(self):
        texts = [path.read_bytes() for path in sorted(STREAMS.iterdir())] + [each.encode() for each in (
            "", "# Nothing.", SERVICE, CPU_POD, f"{CPU_POD}---\n{CPU_POD}", "replicas:   2", "\ufeff" + POD,
            POD.replace("\n", "\r\n"), '{"apiVersion": v1, kind: Service}  # Not JSON.\n',
            f"{SERVICE}---\n{POD_AS_JSON}",
        )] + [POD.encode("utf-16")]
        for text in texts:
            with self.subTest(text):
                self.write({"a.yaml": text})
                self.assertEqual(text, self.printed("--template", "a.yaml"))

    def test_json_is_printed_as_yaml(self):
        printed = self.render("--template", "-", stdin=POD_AS_JSON * 2).stdout
        self.assertTrue(printed.startswith("apiVersion: v1\n"))
        self.assertEqual([json.loads(POD_AS_JSON)] * 2, list(yaml.safe_load_all(printed)))

    def test_files_are_joined_into_one_stream(self):
        self.write({"flow.yaml": "{apiVersion: v1, kind: Service, metadata: {name: flow}}", "a.json": POD_AS_JSON,
                    "block.yaml": (STREAMS / "block-eof.yaml").read_bytes(), "empty.yaml": "",
                    "marked.yaml": f"\ufeff---\n{POD}", "wide.yaml": SERVICE.encode("utf-16")})
        names = ("flow.yaml", "block.yaml", "a.json", "empty.yaml", "marked.yaml", "wide.yaml")
        for flags in ((), TO_T4):
            arguments = (*(word for name in names for word in ("--template", name)), *flags)
            printed = self.render(*arguments).stdout
            objects = list(yaml.safe_load_all(printed))
            self.assertTrue(printed.startswith("---\n{"), "kubectl would take it for JSON")
            self.assertEqual(["Service/flow", "Pod/a", "Pod/json", "Pod/train", "Service/web"], titles(objects))
            self.assertEqual(["echo a\nsleep 1\n"], objects[1]["spec"]["containers"][0]["args"])
            self.assertEqual(objects, self.objects(*arguments))

    def test_strings_keep_their_line_ends(self):
        printed = self.render("--template", str(STREAMS / "quoted-newline.yaml"), *TO_T4).stdout
        self.assertEqual(["\n", "a\n", "a\n\n", "a\n\n"], yaml.safe_load(printed)["spec"]["containers"][0]["args"])

    def test_the_items_of_a_typed_list_change_and_gain_no_kind(self):
        arguments = ("--template", str(STREAMS / "podlist.yaml"), *TO_DRA)
        claim, pods = yaml.safe_load_all(self.render(*arguments).stdout)
        self.assertEqual(["metadata", "spec"], list(pods["items"][0]))
        self.assertIn("resourceClaims", pods["items"][0]["spec"])
        self.assertEqual([claim, {"apiVersion": "v1", "kind": "Pod"} | pods["items"][0]], self.objects(*arguments))

    def test_a_typed_list_in_json_becomes_one_flat_list(self):
        self.write({"a.json": json.dumps(yaml.safe_load((STREAMS / "podlist.yaml").read_text()), indent=2)})
        self.render("--template", "a.json", *TO_DRA, "--write")
        root = json.loads(self.text("a.json"))
        self.assertEqual(["List", "ResourceClaimTemplate", "Pod"], [each["kind"] for each in (root, *root["items"])])

    def test_lists_within_lists(self):
        def list_of(*items):
            return {"apiVersion": "v1", "kind": "List", "items": list(items)}

        pods = yaml.safe_load((STREAMS / "podlist.yaml").read_text())
        self.write({"a.yaml": yaml.safe_dump(list_of(list_of(pods, yaml.safe_load(POD))))})
        self.render("--template", "a.yaml", *TO_DRA, "--write")
        self.assertEqual(["ResourceClaimTemplate", "ResourceClaimTemplate", "List"],
                         [item["kind"] for item in yaml.safe_load(self.text("a.yaml"))["items"]])
        self.assertEqual(2, self.text("a.yaml").count("resourceClaimTemplateName"))
        self.assertEqual(["Pod/a", "Pod/train"],
                         titles(self.objects("--template", "a.yaml", "--allocator", "device-plugin")))

    def test_what_follows_three_dots_is_no_object(self):
        text = (STREAMS / "dots.yaml").read_text()
        self.write({"a.yaml": f"{text}---\n{POD}...\n# The end.\n"})
        self.assertEqual(["Pod/a", "Pod/train"], titles(self.objects("--template", "a.yaml", *TO_T4)))
        done = self.render("--template", "a.yaml", *TO_T4)
        self.assertIn(text[text.index("\n...\n"):] + "---\n", done.stdout)
        self.assertEqual(2, done.stdout.count("Tesla-T4"))
        self.assertRegex(done.stderr, r"\Aa\.yaml:9:1: warning: kubectl reads nothing between")
        self.assertEqual(1, done.stderr.count("warning"))
