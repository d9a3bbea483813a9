"""The machine's peak rate of matrix products, which bounds training."""

import torch
from workload import Figures, Setup, timed

from rnng.engine.products import Operand, can_pack


def precisions() -> list[str]:
    """Those that this processor has. Without it, bfloat16 is only slower."""
    return ["float32", "bfloat16"] if can_pack(torch.bfloat16) else ["float32"]


def peak_gflops(setup: Setup) -> float:
    """The best of several large products in single precision, by either back end."""
    rates = []
    for size in setup.choose((1024, 2048), (256,)):
        left, right = torch.randn(2, size, size)
        products = [Operand(right, right.dtype, pack) for pack in (False, True)]
        seconds = min(timed(product, left) for product in products * 4)
        rates.append(2 * size**3 / seconds / 1e9)
    return max(rates)


def measure(setup: Setup) -> Figures:
    return {"threads": torch.get_num_threads(), "peak_gflops": peak_gflops(setup)}
