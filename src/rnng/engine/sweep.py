"""One LSTM layer over a forest, level by level, with its backward pass written out.

Autograd would make a whole weight gradient at every level, and copy a table at every write to it.
Here the tables are written in place, and each weight's gradient is one product at the end.

Every tanh(x) is taken as 2 sigmoid(2 x) - 1, which some CPUs compute three times as fast.
"""

import torch
from torch import Tensor

from rnng.engine.forest import Forest, Level
from rnng.engine.products import operand


def lstm_cell(gates: Tensor, memory: Tensor, hidden: Tensor) -> None:
    """One step, in place: update the parent's `memory`, and fill `hidden`.

    `gates` is [cells, 4 width], in the order input, forget, output, candidate. It is left holding
    their sigmoids, the last of them that of twice the candidate.
    """
    write, forget, show, candidate = gates.chunk(4, dim=1)
    candidate.add_(candidate)
    gates.sigmoid_()
    memory.mul_(forget).sub_(write).addcmul_(write, candidate, value=2)
    torch.neg(show, out=hidden).addcmul_(show, (memory + memory).sigmoid_(), value=2)


class Sweep:
    """The tables of one pass. `project` inputs before the levels that read them `run`."""

    def __init__(
        self, forest: Forest, inputs: int, weight: Tensor, recurrent: Tensor, bias: Tensor
    ) -> None:
        self.forest, self.bias = forest, bias
        self.weight, self.recurrent = operand(weight), operand(recurrent)
        self.projected = bias.new_empty(inputs, len(bias))
        self.gates = bias.new_empty(forest.size, len(bias))
        self.hidden, self.memory = bias.new_empty(2, forest.size, len(recurrent))
        self.gates[0] = self.hidden[0] = self.memory[0] = 0

    def project(self, inputs: Tensor, rows: slice) -> None:
        """Take in the vectors of these rows of the table of inputs."""
        if inputs.shape[0]:
            torch.add(self.weight(inputs), self.bias, out=self.projected[rows])

    def run(self, level: Level) -> None:
        cells = level.cells
        if cells.start == cells.stop:
            return
        gates, memory = self.gates[cells], self.memory[cells]
        from_parents = self.recurrent(self.hidden.index_select(0, level.sources))
        torch.index_select(self.projected, 0, level.inputs, out=gates)
        gates += from_parents.index_select(0, level.fan)
        memory.copy_(self.memory.index_select(0, level.parents))
        lstm_cell(gates, memory, self.hidden[cells])


class BackSweep:
    """The gradients of a `Sweep`. Add to `hidden`, and `run` the levels from last to first."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.hidden = torch.zeros_like(sweep.hidden)
        self.memory = torch.zeros_like(sweep.memory)
        self.projected = torch.zeros_like(sweep.projected)
        self.sources = sweep.bias.new_zeros(len(sweep.forest.sources), len(sweep.bias))

        # The cells' own derivatives wait for no gradient, so they are taken for all levels at once.
        write, self.forget, show, candidate = sweep.gates.chunk(4, dim=1)
        squashed = (sweep.memory + sweep.memory).sigmoid_().mul_(2).sub_(1)
        earlier = sweep.memory.index_select(0, sweep.forest.parents)
        self.slopes = torch.cat([2 * candidate - 1, earlier, squashed, 4 * write], dim=1)
        torch.ops.aten.sigmoid_backward.grad_input(self.slopes, sweep.gates, grad_input=self.slopes)
        self.shown = torch.ops.aten.tanh_backward(show, squashed)  # of hidden, by memory

    def run(self, level: Level) -> None:
        cells = level.cells
        if cells.start == cells.stop:
            return
        d_hidden = self.hidden[cells]
        d_memory = torch.addcmul(self.memory[cells], d_hidden, self.shown[cells])
        d_gates = torch.cat([d_memory, d_memory, d_hidden, d_memory], 1).mul_(self.slopes[cells])
        self.projected.index_add_(0, level.inputs, d_gates)
        self.memory.index_add_(0, level.parents, d_memory.mul_(self.forget[cells]))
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
