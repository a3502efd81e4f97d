"""Each family of rules beyond its examples, and what must stay quiet."""
import json
import unittest

from test_rules import findings, report

GKE = "cloud.google.com/gke-"
GPU = {"nvidia.com/gpu": 1}


def pod_spec(limits=GPU, selector=None, container=None, **spec):
    main = {"name": "main", "image": "i", "resources": {"limits": limits}} | (container or {})
    return {"containers": [main]} | ({"nodeSelector": selector} if selector else {}) | spec


def pod(limits=GPU, selector=None, annotations=None, **rest):
    metadata = {"name": "a", "annotations": annotations or {}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec(limits, selector, **rest)}


def kind(api_version, name, spec):
    return {"apiVersion": api_version, "kind": name, "metadata": {"name": "a"}, "spec": spec}


def affinity(*terms):
    listed = [{"matchExpressions": [{"key": k, "operator": op, "values": v} for k, op, v in t]} for t in terms]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": listed}}}


def claim(expression, device_class="gpu.nvidia.com"):
    exactly = {"deviceClassName": device_class, "selectors": [{"cel": {"expression": expression}}]}
    return kind("resource.k8s.io/v1", "ResourceClaim", {"devices": {"requests": [{"name": "a", "exactly": exactly}]}})


def config_map(text):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"any": text}}


def driver_config(parameters, driver="gpu.nvidia.com"):
    manifest = claim("true")
    whole = {"apiVersion": "resource.nvidia.com/v1beta1", "kind": "GpuConfig"} | parameters
    manifest["spec"]["devices"]["config"] = [{"opaque": {"driver": driver, "parameters": whole}}]
    return manifest


def stream(*manifests):
    return "\n---\n".join(map(json.dumps, manifests))


class Graded(unittest.TestCase):
    def grade(self, expected, manifest, *flags, says=""):
        """`expected` has a SEVERITY:RULE for each finding. `manifest` may be a list of them."""
        text = stream(*manifest) if isinstance(manifest, list) else json.dumps(manifest)
        with self.subTest(text):
            found = findings(text, *flags)
            self.assertEqual(expected.split(), [f"{d['severity']}:{d['rule']}" for d in found])
            self.assertIn(says, " ".join(f"{d['message']}; {d['help']}" for d in found))


