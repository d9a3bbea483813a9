"""One LSTM layer over a forest, level by level, with its backward pass written out.

Autograd would make a whole weight gradient at every level, and copy a table at every write to it.
Here the tables are written in place, and each weight's gradient is one product at the end.
"""

import torch
from torch import Tensor

from rnng.layers.forest import Forest, Level
from rnng.layers.products import operand, outer_sum, product

_sigmoid_backward = torch.ops.aten.sigmoid_backward.grad_input
_tanh_backward = torch.ops.aten.tanh_backward.default


def lstm_cell(gates: Tensor, memory: Tensor, hidden: Tensor) -> None:
    """One step, in place: activate `gates`, update the parent's `memory`, and fill `hidden`.

    `gates` is [cells, 4 width], in the order input, forget, output, candidate.
    """
    write, forget, show, candidate = gates.chunk(4, dim=1)
    candidate.add_(candidate)  # its tanh is taken as in `_tanh`
    gates.sigmoid_()
    memory.mul_(forget).addcmul_(write, candidate.add_(candidate).sub_(1))
    torch.mul(_tanh(memory), show, out=hidden)


def _tanh(values: Tensor) -> Tensor:
    """tanh(x) = 2 sigmoid(2 x) - 1, which PyTorch computes three times as fast on some CPUs."""
    return (values + values).sigmoid_().mul_(2).sub_(1)


class Sweep:
    """The tables of one pass. `project` inputs before the levels that read them `run`."""

    def __init__(
        self, forest: Forest, inputs: int, weight: Tensor, recurrent: Tensor, bias: Tensor
    ) -> None:
        self.forest, self.bias = forest, bias
        self.weight, self.recurrent = operand(weight), operand(recurrent)
        self.projected = bias.new_empty(inputs, len(bias))
        self.gates = bias.new_empty(forest.size, len(bias))
        self.hidden, self.memory = bias.new_zeros(2, forest.size, len(recurrent))

    def project(self, inputs: Tensor, rows: slice) -> None:
        if len(fresh := inputs[rows]):
            torch.add(product(fresh, self.weight), self.bias, out=self.projected[rows])

    def run(self, level: Level) -> None:
        if not len(level.inputs):
            return
        gates, memory = self.gates[level.cells], self.memory[level.cells]
        sources = self.hidden.index_select(0, self.forest.sources[level.sources])
        torch.index_select(self.projected, 0, level.inputs, out=gates)
        gates += product(sources, self.recurrent).index_select(0, level.fan)
        memory.copy_(self.memory.index_select(0, level.parents))
        lstm_cell(gates, memory, self.hidden[level.cells])


class BackSweep:
    """The gradients of a `Sweep`. Add to `hidden`, and `run` the levels from last to first."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.weight, self.recurrent = sweep.weight.T.contiguous(), sweep.recurrent.T.contiguous()
        self.hidden = torch.zeros_like(sweep.hidden)
        self.memory = torch.zeros_like(sweep.memory)
        self.projected = torch.zeros_like(sweep.projected)
        self.sources = sweep.bias.new_zeros(len(sweep.forest.sources), len(sweep.bias))

    def run(self, level: Level) -> None:
        if not len(level.inputs):
            return
        sweep = self.sweep
        gates, d_hidden = sweep.gates[level.cells], self.hidden[level.cells]
        write, forget, show, candidate = gates.chunk(4, dim=1)
        squashed = _tanh(sweep.memory[level.cells])
        d_memory = _tanh_backward(d_hidden * show, squashed).add_(self.memory[level.cells])
        d_gates = torch.cat(
            [
                d_memory * candidate,
                d_memory * sweep.memory.index_select(0, level.parents),
                d_hidden * squashed,
                _tanh_backward(d_memory * write, candidate),
            ],
            dim=1,
        )
        d_sigmoids = d_gates[:, : 3 * squashed.shape[1]]
        _sigmoid_backward(d_sigmoids, gates[:, : 3 * squashed.shape[1]], grad_input=d_sigmoids)

        self.projected.index_add_(0, level.inputs, d_gates)
        self.memory.index_add_(0, level.parents, d_memory.mul_(forget))
        d_sources = self.sources[level.sources].index_add_(0, level.fan, d_gates)
        d_parents = product(d_sources, self.recurrent)
        self.hidden.index_add_(0, sweep.forest.sources[level.sources], d_parents)

    def inputs(self, rows: slice) -> Tensor:
        """The gradient of these inputs, once every level that reads them has run."""
        return product(self.projected[rows], self.weight)

    def parameters(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The gradients of the weight, the recurrent weight and the bias."""
        sources = self.sweep.hidden.index_select(0, self.sweep.forest.sources)
        dtype = self.weight.dtype
        return (
            outer_sum(inputs, self.projected, dtype),
            outer_sum(sources, self.sources, dtype),
            self.projected.sum(0),
        )
