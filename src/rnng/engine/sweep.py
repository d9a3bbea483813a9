"""One LSTM layer over a forest, level by level, with its backward pass written out.

Autograd would make a whole weight gradient at every level, and copy a table at every write to it.
Here the tables are written in place, and each weight's gradient is one product at the end.

Every tanh(x) is taken as 2 sigmoid(2 x) - 1, which some CPUs compute three times as fast.
"""

import torch
from torch import Tensor

from rnng.engine.forest import Forest, Level
from rnng.engine.products import operand


def lstm_cell(gates: Tensor, cell: Tensor, hidden: Tensor) -> None:
    """One step, in place: update the parent's `cell` state, and fill `hidden`.

    `gates` is [cells, 4 width], in the order input, forget, output, candidate. It is left holding
    their sigmoids, the last of them that of twice the candidate.
    """
    input_gate, forget_gate, output_gate, candidate = gates.chunk(4, dim=1)
    candidate.add_(candidate)
    gates.sigmoid_()
    cell.mul_(forget_gate).sub_(input_gate).addcmul_(input_gate, candidate, value=2)
    torch.neg(output_gate, out=hidden).addcmul_(output_gate, (cell + cell).sigmoid_(), value=2)


class Sweep:
    """The tables of one pass. `project` inputs before the levels that read them `run`."""

    def __init__(
        self, forest: Forest, inputs: int, weight: Tensor, recurrent: Tensor, bias: Tensor
    ) -> None:
        self.forest, self.bias = forest, bias
        self.weight, self.recurrent = operand(weight), operand(recurrent)
        self.projected = bias.new_empty(inputs, len(bias))
        self.gates = bias.new_empty(forest.size, len(bias))
        self.hidden, self.cell = bias.new_empty(2, forest.size, len(recurrent))
        self.gates[0] = self.hidden[0] = self.cell[0] = 0

    def project(self, inputs: Tensor, rows: slice) -> None:
        """Take in the vectors of these rows of the table of inputs."""
        if inputs.shape[0]:
            torch.add(self.weight(inputs), self.bias, out=self.projected[rows])

    def run(self, level: Level) -> None:
        rows = level.cells
        if rows.start == rows.stop:
            return
        gates, cell = self.gates[rows], self.cell[rows]
        from_parents = self.recurrent(self.hidden.index_select(0, level.sources))
        torch.index_select(self.projected, 0, level.inputs, out=gates)
        gates += from_parents.index_select(0, level.fan)
        cell.copy_(self.cell.index_select(0, level.parents))
        lstm_cell(gates, cell, self.hidden[rows])


class BackSweep:
    """The gradients of a `Sweep`. Add to `hidden`, and `run` the levels from last to first."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.hidden = torch.zeros_like(sweep.hidden)
        self.cell = torch.zeros_like(sweep.cell)
        self.projected = torch.zeros_like(sweep.projected)
        self.sources = sweep.bias.new_zeros(len(sweep.forest.sources), len(sweep.bias))

        # The cells' own derivatives wait for no gradient, so they are taken for all levels at once.
        input_gate, self.forget_gate, output_gate, candidate = sweep.gates.chunk(4, dim=1)
        squashed = (sweep.cell + sweep.cell).sigmoid_().mul_(2).sub_(1)
        earlier = sweep.cell.index_select(0, sweep.forest.parents)
        self.slopes = torch.cat([2 * candidate - 1, earlier, squashed, 4 * input_gate], dim=1)
        torch.ops.aten.sigmoid_backward.grad_input(self.slopes, sweep.gates, grad_input=self.slopes)
        self.hidden_by_cell = torch.ops.aten.tanh_backward(output_gate, squashed)

    def run(self, level: Level) -> None:
        rows = level.cells
        if rows.start == rows.stop:
            return
        d_hidden = self.hidden[rows]
        d_cell = torch.addcmul(self.cell[rows], d_hidden, self.hidden_by_cell[rows])
        d_gates = torch.cat([d_cell, d_cell, d_hidden, d_cell], 1).mul_(self.slopes[rows])
        self.projected.index_add_(0, level.inputs, d_gates)
        self.cell.index_add_(0, level.parents, d_cell.mul_(self.forget_gate[rows]))
        d_sources = self.sources[level.span].index_add_(0, level.fan, d_gates)
        self.hidden.index_add_(0, level.sources, self.sweep.recurrent.transposed(d_sources))

    def inputs(self, rows: slice) -> Tensor:
        """The gradient of these inputs, once every level that reads them has run."""
        return self.sweep.weight.transposed(self.projected[rows])

    def parameters(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The gradients of the weight, the recurrent weight and the bias."""
        sweep = self.sweep
        sources = sweep.hidden.index_select(0, sweep.forest.sources)
        return (
            sweep.weight.gradient(inputs, self.projected),
            sweep.recurrent.gradient(sources, self.sources),
            self.projected.sum(0),
        )