class Findings(unittest.TestCase):
    def expect(self, rules, manifest, *flags):
        with self.subTest(json.dumps(manifest)):
            self.assertEqual(rules.split(), [d["rule"] for d in findings(json.dumps(manifest), *flags)])

    def test_a_pod_field_in_a_container(self):
        for field in ({"runtimeClassName": "nvidia"}, {"schedulerName": "volcano"}, {"hostIPC": True}):
            self.expect("misplaced-scheduling-field", pod(container=field))
            self.expect("", pod(**field))
            template = {"template": {"spec": pod_spec(container=field)}}
            self.expect("misplaced-scheduling-field", kind("ray.io/v1", "RayCluster", {"headGroupSpec": template}))
            self.expect("", kind("example.com/v1", "Unknown", template))

    def test_keys(self):
        for key in ("nvidia.com/GPU", "nvida.com/gpu", "nvidia.io/gpu", "nvidia.com/gup", "nvidia.com/mig1g.5gb",
                    "nvidia.com/1g.5gb", "nvidia.com/gpu-shared", "nvidia.com/gpumemory", "amd.com/gpus",
                    "google.com/tpus", "cloud.google.com/tpu", "aws.amazon.com/neurons"):
            self.expect("unknown-resource-key", pod({key: 1}))
        for key in ("NVIDIA.com/gpu", "nvidia.com/mig-1g.5gb+me", "nvidia.com.gpu", "gpus"):
            self.expect("invalid-resource-key", pod({key: 1}))
        for key in ("example.com/gpu", "nvidia.com/vgpu", "nvidia.com/pgpu", "nvidia.com/GA102GL_A10", "amd.com/npu",
                    "aliyun.com/gpu-mem", "intel.com/gpu", "nvidia.com/mig-7g.79gb", "vpc.amazonaws.com/efa"):
            self.expect("", pod({key: 1}))
        self.expect("", pod({"nvidia.com/gpus": 1}), "--default-key", "nvidia.com/gpus")
        self.expect("key-not-advertised", pod({"nvidia.com/mig-1g.5gb": 1}), "--mig-strategy", "single")
        self.expect("key-not-advertised", pod({"nvidia.com/mig-1c.3g.20gb": 1}))
        self.expect("key-not-advertised", pod({"google.com/tpu": 1}), "--platform", "eks")

    def test_placement(self):
        self.expect("misplaced-device-amount", pod(container={"resources": GPU}))
        self.expect("misplaced-device-amount", pod(container={"resources": {"limit": GPU}}))
        self.expect("misplaced-device-amount", pod(container={"resources": {"limits": [GPU]}}))
        self.expect("misplaced-device-amount", pod({}, resources={"limits": GPU}))
        self.expect("ignored-device-amount", pod({}, {"nvidia.com/gpu": "1"}))
        self.expect("", pod(GPU, {"nvidia.com/gpu": "true"}))

    def test_hardware(self):
        product = "nvidia.com/gpu.product"
        for selector in ({product: "A100"}, {product: "nvidia-tesla-t4"}, {GKE + "accelerator": "nvidia-a100"},
                         {GKE + "accelerator": "nvidia-a10g"}, {GKE + "gpu-sharing-strategy": "time-slicing"},
                         {"karpenter.k8s.aws/instance-gpu-name": "A10G"}, {GKE + "accelerator": "nvidia-telsa-t4"}):
            self.expect("unknown-label-value", pod(GPU, selector))
        for selector in ({product: "NVIDIA-GeForce-RTX-4090"}, {product: "A100-SXM4-40GB"}, {"pool": "a100"},
                         {GKE + "accelerator": "nvidia-tesla-k80"}, {GKE + "accelerator": "nvidia-l4-vws"},
                         {"node.kubernetes.io/instance-type": "g7e.2xlarge"}):
            self.expect("", pod(GPU, selector))
        self.expect("profile-not-on-model", pod({"nvidia.com/mig-1g.5gb": 1}, {product: "Tesla-T4"}))
        self.expect("profile-not-on-model",
                    pod(GPU, {GKE + "accelerator": "nvidia-l4", GKE + "gpu-partition-size": "1g.5gb"}))
        self.expect("", pod({"nvidia.com/mig-1g.8gb": 1}, {product: "NVIDIA-X200"}))
        self.expect("too-many-devices", pod({"nvidia.com/gpu": 8}, {GKE + "accelerator": "nvidia-tesla-t4"}))
        tpu = {GKE + "tpu-accelerator": "tpu-v5-lite-podslice", GKE + "tpu-topology": "2x2"}
        self.expect("too-many-devices", pod({"google.com/tpu": 8}, tpu))
        self.expect("conflicting-selectors", pod(GPU, tpu))
        other = [(product, "In", ["NVIDIA-L4"])]
        self.expect("conflicting-selectors", pod(GPU, {product: "Tesla-T4"}, affinity=affinity(other)))
        self.expect("", pod(GPU, {product: "Tesla-T4"}, affinity=affinity(other, [("zone", "In", ["a"])])))

    def test_sharing(self):
        self.expect("refused-device-count", pod({"nvidia.com/gpu": 2}, {"nvidia.com/gpu.sharing-strategy": "mps"}))
        self.expect("shared-replicas-as-gpus",
                    pod({"nvidia.com/gpu": 2}, {"nvidia.com/gpu.product": "Tesla-T4-SHARED"}))
        self.expect("denied-by-hami", pod(GPU, nodeName="a"), "--allocator", "hami")
        self.expect("invalid-gpu-fraction",
                    pod(GPU, annotations={"gpu-fraction": "0.5"}, schedulerName="kai-scheduler"))
        self.expect("invalid-gpu-fraction", pod({}, annotations={"gpu-memory": "8Gi"}, schedulerName="kai-scheduler"))
        self.expect("share-without-scheduler", pod({"volcano.sh/vgpu-number": 1}))

    def test_drivers_and_patches_are_left_alone(self):
        driver = {"securityContext": {"privileged": True}, "env": [{"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"}]}
        self.expect("", kind("apps/v1", "DaemonSet", {"template": {"spec": pod_spec(container=driver)}}))
        patch = {"containers": [{"name": "main", "resources": {"requests": GPU, "claims": [{"name": "gpu"}]}}]}
        self.expect("", kind("apps/v1", "Deployment", {"template": {"spec": patch}}))
        self.expect("", kind("example.com/v1", "Model", {"resources": {"limits": {"gpu": "1", "memory": "lots"}}}))
        self.expect("unexpanded-placeholder fractional-device-count",
                    pod({"amd.com/gpu": "${N}", "nvidia.com/gpu": 0.5}))

    def test_dra(self):
        gpu = "device.attributes['gpu.nvidia.com']"
        for expression in (f"{gpu}.index == 0", f"{gpu}.productname == 'a'", f"{gpu}.profile == '1g.5gb'",
                           f"{gpu}.memory == 'a'", "device.attributes['mig.nvidia.com'].type == 'mig'"):
            self.expect("unpublished-attribute", claim(expression))
        self.expect("", claim(f"has({gpu}.index) && {gpu}.index == 0"))
        self.expect("", claim(f"['a'].exists(name, name == {gpu}.uuid)"))
        self.expect("", claim("device.attributes['example.com'].index == 0", "example.com"))
        self.expect("profile-not-on-model",
                    claim(f"{gpu}.productName == 'NVIDIA H100 PCIe' && {gpu}.profile == '1g.5gb'", "mig.nvidia.com"))
        self.expect("unserved-dra-version", claim("true"), "--kube-version", "1.33")

    def test_node_config(self):
        sharing = "version: v1\nsharing: {%s: {resources: [{name: %s, replicas: 2}]}}"
        self.expect("discarded-plugin-setting", config_map(sharing % ("timeSlicing", "nvidia.com/gpu.shared")))
        self.expect("discarded-plugin-setting", config_map(sharing % ("timeslicing", "nvidia.com/gpu")))
        self.expect("invalid-node-config", config_map(sharing % ("mps", "nvidia.com/mig-1g.5gb")))
        layout = "version: v1\nmig-configs: {a: [{devices: all, mig-enabled: true, mig-devices: {%s}}]}"
        self.expect("mig-layout-does-not-fit", config_map(layout % "3g.20gb: 2, 1g.5gb: 1"))
        self.expect("", config_map(layout % "1g.10gb: 7"))


