"""`validate --fix` and `-o diff`: what they change, and what they must leave."""
import json
import subprocess
import textwrap

import yaml

from binary import gpuspec
from repository import RepositoryCase, pod_text

RULES = json.loads(gpuspec("list-resources", "rules", "--no-config", "-o", "json").stdout)
GOOD = pod_text()
TYPO = pod_text("nvidia.com/gpus: 1")
GPU = "resources: {limits: {nvidia.com/gpu: 1}}"


def pod(container=GPU, spec="", metadata=""):
    """Each part is the inside of a flow map."""
    more = {name: f", {part}" if part else "" for name, part in (("spec", spec), ("metadata", metadata))}
    return (f"apiVersion: v1\nkind: Pod\nmetadata: {{name: a{more['metadata']}}}\n"
            f"spec: {{containers: [{{name: a, image: a{', ' + container if container else ''}}}]{more['spec']}}}\n")


def amounts(**maps):
    return pod("resources: {" + ", ".join(f"{name}: {{{inside}}}" for name, inside in maps.items()) + "}")


def dra(version, spec, kind="ResourceClaim"):
    return f"apiVersion: resource.k8s.io/{version}\nkind: {kind}\nmetadata: {{name: gpu}}\nspec: {spec}\n"


def claim(version, request):
    return dra(version, f"{{devices: {{requests: [{{name: gpu, {request}}}]}}}}")


def device_slice(version, device):
    return dra(version, f"{{driver: gpu.nvidia.com, devices: [{{name: a, {device}}}, {{name: b, {device}}}]}}",
               "ResourceSlice")


def cluster_queue(covered, *listed):
    resources = ", ".join(f"{{name: {name}, nominalQuota: 1}}" for name in listed)
    return ("apiVersion: kueue.x-k8s.io/v1beta1\nkind: ClusterQueue\nmetadata: {name: a}\nspec: {resourceGroups: "
            f"[{{coveredResources: [{covered}], flavors: [{{name: a, resources: [{resources}]}}]}}]}}\n")


def quota(hard):
    return f"apiVersion: v1\nkind: ResourceQuota\nmetadata: {{name: a}}\nspec: {{hard: {{{hard}}}}}\n"


def node_pool(key, group="karpenter.k8s.aws"):
    return ("apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: a}\nspec: {template: {spec: {"
            f"nodeClassRef: {{group: {group}}}, requirements: [{{key: {key}, operator: In, values: [l4]}}]}}}}}}\n")


def config_map(text):
    return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a.yaml: |\n" + textwrap.indent(text, "    ")


def apply_replacements(text, replacements):
    starts = [0]
    for line in text.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    for each in reversed(replacements):
        region = each["deletedRegion"]
        begin, end = (starts[region[f"{side}Line"] - 1] + region[f"{side}Column"] - 1 for side in ("start", "end"))
        text = text[:begin] + each["insertedContent"]["text"] + text[end:]
    return text


class FixCase(RepositoryCase):
    def read(self, name="a.yaml"):
        return (self.root / name).read_bytes().decode()

    def fixed(self, text, *flags):
        """Also holds the findings to their claims, and a second run to no change."""
        self.write({"a.yaml": text})
        claims = [each["fix"] for each in self.report("a.yaml", *flags)["diagnostics"]]
        left = self.report("a.yaml", "--fix", *flags)
        self.assertEqual(any(claims), self.read() != text, claims)
        self.assertEqual([], [each for each in left["diagnostics"] if each["fix"]])
        self.assertEqual(self.report("a.yaml", *flags), left)
        return self.read()

    def assert_becomes(self, text, expected, *flags):
        with self.subTest(text):
            self.assertEqual(yaml.safe_load(expected), yaml.safe_load(self.fixed(text, *flags)))

    def assert_stays(self, text, *flags):
        with self.subTest(text):
            self.assertEqual(text, self.fixed(text, *flags))
            self.assertTrue([each for each in self.found("a.yaml", *flags) if " note " not in each], "it has no fault")


