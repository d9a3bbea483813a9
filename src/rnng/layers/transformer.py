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
            (torch.as_tensor(np.where(view.allowed, 0, -np.inf)).to(inputs), as_index(some, inputs))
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
        masks: list[tuple[Tensor, Tensor]],  # for each view: 0 or -inf, and rows of `waves`
        pasts: list[Tensor | None],
    ) -> tuple[Tensor, Tensor]:
        normalised = self.attention_norm(inputs)
        queries, memory = self.query(normalised), self.memory(normalised)
        scale = (inputs.shape[1] // self.heads) ** -0.5
        offsets = self._by_head(self.offset(waves)) * scale
        of_offsets = self._by_head(queries + self.offset_bias) @ offsets.mT

        sizes, attended = [len(mask) for mask, _ in masks], []
        wholes = self._by_head(queries), *map(self._by_head, memory.chunk(2, dim=1)), of_offsets
        parts = (whole.split(sizes, 1) for whole in wholes)
        for query, keys, values, scores, (mask, rows), past in zip(
            *parts, masks, pasts, strict=True
        ):
            if past is not None:
                past_keys, past_values = map(self._by_head, past.chunk(2, dim=1))
                keys, values = torch.cat([past_keys, keys], 1), torch.cat([past_values, values], 1)
            bias = scores.gather(2, rows.expand(self.heads, -1, -1)) + mask
            # On views this small, training is slower with `scaled_dot_product_attention`.
            attended.append(bias.baddbmm(query, keys.mT, alpha=scale).softmax(2).bmm(values))
        inputs = inputs + self.dropout(self.output(torch.cat(attended, 1).movedim(0, 1).flatten(1)))
        inner = self.expand(self.inner_norm(inputs)).relu()
        return inputs + self.dropout(self.contract(inner)), memory

    def _by_head(self, rows: Tensor) -> Tensor:
        """[rows, width] as [heads, rows, width / heads]."""
        return rows.unflatten(1, (self.heads, -1)).movedim(1, 0)