class Allocators(Graded):
    SHARE = GPU | {"nvidia.com/gpumem": 1000}
    PRIVILEGED = {"securityContext": {"privileged": True}}
    MPS = {"nvidia.com/gpu.sharing-strategy": "mps"}

    @staticmethod
    def plugin_config(setting, method="mps"):
        return config_map("version: v1\nsharing: {%s: {%sresources: [{name: gpu, replicas: 4}]}}" % (method, setting))

    def test_hami_denies_any_privileged_container(self):
        other = {"name": "other", "image": "i"} | self.PRIVILEGED
        for init in (other, other | {"restartPolicy": "Always"}):
            self.grade("error:denied-by-hami", pod(self.SHARE, initContainers=[init]))
            self.grade("error:denied-by-hami", pod(GPU, initContainers=[init]), "--allocator", "hami")
            self.grade("", pod(GPU, initContainers=[init]))
        self.grade("error:denied-by-hami", pod(self.SHARE, container=self.PRIVILEGED))
        self.grade("", pod({"nvidia.com/priority": 1}, initContainers=[other]), "--allocator", "hami")

    def test_hami_skips_the_pods_of_another_scheduler(self):
        for scheduler, expected in (("volcano", "warning:privileged-gpu-container"),
                                    ("default-scheduler", "error:denied-by-hami"),
                                    ("hami-scheduler", "error:denied-by-hami")):
            self.grade(expected, pod(container=self.PRIVILEGED, schedulerName=scheduler), "--allocator", "hami")
        self.grade("", pod(nodeName="a", schedulerName="volcano"), "--allocator", "hami")
        self.grade("warning:denied-by-hami", pod(self.SHARE, nodeName="a", schedulerName="volcano"))
        self.grade("", pod(self.SHARE, nodeName="a", schedulerName="${SCHEDULER}"))

    def test_a_type_means_every_board_of_its_chip(self):
        self.grade("", pod(annotations={"nvidia.com/use-gputype": "A100,V100"}))

    def test_percentages(self):
        memory = "nvidia.com/gpumem-percentage"
        self.grade("error:share-out-of-range", pod(GPU | {memory: 101}))
        self.grade("", pod(GPU | {memory: 100}))
        self.grade("warning:share-out-of-range", pod(GPU | {"nvidia.com/gpucores": 101}))
        self.grade("warning:denied-by-hami warning:share-out-of-range", pod(GPU | {memory: 101}, schedulerName="a"))

    def test_a_plugin_config_allows_several_mps_replicas(self):
        two = pod({"nvidia.com/gpu": 2}, self.MPS)
        off = self.plugin_config("failRequestsGreaterThanOne: false, ")
        for manifests in ([two, off], [off, two]):
            self.grade("warning:shared-replicas-as-gpus", manifests)
        for config in (self.plugin_config(""), self.plugin_config("failRequestsGreaterThanOne: true, "),
                       self.plugin_config("failRequestsGreaterThanOne: false, ", "timeSlicing")):
            self.grade("error:refused-device-count", [two, config])
        on_gke = {GKE + "gpu-sharing-strategy": "mps", "node.kubernetes.io/instance-type": "g2-standard-24"}
        self.grade("error:refused-device-count", [pod({"nvidia.com/gpu": 2}, on_gke, hostIPC=True), off])

    def test_the_verdict_follows_that_config(self):
        def verdicts(labels, *configs):
            node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a", "labels": labels},
                    "status": {"allocatable": {"pods": 110, "nvidia.com/gpu": 8}}}
            result = report(stream(pod({"nvidia.com/gpu": 2}), *configs), snapshot=json.dumps(node))
            return [row["verdict"] for row in result["workloads"]]

        off = self.plugin_config("failRequestsGreaterThanOne: false, ")
        self.assertEqual(["never"], verdicts(self.MPS))
        self.assertEqual(["fits"], verdicts(self.MPS, off))
        self.assertEqual(["fits"], verdicts(self.MPS | {GKE + "nodepool": "a"}, off))
        on_gke = {GKE + "gpu-sharing-strategy": "mps", GKE + "max-shared-clients-per-gpu": "4"}
        self.assertEqual(["never"], verdicts(on_gke, off))

    def test_kai_reads_a_fraction_as_go_does(self):
        def share(text):
            return pod({}, annotations={"gpu-fraction": text}, schedulerName="kai-scheduler")

        for text in ("5e-1", "5E-1", ".5", "+0.5", "0.05e+1", "0x1p-1", "0.2_5", "1e-12"):
            self.grade("", share(text))
        for text in ("1e0", "0", "-0.5", "500m", " 0.5", "0.5 ", "0,5", "0x0.8", "0._5", "5e", "inf", "1e-999", ""):
            self.grade("error:invalid-gpu-fraction", share(text))


