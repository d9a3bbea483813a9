"""Where the arithmetic runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from rnng.errors import Killed, RnngError, is_out_of_memory
from rnng.io.files import is_count
from rnng.messages import option

_OLDEST_FOR_MPS = "2.10"  # it brought `embedding_bag` there, as 2.8 did `index_copy`


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA if there is one, and else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and "LOCAL_RANK" in os.environ:  # under torchrun, a GPU for each process
        name += f":{os.environ['LOCAL_RANK']}"
    kind, _, number = name.partition(":")
    counts = {"cpu": lambda: 1, "cuda": torch.cuda.device_count, "mps": torch.mps.device_count}
    if kind not in counts or not is_count(number or "0"):
        raise RnngError(f"Unknown device {name!r}. Choose auto, cpu, cuda, cuda:N or mps.")
    if int(number or 0) >= counts[kind]():
        raise RnngError(f"PyTorch finds no device {name} here. Use {option('device', 'cpu')}.")
    if kind == "mps" and torch.__version__ < _OLDEST_FOR_MPS:  # PyTorch compares it as a version
        raise RnngError(
            f"{option('device', 'mps')} needs PyTorch {_OLDEST_FOR_MPS} or later, "
            f"and this is {torch.__version__}. Upgrade torch, or use {option('device', 'cpu')}."
        )
    if kind == "cuda" and number:
        torch.cuda.set_device(name)
    return torch.device(name)


@contextmanager
def enough_memory(remedy: str) -> Iterator[None]:
    """Turn running out of memory, on any device, into an error that names what to lower."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        raise Killed(f"Out of memory. {remedy}") from None
