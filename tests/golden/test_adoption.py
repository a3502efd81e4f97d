"""Taking gpuspec up in a repository: baselines, the project file, and findings that land on a pull request."""
import json

import jsonschema
import yaml

from binary import ROOT, gpuspec
from repository import RepositoryCase, pod_text
from test_skipping import NODE

TYPO = pod_text("nvidia.com/gpus: 1")
OCTAL = pod_text("nvidia.com/gpu: 010")
TWICE = pod_text() + "    resources: {}\n"


class Baselines(RepositoryCase):
    def setUp(self):
        super().setUp()
        self.write({"k8s/a.yaml": TYPO, "k8s/b.yaml": TWICE})
        self.saved = self.validate(".", "-o", "json").stdout
        self.write({"baseline.json": self.saved})

    def test_known_findings_stay_known_on_other_lines_and_under_other_spellings_of_the_path(self):
        self.write({"k8s/a.yaml": "# new\n" * 12 + TYPO, "k8s/b.yaml": "\n" * 99 + TWICE})
        for path in (".", "k8s", "./k8s/", str(self.root)):
            report = self.report(path, "--baseline", "baseline.json", "--strict")
            self.assertEqual(([], 0, 2), (report["diagnostics"], report["exit"], report["summary"]["baselined"]), path)
        self.assertIn("0 warnings, beside 2 in the baseline", self.validate(".", "--baseline", "baseline.json").stdout)

    def test_new_findings_are_told(self):
        for files in ({"k8s/a.yaml": TYPO + "---\n" + TYPO}, {"k8s/a.yaml": pod_text("nvidia.com/gup: 1")},
                      {"k8s/a.yaml": pod_text("nvidia.com/gpus: 1", "other")}, {"k8s/a.yaml": "", "k8s/c.yaml": TYPO}):
            self.write(files)
            self.assertEqual([f"{max(files)} error unknown-resource-key"],
                             self.found(".", "--baseline", "baseline.json"))

    def test_each_way_of_saving_it(self):
        for data in (self.saved.replace("\n", "\r\n").encode("utf-16"), self.saved.encode("utf-8-sig"),
                     json.dumps(json.loads(self.saved), sort_keys=True).encode()):
            self.write({"baseline.json": data})
            self.assertEqual([], self.found("k8s", "--baseline", "baseline.json"))
        self.assertEqual([], self.found("k8s", "--baseline", "-", stdin=self.saved))

    def test_what_is_no_report_is_exit_2(self):
        sarif = self.validate("k8s", "-o", "sarif").stdout
        for text in ("", "[]", "{}", self.saved[:200], self.saved * 2, sarif, TYPO, '{"diagnostics": [1]}',
                     '{"diagnostics": [{"rule": "a"}]}', b"\xff\x00", self.validate("k8s").stdout):
            self.write({"baseline.json": text})
            done = self.validate("k8s", "--baseline", "baseline.json")
            self.assertEqual((2, ""), (done.returncode, done.stdout), text)
            self.assertRegex(done.stderr, "baseline.json' is no report: .*-o json")
        for path in ("absent.json", "", "k8s"):
            self.assertEqual(2, self.validate("k8s", "--baseline", path).returncode)

    def test_it_does_not_let_an_empty_run_pass(self):
        self.write({"baseline.json": self.validate("-", "-o", "json").stdout})
        self.assertEqual(1, self.validate("-", "--baseline", "baseline.json").returncode)


class ProjectFile(RepositoryCase):
    SCHEMA = json.loads((ROOT / "docs/gpuspec.schema.json").read_text())

    def configure(self, text):
        jsonschema.validate(yaml.safe_load(text), self.SCHEMA)
        self.write({".gpuspec.yaml": text})

    def test_severities(self):
        self.write({"a.yaml": TYPO, "b.yaml": OCTAL})
        self.configure("rules: {severity: {unknown-resource-key: note, misread-device-count: error}}")
        self.assertEqual(["a.yaml note unknown-resource-key", "b.yaml error misread-device-count"], self.found("."))
        self.assertEqual([0, 1], [self.validate(name).returncode for name in ("a.yaml", "b.yaml")])

    def test_a_lower_severity_does_not_let_a_faulty_request_render(self):
        self.configure("rules: {severity: {unknown-name: note}}")
        done = gpuspec("render", "--gpu", "no-such-model", "--image", "i", cwd=self.root)
        self.assertEqual((1, ""), (done.returncode, done.stdout))

    def test_a_config_file_grades_its_own_entries_alone(self):
        own = "apiVersion: gpuspec/v1\nrules: {severity: {unknown-name: warning}}\nworkloads: [{name: a, gpu: zzz}]\n"
        self.write({"a.yaml": own, "b.yaml": own.replace("rules", "#")})
        self.assertEqual(["a.yaml warning unknown-name", "b.yaml error unknown-name"], self.found("."))

    def test_globs_start_at_the_project_file(self):
        self.write({name: TYPO for name in ("legacy/old/a.yaml", "apps/legacy/b.yaml", "apps/vendor/c.yaml")})
        for setting in ("exclude: [legacy/**, vendor]",
                        "rules: {paths: [{glob: legacy/**, ignore: [unknown-resource-key]},"
                        " {glob: c.yaml, ignore: [unknown-resource-key]}, {glob: '**', ignore: [duplicate-key]}]}"):
            self.configure(setting)
            for path, within, left in ((".", ".", "apps/legacy/b.yaml"), ("..", "apps", "../apps/legacy/b.yaml"),
                                       (".", "apps", "legacy/b.yaml"),
                                       (self.root, ".", f"{self.root}/apps/legacy/b.yaml")):
                self.assertEqual([f"{left} error unknown-resource-key"], self.found(str(path), within=within), setting)
            self.assertEqual([], self.found("a.yaml", "--allow-empty", within="legacy/old"))

    def test_strict_unless_a_flag_says_otherwise(self):
        self.write({"a.yaml": OCTAL})
        self.configure("strict: true")
        self.assertEqual([1, 0, 0], [self.validate(".", *flags).returncode
                                     for flags in ([], ["--strict=false"], ["--no-config"])])
        self.assertIn('failures="1"', self.validate(".", "-o", "junit").stdout)

    def test_faulty_settings_say_where(self):
        self.write({"a.yaml": pod_text()})
        for text, column, words in (("rules: {severity: {duplicate-key: warn}}", 35, "warning"),
                                    ("rules: {severity: {duplicate-kye: note}}", 20, "duplicate-key"),
                                    ("rules: {paths: [{glob: a}]}", 17, "both glob and ignore"),
                                    ("rules: {paths: [{glob: a, ignore: [nope]}]}", 36, "unknown rule"),
                                    ("rules: {paths: {a: b}}", 16, "a list"), ("strict: 'yes'", 9, "true or false"),
                                    ("exclude: {a: b}", 10, "a list")):
            self.write({".gpuspec.yaml": text})
            [fault] = self.report("a.yaml")["diagnostics"]
            self.assertEqual((".gpuspec.yaml", column, "error"), (fault["file"], fault["column"], fault["severity"]))
            self.assertIn(words, fault["message"] + fault["help"])