class AbsenceFromTheCatalog(Graded):
    PRODUCT = "nvidia.com/gpu.product"
    TYPE = "node.kubernetes.io/instance-type"

    def test_a_node_may_advertise_more_than_its_gpus(self):
        many = {"nvidia.com/gpu": 14}
        machine = {self.TYPE: "p4d.24xlarge"}
        self.grade("error:too-many-devices", pod(many, machine))
        for label in ("nvidia.com/mig.config", "nvidia.com/device-plugin.config"):
            self.grade("", pod(many, machine | {label: "any"}))
            self.grade("", pod(many, machine, affinity=affinity([(label, "Exists", [])])))
            self.grade("error:too-many-devices", pod(many, machine, affinity=affinity([(label, "DoesNotExist", [])])))
        self.grade("", pod(many, machine, affinity=affinity([("nvidia.com/gpu.replicas", "Gt", ["1"])])))
        self.grade("error:too-many-devices", pod(many, machine | {"nvidia.com/gpu.sharing-strategy": "none"}))

    def test_products_and_machines_are_open_ended(self):
        for selector in ({self.PRODUCT: "A100"}, {self.PRODUCT: "NVIDAI-A10G"}, {self.TYPE: "g5-xlarge"}):
            self.grade("warning:unknown-label-value", pod(GPU, selector))
        self.grade("warning:unpublished-attribute", claim("device.attributes['gpu.nvidia.com'].productName == 'L4'"))
        self.grade("error:unknown-label-value", pod(GPU, {GKE + "accelerator": "nvidia-telsa-t4"}))
        tpu = {"google.com/tpu": 4}
        self.grade("error:unknown-label-value", pod(tpu, {GKE + "tpu-accelerator": "tpu-v5-lite-podslce"}))
        for name in ("tpu-v6p-slice", "tpu-v8e-slice", "tpu-v4-lite-device", "tpu7x"):
            self.grade("", pod(tpu, {GKE + "tpu-accelerator": name}))

    def test_profiles(self):
        for profile in ("1g.12gb+gfx", "1g.12gb-me", "2g.24gb-me", "4g.48gb+gfx", "3g.95gb"):
            self.grade("", pod({"nvidia.com/mig-" + profile.replace("+", "."): 1}))
        for profile in ("1g.9gb", "5g.50gb", "10g.1gb"):
            expected = "error:unknown-mig-profile"
            self.grade(expected, pod({"nvidia.com/mig-" + profile: 1}))
            layout = "version: v1\nmig-configs: {a: [{devices: all, mig-enabled: true, mig-devices: {%s: 1}}]}"
            self.grade(expected, config_map(layout % profile))
            self.grade("error:unpublished-attribute",
                       claim(f"device.attributes['gpu.nvidia.com'].profile == '{profile}'", "mig.nvidia.com"))
        h200 = {self.PRODUCT: "NVIDIA-H200"}
        self.grade("warning:profile-not-on-model", pod({"nvidia.com/mig-7g.140gb": 1}, h200))
        self.grade("error:profile-not-on-model", pod({"nvidia.com/mig-7g.80gb": 1}, h200))
        self.grade("error:profile-not-on-model", pod({"nvidia.com/mig-1g.9gb": 1}, h200))

    def test_topologies(self):
        for topology, severity in (("2x8", "error"), ("3x3", "error"), ("2x2x1", "error"), ("2*2", "")):
            selector = {GKE + "tpu-accelerator": "tpu-v6e-slice", GKE + "tpu-topology": topology}
            self.grade(f"{severity}:profile-not-on-model" if severity else "error:invalid-selector",
                       pod({"google.com/tpu": 4}, selector))

    def test_a_doubtful_term_may_match(self):
        terms = [[(self.PRODUCT, "In", [product])] for product in ("Tesla-T4", "NVIDIA-H200")]
        self.grade("warning:profile-not-on-model", pod({"nvidia.com/mig-7g.140gb": 1}, affinity=affinity(*terms)))


