"""The files that define pools: what is wrong in them, and what must stay quiet."""
import itertools

from test_findings import GKE, Graded, kind, stream
from test_rules import findings

AWS = "karpenter.k8s.aws/instance-"
AUTO = "eks.amazonaws.com/instance-"
AZURE = "karpenter.azure.com/sku-"
TYPE = "node.kubernetes.io/instance-type"
ARCH = "kubernetes.io/arch"
CLASSES = {AWS: {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass"},
           AUTO: {"group": "eks.amazonaws.com", "kind": "NodeClass"},
           AZURE: {"group": "karpenter.azure.com", "kind": "AKSNodeClass"}}
CONFLICT = "error:conflicting-pool-requirements"
IMPOSSIBLE = "error:impossible-compute-class"


def node_pool(*requirements, node_class=CLASSES[AWS], labels=None, limits=None, version="v1"):
    """Each requirement is "KEY OPERATOR VALUE..."."""
    listed = [{"key": key, "operator": op, "values": values} for key, op, *values in map(str.split, requirements)]
    template = {"metadata": {"labels": labels or {}},
                "spec": {"nodeClassRef": node_class | {"name": "a"}, "requirements": listed}}
    return kind("karpenter.sh/" + version, "NodePool", {"template": template, "limits": limits or {}})


def compute_class(**priority):
    return kind("cloud.google.com/v1", "ComputeClass", {"priorities": [priority]})


def gpu(name, count=1, **rest):
    return {"type": "nvidia-" + name, "count": count} | rest


class NodePools(Graded):
    def test_each_pair_of_operators_on_one_key(self):
        forms = {"In 1 2": {1, 2}, "In 4": {4}, "NotIn 1 2": {None, 0, 3, 4, 5}, "Exists": set(range(6)),
                 "DoesNotExist": {None}, "Gt 2": {3, 4, 5}, "Gte 2": {2, 3, 4, 5}, "Lt 2": {0, 1}, "Lte 2": {0, 1, 2}}
        pairs = list(itertools.product(forms, repeat=2))
        pools = [node_pool(*(f"{AWS}gpu-count {form}" for form in pair)) for pair in pairs]
        found = findings(stream(*pools))
        self.assertEqual({"conflicting-pool-requirements"}, {d["rule"] for d in found})
        self.assertEqual([(a, b) for a, b in pairs if not forms[a] & forms[b]],
                         [pairs[d["line"] // 2] for d in found])

    def test_a_conflict_names_its_sides_alone(self):
        count = AWS + "gpu-count"
        self.grade(CONFLICT, node_pool(f"{count} In 1 2", f"{count} Exists", f"{count} Gte 4"),
                   says=f"both {count} In [1, 2] and {count} Gte [4];")
        self.grade(CONFLICT, node_pool(f"{count} Gt 3", f"{count} Lt 5", f"{count} NotIn 4"))
        self.grade(CONFLICT, node_pool(f"{count} Gt 9223372036854775807"))
        self.grade(CONFLICT, node_pool(f"{AWS}family In g5", "team In a", labels={"team": "b"}),
                   says="both the label team=b and team In [a];")
        self.grade(CONFLICT, node_pool(f"{TYPE} In g5.xlarge", "beta.kubernetes.io/instance-type In g6.xlarge"))
        self.grade(CONFLICT, node_pool(f"{AWS}gpu-name In h100", f"{ARCH} In amd64", f"{AWS}family In g5 g6"),
                   says=f"both {AWS}gpu-name In [h100] and {AWS}family In [g5, g6]; g5 has {AWS}gpu-name=a10g")

    def test_conflicts_across_keys(self):
        for stem in (AWS, AUTO):
            for requirements in (("@gpu-name In h100", "@family In g5"), ("@gpu-name NotIn a10g", "@family In g5"),
                                 (f"{TYPE} In g5.xlarge g5.12xlarge", "@gpu-count Gt 4"),
                                 (f"{TYPE} In g5.xlarge", f"{ARCH} In arm64"), ("@family In p5", f"{ARCH} In arm64"),
                                 (f"{TYPE} In g5.96xlarge", "@gpu-name In l4"),
                                 (f"{TYPE} In g6.xlarge", "@family In g5"), ("@family In g5", "@category In p"),
                                 ("@family In g5", "@generation Gt 5"),
                                 ("@family In g5", "@size In xlarge 2xlarge", "@gpu-count In 4"),
                                 ("@family In g4dn", "@gpu-memory Gt 20000"), ("@family In inf2", "@gpu-count Gt 0"),
                                 ("@family In g5", "@gpu-name DoesNotExist"),
                                 ("@gpu-name In t4", "@gpu-manufacturer In amd")):
                self.grade(CONFLICT, node_pool(*(r.replace("@", stem) for r in requirements), node_class=CLASSES[stem]))
        self.grade(CONFLICT, node_pool(f"{AWS}family In g5", labels={AWS + "gpu-name": "l4"}))

    def test_azure(self):
        size = "Standard_NC24ads_A100_v4"
        for key in (TYPE, AZURE + "name"):
            for other, expected in (("gpu-name In H100", CONFLICT), ("gpu-count Gt 1", CONFLICT),
                                    ("family In D", CONFLICT), ("gpu-name In A100", ""), ("family In N", "")):
                self.grade(expected, node_pool(f"{key} In {size}", AZURE + other, node_class=CLASSES[AZURE]))
        self.grade("", node_pool(f"{AZURE}family In N", f"{AZURE}gpu-count In 16", node_class=CLASSES[AZURE]))

    def test_v1beta1_may_leave_the_kind_of_its_class_out(self):
        for node_class in ({}, {"apiVersion": "karpenter.k8s.aws/v1beta1"}, {"kind": "EC2NodeClass"}):
            self.grade(CONFLICT, node_pool(f"{AWS}gpu-name In h100", f"{AWS}family In g5", node_class=node_class,
                                           version="v1beta1"))

    def test_what_the_catalog_cannot_prove(self):
        for requirements in (("@gpu-name In h100", "@family In g5 g9"), ("@gpu-name In x200", "@family In g5"),
                             ("@gpu-name In h100", f"{TYPE} In g5.xlarge g9.xlarge"),
                             ("@family In g5", "@gpu-count In 2"), ("@family In p4d", "@size In xlarge"),
                             (f"{TYPE} In g5.96xlarge", "@gpu-count In 16"),
                             ("@family In g5", "@size In xlarge 96xlarge", "@gpu-count In 4"),
                             ("@gpu-name In h100", f"{ARCH} In arm64"), ("@gpu-name In h100", "@category In g"),
                             ("@gpu-name In h100", "@family NotIn p5"), ("@gpu-name In h100 a10g", "@family In g5"),
                             ("@family In g4dn", "kubernetes.io/os In windows"),
                             ("@family In inf2", "@gpu-name NotIn t4"), ("@family In g5", "@local-nvme Gt 100")):
            self.grade("", node_pool(*(r.replace("@", AWS) for r in requirements)))
        self.grade("note:unexpanded-placeholder", node_pool(f"{AWS}gpu-name In h100", f"{AWS}family In g5 $FAMILY"))

    def test_other_pools_are_left_alone(self):
        self.grade("", node_pool(f"{AWS}family In m5", f"{AWS}family In c5", f"{AWS}famliy In r5"))
        gce = {"group": "karpenter.k8s.gcp", "kind": "GCENodeClass"}
        self.grade("", node_pool("karpenter.k8s.gcp/instance-gpu-count In 1", node_class=gce))
        hyperpod = {"group": "karpenter.sagemaker.amazonaws.com", "kind": "HyperpodNodeClass"}
        self.grade("", node_pool(f"{TYPE} In ml.p5.48xlarge", f"{AWS}gpu-count Gt 8", node_class=hyperpod))
        self.grade("", node_pool(f"{AWS}gpu-count Gt 1", f"{AWS}gpu-count Lt 1") | {"apiVersion": "example.com/v1"})

    def test_machines_that_karpenter_cannot_start(self):
        self.grade(CONFLICT, node_pool(f"{TYPE} In ml.p5.48xlarge"), says="HyperPod")
        self.grade(CONFLICT, node_pool(f"{TYPE} In g2-standard-4"), says="GKE")
        self.grade("", node_pool(f"{TYPE} In ml.p5.48xlarge p5.48xlarge"))

    def test_limits(self):
        for key in ("nvidia.com/gpus", "requests.nvidia.com/gpu", "gpu"):
            self.grade("warning:ineffective-pool-limit", node_pool(limits={key: 8}), says="write nvidia.com/gpu")
        limits = dict.fromkeys(("cpu", "nodes", "nvidia.com/gpu", "aws.amazon.com/neuron", "example.com/gpu"), 8)
        self.grade("", node_pool(limits=limits))

    def test_keys(self):
        for key, severity, meant in ((AWS + "gpu-nme", "error", AWS + "gpu-name"),
                                     ("karpenter.k8s.aws/gpu-name", "error", AWS + "gpu-name"),
                                     ("karpenter.sh/instance-family", "error", AWS + "family"),
                                     (AWS + "famliy", "error", AWS + "family"),
                                     ("karpenter.k8s.io/instance-family", "warning", AWS + "family"),
                                     ("node.kubernetes.io/instance-types", "warning", TYPE)):
            self.grade(f"{severity}:unknown-pool-label", node_pool(f"{AWS}category In g", f"{key} Exists"),
                       says=f"did you mean {meant}?")
        for key in (AWS + "gpu-interconnect", "karpenter.k8s.aws/capacity-reservation-id", "topology.k8s.aws/zone-id",
                    "instanceType", "beta.kubernetes.io/arch", "nvidia.com/gpu.product"):
            self.grade("", node_pool(f"{AWS}category In g", f"{key} Exists"))

    def test_labels_of_another_provisioner(self):
        for own, other in itertools.permutations(CLASSES, 2):
            self.grade("warning:label-of-another-provisioner",
                       node_pool(f"{other}gpu-count In 1", node_class=CLASSES[own]), says=f"write {own}gpu-count")

    def test_values(self):
        self.grade("error:unknown-label-value", node_pool(f"{AWS}gpu-name In A10G"), says="write a10g")
        self.grade("warning:unknown-label-value", node_pool(f"{TYPE} In g5-xlarge"))
        self.grade("error:non-string-value", node_pool(labels={"nvidia.com/gpu.present": True}))
        self.grade("", node_pool(labels={"nvidia.com/gpu.product": "A100"}))
        for requirement in ("gpu-count in 1", "gpu-count Gt many", "gpu-count Lte 1 2", "gpu-name In"):
            self.grade("error:invalid-selector", node_pool(AWS + requirement))


class ComputeClasses(Graded):
    def test_sound_priorities(self):
        for priority in ({"gpu": gpu("l4", 8)}, {"gpu": {"type": "nvidia-l4"}}, {"machineFamily": "n4"},
                         {"machineType": "g2-standard-24", "gpu": gpu("l4", 2)},
                         {"machineType": "a3-megagpu-8g", "gpu": gpu("h100-mega-80gb", 8)},
                         {"machineType": "g4-standard-12", "gpu": gpu("rtx-pro-6000")},
                         {"machineType": "n1-standard-8", "gpu": gpu("tesla-t4", 2)},
                         {"machineFamily": "a3", "gpu": gpu("h200-141gb", 8)},
                         {"machineType": "a2-highgpu-1g", "gpu": {"driverVersion": "autoinstall-disabled"}},
                         {"gpu": gpu("tesla-a100", gpuSharing={"gpuPartitionSize": "1g.5gb"})},
                         {"gpu": gpu("rtx-pro-6000", gpuSharing={"gpuPartitionSize": "1g.24gb.me"})},
                         {"tpu": {"type": "tpu-v5p-slice", "count": 4, "topology": "2x2x2"}},
                         {"tpu": {"type": "tpu-v6e-slice", "count": 8, "topology": "2x4"}}):
            self.grade("", compute_class(**priority))

    def test_what_the_catalog_lacks(self):
        for priority in ({"gpu": gpu("x200", 3)}, {"machineFamily": "g9", "gpu": gpu("l4")},
                         {"machineType": "g2-standard-192", "gpu": gpu("l4", 8)},
                         {"tpu": {"type": "tpu-v9-slice", "count": 2, "topology": "3x3"}}):
            self.grade("", compute_class(**priority))
        self.grade("warning:impossible-compute-class", compute_class(gpu=gpu("h200-141gb", 1)), says="write 8")
        self.grade("warning:impossible-compute-class", compute_class(gpu={"type": "fast"}))
        self.grade("note:unexpanded-placeholder", compute_class(machineFamily="g2", gpu={"type": "${TYPE}"}))

    def test_gpus(self):
        self.grade("error:impossible-compute-class", compute_class(machineType="g6.xlarge", gpu=gpu("l4")), says="EKS")
        self.grade("error:impossible-compute-class", compute_class(machineType="n1-standard-96", gpu=gpu("tesla-t4")),
                   says="takes 4")
        for priority, says in (({"gpu": gpu("h100")}, "nvidia-h100-80gb"), ({"gpu": gpu("telsa-t4")}, "tesla-t4"),
                               ({"gpu": {"type": "tpu-v6e-slice"}}, "under tpu"),
                               ({"gpu": gpu("l4", 3)}, "1, 2, 4 or 8"), ({"gpu": gpu("tesla-t4", 8)}, "1, 2 or 4"),
                               ({"machineType": "g2-standard-24", "gpu": gpu("l4")}, "has 2"),
                               ({"machineType": "g2-standard-24", "gpu": {"count": 4}}, "has 2"),
                               ({"machineType": "a2-ultragpu-1g", "gpu": gpu("tesla-a100")}, "nvidia-a100-80gb"),
                               ({"machineType": "a3-megagpu-8g", "gpu": gpu("h100-80gb", 8)}, "h100-mega-80gb"),
                               ({"machineType": "n1-standard-8", "gpu": gpu("l4")}, "family g2"),
                               ({"machineFamily": "a2", "gpu": gpu("tesla-t4")}, "family n1"),
                               ({"gpu": gpu("l4", driverVersion="LATEST")}, "latest"),
                               ({"gpu": gpu("l4", gpuSharing={"sharingStrategy": "time-sharing"})}, "TIME_SHARING"),
                               ({"gpu": gpu("l4", gpuSharing={"maxSharedClientsPerGPU": 49})}, "48")):
            self.grade(IMPOSSIBLE, compute_class(**priority), says=says)

    def test_partitions(self):
        for name, size, expected in (("l4", "1g.5gb", "error:profile-not-on-model"),
                                     ("a100-80gb", "1g.5gb", "error:profile-not-on-model"),
                                     ("tesla-a100", "4g.20gb", "error:unavailable-hardware"),
                                     ("tesla-a100", "small", IMPOSSIBLE)):
            self.grade(expected, compute_class(gpu=gpu(name, gpuSharing={"gpuPartitionSize": size})))

    def test_tpus(self):
        sound = {"type": "tpu-v6e-slice", "count": 4, "topology": "2x2"}
        for change, expected in (({"type": "tpu-v6e-slise"}, IMPOSSIBLE), ({"type": "v6e"}, IMPOSSIBLE),
                                 ({"count": 16, "topology": "4x4"}, IMPOSSIBLE), ({"count": 8}, IMPOSSIBLE),
                                 ({"count": 1}, "warning:impossible-compute-class"),
                                 ({"topology": "2x2x1"}, "error:profile-not-on-model")):
            self.grade(expected, compute_class(tpu=sound | change))
        self.grade(IMPOSSIBLE, compute_class(machineType="ct5lp-hightpu-4t", tpu=sound))


class ClusterPolicies(Graded):
    def test_the_mig_strategy(self):
        def policy(strategy, api_version="nvidia.com/v1"):
            return kind(api_version, "ClusterPolicy", {"mig": {"strategy": strategy}})

        for strategy in ("none", "single", "mixed", None):
            self.grade("", policy(strategy))
        for strategy in ("mixd", "Mixed", "", False, ["mixed"]):
            self.grade("error:invalid-mig-strategy", policy(strategy), says="mixed")
        self.grade("note:unexpanded-placeholder", policy("${STRATEGY}"))
        self.grade("", policy("mixd", "kyverno.io/v1"))


class Kueue(Graded):
    VERSIONS = ("kueue.x-k8s.io/v1beta1", "kueue.x-k8s.io/v1beta2")

    def test_flavors(self):
        for labels, expected in (({GKE + "acelerator": "nvidia-l4"}, "error:unknown-label-key"),
                                 ({GKE + "accelerator": "nvidia-a100"}, "error:unknown-label-value"),
                                 ({"nvidia.com/gpu.product": "A100"}, "warning:unknown-label-value"),
                                 ({"nvidia.com/gpu.present": True}, "error:non-string-value"),
                                 ({"nvidia.com/gpu.product": "Tesla-T4", TYPE: "g5.xlarge"},
                                  "error:conflicting-selectors"),
                                 ({GKE + "accelerator": "nvidia-l4", GKE + "gpu-partition-size": "1g.5gb"},
                                  "error:profile-not-on-model"),
                                 ({GKE + "accelerator": "nvidia-l4", TYPE: "g2-standard-4"}, ""),
                                 ({"accelerator": "a100"}, ""), ({"spot": True}, ""), (None, "")):
            for version in self.VERSIONS:
                self.grade(expected, kind(version, "ResourceFlavor", {"nodeLabels": labels}))

    def test_queues(self):
        right = "nvidia.com/gpu"
        for covered, listed, expected in ((right, right, ""), ("gpu", "gpu", ""), (right, "${KEY}", ""),
                                          ("${GPU_KEY}", right, ""),
                                          ("nvidia.com/gpus", "nvidia.com/gpus", "warning:ineffective-quota"),
                                          ("nvidia.com/gup", right, "warning:ineffective-quota"),
                                          (right, "nvidia.com/gup", "error:uncovered-quota-resource")):
            flavor = {"name": "a", "resources": [{"name": listed, "nominalQuota": 8}]}
            spec = {"resourceGroups": [{"coveredResources": [covered], "flavors": [flavor]}]}
            for version, name in itertools.product(self.VERSIONS, ("ClusterQueue", "Cohort")):
                self.grade(expected, kind(version, name, spec), says="write " + right if expected else "")
