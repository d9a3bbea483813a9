"""Crossing between the host's index arrays and the device's tensors."""

from collections.abc import Sequence

import torch
from torch import Tensor

from rnng.arrays import Floats, Ints


def as_index(rows: Ints | Sequence[int], like: Tensor) -> Tensor:
    return torch.as_tensor(rows, dtype=torch.int64, device=like.device)


def take(table: Tensor, rows: Ints | Sequence[int]) -> Tensor:
    """`table[rows]`, by the call that is quickest in both directions."""
    return table.index_select(0, as_index(rows, table))


def to_host(values: Tensor) -> Floats:
    return values.detach().cpu().double().numpy()
