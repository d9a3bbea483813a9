"""A stack LSTM whose phrases are composed from its own outputs, and so action by action.

A level holds at most one action of each derivation. The LSTM is swept as elsewhere, and so are any
that read the children. On the way back, autograd is asked at each level only for the gradients of
the states and the children, and then once, for all phrases together, for those of the
composition's parameters.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor

from rnng.arrays import Ints
from rnng.engine.interleaving import Schedule, Stacks, schedule_stacks
from rnng.engine.sweep import BackSweep, Sweep
from rnng.layers.dropout import Dropout
from rnng.layers.lstm import LSTM


class Composer(NamedTuple):
    # From the LSTM's outputs, the children, the labels, and where the children are padding.
    compose: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
    parameters: Sequence[Tensor]  # all that it reads besides
    dropout: Dropout  # for those outputs and for the phrases' vectors
    # None, or a rightward and a leftward LSTM layer, whose outputs stand for the children.
    readers: Sequence[tuple[Tensor, Tensor, Tensor]]


def interleave(
    lstm: LSTM, composer: Composer, given: Tensor, stacks: Stacks
) -> tuple[Tensor, Tensor, Ints, Ints]:
    """The LSTM's outputs and the items' vectors, then each state's row and each item's."""
    schedule, state_rows, item_rows = schedule_stacks(given, stacks, bool(composer.readers))
    width, cells, phrases = given.shape[1], schedule.stack.size, len(stacks.phrases)
    between = lstm.dropout(given.new_ones(len(lstm.layers) - 1, cells, width))
    masks = _Masks(between, *composer.dropout(given.new_ones(2, phrases, width)))
    tensors = chain(*composer.readers, *(layer.tensors() for layer in lstm.layers))
    setting = schedule, masks, composer, torch.is_grad_enabled()
    outputs, vectors = _ByAction.apply(*setting, given, *tensors, *composer.parameters)
    return outputs, vectors, state_rows, item_rows


class _Masks(NamedTuple):
    between: Tensor  # [layers - 1, cells, width]
    contexts: Tensor  # [phrases, width]
    vectors: Tensor


def _shifted(rows: slice, by: int) -> slice:
    return slice(rows.start + by, rows.stop + by)


def _children(tables: Sequence[Tensor], rows: Tensor) -> Tensor:
    """The rows of each table, side by side: [phrases, most children, tables × width]."""
    return torch.cat([table[some] for table, some in zip(tables, rows, strict=True)], dim=2)


@contextmanager
def _frozen(parameters: Sequence[Tensor]) -> Iterator[None]:
    """A block whose products will not be asked for the gradients of their weights."""
    weights = [tensor for tensor in parameters if tensor.is_leaf and tensor.requires_grad]
    try:
        for weight in weights:
            weight.requires_grad_(False)
        yield
    finally:
        for weight in weights:
            weight.requires_grad_(True)


class _ByAction(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        schedule: Schedule,
        masks: _Masks,
        composer: Composer,
        differentiable: bool,
        given: Tensor,
        *tensors: Tensor,
    ) -> tuple[Tensor, Tensor]:
        first, vectors = len(given), torch.cat([given, masks.vectors])
        weights = (tensors[start : start + 3] for start in range(0, len(tensors), 3))
        readers = [Sweep(forest, len(vectors), *next(weights)) for forest in schedule.readers]
        layers = [Sweep(schedule.stack, len(vectors), *next(weights))]
        layers += [Sweep(schedule.stack, None, *next(weights)) for _ in masks.between]
        of_items, tables = [*readers, layers[0]], [sweep.hidden for sweep in readers] or [vectors]
        for sweep in of_items:
            sweep.project(given, slice(first))

        ctx.graphs = []
        with _frozen(composer.parameters if differentiable else ()):
            for number, made in enumerate(schedule.made):
                for sweep in of_items:
                    sweep.run(sweep.forest.levels[number])
                level = schedule.stack.levels[number]
                for (lower, sweep), kept in zip(pairwise(layers), masks.between, strict=True):
                    sweep.project(lower.hidden[level.cells] * kept[level.cells], level.cells)
                    sweep.run(level)
                if made.start == made.stop:
                    continue
                phrases, rows = schedule.phrases.part(made), _shifted(made, first)
                states = layers[-1].hidden[schedule.contexts[made]].mul_(masks.contexts[made])
                inputs = states, _children(tables, phrases.children)
                with torch.set_grad_enabled(differentiable):
                    leaves = [tensor.requires_grad_(differentiable) for tensor in inputs]
                    composed = composer.compose(*inputs, phrases.labels, phrases.padding)
                ctx.graphs.append((composed, leaves, phrases.children))
                vectors[rows].mul_(composed)
                for sweep in of_items:
                    sweep.project(vectors[rows], rows)
        ctx.schedule, ctx.masks, ctx.composer = schedule, masks, composer
        ctx.readers, ctx.layers = readers, layers
        ctx.save_for_backward(vectors)
        return layers[-1].hidden.clone(), vectors

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor, d_vectors: Tensor) -> tuple[Tensor | None, ...]:
        schedule, masks, (vectors,) = ctx.schedule, ctx.masks, ctx.saved_tensors
        first = len(vectors) - len(schedule.contexts)
        readers, layers = list(map(BackSweep, ctx.readers)), list(map(BackSweep, ctx.layers))
        layers[-1].hidden += d_outputs
        d_vectors = d_vectors.clone()  # a phrase's row turns into its gradient before dropout
        of_items, d_tables = [*readers, layers[0]], [back.hidden for back in readers] or [d_vectors]
        graphs = reversed(ctx.graphs)
        for number, made in reversed(list(enumerate(schedule.made))):
            if made.start < made.stop:
                rows = _shifted(made, first)
                composed, leaves, children = next(graphs)
                for back in of_items:
                    d_vectors[rows].add_(back.inputs(rows))
                d_composed = d_vectors[rows].mul_(masks.vectors[made])
                d_states, d_children = torch.autograd.grad(composed, leaves, d_composed)
                d_states = d_states * masks.contexts[made]
                layers[-1].hidden.index_add_(0, schedule.contexts[made], d_states)
                parts = d_children.flatten(0, 1).chunk(len(d_tables), dim=1)
                for d_table, some, part in zip(d_tables, children, parts, strict=True):
                    d_table.index_add_(0, some.flatten(), part.contiguous())
            level = schedule.stack.levels[number]
            for layer in range(len(layers) - 1, 0, -1):
                back, kept = layers[layer], masks.between[layer - 1, level.cells]
                back.run(level)
                layers[layer - 1].hidden[level.cells].addcmul_(back.inputs(level.cells), kept)
            for back in of_items:
                back.run(back.sweep.forest.levels[number])

        phrases, tables = schedule.phrases, [s.hidden for s in ctx.readers] or [vectors.detach()]
        states = ctx.layers[-1].hidden[schedule.contexts] * masks.contexts
        children = _children(tables, phrases.children)
        with torch.enable_grad():
            composed = ctx.composer.compose(states, children, phrases.labels, phrases.padding)
        lower = (s.hidden * kept for s, kept in zip(ctx.layers, masks.between, strict=False))
        inputs = *[vectors] * len(of_items), *lower
        return (
            *(None, None, None, None),
            sum((back.inputs(slice(first)) for back in of_items), d_vectors[:first]),
            *chain.from_iterable(map(BackSweep.parameters, readers + layers, inputs)),
            *torch.autograd.grad(composed, ctx.composer.parameters, d_vectors[first:]),
        )