class Examples(FixCase):
    def flags_of(self, rule):
        self.write({"cluster.yaml": rule["snapshot"] or ""})
        return (rule["flags"] or "").split() + (["--cluster", "cluster.yaml"] if rule["snapshot"] else [])

    def test_a_failing_example_is_cured_if_its_rule_has_a_fix_and_else_stays(self):
        for rule in (rule for rule in RULES if rule["fix"] or rule["command"] == "validate -"):
            with self.subTest(rule["name"]):
                flags = self.flags_of(rule)
                self.assertEqual(bool(rule["fix"]), self.fixed(rule["failing"], *flags) != rule["failing"])
                if rule["fix"]:
                    self.assertEqual([], self.found("a.yaml", "--ignore", "usage-unknown", *flags))

    def test_the_replacements_in_sarif_do_what_the_fix_does(self):
        cases = [(rule["failing"], rule) for rule in RULES if rule["fix"]]
        cases += [(text, {"flags": None, "snapshot": None}) for text in (
            amounts(limits="nvidia.com/gpus: 1").replace("image: a", "image: 日本😀"),
            TYPO.replace("\n", "\r\n"), GOOD + "---\n" + config_map(TYPO))]
        for text, rule in cases:
            with self.subTest(text):
                self.write({"a.yaml": text})
                flags = self.flags_of(rule)
                results = json.loads(self.validate("a.yaml", "-o", "sarif", *flags).stdout)["runs"][0]["results"]
                [[fix]] = [result["fixes"] for result in results if "fixes" in result]
                [change] = fix["artifactChanges"]
                self.assertEqual("a.yaml", change["artifactLocation"]["uri"])
                self.validate("a.yaml", "--fix", *flags)
                self.assertEqual(self.read(), apply_replacements(text, change["replacements"]))


class Keys(FixCase):
    def test_a_slip_is_corrected_in_limits_and_requests(self):
        for slip, key in (("nvidia.com/GPU", "nvidia.com/gpu"), ("nvidia-gpu", "nvidia.com/gpu"),
                          ("amd.com/gpus", "amd.com/gpu"), ("nvidia.com/mig-1g-5gb", "nvidia.com/mig-1g.5gb"),
                          ("aws.amazon.com/neurondevice", "aws.amazon.com/neuron")):
            self.assert_becomes(amounts(limits=f"{slip}: 1", requests=f"{slip}: 1"),
                                amounts(limits=f"{key}: 1", requests=f"{key}: 1"))

    def test_a_corrected_request_then_gets_its_limit(self):
        self.assert_becomes(amounts(requests="nvidia.com/gpus: 2"),
                            amounts(requests="nvidia.com/gpu: 2", limits="nvidia.com/gpu: 2"))

    def test_a_misspelt_limit_is_corrected_and_not_doubled(self):
        self.assert_becomes(amounts(requests="nvidia.com/gpu: 1", limits="nvidia.com/gpus: 1"),
                            amounts(requests="nvidia.com/gpu: 1", limits="nvidia.com/gpu: 1"))

    def test_a_key_that_may_have_another_unit_needs_its_allocator(self):
        text = amounts(limits="nvidia.com/gpu: 1, nvidia.com/gpu-memory: 4096")
        self.assert_stays(text)
        self.assert_becomes(text, text.replace("gpu-memory", "gpumem"), "--allocator", "hami")

    def test_a_bare_name_needs_a_vendor(self):
        self.assert_stays(amounts(limits="gpu: 1"))
        self.assert_becomes(amounts(limits="gpu: 1"), amounts(limits="amd.com/gpu: 1"), "--default-key", "amd.com/gpu")

    def test_no_guess(self):
        for maps in ({"limits": "nvidia.com/gpus: 2, nvidia.com/gpu: 1"},
                     {"limits": "nvidia.com/gpus: 1, nvidia.com/gpu: 1"},
                     {"limits": "nvidia.com/gpus: 2, nvidia.com/GPU: 1"},
                     {"limits": "nvidia.com/gpus: 2", "requests": "nvidia.com/gpu: 1"},
                     {"limits": "amd.com/gpu: 1", "requests": "nvidia.com/gpu: 1"},
                     {"limits": "nvidia.com/gpu: 2", "requests": "nvidia.com/gpu: 1"},
                     {"limits": "volcano.sh/gpu_number: 1"}, {"requests": "nvidia.com/gpu: "}):
            self.assert_stays(amounts(**maps))

    def test_quotas_and_pools(self):
        self.assert_becomes(cluster_queue("nvidia.com/gpus", "nvidia.com/gpus"),
                            cluster_queue("nvidia.com/gpu", "nvidia.com/gpu"))
        self.assert_stays(cluster_queue("nvidia.com/gpus, nvidia.com/gpu", "nvidia.com/gpus", "nvidia.com/gpu"))
        self.assert_becomes(quota("nvidia.com/gpu: 4"), quota("requests.nvidia.com/gpu: 4"))
        self.assert_stays(quota("nvidia.com/gpu: 4, limits.nvidia.com/gpu: 2"))
        self.assert_stays(quota("gpu: 4"))
        self.assert_becomes(node_pool("karpenter.sh/instance-gpu-name", "eks.amazonaws.com"),
                            node_pool("eks.amazonaws.com/instance-gpu-name", "eks.amazonaws.com"))

    def test_a_config_key_is_not_made_into_its_opposite(self):
        self.assert_stays("apiVersion: gpuspec/v1\npools: [{name: a, gpu: T4, minClients: 2}]\n")


