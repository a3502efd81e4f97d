"""GPU settings outside plain manifests: in values, templates, patches and strings. And what is no fault."""
import json
import textwrap

from repository import RepositoryCase, pod_text
from test_findings import GKE, Graded, claim, config_map, kind, pod
from test_ignores import stream
from test_rules import findings, report

TYPO, HALF = "unknown-resource-key", "fractional-device-count"
PLUGIN = "version: v1\nsharing:\n  timeSlicing:\n    resources:\n    - name: nvidia.com/gpu\n      replicas: 1\n"


def block(header, text):
    """`text` as the block string that follows the lines of `header`."""
    last = header.splitlines()[-1]
    return header + " |\n" + textwrap.indent(text, " " * (len(last) - len(last.lstrip(" -")) + 2))


def limits(amount):
    return f"resources:\n  limits:\n    {amount}\n"


class Placed(RepositoryCase):
    def expect(self, text, *expected):
        """Each error or warning as (severity, rule, the text at which it points)."""
        for newline in ("\n", "\r\n"):
            found = [each
                     for each in findings(text.replace("\n", newline), "--allow-empty") if each["severity"] != "note"]
            self.assertEqual([each[:2] for each in expected], [(each["severity"], each["rule"]) for each in found],
                             text)
            for each, (_, _, start) in zip(found, expected):
                rest = text.split("\n")[each["line"] - 1][each["column"] - 1:]
                self.assertEqual(start, rest[:len(start)], text)


class Values(Placed):
    def test_amounts_under_any_name(self):
        for text in ("a: {b: {resources: {limits: {%s}}}}", "profiles: {l4: {limits: {%s}}}",
                     "singleuser: {extraResource: {guarantees: {%s}}}", "- override: {extra_resource_limits: {%s}}",
                     "extraResources: {%s}", "containers: [{resources: {requests: {%s}}}]",
                     "apiVersion: example.com/v1\nkind: A\nspec: {gpuLimits: {%s}}"):
            self.expect(text % "nvidia.com/gpus: 1", ("error", TYPO, "nvidia.com/gpus"))
            self.expect(text % "nvidia.com/gpu: 0.5", ("error", HALF, "0.5"))
            self.expect(text % "nvidia.com/gpu: 1")

    def test_a_key_that_is_a_value(self):
        spark = "apiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication\nspec: {driver: {gpu: {%s}}}"
        self.expect(spark % "name: nvida.com/gpu, quantity: 1", ("error", TYPO, "nvida.com/gpu"))
        self.expect(spark % "name: nvidia.com/gpu, quantity: 1.5", ("error", HALF, "1.5"))
        self.expect("modelSpec: [{requestGPUType: amd.com/gpus}]", ("error", TYPO, "amd.com/gpus"))
        self.expect("gpu: {name: H100, quantity: 0.5}")

    def test_selectors_and_pairs(self):
        self.expect(f"node_selector: {{{GKE}accelerator: nvidia-tesla-h100}}",
                    ("error", "unknown-label-value", "nvidia-tesla-h100"))
        self.expect("extra_resource_limits: {nvidia.com/gpu: 1}\nextra_resource_guarantees: {nvidia.com/gpu: 2}",
                    ("error", "request-unequal-to-limit", "2"))

    def test_a_chart_may_complete_or_reshape_its_values(self):
        for text in (limits("nvidia.com/gpu: null"), limits("gpu: 0.5"), limits("nvidia.com/gpu: ''"),
                     "resources: {requests: {nvidia.com/gpu: 1}}", "resources: {requests.nvidia.com/gpu: 4}",
                     "resources: {nvidia.com/gpu: enabled}", "sharing: {enabled: true}\nversion: v2\n",
                     "containers: [{name: a, image: a, resources: {requests: {nvidia.com/gpu: 1}}}]",
                     f"limits: {{google.com/tpu: 1}}\nnodeSelector: {{{GKE}tpu-accelerator: tpu-v5-lite-podslice, "
                     f"{GKE}tpu-topology: 2x2}}"):
            self.expect(text)

    def test_values_that_were_checked_are_no_empty_run(self):
        self.assertEqual([], findings(limits("nvidia.com/gpu: 1")))
        self.assertEqual(["no-objects", "not-a-manifest"], [each["rule"] for each in findings(limits("cpu: 1"))])

    def test_a_duplicate_key_that_discards_a_setting(self):
        for first in (limits("nvidia.com/gpu: 1"), "runtimeClassName: nvidia\n",
                      "tolerations: [{key: nvidia.com/gpu}]\n", "env: [{name: NVIDIA_VISIBLE_DEVICES}]\n"):
            text = "server:\n" + textwrap.indent(first, "  ") + "server: {replicas: 2}\n"
            self.expect(text, ("warning", "duplicate-key", "server: {"))
        self.expect("server: {a: 1}\nserver: {a: 2}\n" + limits("nvidia.com/gpu: 1"))

    def test_configs_of_the_plugin_and_the_mig_manager(self):
        fault = ("error", "invalid-node-config", "1")
        self.expect(block("devicePlugin:\n  config:\n    data:\n      any:", PLUGIN), fault)
        self.expect("config:\n  default:\n" + textwrap.indent(PLUGIN, "    "), fault)
        self.expect(PLUGIN, fault)
        self.expect(f"apiVersion: v1\nkind: ConfigMap\ndata:\n  any: {json.dumps(PLUGIN)}\n", fault)
        layout = "version: v1\nmig-configs:\n  a: [{devices: all, mig-enabled: true, mig-devices: {1g.5gb: 8}}]\n"
        self.expect(block("migManager:\n  config:\n    data:\n      config.yaml:", layout),
                    ("error", "mig-layout-does-not-fit", "{1g.5gb"))