class OtherVendors(Graded):
    def test_real_keys_get_the_checks_of_an_amount(self):
        for key in ("huawei.com/Ascend910B4-1", "huawei.com/Ascend310P-memory", "huawei.com/Ascend910",
                    "amd.com/gpumem", "amd.com/gpucores", "metax-tech.com/vcore", "mthreads.com/vgpu",
                    "iluvatar.ai/MR-V100.vMem", "iluvatar.ai/vcuda-core", "hygon.com/dcunum", "kunlunxin.com/xpu",
                    "gpu.intel.com/millicores", "gpu.intel.com/memory.max", "gpu.intel.com/tiles",
                    "gpu.intel.com/i915_monitoring", "gpu.intel.com/xe_monitoring", "gpu.intel.com/monitoring"):
            self.grade("", pod({key: 1}))
            self.grade("error:fractional-device-count", pod({key: 0.5}))
            unequal = {"resources": {"limits": {key: 2}, "requests": {key: 1}}}
            self.grade("error:request-unequal-to-limit", pod(container=unequal))

    def test_near_misses(self):
        for key, meant in (("gpu.intel.com/xee", "gpu.intel.com/xe"), ("gpu.intel.com/i951", "gpu.intel.com/i915"),
                           ("gpu.intel.com/1915", "gpu.intel.com/i915"), ("intel.com/xe", "gpu.intel.com/xe"),
                           ("gpu.intel.com/milicores", "gpu.intel.com/millicores"),
                           ("amd.com/gpumemory", "amd.com/gpumem"), ("amd.com/gpucore", "amd.com/gpucores"),
                           ("huawei.com/ascend910b3", "huawei.com/Ascend910B3"),
                           ("huawei.com/Ascend910A-memroy", "huawei.com/Ascend910A-memory"),
                           ("mthread.com/vgpu", "mthreads.com/vgpu")):
            self.grade("error:unknown-resource-key", pod({key: 1}), says=f"did you mean {meant}?")

    def test_neighbours_of_real_keys_are_left_alone(self):
        for key in ("huawei.com/Ascend910B", "huawei.com/Ascend310", "huawei.com/Ascend910B4-2", "huawei.com/npu",
                    "huawei.com/ascend-310", "mthreads.com/gpu", "mthreads.com/sgpu", "metax-tech.com/vfio-gpu",
                    "iluvatar.com/gpu", "iluvatar.ai/BI-V200-vgpu", "cambricon.com/mlu", "enflame.com/vgcu",
                    "hygon.com/dcu", "gpu.intel.com/xe2", "npu.intel.com/accel", "qat.intel.com/cy"):
            self.grade("", pod({key: 1}))

    def test_device_classes(self):
        for name in ("gpus.intel.com", "gpu.intel.co", "gpu-intel.com", "gpu.itnel.com"):
            self.grade("warning:unpublished-attribute", claim("true", name), says="did you mean gpu.intel.com?")
        self.grade("warning:unpublished-attribute", claim("true", "gpus.nvidia.com"))
        for name in ("gpu.intel.com", "gaudi.intel.com", "qat.intel.com", "npu.intel.com", "vgpu.nvidia.com"):
            self.grade("", claim("true", name))


