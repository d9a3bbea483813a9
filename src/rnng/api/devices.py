"""Where the arithmetic runs."""

import torch

from rnng.errors import RnngError


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA if there is one, and else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, number = name.partition(":")
    counts = {"cpu": lambda: 1, "cuda": torch.cuda.device_count, "mps": torch.mps.device_count}
    if kind not in counts or not (number or "0").isdecimal():
        raise RnngError(f"Unknown device {name!r}. Choose auto, cpu, cuda, cuda:N or mps.")
    if int(number or 0) >= counts[kind]():
        raise RnngError(f"PyTorch finds no device {name} here. Use --device cpu.")
    return torch.device(name)