class Strings(Placed):
    ARGO = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n    helm:\n      values:"
    WORKFLOW = "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec:\n  templates:\n  - resource:\n      manifest:"
    DATA = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a.yaml:"

    def test_faults_keep_their_severity_except_in_a_config_map(self):
        for header, severity in ((self.ARGO, "error"), (self.WORKFLOW, "error"), (self.DATA, "warning"),
                                 ("extraObjects:\n- apiVersion: v1\n  kind: ConfigMap\n  data:\n    a:", "warning")):
            for inner in (limits("nvidia.com/gpu: 0.5"), "a: 1\n---\n" + pod_text("nvidia.com/gpu: 0.5"),
                          pod_text("nvidia.com/gpu: 0.5", "{{inputs.parameters.name}}")):
                self.expect(block(header, inner), (severity, HALF, "0.5"))

    def test_positions_follow_every_spelling_of_a_string(self):
        inner = "a: \"é 日本 😀 it's\"\n\n" + limits("nvidia.com/gpu: 0.5")
        one_line = json.dumps({"a": "it's \\ é", "resources": {"limits": {"nvidia.com/gpu": 0.5}}}, ensure_ascii=False)
        escaped = json.dumps(inner).replace(r"\ud83d\ude00", r"\U0001F600")
        self.expect(json.dumps({"values": inner}), ("error", HALF, "0.5"))
        for string in (escaped, json.dumps(inner, ensure_ascii=False), json.dumps(one_line),
                       "'" + one_line.replace("'", "''") + "'", ">-\n        " + one_line.replace(", ", ",\n        "),
                       "&a !!str |2+ # about\n" + textwrap.indent(inner, " " * 8),
                       escaped.replace("limits", "lim\\\n          its").replace(" 0.5", "\\x200.5")):
            self.expect(f"{self.ARGO} {string}\n", ("error", HALF, "0.5"))

    def test_strings_are_followed_three_deep(self):
        text = limits("nvidia.com/gpu: 0.5")
        for depth in range(1, 5):
            text = block("a:", text)
            self.expect(text, *[("error", HALF, "0.5")] * (depth <= 3))

    def test_patches(self):
        header = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\npatches:\n- patch:"
        operation = "- op: %s\n  path: /spec/template/spec/containers/0/resources%s\n  value: %s\n"
        for fields, *expected in [
                (("add", "/limits/nvidia.com~1gpus", 1), ("error", TYPO, "/spec")),
                (("replace", "/limits/nvidia.com~1gpu", 0.5), ("error", HALF, "0.5")),
                (("add", "", "{limits: {nvidia.com/gpus: 1}}"), ("error", TYPO, "nvidia.com/gpus")),
                (("add", "/limits/nvidia.com/gpu", 1), ("error", "unescaped-patch-path", "/spec")),
                (("add", "/requests/nvidia.com~1gpu", 1),), (("test", "/limits/nvidia.com~1gpus", 1),)]:
            self.expect(block(header, operation % fields), *expected)
            self.expect(operation % fields, *expected)
        request = pod_text().replace("limits", "requests")
        self.expect(block(header, request))
        self.expect(block(self.WORKFLOW, request), ("error", "request-without-limit", "nvidia.com/gpu"))

    def test_a_string_that_only_looks_like_yaml_is_no_fault(self):
        script = 'import os\nspec = {"limits": {"nvidia.com/gpu": count}}\nprint(f"{{ {spec}")\n'
        for text in ("a: [\nnvidia.com/gpu: 1\n", "Ask for nvidia.com/gpu: like so:\n\tgpu: 1\n", script,
                     "[" * 300 + " gpu\n", "a: &a [*a]\ngpu: 1\n", '{"gpu": 1,,}'):
            self.assertEqual([], findings(json.dumps(config_map(text))), text)

    def test_an_object_in_a_string_is_neither_judged_nor_defined(self):
        node = "{apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {nvidia.com/gpu: 1, pods: 9}}}"
        inner = pod_text("nvidia.com/gpu: 4") + "---\n" + json.dumps(kind("v1", "ResourceQuota", {"hard": {"pods": 0}}))
        result = report(stream(config_map(inner), pod()), snapshot=node)
        self.assertEqual((["fits"], 2),
                         ([row["verdict"] for row in result["workloads"]], result["summary"]["documents"]))

    def test_the_holder_or_the_inner_object_may_ignore_a_rule(self):
        faulty, ignore = pod({"nvidia.com/gpu": 0.5}), {"gpuspec/ignore": HALF}
        self.expect(json.dumps(config_map(json.dumps(faulty)) | {"metadata": {"annotations": ignore}}))
        self.expect(json.dumps(config_map(json.dumps(faulty | {"metadata": {"annotations": ignore}}))))


