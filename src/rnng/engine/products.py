"""The large matrix products, in full or in mixed precision.

Mixed precision rounds only the operands and results of these products to bfloat16. Weights,
states and sums stay in single precision, so no loss scaling is needed.
"""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from rnng.choices import Precision

_SMALLEST_PACKED = 1 << 16  # entries; below this, packing does not repay its kernels
_FEWEST_ROWS = 64  # likewise, for a matrix that is not packed


class Operand:
    """A matrix made ready for many products. Calling it on `rows` gives `rows @ matrix`.

    On a CPU it can be packed once into oneDNN's layout, which a plain product does at each call.
    """

    def __init__(self, matrix: Tensor, dtype: torch.dtype, pack: bool = False) -> None:
        self.matrix, self.dtype = matrix.detach().to(dtype), dtype
        self._packed = None
        if pack and matrix.is_cpu and matrix.numel() >= _SMALLEST_PACKED and can_pack(dtype):
            self._packed = torch.ops.mkldnn._reorder_linear_weight(self.matrix.T.contiguous(), 64)

    @cached_property
    def transposed(self) -> "Operand":
        return Operand(self.matrix.T.contiguous(), self.dtype, self._packed is not None)

    def __call__(self, rows: Tensor) -> Tensor:
        count = rows.shape[0]
        if not count or (self._packed is None and self.dtype == rows.dtype):
            return rows @ self.matrix.to(rows.dtype)
        padded = _padded(rows, self.dtype)
        if self._packed is None:
            result = padded @ self.matrix
        else:
            linear = torch.ops.mkldnn._linear_pointwise.default
            result = linear(padded, self._packed, None, "none", [], "")
        return (result if padded.shape[0] == count else result[:count]).to(rows.dtype)

    def affine(self, rows: Tensor, offset: Tensor, out: Tensor | None = None) -> Tensor:
        """`rows @ matrix + offset`, written to `out`, which may be the offset."""
        if self._packed is None and self.dtype == rows.dtype:
            return torch.addmm(offset, rows, self.matrix, out=out)
        product = self(rows)
        return torch.add(product, offset, out=product if out is None else out)

    def gradient(self, rows: Tensor, d_result: Tensor) -> Tensor:
        """The matrix's gradient, `rows.T @ d_result`."""
        if self.dtype == rows.dtype:
            return rows.T @ d_result
        return (_padded(rows, self.dtype).T @ _padded(d_result, self.dtype)).to(rows.dtype)


def product(rows: Tensor, matrix: Tensor) -> Tensor:
    """`rows @ matrix` with no gradient, for a matrix that is too large to keep a packed copy of."""
    is_large = len(rows) >= _FEWEST_ROWS and matrix.numel() >= _SMALLEST_PACKED
    suits = matrix.is_cpu and can_pack(matrix.dtype) and not _has_tuned_blas()
    if is_large and suits and not torch.is_autocast_enabled("cpu"):  # which oneDNN's does not obey
        return torch.ops.mkldnn._linear_pointwise.default(rows, matrix.T, None, "none", [], "")
    return rows @ matrix


def can_pack(dtype: torch.dtype) -> bool:
    return torch.backends.mkldnn.is_available() and (
        dtype == torch.float32
        or (dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )


@cache
def _has_tuned_blas() -> bool:
    """MKL, which does the plain products, is at least as quick as oneDNN on Intel's processors."""
    listing = Path("/proc/cpuinfo")
    processor = listing.read_bytes() if listing.exists() else platform.processor().encode()
    return torch.backends.mkl.is_available() and b"GenuineIntel" in processor


def _padded(rows: Tensor, dtype: torch.dtype) -> Tensor:
    """Convert, and pad with zeros to one of few heights: oneDNN compiles a kernel for each."""
    count, width = rows.shape
    step = 1 << max(count.bit_length() - 4, 2) if count > 8 else 1
    if count % step == 0:
        return rows.to(dtype)
    padded = rows.new_empty(count + -count % step, width, dtype=dtype)
    padded[:count] = rows
    padded[count:].zero_()
    return padded


_block: ContextVar[tuple[Precision, dict[Any, tuple[Tensor, Operand]]]] = ContextVar("block")


@contextmanager
def fixed_weights(precision: Precision) -> Iterator[None]:
    """A block in which no weight changes, so that each is converted and packed only once."""
    token = _block.set((precision, {}))
    try:
        yield
    finally:
        _block.reset(token)


def present_precision() -> Precision:
    return _block.get(("float32", {}))[0]


def autocast(device: torch.device) -> torch.autocast:
    """The present block's precision, for a network that is not built of these products."""
    return torch.autocast(device.type, torch.bfloat16, enabled=present_precision() == "bfloat16")


def operand(matrix: Tensor) -> Operand:
    """A weight or a view of one, as the present block wants it. Outside a block it is as it is."""
    block = _block.get(None)
    if block is None:
        return Operand(matrix, matrix.dtype)
    precision, ready = block
    key = matrix.data_ptr(), matrix.shape, matrix.stride()
    if key not in ready:  # the matrix is kept too, so that no other can take its address
        dtype = torch.bfloat16 if precision == "bfloat16" else matrix.dtype
        pack = dtype == torch.bfloat16 or not _has_tuned_blas()
        ready[key] = matrix, Operand(matrix, dtype, pack)
    return ready[key][1]


class Linear(nn.Linear):
    """`nn.Linear` for [rows, width], by way of `operand`."""

    def forward(self, input: Tensor) -> Tensor:
        result = _Product.apply(input, self.weight.T)
        return result if self.bias is None else result + self.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, matrix: Tensor) -> Tensor:
        ctx.operand = operand(matrix)
        ctx.save_for_backward(rows)
        return ctx.operand(rows)

    @staticmethod
    def backward(ctx: Any, d_result: Tensor) -> tuple[Tensor, Tensor | None]:
        learns = ctx.needs_input_grad[1]
        d_matrix = ctx.operand.gradient(*ctx.saved_tensors, d_result) if learns else None
        return ctx.operand.transposed(d_result), d_matrix
