"""What --template moves binds to the right node, and changes only in its GPU part."""

import copy
import shlex
from pathlib import Path

from cluster_case import ClusterCase, node, nodes_of, render
from control_plane import DRA, Object, gpuspec

INPUTS = Path(__file__).parents[1] / "golden" / "data" / "moves"
JOB = """
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  labels: &labels {app: train, debug: "on"}
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {<<: *labels, scale: "1e3"}
    spec:
      restartPolicy: Never
      nodeSelector:
        team: red
        nvidia.com/gpu.product: NVIDIA-A100-SXM4-40GB
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: rack, operator: In, values: ["1"]}]
              - matchExpressions: [{key: rack, operator: In, values: ["2"]}]
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
        - {key: team, value: red}
      initContainers:
        - {name: proxy, image: example.com/proxy:1, restartPolicy: Always}
      containers:
        - name: logs
          image: example.com/logs:1
          resources: {limits: {cpu: 100m}}
        - name: trainer
          image: example.com/train:1
          command:
            - sh
            - -c
            - |
              python train.py \\
                --epochs 3
          volumeMounts: [{name: scripts, mountPath: /scripts}]
          resources:
            limits: {cpu: 2, memory: 8Gi, nvidia.com/gpu: 2}
      volumes:
        - name: scripts
          configMap: {name: scripts, defaultMode: 0755}
"""
HARDWARE = {
    "a100": {"nvidia.com/gpu.product": "NVIDIA-A100-SXM4-40GB"},
    "h100": {"nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3"},
    "gke": {"cloud.google.com/gke-accelerator": "nvidia-tesla-a100"},
    "gke-cut": {"cloud.google.com/gke-accelerator": "nvidia-tesla-a100",
                "cloud.google.com/gke-gpu-partition-size": "1g.5gb"},
}
OWNERS = {"own": {"team": "red", "rack": "2"}, "other-team": {"team": "blue", "rack": "1"},
          "other-rack": {"team": "red", "rack": "3"}}


def fleet() -> list[Object]:
    """Every kind of node, with room for one pod, for the Job's owner and for others."""
    items = []
    for owner, labels in OWNERS.items():
        items += [node(f"{kind}-{owner}", {**own, **labels}, {"nvidia.com/gpu": "2"},
                       "nvidia.com/gpu=present", "team=red") for kind, own in HARDWARE.items()]
        items += render(f"--allocator dra --kind resource-slice --gpu A100:2 --name dra-{owner}")
        items.append(node(f"dra-{owner}-0", labels, {}, "nvidia.com/gpu=present", "team=red"))
    return list({item["metadata"]["name"]: item for item in items}.values())


def without_gpu_part(job: Object) -> Object:
    """The server's copy, less what is about the GPU and what the server generates."""
    spec = copy.deepcopy(job["spec"])
    del spec["selector"]
    for key in ("controller-uid", "batch.kubernetes.io/controller-uid"):
        del spec["template"]["metadata"]["labels"][key]
    pod = spec["template"]["spec"]
    pod.pop("resourceClaims", None)
    for key in ("nvidia.com/gpu.product", "cloud.google.com/gke-accelerator"):
        pod["nodeSelector"].pop(key, None)
    for term in pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"][
            "nodeSelectorTerms"]:
        term["matchExpressions"] = [each for each in term["matchExpressions"] if "gpu" not in each["key"]]
    resources = pod["containers"][1]["resources"]
    resources.pop("claims", None)
    resources["limits"].pop("nvidia.com/gpu", None)
    if resources.get("requests") == {"nvidia.com/gpu": "2"}:
        del resources["requests"]
    return {"labels": job["metadata"]["labels"], "spec": spec}


class Moves(ClusterCase):
    def run_job(self, manifests: str, node_name: str) -> Object:
        """One pod gets that node, and a second finds no other."""
        self.plane.reset()
        self.add_hardware(fleet())
        self.plane.apply(manifests)
        self.assertEqual(nodes_of(self.expect("job-name=train", bound=1)), [node_name])
        [job] = self.plane.get_all("batch/v1", "Job")
        self.place([{"apiVersion": "v1", "kind": "Pod", "metadata": {},
                     "spec": job["spec"]["template"]["spec"]}], bound=0, pending=1)
        return without_gpu_part(job)

    def test_moves(self):
        original = self.run_job(JOB, "a100-own")
        for steps, node_name in ((["--platform gke"], "gke-own"), (["--allocator dra"], "dra-own-0"),
                                 (["--gpu H100"], "h100-own"),
                                 (["--allocator dra", "--allocator device-plugin"], "a100-own")):
            with self.subTest(" then ".join(steps)):
                moved = JOB
                for flags in steps:
                    moved = gpuspec("render", "--template", "-", *shlex.split(flags), stdin=moved).stdout
                self.assertEqual(self.run_job(moved, node_name), original)