class Templates(Placed):
    def test_literal_keys_and_counts_in_each_language(self):
        for head in ("{{- if .Values.on }}", "{% if on %}", "%{ if on ~}", "${more}", "a: {name}/b", "...\n  ...",
                     'a: "{{ include "b" . }}"', "{{/* a\nb: c: d */}}", "a: @IMAGE@"):
            self.expect(f"a: 1\n{head}\n" + limits("nvidia.com/gpus: 1"), ("error", TYPO, "nvidia.com/gpus"))
        for amount, *expected in [
                ("nvidia.com/gup: {{ .n }}", ("error", TYPO, "nvidia.com/gup")),
                ('"nvidia.com/gpu": "0.5" # half', ("error", HALF, '"0.5"')),
                ("{{ if .a }}nvidia.com/gpu: 0.5{{ end }}", ("error", HALF, "0.5")),
                ("{{- with .a }}\n    cpu: {{ . }}\n{{- end }}\n    amd.com/gpus: 1", ("error", TYPO, "amd.com/gpus")),
                ("{cpu: 1,\n     nvidia.com/gpus: {{ .n }}}", ("error", TYPO, "nvidia.com/gpus"))]:
            self.expect("name: {{ .name }}\n" + limits(amount), *expected)

    def test_what_the_rendering_decides_is_no_fault(self):
        for amount in ("nvidia.com/gpu: {{ .n | quote }}", "{{ .vendor }}.com/gpu: 1", "nvidia.com/mig-{{ .p }}: 1",
                       "nvidia.com/gpu: {{ if .a }}1{{ else }}2{{ end }}", "nvidia.com/gpu:{{ .n | indent 1 }}",
                       "nvidia.com/gpu:\n      {{ .n }}", "# nvidia.com/gpus: 1", "{{/*\n    nvidia.com/gpus: 1\n*/}}",
                       "{{- if .a }}\n    nvidia.com/gpu: 1\n{{- else }}\n    nvidia.com/gpu: 2\n{{- end }}",
                       "nvidia.com/gpu: 1\n  requests:\n    nvidia.com/gpu: 2", "nvidia.com/gpu{{ .suffix }}: 1",
                       "{{- toYaml .a | nindent 4 }}\nlabels:\n    nvidia.com/gpus: many"):
            self.expect("name: {{ .name }}\n" + limits(amount))

    def test_a_retired_key_may_be_the_branch_for_old_clusters(self):
        old = "alpha.kubernetes.io/nvidia-gpu"
        self.expect(limits("{{- if .old }}\n    " + old + ": 1\n{{- else }}\n    nvidia.com/gpu: 1\n{{- end }}"))
        self.expect(limits("{{- if .gpu }}\n    " + old + ": 1\n{{- end }}"), ("error", "retired-resource-key", old))

    def test_placeholders(self):
        for blank in ("{count}", "'{count}'", "%s", "'%(count)d'", "GPU_COUNT", "__N__", "'%{ n }'", "<n>", "$(N)"):
            found = findings(pod_text(f"nvidia.com/gpu: {blank}"), "--allow-empty")
            self.assertEqual(["note"], [each["severity"] for each in found], blank)
        self.expect(pod_text("nvidia.com/gpu: TWO"), ("error", "invalid-quantity", "TWO"))

    def test_a_blank_does_not_excuse_another_syntax_error(self):
        self.assertEqual(["syntax-error"], [each["rule"] for each in findings("a: '{{ b }}'\nc: ${D}\n e: [\n")])


