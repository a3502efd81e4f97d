"""Each family of rules beyond its examples, and what must stay quiet."""
import json
import unittest

from test_rules import findings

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
