"""Which DRA devices the real scheduler gives to rendered claims."""

from cluster_case import ClusterCase, nodes_of, render
from control_plane import Object, gpuspec

DRA = "--allocator dra"
SHARE = f"{DRA} --sharing time-slicing"

TWO_CARDS = """
apiVersion: gpuspec/v1
pools:
  - name: lab
    driver: accel.example.com
    sharedCapacity:
      - {name: card-0, items: {memory: 40Gi, engines: 4}}
      - {name: card-1, items: {memory: 40Gi, engines: 4}}
    sharedAttributes:
      - {name: common, items: {model: x100, tier: standard}}
    publishes:
      - {name: half-0, includes: [common], consumes: {card-0: {memory: 20Gi, engines: 2}}}
      - {name: half-1, includes: [common], consumes: {card-1: {memory: 20Gi, engines: 2}}}
      - name: both
        includes: [common]
        attributes: {tier: large}
        consumes: {card-0: {memory: 40Gi, engines: 4}, card-1: {memory: 40Gi, engines: 4}}
"""


def devices_field(items: list[Object]) -> Object:
    return items[0]["spec"]["spec"]["devices"]


def tier(name: str) -> list[Object]:
    items = render(f"{DRA} --key accel.example.com --name {name} --image example.com/app:1")
    devices_field(items)["requests"][0]["exactly"]["selectors"] = [
        {"cel": {"expression": f"device.attributes['accel.example.com'].tier == '{name}'"}}]
    return items


class Selection(ClusterCase):
    def test_a_claim_gets_its_model_whole_and_unshared(self):
        pools = {"a10": "A10", "a10g": "A10G", "a100": "A100", "a100-80": "A100-80GB",
                 "cut": "A100 --partition 7g.40gb", "shared": "A100 --max-clients 2"}
        items = [item for name, gpu in pools.items() for kind in ("resource-slice", "node")
                 for item in render(f"{DRA} --kind {kind} --name {name} --gpu {gpu}")]
        self.add_hardware(list({item["metadata"]["name"]: item for item in items}.values()))
        for name in ("a10", "a100", "cut"):
            pods = self.place(render(f"{DRA} --gpu {pools[name]}"), bound=1, pending=1)
            self.assertEqual(nodes_of(pods), [f"{name}-0"])


class Distinct(ClusterCase):
    def devices(self, items: list[Object]) -> list[str]:
        return self.devices_of(self.place(items, bound=1)[0])

    def test_two_shares_are_one_gpu_without_it(self):
        self.add_pool(f"{DRA} --gpu T4:2 --max-clients 4")
        self.assertEqual(self.devices(render(f"{SHARE} --gpu T4:2")), ["gpu-0", "gpu-0"])

    def test_it_waits_when_only_one_gpu_has_a_share_left(self):
        self.add_pool(f"{DRA} --gpu T4:2 --max-clients 4,2")
        pair = render(f"{SHARE} --gpu T4:2 --distinct")
        for _ in range(2):
            self.assertEqual(self.devices(pair), ["gpu-0", "gpu-1"])
        self.place(pair, bound=0, pending=1)
        self.assertEqual(self.devices(render(f"{SHARE} --gpu T4")), ["gpu-0"])

    def test_three_and_more(self):
        self.add_pool(f"{DRA} --gpu T4:4 --max-clients 4")
        self.assertEqual(self.devices(render(f"{SHARE} --gpu T4:3 --distinct")), ["gpu-0", "gpu-1", "gpu-2"])
        self.assertEqual(self.devices(render(f"{SHARE} --gpu T4:4 --distinct")),
                         ["gpu-0", "gpu-1", "gpu-2", "gpu-3"])

    def test_three_wait_on_two_gpus(self):
        self.add_pool(f"{DRA} --gpu T4:2 --max-clients 4")
        self.place(render(f"{SHARE} --gpu T4:3 --distinct"), bound=0, pending=1)

    def test_two_shares_of_a_nodes_only_gpu(self):
        """One request with a count of 2 would crash scheduler 1.34.3."""
        self.add_pool(f"{DRA} --gpu T4 --max-clients 4")
        self.assertEqual(self.devices(render(f"{SHARE} --gpu T4:2")), ["gpu-0", "gpu-0"])

    # These two show faults of the scheduler. When one fails, gpuspec's answer to that fault can go.

    def test_one_request_for_three_would_repeat_a_gpu(self):
        self.add_pool(f"{DRA} --gpu T4:4 --max-clients 4")
        counted = render(f"{SHARE} --gpu T4:2 --distinct")
        devices_field(counted)["requests"][0]["exactly"]["count"] = 3
        self.assertEqual(self.devices(counted), ["gpu-0", "gpu-0", "gpu-1"])

    def test_partitions_still_share_a_card_and_render_warns(self):
        self.add_pool(f"{DRA} --gpu A100:2 --partition 3g.20gb")
        flags = f"{DRA} --gpu A100:2 --partition 3g.20gb --distinct"
        self.assertEqual([name.split("-mig-")[0] for name in self.devices(render(flags))], ["gpu-0", "gpu-0"])
        self.assertIn("several partitions from one GPU", gpuspec("render", *flags.split()).stderr)


class SharedCounters(ClusterCase):
    def test_a_3g_leaves_room_for_a_4g_and_both_block_the_whole_gpu(self):
        self.add_pool(f"{DRA} --gpu H100 --dynamic-mig")
        for profile in ("3g.40gb", "4g.40gb"):
            self.place(render(f"{DRA} --gpu H100 --partition {profile}"), bound=1)
        self.place(render(f"{DRA} --gpu H100"), bound=0, pending=1)

    def test_the_whole_gpu_blocks_its_partitions(self):
        self.add_pool(f"{DRA} --gpu H100 --dynamic-mig")
        self.place(render(f"{DRA} --gpu H100"), bound=1)
        self.place(render(f"{DRA} --gpu H100 --partition 1g.10gb"), bound=0, pending=1)

    def test_eight_b200s(self):
        self.add_pool(f"{DRA} --gpu B200:8 --dynamic-mig")
        self.place(render(f"{DRA} --gpu B200:7"), bound=1)
        for _ in range(2):
            self.place(render(f"{DRA} --gpu B200 --partition 3g.90gb"), bound=1)
        self.place(render(f"{DRA} --gpu B200 --partition 1g.23gb"), bound=0, pending=1)

    def test_a_device_of_two_groups_blocks_the_devices_of_both(self):
        self.add_pool(f"{DRA} -f -", stdin=TWO_CARDS)
        self.assertEqual(self.devices_of(self.place(tier("large"), bound=1)[0]), ["both"])
        self.place(tier("standard"), bound=0, pending=1)

    def test_the_devices_of_each_group_block_the_device_of_both(self):
        self.add_pool(f"{DRA} -f -", stdin=TWO_CARDS)
        self.place(tier("standard"), bound=2)
        self.place(tier("large"), bound=0, pending=1)
