"""A frozen model's linear layers in 8-bit integers, on an x86 CPU.

The operators are oneDNN's, on plain integer tensors, as PyTorch's compiler calls them.
`torch.ao.quantization` and its quantised tensors are deprecated, and are not used.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.weak import WeakTensorKeyDictionary

from rnng.errors import RnngError
from rnng.messages import option

_LARGEST_INPUT = 255
_LARGEST_WEIGHT = 63  # a CPU with no VNNI adds pairs of products in 16 bits, which more overflows
_UNITS_TO_AN_OUTLIER = 32
_TINY = 1e-20  # the step of a row that has only one value

_rounded = WeakTensorKeyDictionary()  # for each weight, for as long as its model lives


def check_int8(device: torch.device) -> None:
    if device.type != "cpu":
        raise RnngError(
            f"{option('precision', 'int8')} is for a CPU. "
            f"Use {option('precision', 'bfloat16')}, or {option('device', 'cpu')}."
        )
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if not (is_x86 and torch.backends.mkldnn.is_available()):
        raise RnngError(
            f"{option('precision', 'int8')} needs an x86 CPU with AVX2. Drop {option('precision')}."
        )


def int8_product(rows: Tensor, matrix: Tensor, weight: nn.Parameter) -> Tensor:
    """The largest units stay in float32, as beside them the others would be rounded to nothing."""
    if weight not in _rounded:
        _rounded[weight] = _Rounded(matrix)
    rounded = _rounded[weight]
    outliers = rows.abs().amax(0).topk(len(matrix) // _UNITS_TO_AN_OUTLIER).indices
    return rounded(rows.index_fill(1, outliers, 0)).addmm_(rows[:, outliers], matrix[outliers])


class _Rounded:
    """A matrix with a step for each column. Calling it on `rows` gives about `rows @ matrix`."""

    def __init__(self, matrix: Tensor) -> None:
        self._steps = (matrix.abs().amax(0) / _LARGEST_WEIGHT).clamp(min=_TINY)
        self._zeros = torch.zeros_like(self._steps, dtype=torch.long)
        whole = (matrix / self._steps).round_()
        self._sums = whole.sum(0) * self._steps
        self._packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8).T.contiguous(), None)

    def __call__(self, rows: Tensor) -> Tensor:
        """Each row is `least + step * integers`, by its own range. It overwrites the rows."""
        least = rows.amin(1, keepdim=True)
        step = ((rows.amax(1, keepdim=True) - least) / _LARGEST_INPUT).clamp(min=_TINY)
        whole = rows.sub_(least).div_(step).round_().to(torch.uint8)
        weights = self._packed, self._steps, self._zeros
        unscaled_output: Any = None, 1.0, 0, torch.float32, "none", [], ""
        product = torch.ops.onednn.qlinear_pointwise(whole, 1.0, 0, *weights, *unscaled_output)
        return product.mul_(step).addcmul_(least, self._sums)
