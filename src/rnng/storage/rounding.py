"""Weights in fewer bits, for a model that is handed round. They are used in full precision."""

from collections.abc import Mapping

import torch
from torch import Tensor

_STEPS = ".steps"  # ends the name of the tensor that has a step for each row of an 8-bit table
_SMALLEST_TABLE = 1 << 16  # entries; smaller ones are little of a model
_LARGEST = 127


def rounded(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Each row of a large table becomes 8-bit multiples of its own step, and the rest 16-bit."""
    stored = {}
    for name, tensor in tensors.items():
        if not tensor.is_floating_point():
            stored[name] = tensor
        elif tensor.ndim == 2 and tensor.numel() >= _SMALLEST_TABLE:
            steps = tensor.abs().amax(1, keepdim=True) / _LARGEST
            stored[name] = (tensor / steps).nan_to_num().round().to(torch.int8)
            stored[name + _STEPS] = steps
        else:
            stored[name] = tensor.half()
    return stored


def restored(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor * stored[name + _STEPS] if name + _STEPS in stored else tensor
        for name, tensor in stored.items()
        if not name.endswith(_STEPS)
    }
