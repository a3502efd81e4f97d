"""The training script of the launch suite: every rank adds its number, and prints the sum that it gets."""
import torch
import torch.distributed as dist

dist.init_process_group("gloo")
total = torch.tensor([dist.get_rank() + 1])
dist.all_reduce(total)
# One write, so that the lines of a pod's processes do not mix.
print(f"rank {dist.get_rank()} of {dist.get_world_size()}: sum {total.item()}\n", end="", flush=True)
dist.destroy_process_group()