class Values(FixCase):
    def test_a_value_is_quoted_as_it_is_written(self):
        for value in ("1.10", "010", "on", "1e3"):
            self.assert_becomes(pod(metadata=f"labels: {{a: {value}}}"), pod(metadata=f"labels: {{a: '{value}'}}"))

    def test_a_selector_is_quoted_with_its_labels(self):
        text = ("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {selector: {matchLabels: {v: X}}, "
                "template: {metadata: {labels: {v: X}}, "
                f"spec: {{containers: [{{name: a, image: a, {GPU}}}]}}}}}}\n")
        self.assert_becomes(text.replace("X", "2"), text.replace("X", "'2'"))

    def test_no_guess(self):
        self.assert_stays(pod(spec="priority: *n", metadata="labels: {a: &n 4}"))
        self.assert_stays(pod(spec="nodeSelector: {nvidia.com/gpu-product: Tesla-T4, nvidia.com/gpu.product: a}"))
        self.assert_stays(pod(spec="affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                                   "{nodeSelectorTerms: [{matchExpressions: "
                                   "[{key: a, operator: '!In', values: [b]}]}]}}}"))


class Places(FixCase):
    def test_an_amount_goes_under_limits(self):
        for container in ("nvidia.com/gpu: 1", "resources: {nvidia.com/gpu: 1}", "limits: {nvidia.com/gpu: 1}",
                          "resources: {limits: null, nvidia.com/gpu: 1}", "resources: {limit: {nvidia.com/gpu: 1}}",
                          "resource: {limits: {nvidia.com/gpu: 1}}"):
            self.assert_becomes(pod(container), pod())
        self.assert_becomes(pod("", GPU), pod())
        self.assert_becomes(pod("", "resources: {limits: {cpu: 2, nvidia.com/gpu: 1}}"),
                            pod(spec="resources: {limits: {cpu: 2}}"))
        self.assert_becomes(pod("resources: {requests: {nvidia.com/gpu: 1}}, limits: {nvidia.com/gpu: 1, cpu: 2}"),
                            amounts(requests="nvidia.com/gpu: 1", limits="nvidia.com/gpu: 1, cpu: 2"))

    def test_amounts_that_lost_their_indentation_move_together(self):
        both = "nvidia.com/gpu: 1, cpu: 4"
        self.assert_becomes(pod(f"resources: {{limits: null, {both}}}"), amounts(limits=both))
        self.assert_becomes(pod(f"resources: {{requests: null, {both}}}"),
                            amounts(requests=both, limits="nvidia.com/gpu: 1"))
        self.assert_becomes(pod("resources: {limits: {cpu: 4}}, limits: {nvidia.com/gpu: 1}"), amounts(limits=both))
        self.assert_stays(pod(f"resources: {{{both}}}"))

    def test_an_anchor_moves_with_its_lines(self):
        head = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n"
        limits = "    limits: &l  # All.\n      nvidia.com/gpu: 1  # One.\n"
        other = "  - name: b\n    image: b\n    resources:\n      limits: *l\n"
        self.assertEqual(head + "    resources:\n" + textwrap.indent(limits, "  ") + other,
                         self.fixed(head + limits + other))

    def test_a_field_of_a_cron_jobs_job(self):
        def cron_job(of_job="", of_pod=""):
            return ("apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: a}\nspec: {jobTemplate: {spec: "
                    f"{{{of_job}template: {{spec: {{{of_pod}containers: [{{name: a, image: a, {GPU}}}]}}}}}}}}}}\n")

        self.assert_becomes(cron_job(of_job="nodeSelector: {a: b}, "), cron_job(of_pod="nodeSelector: {a: b}, "))

    def test_no_guess(self):
        selector = "nodeSelector: {a: b}"
        for text in (pod("}, {name: b, image: b", GPU).replace(", }", "}"), pod(GPU + ", nvidia.com/gpu: 2"),
                     pod(f"{GPU}, {selector}", "nodeSelector: {a: c}"),
                     pod(f"{GPU}, {selector}}}, {{name: b, image: b, nodeSelector: {{a: c}}"),
                     pod(GPU + ", volumes: [{name: a, mountPath: /a}]"), pod(GPU + ", resourceClaims: [{name: gpu}]")):
            self.assert_stays(text)

    def test_a_container_that_two_pods_share_keeps_its_field(self):
        role = "{{replicas: 1, template: {{spec: {{containers: [{}]}}}}}}".format
        self.assert_stays("apiVersion: kubeflow.org/v1\nkind: PyTorchJob\nmetadata: {name: a}\n"
                          "spec:\n  pytorchReplicaSpecs:\n"
                          f"    Master: {role(f'&c {{name: pytorch, image: a, nodeName: a, {GPU}}}')}\n"
                          f"    Worker: {role('*c')}\n")

    def test_a_limit_reaches_no_container_that_only_shares_the_limits(self):
        text = pod("resources: {limits: &l {cpu: 1}, requests: {nvidia.com/gpu: 1}}}, "
                   "{name: b, image: b, resources: {limits: *l}")
        first, second = yaml.safe_load(self.fixed(text))["spec"]["containers"]
        self.assertEqual({"cpu": 1, "nvidia.com/gpu": 1}, first["resources"]["limits"])
        self.assertEqual({"cpu": 1}, second["resources"]["limits"])


class Dra(FixCase):
    FLAT = "deviceClassName: gpu.nvidia.com, count: 2"
    NESTED = f"exactly: {{{FLAT}}}"

    def test_shapes(self):
        self.assert_becomes(claim("v1", self.FLAT), claim("v1", self.NESTED))
        self.assert_becomes(claim("v1beta1", self.NESTED), claim("v1beta1", self.FLAT))
        self.assert_becomes(claim("v1", "deviceClassName: gpu.nvidia.com, cout: '2'"), claim("v1", self.NESTED))
        fields = "attributes: {type: {string: gpu}}"
        self.assert_becomes(device_slice("v1", f"basic: {{{fields}}}"), device_slice("v1", fields))
        self.assert_becomes(device_slice("v1beta1", fields), device_slice("v1beta1", f"basic: {{{fields}}}"))
        devices = f"devices: {{requests: [{{name: gpu, {self.NESTED}}}]}}"
        self.assert_becomes(dra("v1", f"{{{devices}}}", "ResourceClaimTemplate"),
                            dra("v1", f"{{spec: {{{devices}}}}}", "ResourceClaimTemplate"))
        self.assert_stays(dra("v1", f"{{spec: {{{devices}}}}}"))
        self.assert_stays(claim("v1", f"count: 1, {self.NESTED}"))

    def test_a_version_changes_only_for_a_stated_release_that_has_every_field(self):
        self.assert_stays(claim("v1alpha3", self.FLAT))
        self.assert_becomes(claim("v1", self.NESTED), claim("v1beta1", self.FLAT), "--kube-version", "1.32")
        self.assert_stays(claim("v1", f"firstAvailable: [{{name: a, {self.FLAT}}}]"), "--kube-version", "1.32")
        self.assert_stays(dra("v1alpha2", "{resourceClassName: gpu.nvidia.com}"), "--kube-version", "1.34")

    def test_a_bare_name_of_a_claim(self):
        declared = "resourceClaims: [{name: gpu, resourceClaimName: gpu}]"
        self.assert_becomes(pod("resources: {claims: [gpu]}", declared),
                            pod("resources: {claims: [{name: gpu}]}", declared))
        self.assert_stays(pod("resources: {claims: [{name: gpus}]}", declared))


class Snapshots(FixCase):
    def cluster(self, *nodes):
        """Each node as its labels and its key."""
        items = [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": f"n{number}", "labels": labels},
                  "status": {"allocatable": {"cpu": 8, "pods": 110, key: 4}}}
                 for number, (labels, key) in enumerate(nodes)]
        self.write({"cluster.json": json.dumps({"apiVersion": "v1", "kind": "List", "items": items})})
        return "--cluster", "cluster.json"

    def test_the_key_of_the_selected_nodes(self):
        flags = self.cluster(({"pool": "a"}, "nvidia.com/gpu.shared"), ({"pool": "b"}, "nvidia.com/gpu"))
        text = pod(spec="nodeSelector: {pool: a}")
        self.assert_becomes(text, text.replace("/gpu", "/gpu.shared"), *flags)
        self.assert_stays(pod(spec="nodeSelector: {pool: c}"), *flags)
        self.assert_stays(amounts(limits="nvidia.com/gpu: 1, cpu: 64"), *flags)

    def test_a_bare_name_gets_it_too(self):
        self.assert_becomes(amounts(limits="gpu: 1"), amounts(limits="nvidia.com/gpu.shared: 1"),
                            *self.cluster(({}, "nvidia.com/gpu.shared")))

    def test_no_other_device_and_no_several_replicas(self):
        self.assert_stays(amounts(limits="nvidia.com/gpu: 2"), *self.cluster(({}, "nvidia.com/gpu.shared")))
        self.assert_stays(pod(), *self.cluster(({}, "nvidia.com/mig-1g.5gb")))
        self.assert_stays(pod(), *self.cluster(({}, "amd.com/gpu")))

    def test_a_label_that_nodes_have_stays(self):
        self.assert_stays(pod(spec="nodeSelector: {nvidia.com/gpu-product: Tesla-T4}"),
                          *self.cluster(({"nvidia.com/gpu-product": "Tesla-T4"}, "nvidia.com/gpu")))


class Texts(FixCase):
    def assert_only_the_key_changes(self, text):
        with self.subTest(text):
            self.assertEqual(text.replace("nvidia.com/gpus", "nvidia.com/gpu"), self.fixed(text))

    def test_everything_else_stays(self):
        self.assert_only_the_key_changes("# Licence\n\n" + pod_text("'nvidia.com/gpus':   1  # one") + "---\n" + GOOD)
        self.assert_only_the_key_changes("\ufeff" + TYPO.replace("\n", "\r\n"))
        self.assert_only_the_key_changes(json.dumps(yaml.safe_load(TYPO), indent=3))
        self.assert_only_the_key_changes(pod("resources: {limits: &a {nvidia.com/gpus: 1}, requests: *a}"))

    def test_the_items_of_a_large_list(self):
        items = [yaml.safe_load(TYPO.replace("train:1", "x" * 2000)) for _ in range(80)]
        whole = {"apiVersion": "v1", "kind": "List", "items": items}
        self.assert_only_the_key_changes(json.dumps(whole, indent=2))
        self.assert_only_the_key_changes(yaml.safe_dump(whole))

    def test_values(self):
        self.assert_only_the_key_changes("# A chart\nserver:\n  resources:\n    limits:\n      nvidia.com/gpus: 1\n")
        self.assert_only_the_key_changes("singleuser:\n  extra_resource_limits: {nvidia.com/gpus: '1'}\n")
        self.assert_only_the_key_changes("model:\n  requestGPU: 1\n  requestGPUType: nvidia.com/gpus\n")
        self.assert_stays("model:\n  limits: {nvidia.com/gpus: 1, nvidia.com/gpu: {}}\n")

    def test_strings(self):
        self.assert_only_the_key_changes(config_map(TYPO))
        self.assert_only_the_key_changes(config_map(config_map(TYPO)))
        quoted = config_map("").replace("|", json.dumps(json.dumps(yaml.safe_load(TYPO))))
        self.assert_only_the_key_changes(quoted)
        self.assert_stays(quoted.replace("gpus", "gpu\\u0073"))
        self.assert_stays(config_map(amounts(limits="nvidia.com/gpus: 1, nvidia.com/GPU: 2")))
        self.assert_stays(config_map(amounts(requests="nvidia.com/gpu: 1")))

    def test_a_string_and_its_owner(self):
        self.assert_only_the_key_changes(
            "limits: {nvidia.com/gpus: 1}\nextra: |\n  limits:\n    nvidia.com/gpus: 1\n")

    def test_templates(self):
        template = pod_text("nvidia.com/gpus: {{ .Values.gpus }}", "{{ .Release.Name }}")
        self.assert_only_the_key_changes(template)
        self.assert_stays(template + "        nvidia.com/gpu: 1\n")
        self.assert_stays(template + "        nvidia.com/GPU: 1\n")

    def test_what_helm_has_rendered_has_no_fix(self):
        [finding] = self.report("-", stdin="---\n# Source: chart/templates/a.yaml\n" + TYPO)["diagnostics"]
        self.assertEqual(("chart/templates/a.yaml", None), (finding["file"], finding["fix"]))


class Runs(FixCase):
    LEFT = pod_text("nvidia.com/gpu: 0.5", "other")
    REQUEST = TYPO.replace("limits", "requests")

    def test_what_is_left_is_reported_at_its_new_place(self):
        self.write({"a.yaml": self.REQUEST + "---\n" + self.LEFT, "b.yaml": TYPO, "c.yaml": GOOD})
        untouched = (self.root / "c.yaml").stat()
        done = self.validate(".", "--fix")
        self.assertEqual((1, "gpuspec: fixed 3 findings in 2 files\n"), (done.returncode, done.stderr))
        self.assertRegex(done.stdout, r"^a.yaml:25:25: error: .*\[fractional-device-count\]")
        self.assertEqual(GOOD, self.read("b.yaml"))
        self.assertEqual(untouched.st_mtime_ns, (self.root / "c.yaml").stat().st_mtime_ns)
        done = self.validate("b.yaml", "--fix")
        self.assertEqual((0, "gpuspec: fixed 0 findings\n"), (done.returncode, done.stderr))

    def test_a_diff_is_what_the_fix_would_do(self):
        files = {"k8s/a.yaml": self.REQUEST + "---\n" + self.LEFT, "k8s/b.yaml": TYPO}
        self.write(files)
        shown = self.validate("k8s", "-o", "diff")
        self.assertEqual(1, shown.returncode)
        self.assertRegex(shown.stderr, r"(?s)^k8s/a.yaml:23:.*fractional.*--fix would fix 3 findings in 2 files\n$")
        self.assertEqual(shown.stdout, self.validate("k8s", "--fix", "-o", "diff").stdout)
        self.assertEqual(files, {name: self.read(name) for name in files})
        subprocess.run(["patch", "-sp1"], input=shown.stdout.encode(), cwd=self.root, check=True)
        patched = {name: self.read(name) for name in files}
        self.write(files)
        self.validate("k8s", "--fix")
        self.assertEqual(patched, {name: self.read(name) for name in files})
        clean = self.validate("k8s/b.yaml", "-o", "diff")
        self.assertEqual((0, "", ""), (clean.returncode, clean.stdout, clean.stderr))

    def test_standard_input_has_a_diff_and_no_fix(self):
        self.write({"a.yaml": self.REQUEST})
        refused = self.validate("a.yaml", "-", "--fix", stdin=TYPO)
        self.assertEqual((2, "", self.REQUEST), (refused.returncode, refused.stdout, self.read()))
        self.assertIn("--fix cannot change standard input", refused.stderr)
        self.assertEqual(self.validate("a.yaml", "-o", "diff").stdout,
                         self.validate("-", "--stdin-name", "a.yaml", "-o", "diff", stdin=self.REQUEST).stdout)

    def test_ignored_and_baselined_findings_stay(self):
        self.assertEqual(TYPO, self.fixed(TYPO, "--ignore", "unknown-resource-key"))
        ignoring = TYPO.replace("metadata:\n", "metadata:\n  annotations: {gpuspec/ignore: unknown-resource-key}\n")
        self.assertEqual(ignoring + "---\n" + GOOD, self.fixed(ignoring + "---\n" + TYPO))
        self.write({"a.yaml": TYPO})
        self.write({"old.json": self.validate("a.yaml", "-o", "json").stdout})
        self.assertEqual(TYPO + "---\n" + pod_text(name="new"),
                         self.fixed(TYPO + "---\n" + pod_text("nvidia.com/gpus: 1", "new"), "--baseline", "old.json"))

    def test_findings_tell_their_range_and_their_fix(self):
        self.write({"a.yaml": TYPO + "---\n" + self.LEFT, "b.yaml": "a: 1\n"})
        self.assertEqual([(11, 24, "write nvidia.com/gpu in place of nvidia.com/gpus"), (23, 28, None),
                          (None, None, None)],
                         [(each["endLine"], each["endColumn"], each["fix"])
                          for each in self.report("a.yaml", "b.yaml")["diagnostics"]])
        self.assertEqual(["  --fix: write nvidia.com/gpu in place of nvidia.com/gpus"],
                         [line for line in self.validate("a.yaml").stdout.splitlines() if "--fix" in line])

    def test_only_validate_offers_fixes(self):
        config = "apiVersion: gpuspec/v1\ntarget: {platfrom: gke}\n"
        self.write({".gpuspec.yaml": config})
        for done in (gpuspec("resolve", "--gpu", "T4", cwd=self.root), self.validate("./.gpuspec.yaml", "--fix")):
            self.assertIn("unknown-config-key", done.stdout + done.stderr)
            self.assertNotIn("--fix", done.stdout + done.stderr)
        self.assertEqual(config, self.read(".gpuspec.yaml"))