def moved(name: str, flags: str) -> list[Object]:
    return render(f"--template - {flags}", (INPUTS / f"{name}.yaml").read_text())


class Meanings(ClusterCase):
    def test_each_term_keeps_its_model(self):
        for flags in ("--platform gke", "--platform eks", "--allocator dra", "--allocator dra --platform gke"):
            with self.subTest(flags):
                self.plane.reset()
                for model, product in (("T4", "Tesla-T4"), ("L4", "NVIDIA-L4")):
                    # The manifest relies on GPU Feature Discovery, which a pool for DRA does not assume.
                    pool = flags + (f" --label nvidia.com/gpu.product={product}" if "platform" not in flags else "")
                    for zone in "ab":
                        self.add_pool(f"{pool} --gpu {model} --name {model.lower()}{zone} --label zone={zone}")
                pods = self.place(moved("paired-terms", flags), bound=2, pending=1)
                self.assertEqual(nodes_of(pods), ["l4b-0", "t4a-0"])

    def test_a_board_stays_that_board(self):
        for flags in ("--shm 8Gi", "--allocator dra"):
            with self.subTest(flags):
                self.plane.reset()
                for board in ("SXM", "PCIe"):
                    self.add_pool(f"--gpu H100-{board}:8 --name {board.lower()} {flags if 'dra' in flags else ''}")
                items = moved("exact-board", f"{flags} --toleration nvidia.com/gpu")
                self.assertEqual(nodes_of(self.place(items, bound=1, pending=1)), ["sxm-0"])

    def test_the_nic_stays_beside_its_gpu(self):
        def device_slice(driver: str, host: str, root: str, **attributes: str) -> Object:
            facts = {key: {"string": value}
                     for key, value in (attributes | {"resource.kubernetes.io/pcieRoot": root}).items()}
            return {"apiVersion": DRA, "kind": "ResourceSlice", "metadata": {"name": f"{host}-{driver}"},
                    "spec": {"driver": driver, "nodeName": host, "pool": {"name": host, "resourceSliceCount": 1},
                             "devices": [{"name": driver[:3], "attributes": facts}]}}

        items = [{"apiVersion": DRA, "kind": "DeviceClass", "metadata": {"name": name},
                  "spec": {"selectors": [{"cel": {"expression": f"device.driver == '{name}'"}}]}}
                 for name in ("gpu.nvidia.com", "dranet")]
        for host, product, nic_root in (("near", "NVIDIA H100 PCIe", "a"), ("far", "NVIDIA H100 PCIe", "b"),
                                        ("other", "Tesla T4", "a")):
            items += [device_slice("gpu.nvidia.com", host, "a", productName=product),
                      device_slice("dranet", host, nic_root), node(host, {}, {})]
        self.add_hardware(items)
        pods = self.place(moved("claim-nic", "--gpu H100"), bound=1, pending=1)
        [bound] = [each for each in pods if "nodeName" in each["spec"]]
        self.assertEqual((nodes_of(pods), self.devices_of(bound)), (["near"], ["dra", "gpu"]))

    def test_the_server_takes_a_move_over_the_original(self):
        """A claim template's spec cannot change, so each new one needs a new name."""
        for name, flags in (("claim-nic", "--gpu H100:3 --gpu-memory 4Gi --distinct"), ("claim-nic", "--quantity 2"),
                            ("claim-extras", "--gpu A100 --partition 1g.5gb"), ("efa", "--gpu A100"),
                            ("placeholder", "--gpu H100:8 --device vpc.amazonaws.com/efa=32"),
                            ("hami-deny-list", "--gpu-memory 4Gi")):
            with self.subTest(f"{name} {flags}"):
                self.plane.reset()
                items = moved(name, flags)
                for item in moved(name, "")[:-1]:
                    self.plane.create(item)
                for item in items:
                    self.plane.create(item)
                self.assertEqual(self.names_of(items[-1]), [items[-1]["metadata"]["name"]])
