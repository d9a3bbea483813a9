"""Transformer blocks with the relative positions of Transformer-XL (Dai et al., 2019).

Positions are rows of one table, with no padding. Only attention is done a `View` at a time.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Bools, Ints
from rnng.engine.products import Linear
from rnng.engine.tensors import as_index
from rnng.layers.dropout import Dropout

LOWEST_OFFSET = -1  # from a closing bracket to the children that it composes


class View(NamedTuple):
    """Some consecutive positions, and what they attend to: the `past` ones, then themselves."""

    allowed: Bools  # [positions, past + positions]
    offsets: Ints  # the same shape: relative positions
    past: Tensor | None = None  # [past, layers, 2 width] keys and values

    @staticmethod
    def causal(count: int) -> "View":
        offsets = np.subtract.outer(np.arange(count), np.arange(count))
        return View(offsets >= 0, offsets)


class Transformer(nn.Module):
    def __init__(self, width: int, layers: int, heads: int, inner: int, dropout: float) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(_Block(width, heads, inner, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, inputs: Tensor, views: Sequence[View]) -> tuple[Tensor, Tensor]:
        """Each position's output, and its keys and values as [positions, layers, 2 width]."""
        rows = [np.where(view.allowed, view.offsets - LOWEST_OFFSET, 0) for view in views]
        waves = _sinusoids(1 + max(int(some.max()) for some in rows), inputs)
        masks = [
            (torch.as_tensor(~view.allowed, device=inputs.device), as_index(some, inputs))
            for view, some in zip(views, rows, strict=True)
        ]
        memories = []
        for number, block in enumerate(self.blocks):
            pasts = [None if view.past is None else view.past[:, number] for view in views]
            inputs, memory = block(inputs, waves, masks, pasts)
            memories.append(memory.detach())
        return self.norm(inputs), torch.stack(memories, dim=1)


def _sinusoids(count: int, like: Tensor) -> Tensor:
    """A vector for each of so many offsets, from the lowest."""
    width = like.shape[1]
    angles = np.outer(np.arange(count) + LOWEST_OFFSET, 1e-4 ** (np.arange(0, width, 2) / width))
    return torch.as_tensor(np.hstack([np.sin(angles), np.cos(angles)])[:, :width]).to(like)


class _Block(nn.Module):
    """Attention and then a feed-forward layer, each reading a normalised copy of its input.

    From i to j the score is (q_i + u) · k_j + (q_i + v) · R(offset), over the root of the size.
    """

    def __init__(self, width: int, heads: int, inner: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.attention_norm, self.inner_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.query, self.memory = Linear(width, width), Linear(width, 2 * width, bias=False)
        self.offset = nn.Linear(width, width, bias=False)
        self.offset_bias = nn.Parameter(torch.zeros(width))  # v - u, as u is the query's bias
        self.output = Linear(width, width)
        self.expand, self.contract = Linear(width, inner), Linear(inner, width)
        self.dropout = Dropout(dropout)

    def forward(
        self,
        inputs: Tensor,
        waves: Tensor,
        masks: list[tuple[Tensor, Tensor]],  # for each view: what is hidden, and rows of `waves`
        pasts: list[Tensor | None],
    ) -> tuple[Tensor, Tensor]:
        normalised = self.attention_norm(inputs)
        queries, memory = self.query(normalised), self.memory(normalised)
        offsets = self._by_head(self.offset(waves)) * (inputs.shape[1] // self.heads) ** -0.5
        of_offsets = self._by_head(queries + self.offset_bias) @ offsets.mT

        sizes, attended = [len(hidden) for hidden, _ in masks], []
        parts = (
            self._by_head(queries).split(sizes, 1),
            memory.split(sizes),
            of_offsets.split(sizes, 1),
        )
        for query, own, scores, (hidden, rows), past in zip(*parts, masks, pasts, strict=True):
            keys, values = (own if past is None else torch.cat([past, own])).chunk(2, dim=1)
            bias = scores.gather(2, rows.expand(self.heads, -1, -1)).masked_fill(hidden, -torch.inf)
            operands = query, self._by_head(keys), self._by_head(values), bias
            attended.append(nn.functional.scaled_dot_product_attention(*operands))
        inputs = inputs + self.dropout(self.output(torch.cat(attended, 1).movedim(0, 1).flatten(1)))
        inner = self.expand(self.inner_norm(inputs)).relu()
        return inputs + self.dropout(self.contract(inner)), memory

    def _by_head(self, rows: Tensor) -> Tensor:
        """[rows, width] as [heads, rows, width / heads]."""
        return rows.unflatten(1, (self.heads, -1)).movedim(1, 0)
