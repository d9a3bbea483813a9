"""From a parser's or generator's state to the vector that predicts its next action."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Ints, ints
from rnng.layers.activation import ACTIVATIONS
from rnng.layers.composition import Composition, Phrase
from rnng.layers.dropout import Dropout
from rnng.layers.forest import SKIP, grow
from rnng.layers.lstm import LSTM
from rnng.layers.products import Linear
from rnng.layers.tensors import as_index, take
from rnng.models.config import ModelConfig
from rnng.models.plan import NONE, Plan, as_phrase
from rnng.models.store import Column, States, Store
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import Counts, Kind

ACTION_WIDTH = 16


class StateEncoder(nn.Module):
    """u = activation(W [stack; history; buffer] + c), of which any part may be left out.

    A generator's buffer is the words so far, and is read here. A parser's is the words to come,
    and is passed in as `lookahead`. `forward` runs known trees by level; `start` and `advance`
    give the same vectors step by step, without gradients.
    """

    def __init__(self, config: ModelConfig, space: ActionSpace) -> None:
        super().__init__()
        design, width = config.design, config.width

        def lstm(input_width: int) -> LSTM:
            return LSTM(input_width, width, config.layers, config.dropout)

        self.space = space
        self.guard = len(space.labels)
        self.activation = ACTIVATIONS[config.activation]
        self.markers = nn.Parameter(torch.randn(self.guard + 1, width) * 0.1)  # labels, guard
        self.stack = self.history = self.output = None
        if design.stack:
            self.stack = lstm(width)
            self.composition = Composition(width, self.activation, config.dropout)
        if design.history:
            self.history = lstm(ACTION_WIDTH)
            self.actions = nn.Parameter(torch.randn(1 + len(space), ACTION_WIDTH))  # start first
        if design.buffer and design.family == "generative":
            self.output = lstm(width)
        self.dropout = Dropout(config.dropout)
        self.mix = Linear((design.stack + design.history + design.buffer) * width, width)

    def forward(self, plan: Plan, tokens: Tensor, lookahead: Tensor | None = None) -> Tensor:
        """The vector of each state of the plan: [states, width]."""
        given = torch.cat([self.markers, self.dropout(tokens)])
        parts = []

        def read(lstm: LSTM, table: Tensor, parents: list[int], items: Ints) -> None:
            forest, rows = grow(parents, items.tolist(), table.device)
            parts.append(take(lstm(table, forest), rows))

        if self.stack is not None:
            vectors, rows = self.composition(given, list(plan.phrases))
            read(self.stack, vectors, plan.below, rows[plan.item])
        if self.history is not None:
            read(self.history, self.actions, plan.previous, ints(plan.action) + 1)
        if self.output is not None:  # reads the guard, then each word
            items = np.where(ints(plan.action) <= Kind.SHIFT, plan.item, SKIP)
            read(self.output, given, plan.previous, items)
        if lookahead is not None:
            parts.append(take(lookahead, plan.cursor))
        return self._summarise(parts)

    def _summarise(self, parts: list[Tensor]) -> Tensor:
        return self.activation.apply(self.mix(self.dropout(torch.cat(parts, dim=1))))

    def start(self, store: Store, cursors: Ints, stops: Ints) -> States:
        """An empty stack for each sentence, whose tokens lie from its cursor to its stop."""
        first = np.zeros_like(cursors)
        guard = self.markers[self.guard :]
        columns: dict[str, Column] = {
            "below": np.arange(len(cursors)),  # the first rows of a new store: each is its own
            "counts": np.tile(Counts(), (len(cursors), 1)),
            "item": first + self.guard,
            "cursor": cursors,
            "stop": stops,
        }
        for name, lstm in self._lstms().items():
            item = self.actions[:1] if name == "history" else guard
            columns[name] = lstm.step(item, first, lstm.empty_state(), first)
        if self.stack is not None:
            columns["vector"] = take(guard, first)
        return self._append(store, columns)

    def advance(self, states: States, actions: Ints, tokens: Ints) -> States:
        """Each state after its action. `tokens` matters where the action is a SHIFT."""
        store = states.store
        kinds = self.space.kinds(actions)
        shifts, reduces = kinds == Kind.SHIFT, kinds == Kind.REDUCE
        first_phrase = self.guard + 1 + len(store.tokens)

        below = states.rows.copy()
        popped, below[reduces] = self._pop(states[reduces])
        composed, phrase_of = self._compose(store, popped)
        items = np.where(shifts, self.guard + 1 + tokens, actions - Kind.OPEN)
        items[reduces] = first_phrase + store.phrases + phrase_of
        store.phrases += len(composed)

        columns: dict[str, Column] = {
            "below": below,
            "counts": np.stack(Counts(*store.get("counts", below).T).pushed(kinds), axis=1),
            "item": items,
            "cursor": states.get("cursor") + shifts,
            "stop": states.get("stop"),
        }

        def step(name: str, table: Tensor, item_of: Ints, parents: Ints) -> Tensor:
            distinct, parent_of = np.unique(parents, return_inverse=True)
            return self._lstms()[name].step(table, item_of, store.get(name, distinct), parent_of)

        if self.stack is not None:
            distinct, item_of = np.unique(items, return_inverse=True)
            labels, words, _ = np.split(distinct, distinct.searchsorted([self.guard, first_phrase]))
            vectors = torch.cat(
                [take(self.markers, labels), take(store.tokens, words - self.guard - 1), composed]
            )
            columns["stack"] = step("stack", vectors, item_of, below)
            columns["vector"] = take(vectors, item_of)
        if self.history is not None:
            columns["history"] = step("history", self.actions, actions + 1, states.rows)
        if self.output is not None:
            words, word_of = np.unique(tokens[shifts], return_inverse=True)
            read = step("output", take(store.tokens, words), word_of, states.rows[shifts])
            where = as_index(np.flatnonzero(shifts), read)
            columns["output"] = states.get("output").index_copy_(0, where, read)
        return self._append(store, columns)

    def top_tokens(self, states: States) -> Ints:
        """The token on top of each stack, or NONE where something else is."""
        tokens = states.get("item") - self.guard - 1
        return np.where((tokens >= 0) & (tokens < len(states.store.tokens)), tokens, NONE)

    def _pop(self, states: States) -> tuple[Ints, Ints]:
        """The rows that REDUCE pops, as [states, most popped] padded with NONE; and the rest."""
        reach = self.space.system.reach(states.counts)
        popped = np.full((len(states), reach.max(initial=0)), NONE)
        top = states.rows.copy()
        for depth in range(popped.shape[1]):
            going = np.flatnonzero(reach > depth)
            popped[going, depth] = top[going]
            top[going] = states.store.get("below", top[going])
        return popped, top

    def _compose(self, store: Store, popped: Ints) -> tuple[Tensor, Ints]:
        """The vectors of the distinct phrases among these, and which is each state's."""
        if self.stack is None or not len(popped):
            return self.markers[:0], np.zeros(len(popped), np.int64)
        real = popped != NONE
        rows = popped[real]
        items, first, item_of = np.unique(store.get("item", rows), True, True)
        labels, flat = int(items.searchsorted(self.guard)), item_of.tolist()
        phrases: dict[Phrase, int] = {}
        stops = real.sum(axis=1).cumsum().tolist()
        phrase_of = ints(
            phrases.setdefault(as_phrase(flat[start:stop], labels), len(phrases))
            for start, stop in zip([0, *stops], stops, strict=False)
        )
        vectors, places = self.composition(store.get("vector", rows[first]), list(phrases))
        return take(vectors, places[len(items) :]), phrase_of

    def _lstms(self) -> dict[str, LSTM]:
        lstms = {"stack": self.stack, "history": self.history, "output": self.output}
        return {name: lstm for name, lstm in lstms.items() if lstm is not None}

    def _append(self, store: Store, columns: dict[str, Any]) -> States:
        parts = [columns[name][:, -1, 0] for name in self._lstms()]
        if store.lookahead is not None:
            parts.append(take(store.lookahead, columns["cursor"]))
        return store.append(**columns, summary=self._summarise(parts))