class NvidiasDraDriver(Graded):
    def test_attributes_behind_a_feature_gate(self):
        for name in ("gpuModuleID", "partition1", "partition8"):
            self.grade("", claim(f"device.attributes['gpu.nvidia.com'].{name} == 1"))
        self.grade("error:unpublished-attribute", claim("device.attributes['gpu.nvidia.com'].gpuModuleId == 1"))
        self.grade("warning:unpublished-attribute", claim("device.attributes['gpu.nvidia.com'].partitionX == 1"))

    def test_sound_parameters(self):
        mps = {"defaultActiveThreadPercentage": 50, "defaultPinnedDeviceMemoryLimit": "1Gi", "multiUser": True,
               "defaultPerDevicePinnedMemoryLimit": {"0": "1Gi"}}
        for parameters in ({}, {"sharing": None}, {"sharing": {"strategy": "MPS", "mpsConfig": mps}},
                           {"kind": "MigDeviceConfig", "sharing": {"strategy": "MPS", "mpsConfig": mps}},
                           {"kind": "VfioDeviceConfig", "iommu": {"backendPolicy": "LegacyOnly"}}):
            self.grade("", driver_config(parameters))
        self.grade("", driver_config({"apiVersion": "a/v1", "sharng": {}}, "gpu.example.com"))
        self.grade("note:unexpanded-placeholder", driver_config({"apiVersion": "${VERSION}"}))

    def test_parameters_are_decoded_strictly(self):
        slicing = {"strategy": "TimeSlicing", "timeSlicingConfig": {"interval": "Long"}}
        for parameters in ({"apiVersion": "gpu.nvidia.com/v1alpha1"}, {"apiVersion": "resource.nvidia.com/v1alpha1"},
                           {"apiVersion": None}, {"kind": None}, {"sharng": slicing}, {"Sharing": slicing},
                           {"sharing": "MPS"}, {"strategy": "MPS"}, {"sharing": {"strategy": "MPS", "mps": {}}},
                           {"sharing": slicing | {"timeSlicingConfig": {"intervall": "Long"}}},
                           {"sharing": {"strategy": "MPS", "mpsConfig": {"defaultActiveThreadPercent": 5}}},
                           {"kind": "MigDeviceConfig", "sharing": slicing},
                           {"kind": "VfioDeviceConfig", "iommu": {"enableApiDevice": True}}):
            self.grade("error:invalid-driver-config", driver_config(parameters))
        channel = {"kind": "ComputeDomainChannelConfig", "domainId": "a"}
        self.grade("error:invalid-driver-config", driver_config(channel, "compute-domain.nvidia.com"))
        config = driver_config({"sharng": slicing})["spec"]["devices"]["config"]
        self.grade("error:invalid-driver-config", kind("resource.k8s.io/v1", "DeviceClass", {"config": config}))

    def test_a_newer_driver_may_know_more(self):
        for parameters in ({"apiVersion": "resource.nvidia.com/v1"}, {"powerLimit": 300}):
            self.grade("warning:invalid-driver-config", driver_config(parameters))