class Noise(Graded):
    PRIVILEGED = {"securityContext": {"privileged": True}}

    def test_upper_case_words_in_selectors(self):
        self.grade("note:unexpanded-placeholder", pod(selector={GKE + "accelerator": "GPU_TYPE"}))
        self.grade("error:unknown-label-value", pod(selector={GKE + "gpu-sharing-strategy": "TIME_SHARING"}))
        self.grade("", pod(selector={"eks.amazonaws.com/capacityType": "ON_DEMAND"}))

    def test_a_privileged_container_may_hold_its_whole_node(self):
        machine, model = "node.kubernetes.io/instance-type", "nvidia.com/gpu.product"
        for selector, whole in (({}, 8), ({machine: "g5.12xlarge"}, 4), ({GKE + "accelerator": "nvidia-tesla-t4"}, 4),
                                ({"nvidia.com/gpu.count": "2"}, 2), ({model: "NVIDIA-GB200"}, 4)):
            for count, expected in ((whole, ""), (whole - 1, "warning:privileged-gpu-container")):
                self.grade(expected, pod({"nvidia.com/gpu": count}, selector, container=self.PRIVILEGED))

    def test_the_nodes_size_may_come_from_a_class_or_a_snapshot(self):
        for size, expected in ((2, []), (4, ["privileged-gpu-container"])):
            rule = {"gpu": {"type": "nvidia-l4", "count": size}}
            classed = pod({"nvidia.com/gpu": 2}, {"cloud.google.com/compute-class": "a"}, container=self.PRIVILEGED)
            node = kind("v1", "Node", {}) | {"status": {"allocatable": {"pods": 9, "nvidia.com/gpu": size}}}
            for found in (findings(stream(kind("cloud.google.com/v1", "ComputeClass", {"priorities": [rule]}),
                                          classed)),
                          findings(stream(pod({"nvidia.com/gpu": 2}, container=self.PRIVILEGED)),
                                   snapshot=stream(node))):
                self.assertEqual(expected, [each["rule"] for each in found if each["severity"] == "warning"])

    def test_dra_objects_for_other_devices(self):
        user = pod({}, resourceClaims=[{"name": "c", "resourceClaimName": "a"}])
        for device_class, expected in (("link.example.net", []), ("gpu.example.com", ["invalid-cel", "unused-claim"])):
            self.assertEqual(expected, [each["rule"] for each in findings(stream(claim("a = b", device_class), user))])

    def test_a_toleration_one_slip_from_a_gpu_taint(self):
        def tolerating(*keys, **rest):
            return pod(tolerations=[{"key": key, **(rest or {"operator": "Exists"})} for key in keys])

        for key in ("nvidia.com/gpus", "nvida.com/gpu", "nvidia.com/gup", "nvidia.com/GPU", "amd.com/gpus"):
            self.grade("warning:misspelt-toleration", tolerating(key))
        self.grade("warning:misspelt-toleration", tolerating("nvidia.com/gpu", value="presnt"))
        for key in ("nvidia.com/gpu", "gpu", "nvidia.com_gpu", "nvidia.com/vgpu", "nvidia.com/gpu-shared"):
            self.grade("", tolerating(key))
        self.grade("", tolerating("nvidia.com/gpus", "nvidia.com/gpu"))
        taints = [{"key": "nvidia.com/gpus", "effect": "NoSchedule"}]
        node = kind("v1", "Node", {"taints": taints}) | {"status": {"allocatable": {"pods": 9, "nvidia.com/gpu": 1}}}
        self.assertEqual([], findings(stream(tolerating("nvidia.com/gpus")), snapshot=stream(node)))
        self.assertEqual([], findings(stream(tolerating("nvidia.com/gpus"), {"nodeGroups": [{"taints": taints}]})))
