"""The large matrix products of training, in full or in mixed precision.

Mixed precision rounds only the operands and results of these products to bfloat16. Weights,
states and sums stay in single precision, so no loss scaling is needed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor

_mixed = ContextVar("mixed", default=False)


@contextmanager
def mixed_precision(enabled: bool) -> Iterator[None]:
    token = _mixed.set(enabled)
    try:
        yield
    finally:
        _mixed.reset(token)


def operand(weight: Tensor) -> Tensor:
    """A weight in the precision of its products: convert it once, and use it at every level."""
    return weight.bfloat16() if _mixed.get() else weight


def product(rows: Tensor, weight: Tensor) -> Tensor:
    """`rows @ weight`, in the weight's precision, as the type of `rows`."""
    if weight.dtype == rows.dtype:
        return rows @ weight
    return (_rounded(rows, weight.dtype) @ weight)[: len(rows)].to(rows.dtype)


def outer_sum(left: Tensor, right: Tensor, dtype: torch.dtype) -> Tensor:
    """`left.T @ right`, the form of every weight's gradient, in the precision `dtype`."""
    if dtype == left.dtype:
        return left.T @ right
    return (_rounded(left, dtype).T @ _rounded(right, dtype)).to(left.dtype)


def _rounded(rows: Tensor, dtype: torch.dtype) -> Tensor:
    """Convert, and pad with zeros to one of few heights: a CPU compiles a kernel for each shape."""
    step = 1 << max(len(rows).bit_length() - 4, 1)
    padded = rows.new_empty(-(-len(rows) // step) * step, rows.shape[1], dtype=dtype)
    padded[: len(rows)] = rows
    padded[len(rows) :] = 0
    return padded
