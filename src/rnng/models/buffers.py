"""The buffers: a generator's holds the words so far, and a parser's the words to come."""

from typing import Any, Protocol

import numpy as np
from torch import Tensor, nn

from rnng.arrays import Bools, Ints, ints
from rnng.engine.forest import SKIP
from rnng.engine.plan import Plan
from rnng.engine.store import States, Store, Tokens
from rnng.engine.tensors import take
from rnng.layers.lstm import LSTM
from rnng.transitions.system import SHIFT

Columns = dict[str, Any]
"""What to keep in the store for some new states: a tensor or an array, with a row for each."""


class Buffer(Protocol):
    """Summarises a state's words, as [states, width]. It keeps its own columns in the store."""

    def teacher_force(self, plan: Plan, items: Tensor, tokens: Tokens) -> Tensor:
        """For every state of the plan. `items` has the vectors of the labels, guard and tokens."""

    def start(self, store: Store, guard: Tensor, count: int) -> Columns:
        """For this many states that have no word yet."""

    def advance(self, states: States, shifts: Bools, tokens: Ints) -> Columns:
        """For each state after its action. `tokens` matters where it `shifts`."""

    def summaries(self, store: Store, columns: Columns) -> tuple[Tensor, Ints]:
        """The distinct ones of these states, and which of them each has."""


class OutputBuffer(nn.Module):
    """An LSTM that reads the guard, and then each word that is generated."""

    def __init__(self, lstm: LSTM) -> None:
        super().__init__()
        self.lstm = lstm

    def teacher_force(self, plan: Plan, items: Tensor, tokens: Tokens) -> Tensor:
        reads = (ints(plan.action) == SHIFT) | (ints(plan.item) == plan.guard)
        return self.lstm.read(items, plan.previous, np.where(reads, plan.item, SKIP))

    def start(self, store: Store, guard: Tensor, count: int) -> Columns:
        """Hypotheses differ in their trees, and seldom in their words. So each prefix is read once
        and kept in a store of its own, to which a state's `prefix` points."""
        store.prefixes = Store(store.tokens)
        empty = store.prefixes.append(below=ints([0]), buffer=self.lstm.start(guard, 1))
        return {"prefix": empty.rows.repeat(count)}

    def advance(self, states: States, shifts: Bools, tokens: Ints) -> Columns:
        store, prefixes, where = states.store, states.get("prefix"), np.flatnonzero(shifts)
        if len(where):
            vectors = store.tokens.vectors
            keys = prefixes[where] * len(vectors) + tokens[where]
            _, first, prefix_of = np.unique(keys, return_index=True, return_inverse=True)
            parents = store.prefixes.distinct("buffer", prefixes[where[first]])
            words = take(vectors, tokens[where[first]])
            read = self.lstm.step(words, np.arange(len(first)), *parents)
            in_use = States(store.prefixes, store.columns["prefix"])
            longer = in_use.store.append(below=np.zeros_like(first), buffer=read)
            prefixes[where] = longer.rows[prefix_of]
        return {"prefix": prefixes}

    def summaries(self, store: Store, columns: Columns) -> tuple[Tensor, Ints]:
        distinct, which = store.prefixes.distinct("buffer", columns["prefix"])
        return self.lstm.output(distinct), which


class InputBuffer:
    """A parser has read its sentence beforehand, and left the summaries in `Tokens.context`."""

    def teacher_force(self, plan: Plan, items: Tensor, tokens: Tokens) -> Tensor:
        assert tokens.context is not None
        return take(tokens.context, plan.cursor)

    def start(self, store: Store, guard: Tensor, count: int) -> Columns:
        return {}

    def advance(self, states: States, shifts: Bools, tokens: Ints) -> Columns:
        return {}

    def summaries(self, store: Store, columns: Columns) -> tuple[Tensor, Ints]:
        assert store.tokens.context is not None
        distinct, which = np.unique(columns["cursor"], return_inverse=True)
        return take(store.tokens.context, distinct), which