class PullRequests(RepositoryCase):
    HELM = "".join(f"---\n# Source: serve/templates/{name}.yaml\n{text}" for name, text in (
        ("a", pod_text()), ("b", TYPO), ("b", pod_text("nvidia.com/gpus: 1", "second")))) + "---\n" + TYPO

    def places(self, *arguments):
        return [(each["file"], each["line"]) for each in self.report(*arguments, stdin=self.HELM)["diagnostics"]]

    def test_helms_comments_name_the_file(self):
        self.assertCountEqual([("serve/templates/b.yaml", 11), ("serve/templates/b.yaml", 23), ("<stdin>", 51)],
                              self.places("-"))
        self.write({"charts/api/Chart.yaml": "name: serve\n", "saved.yaml": self.HELM})
        self.assertIn(("charts/api/templates/b.yaml", 11), self.places("-", "--stdin-name", "./charts/api"))
        self.assertEqual([("saved.yaml", 26), ("saved.yaml", 39), ("saved.yaml", 51)], self.places("saved.yaml"))

    def sarif(self, *arguments):
        return json.loads(self.validate(*arguments, "-o", "sarif").stdout)["runs"][0]

    def test_every_result_has_a_place_and_every_rule_its_help(self):
        self.write({"k8s/a.yaml": pod_text("nvidia.com/gpu: $N"), "b.yaml": "a: 1\n", "cluster.json": json.dumps(NODE)})
        places = {}
        for arguments in (["k8s", "b.yaml", "--cluster", "cluster.json"], ["b.yaml"], ["--gpu", "no-such-model"]):
            run = self.sarif(*arguments)
            self.assertTrue(all(rule["help"]["text"] for rule in run["tool"]["driver"]["rules"]))
            for result in run["results"]:
                [place] = [each["physicalLocation"] for each in result["locations"]]
                self.assertGreater(place["region"]["endColumn"], place["region"]["startColumn"])
                self.assertGreaterEqual(place["region"]["endLine"], place["region"]["startLine"])
                places[result["ruleId"]] = place["artifactLocation"]["uri"]
        self.assertEqual({"usage-unknown": "cluster.json", "partly-checked": "k8s/a.yaml", "fit-unknown": "k8s/a.yaml",
                          "not-a-manifest": "b.yaml", "no-objects": "b.yaml", "unknown-name": "."}, places)

    def test_a_region_covers_the_key_or_the_value(self):
        for amount, covered in (("nvidia.com/gpus: 1", "nvidia.com/gpus"), ("nvidia.com/gpu: 0.5  # half", "0.5"),
                                ('{日本: 1, "nvidia.com/gpus": 1}', '"nvidia.com/gpus"'),
                                ("{nvidia.com/gpu: a b}", "a b")):
            self.write({"a.yaml": pod_text(amount)})
            region = self.sarif("a.yaml")["results"][-1]["locations"][0]["physicalLocation"]["region"]
            self.assertEqual(covered, (" " * 8 + amount)[region["startColumn"] - 1:region["endColumn"] - 1])

    def test_fingerprints_survive_a_move_and_tell_twins_apart(self):
        prints = []
        for lead in ("", "# new\n" * 20):
            self.write({"a.yaml": lead + "---\n".join([TYPO, TYPO, TWICE]), "b.yaml": TYPO})
            prints.append([each["partialFingerprints"]["primaryLocationLineHash"]
                           for each in self.sarif(".")["results"]])
        self.assertEqual(prints[0], prints[1])
        self.assertEqual(4, len(set(prints[0])))
