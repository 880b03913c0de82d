"""Device selection, mixed precision and the torchrun process group."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed


@dataclass(frozen=True)
class DistributedContext:
    """The device and rank of this process. Without torchrun, `world_size` is 1."""

    device: torch.device
    rank: int = 0
    world_size: int = 1

    @property
    def is_main_process(self) -> bool:
        """Only the main process validates and writes files."""
        return self.rank == 0

    def broadcast_from_main(self, value: float) -> float:
        """Return the `value` that the main process passed. Every process must call this."""
        if self.world_size == 1:
            return value
        tensor = torch.tensor(value, device=self.device)
        distributed.broadcast(tensor, 0)
        return tensor.item()


@contextmanager
def init_distributed() -> Iterator[DistributedContext]:
    """Select a GPU if there is one and, under torchrun, join the process group."""
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
        torch.backends.cuda.enable_cudnn_sdp(False)  # it builds a plan for every batch shape
    if not distributed.is_torchelastic_launched():
        yield DistributedContext(device)
        return
    distributed.init_process_group()
    try:
        yield DistributedContext(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


def create_autocast(device: torch.device) -> torch.autocast:
    """Return a bfloat16 autocast context, disabled if `device` would emulate bfloat16 slowly."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=is_native)
