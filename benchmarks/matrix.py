"""The machine's peak rate of matrix products, which bounds training."""

import torch
from workload import Figures, Setup, timed


def peak_gflops(setup: Setup) -> float:
    """The best of several large products in single precision."""
    rates = []
    for size in setup.choose((1024, 2048, 3072), (256,)):
        left, right, result = torch.randn(3, size, size)
        seconds = min(timed(torch.mm, left, right, out=result) for _ in range(5))
        rates.append(2 * size**3 / seconds / 1e9)
    return max(rates)


def measure(setup: Setup) -> Figures:
    return {"threads": torch.get_num_threads(), "peak_gflops": peak_gflops(setup)}
