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
    """An item is [vector; cell], and a word's cell state is 0.

    [i; f_1; f_2; o; g] = W [vector_1; vector_2] + b
    cell = σ(f_1) cell_1 + σ(f_2) cell_2 + σ(i) tanh(g);  vector = σ(o) tanh(cell)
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


def _compose(gates: Tensor, cells: Tensor) -> Tensor:
    """From [phrases, 5 width] and the children's [phrases, 2, width] to [phrases, 2 width]."""
    width = cells.shape[2]
    input_gate, *forget_gates, output_gate = gates[:, : 4 * width].sigmoid().chunk(4, dim=1)
    cell = input_gate * gates[:, 4 * width :].tanh()
    cell = cell + forget_gates[0] * cells[:, 0] + forget_gates[1] * cells[:, 1]
    return torch.cat([output_gate * cell.tanh(), cell], dim=1)


class _ByHeight(torch.autograd.Function):
    """Autograd does only the gates. The table is written in place; W's gradient is one product."""

    @staticmethod
    def forward(
        ctx: Any, levels: list[slice], children: Tensor, given: Tensor, weight: Tensor, bias: Tensor
    ) -> Tensor:
        items = given.new_empty(len(children), given.shape[1])
        items[: len(given)] = given
        ctx.levels, ctx.weight, ctx.graphs = levels, operand(weight), []
        for rows in levels:
            vectors, cells = items[children[rows]].chunk(2, dim=2)
            leaves = ctx.weight(vectors.flatten(1)).add_(bias), cells.clone()
            with torch.set_grad_enabled(any(ctx.needs_input_grad)):
                made = _compose(*(leaf.requires_grad_(torch.is_grad_enabled()) for leaf in leaves))
            ctx.graphs.append((made, leaves))
            items[rows] = made
        ctx.save_for_backward(items, children)
        return items

    @staticmethod
    def backward(ctx: Any, d_items: Tensor) -> tuple[Tensor | None, ...]:
        (items, children), given = ctx.saved_tensors, ctx.levels[0].start
        d_items, by_level = d_items.clone(), []
        for rows, (made, leaves) in zip(ctx.levels[::-1], ctx.graphs[::-1], strict=True):
            d_gates, d_cells = torch.autograd.grad(made, leaves, d_items[rows])
            d_vectors = ctx.weight.transposed(d_gates).view_as(d_cells)
            d_children = torch.cat([d_vectors, d_cells], dim=2)
            d_items.index_add_(0, children[rows].flatten(), d_children.flatten(0, 1))
            by_level.append(d_gates)
        d_gates = torch.cat(by_level[::-1])
        vectors = items.chunk(2, dim=1)[0][children[given:]].flatten(1)
        return None, None, d_items[:given], ctx.weight.gradient(vectors, d_gates), d_gates.sum(0)
