"""From a parser's or generator's state to the vector that predicts its next action."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Ints, ints
from rnng.engine.edits import edit, empty_stacks
from rnng.engine.forest import SKIP, grow
from rnng.engine.plan import NONE, Plan, as_phrase
from rnng.engine.products import Linear
from rnng.engine.store import States, Store
from rnng.engine.tensors import as_index, take
from rnng.layers.activation import ACTIVATIONS
from rnng.layers.attention import GatedAttention, Padded
from rnng.layers.composition import Composition
from rnng.layers.dropout import Dropout
from rnng.layers.interleaved import Composer, Stacks, interleave
from rnng.layers.lstm import LSTM
from rnng.layers.tree_lstm import TreeLSTM
from rnng.models.config import ModelConfig
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import SHIFT

ACTION_WIDTH = 16


def new_lstm(config: ModelConfig, inputs: int) -> LSTM:
    return LSTM(inputs, config.width, config.layers, config.dropout, config.recurrent_dropout)


class Encoded(NamedTuple):
    summaries: Tensor  # [states, width]
    vectors: Tensor  # of what the stack holds, if there is one
    rows: Ints  # each item's row in `vectors`


class StateEncoder(nn.Module):
    """u = activation(W [stack; history; buffer] + c), of which any part may be left out.

    A generator's buffer is the words so far, and is read here. A parser's is the words to come,
    and is passed in as `lookahead`. `forward` runs known trees by level; `start` and `advance`
    give the same vectors step by step, without gradients.
    """

    composition: Composition | GatedAttention | TreeLSTM

    def __init__(self, config: ModelConfig, space: ActionSpace) -> None:
        super().__init__()
        design, width = config.design, config.width
        self.space, self.width = space, width
        self.item_width = width * (1 + design.latent)  # a tree LSTM's items carry a memory too
        self.guard = len(space.labels)
        self.contextual = design.attention  # whether a phrase's vector depends on the state
        self.activation = activation = ACTIVATIONS[config.activation]
        self.markers = nn.Parameter(torch.randn(self.guard + 1, width) * 0.1)  # labels, guard
        self.stack = self.history = self.output = None
        if design.stack:
            self.stack = new_lstm(config, width)
            if design.attention:
                bilstm = config.attention_bilstm
                self.composition = GatedAttention(width, self.guard, activation, bilstm)
            elif design.latent:
                self.composition = TreeLSTM(width)
            else:
                self.composition = Composition(
                    width, activation, config.dropout, config.recurrent_dropout
                )
        if design.history:
            self.history = new_lstm(config, ACTION_WIDTH)
            self.actions = nn.Parameter(torch.randn(1 + len(space), ACTION_WIDTH))  # start first
        if design.buffer and design.family == "generative":
            self.output = new_lstm(config, width)
        self.dropout = Dropout(config.dropout)
        self.mix = Linear((design.stack + design.history + design.buffer) * width, width)

    def forward(self, plan: Plan, tokens: Tensor, lookahead: Tensor | None = None) -> Encoded:
        vectors = given = self._as_items(torch.cat([self.markers, self.dropout(tokens)]))
        rows, parts = np.arange(len(given)), []

        def read(lstm: LSTM, table: Tensor, parents: list[int], items: Ints) -> None:
            forest, cells = grow(parents, items.tolist(), table.device)
            parts.append(take(lstm(table, forest), cells))

        if self.stack is not None and self.contextual and plan.phrases:
            stacks = Stacks(plan.below, plan.item, plan.phrases, plan.contexts)
            outputs, vectors, cells, rows = interleave(self.stack, self._composer(), given, stacks)
            parts.append(take(outputs, cells))
        elif self.stack is not None:
            if plan.phrases:
                vectors, rows = self.composition(given, plan.phrases)
            read(self.stack, vectors[:, : self.width], plan.below, rows[plan.item])
        if self.history is not None:
            read(self.history, self.actions, plan.previous, self.space.basic(ints(plan.action)) + 1)
        if self.output is not None:  # reads the guard, then each word
            items = np.where(ints(plan.action) <= SHIFT, plan.item, SKIP)
            read(self.output, given, plan.previous, items)
        if lookahead is not None:
            parts.append(take(lookahead, plan.cursor))
        return Encoded(self._summarise(parts), vectors, rows)

    def _as_items(self, vectors: Tensor) -> Tensor:
        room = self.item_width - self.width
        return nn.functional.pad(vectors, (0, room)) if room else vectors

    def _summarise(self, parts: list[Tensor]) -> Tensor:
        return self.activation.apply(self.mix(self.dropout(torch.cat(parts, dim=1))))

    def _composer(self) -> Composer:
        attention = self.composition
        assert isinstance(attention, GatedAttention)
        terms = attention.label_terms(self.markers)

        def compose(outputs: Tensor, children: Tensor, phrases: Padded) -> Tensor:
            return attention(terms, self.activation.apply(self.mix(outputs)), children, phrases)[0]

        parameters = terms, *self.mix.parameters(), *attention.phrase_parameters()
        return Composer(compose, parameters, self.dropout)

    def start(self, store: Store, cursors: Ints, stops: Ints) -> States:
        """An empty stack for each sentence, whose tokens lie from its cursor to its stop."""
        first = np.zeros_like(cursors)
        guard = self.markers[self.guard :]
        columns = empty_stacks(self.space, cursors, stops)
        for name, lstm in self._lstms().items():
            item = self.actions[:1] if name == "history" else guard
            columns[name] = lstm.step(item, first, lstm.empty_state(), first)
        if self.stack is not None:
            columns["vector"] = take(self._as_items(guard), first)
        if self.output is not None:
            columns["prefix"] = first
        return self._append(store, columns)

    def advance(self, states: States, actions: Ints, tokens: Ints) -> States:
        """Each state after its action. `tokens` matters where the action is a SHIFT."""
        store, space = states.store, self.space
        done = edit(space, states, actions, tokens)
        shifts, reduces, labels, popped, below, items, _ = done
        first_phrase = self.guard + 1 + len(store.tokens)
        composed, phrase_of = self._compose(states[reduces], popped[reduces], labels[reduces])
        items[reduces] = first_phrase + store.phrases + phrase_of
        store.phrases += len(composed)
        columns = done.columns(states)

        def step(name: str, table: Tensor, item_of: Ints, parents: Ints) -> Tensor:
            distinct, parent_of = np.unique(parents, return_inverse=True)
            return self._lstms()[name].step(table, item_of, store.get(name, distinct), parent_of)

        if self.stack is not None:
            distinct, item_of = np.unique(items, return_inverse=True)
            opened, words, _ = np.split(distinct, distinct.searchsorted([self.guard, first_phrase]))
            given = take(self.markers, opened), take(store.tokens, words - self.guard - 1)
            vectors = torch.cat([*map(self._as_items, given), composed])
            columns["stack"] = step("stack", vectors[:, : self.width], item_of, below)
            columns["vector"] = take(vectors, item_of)
        if self.history is not None:
            columns["history"] = step(
                "history", self.actions, space.basic(actions) + 1, states.rows
            )
        if self.output is not None:
            # Hypotheses differ in their trees, and seldom in their words: read each prefix once.
            prefixes, where = states.get("prefix"), np.flatnonzero(shifts)
            keys = prefixes[where] * len(store.tokens) + tokens[where]
            _, first, prefix_of = np.unique(keys, return_index=True, return_inverse=True)
            read, parents = take(store.tokens, tokens[where[first]]), states.rows[where[first]]
            read = take(step("output", read, np.arange(len(first)), parents), prefix_of)
            columns["output"] = states.get("output").index_copy_(0, as_index(where, read), read)
            prefixes[where] = store.prefixes + 1 + prefix_of
            columns["prefix"] = prefixes
            store.prefixes += len(first)
        return self._append(store, columns)

    def _compose(self, states: States, popped: Ints, labels: Ints) -> tuple[Tensor, Ints]:
        """The vectors of the distinct phrases that these states make, and which is each one's."""
        if self.stack is None or not len(states):
            return self._as_items(self.markers[:0]), np.zeros(len(states), np.int64)
        store, real = states.store, popped != NONE
        rows = popped[real]
        items = store.get("item", rows)
        # The children are numbered afresh, so that their table holds no others.
        children = np.flatnonzero(items > self.guard)
        _, first, child_of = np.unique(items[children], return_index=True, return_inverse=True)
        items[children] = self.guard + 1 + child_of
        table = torch.cat(
            [self._as_items(self.markers), store.get("vector", rows[children[first]])]
        )
        flat, stops = items.tolist(), real.sum(axis=1).cumsum().tolist()
        phrases = [
            as_phrase(label, flat[start:stop], self.guard)
            for label, start, stop in zip(labels.tolist(), [0, *stops], stops, strict=False)
        ]
        return self.composition.step(table, phrases, states.get("summary"))

    def _lstms(self) -> dict[str, LSTM]:
        lstms = {"stack": self.stack, "history": self.history, "output": self.output}
        return {name: lstm for name, lstm in lstms.items() if lstm is not None}

    def _append(self, store: Store, columns: dict[str, Any]) -> States:
        parts = [columns[name][:, -1, 0] for name in self._lstms()]
        if store.lookahead is not None:
            parts.append(take(store.lookahead, columns["cursor"]))
        return store.append(**columns, summary=self._summarise(parts))
