"""Binary tree-LSTM composition (Tai et al., 2015), for all the phrases of one height at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Ints, ints
from rnng.engine.forest import PhraseItems, runs
from rnng.engine.products import operand
from rnng.engine.tensors import as_index, take


class TreeLSTM(nn.Module):
    """An item is [vector; memory], and a word's memory is 0.

    [i; f_1; f_2; o; g] = W [vector_1; vector_2] + b
    memory = σ(f_1) memory_1 + σ(f_2) memory_2 + σ(i) tanh(g);  vector = σ(o) tanh(memory)
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates = nn.Linear(2 * width, 5 * width)

    def forward(self, given: Tensor, phrases: Sequence[PhraseItems]) -> tuple[Tensor, Ints]:
        """All the items, and each one's row. A phrase may hold earlier phrases."""
        heights = [0] * len(given)
        for _, left, right in phrases:
            heights.append(1 + max(heights[left], heights[right]))
        order = np.argsort(heights, kind="stable")
        rows = np.argsort(order)
        children = np.zeros((len(heights), 2), np.int64)
        children[rows[len(given) :]] = rows[np.array(phrases)[:, 1:]]
        levels = runs(ints(heights)[order].searchsorted(np.arange(1, max(heights) + 2)))
        parameters = self.gates.weight.T, self.gates.bias
        return _ByHeight.apply(levels, as_index(children, given), given, *parameters), rows

    def step(
        self, table: Tensor, phrases: Sequence[PhraseItems], states: Tensor
    ) -> tuple[Tensor, Ints]:
        """The phrases' items, whatever their states, and which is each one's."""
        items, rows = self(table, phrases)
        return take(items, rows[len(table) :]), np.arange(len(phrases))


def _cell(gates: Tensor, memories: Tensor) -> Tensor:
    """From [phrases, 5 width] and the children's [phrases, 2, width] to [phrases, 2 width]."""
    width = memories.shape[2]
    write, *forget, show = gates[:, : 4 * width].sigmoid().chunk(4, dim=1)
    memory = write * gates[:, 4 * width :].tanh()
    memory = memory + forget[0] * memories[:, 0] + forget[1] * memories[:, 1]
    return torch.cat([show * memory.tanh(), memory], dim=1)


class _ByHeight(torch.autograd.Function):
    """Autograd does only the cells. The table is written in place; W's gradient is one product."""

    @staticmethod
    def forward(
        ctx: Any, levels: list[slice], children: Tensor, given: Tensor, weight: Tensor, bias: Tensor
    ) -> Tensor:
        items = given.new_empty(len(children), given.shape[1])
        items[: len(given)] = given
        ctx.levels, ctx.weight, ctx.graphs = levels, operand(weight), []
        for rows in levels:
            vectors, memories = items[children[rows]].chunk(2, dim=2)
            leaves = ctx.weight(vectors.flatten(1)).add_(bias), memories.clone()
            with torch.set_grad_enabled(any(ctx.needs_input_grad)):
                made = _cell(*(leaf.requires_grad_(torch.is_grad_enabled()) for leaf in leaves))
            ctx.graphs.append((made, leaves))
            items[rows] = made
        ctx.save_for_backward(items, children)
        return items

    @staticmethod
    def backward(ctx: Any, d_items: Tensor) -> tuple[Tensor | None, ...]:
        (items, children), given = ctx.saved_tensors, ctx.levels[0].start
        d_items, by_level = d_items.clone(), []
        for rows, (made, leaves) in zip(ctx.levels[::-1], ctx.graphs[::-1], strict=True):
            d_gates, d_memories = torch.autograd.grad(made, leaves, d_items[rows])
            d_vectors = ctx.weight.transposed(d_gates).view_as(d_memories)
            d_children = torch.cat([d_vectors, d_memories], dim=2)
            d_items.index_add_(0, children[rows].flatten(), d_children.flatten(0, 1))
            by_level.append(d_gates)
        d_gates = torch.cat(by_level[::-1])
        vectors = items.chunk(2, dim=1)[0][children[given:]].flatten(1)
        return None, None, d_items[:given], ctx.weight.gradient(vectors, d_gates), d_gates.sum(0)
