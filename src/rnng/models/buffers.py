"""The buffers: a generator's holds the words so far, and a parser's the words to come."""

import numpy as np
from torch import Tensor, nn

from rnng.arrays import Bools, Ints, ints
from rnng.engine.forest import SKIP
from rnng.engine.plan import Plan
from rnng.engine.store import States, Tokens
from rnng.engine.tensors import as_index, take
from rnng.layers.lstm import LSTM
from rnng.models.parts import Columns
from rnng.transitions.system import SHIFT


class OutputBuffer(nn.Module):
    """An LSTM that reads the guard, and then each word that is generated."""

    def __init__(self, lstm: LSTM) -> None:
        super().__init__()
        self.lstm = lstm

    def teacher_force(self, plan: Plan, items: Tensor, tokens: Tokens) -> Tensor:
        reads = (ints(plan.action) == SHIFT) | (ints(plan.item) == plan.guard)
        return self.lstm.read(items, plan.previous, np.where(reads, plan.item, SKIP))

    def start(self, guard: Tensor, count: int) -> Columns:
        return {"buffer": self.lstm.start(guard, count), "prefix": np.zeros(count, np.int64)}

    def advance(self, states: States, shifts: Bools, tokens: Ints) -> Columns:
        """Hypotheses differ in their trees, and seldom in their words: each prefix is read once."""
        store, prefixes, where = states.store, states.get("prefix"), np.flatnonzero(shifts)
        vectors = store.tokens.vectors
        keys = prefixes[where] * len(vectors) + tokens[where]
        _, first, prefix_of = np.unique(keys, return_index=True, return_inverse=True)
        parents, parent_of = store.distinct("buffer", states.rows[where[first]])
        words = take(vectors, tokens[where[first]])
        after = take(self.lstm.step(words, np.arange(len(first)), parents, parent_of), prefix_of)
        prefixes[where] = store.prefixes + 1 + prefix_of
        store.prefixes += len(first)
        buffers = states.get("buffer").index_copy_(0, as_index(where, after), after)
        return {"buffer": buffers, "prefix": prefixes}

    def summary(self, columns: Columns, tokens: Tokens) -> Tensor:
        return self.lstm.output(columns["buffer"])


class InputBuffer:
    """A parser has read its sentence beforehand, and left the summaries in `Tokens.context`."""

    def teacher_force(self, plan: Plan, items: Tensor, tokens: Tokens) -> Tensor:
        return self.summary({"cursor": plan.cursor}, tokens)

    def start(self, guard: Tensor, count: int) -> Columns:
        return {}

    def advance(self, states: States, shifts: Bools, tokens: Ints) -> Columns:
        return {}

    def summary(self, columns: Columns, tokens: Tokens) -> Tensor:
        assert tokens.context is not None
        return take(tokens.context, columns["cursor"])
