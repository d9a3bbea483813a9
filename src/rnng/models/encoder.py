"""From a parser's or generator's state to the vector that predicts its next action."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Ints, ints
from rnng.engine.edits import edit, empty_stacks
from rnng.engine.interleaving import Stacks
from rnng.engine.plan import NONE, Plan, as_phrase
from rnng.engine.products import Linear, operand
from rnng.engine.store import States, Store, Tokens
from rnng.engine.tensors import take
from rnng.layers.activation import ACTIVATIONS
from rnng.layers.attention import GatedAttention
from rnng.layers.composition import Composition
from rnng.layers.dropout import Dropout
from rnng.layers.interleaved import Composer, interleave
from rnng.layers.lstm import LSTM
from rnng.layers.tree_lstm import TreeLSTM
from rnng.models.buffers import Buffer, Columns
from rnng.settings.schema import Settings
from rnng.transitions.space import ActionSpace

ACTION_WIDTH = 16


def new_lstm(settings: Settings, inputs: int) -> LSTM:
    return LSTM(
        inputs, settings.width, settings.layers, settings.dropout, settings.recurrent_dropout
    )


class Encoded(NamedTuple):
    summaries: Tensor  # [states, width]
    vectors: Tensor  # of what the stack holds, if there is one
    rows: Ints  # each item's row in `vectors`


class StateEncoder(nn.Module):
    """u = activation(W [stack; history; buffer] + c), of which any part may be left out.

    `forward` runs known trees by level; `start` and `advance` give the same vectors step by step,
    without gradients. The buffer is made by `new_buffer`, in its turn among the random weights.
    """

    composition: Composition | GatedAttention | TreeLSTM

    def __init__(
        self,
        settings: Settings,
        space: ActionSpace,
        new_buffer: Callable[[], Buffer] | None = None,
    ) -> None:
        super().__init__()
        design, width = settings.design, settings.width
        self.space, self.width = space, width
        self.item_width = 2 * width if design.latent else width  # with a tree LSTM's cell state
        self.guard = len(space.labels)  # its embedding follows those of the nonterminals
        self.contextual = design.attention  # whether a phrase's vector depends on the state
        self.activation = activation = ACTIVATIONS[settings.activation]
        self.nonterminal_embeddings = nn.Parameter(torch.randn(self.guard + 1, width) * 0.1)
        self.stack = self.history = None
        if design.stack:
            self.stack = new_lstm(settings, width)
            if design.attention:
                bilstm = settings.attention_bilstm
                self.composition = GatedAttention(width, self.guard, activation, bilstm)
            elif design.latent:
                self.composition = TreeLSTM(width)
            else:
                self.composition = Composition(
                    width, activation, settings.dropout, settings.recurrent_dropout
                )
        if design.history:
            self.history = new_lstm(settings, ACTION_WIDTH)
            # Row 0 starts the history.
            self.action_embeddings = nn.Parameter(torch.randn(1 + len(space), ACTION_WIDTH))
        self.buffer = new_buffer() if new_buffer else None
        self.dropout = Dropout(settings.dropout)
        parts = [part for part in (self.stack, self.history, self.buffer) if part is not None]
        self.mix = Linear(len(parts) * width, width)

    @property
    def attention(self) -> GatedAttention | None:
        """The composition, if it is by attention."""
        return cast(GatedAttention, self.composition) if self.contextual else None

    def forward(self, plan: Plan, tokens: Tokens) -> Encoded:
        words = self.dropout(tokens.vectors)
        vectors = given = self._as_items(torch.cat([self.nonterminal_embeddings, words]))
        rows, parts = np.arange(len(given)), []
        if self.stack is not None and self.attention and plan.phrases:
            stacks = Stacks(plan.below, plan.item, plan.phrases, plan.contexts)
            composer = self._composer(self.attention)
            outputs, vectors, cells, rows = interleave(self.stack, composer, given, stacks)
            parts.append(take(outputs, cells))
        elif self.stack is not None:
            if plan.phrases:
                vectors, rows = self.composition(given, plan.phrases)
            parts.append(self.stack.read(vectors[:, : self.width], plan.below, rows[plan.item]))
        if self.history is not None:
            actions = self.space.basic(ints(plan.action)) + 1
            parts.append(self.history.read(self.action_embeddings, plan.previous, actions))
        if self.buffer is not None:
            parts.append(self.buffer.teacher_force(plan, given, tokens))
        return Encoded(self._summarise(parts), vectors, rows)

    def _as_items(self, vectors: Tensor) -> Tensor:
        room = self.item_width - self.width
        return nn.functional.pad(vectors, (0, room)) if room else vectors

    def _summarise(self, parts: list[Tensor]) -> Tensor:
        return self.activation.apply(self.mix(self.dropout(torch.cat(parts, dim=1))))

    def _composer(self, attention: GatedAttention) -> Composer:
        terms = attention.label_terms(self.nonterminal_embeddings)

        def compose(outputs: Tensor, children: Tensor, labels: Tensor, padding: Tensor) -> Tensor:
            states = self.activation.apply(self.mix(outputs))
            return attention(terms, states, children, labels, padding)[0]

        parameters = terms, *self.mix.parameters(), *attention.phrase_parameters()
        return Composer(compose, parameters, self.dropout, attention.readers())

    def start(self, store: Store, cursors: Ints, stops: Ints) -> States:
        """An empty stack for each sentence, whose tokens lie from its cursor to its stop."""
        guard, count = self.nonterminal_embeddings[self.guard :], len(cursors)
        columns = empty_stacks(self.space, cursors, stops)
        if self.stack is not None:
            columns["stack"] = self.stack.start(guard, count)
            columns["vector"] = self._as_items(guard).expand(count, -1)
        if self.history is not None:
            columns["history"] = self.history.start(self.action_embeddings[:1], count)
        if self.buffer is not None:
            columns |= self.buffer.start(store, guard, count)
        return self._append(store, columns)

    def advance(self, states: States, actions: Ints, tokens: Ints) -> States:
        """Each state after its action. `tokens` matters where the action is a SHIFT."""
        store, space = states.store, self.space
        done = edit(space, states, actions, tokens)
        shifts, reduces, labels, popped, below, items, _ = done
        first_phrase = self.guard + 1 + len(store.tokens.vectors)
        composed, phrase_of = self._compose(states[reduces], popped[reduces], labels[reduces])
        items[reduces] = first_phrase + store.phrases + phrase_of
        store.phrases += len(composed)
        columns = done.columns(states)

        if self.stack is not None:
            distinct, item_of = np.unique(items, return_inverse=True)
            opened, words, _ = np.split(distinct, distinct.searchsorted([self.guard, first_phrase]))
            of_labels = self._as_items(take(self.nonterminal_embeddings, opened))
            of_words = self._as_items(take(store.tokens.vectors, words - self.guard - 1))
            vectors = torch.cat([of_labels, of_words, composed])
            parents = store.distinct("stack", below)
            columns["stack"] = self.stack.step(vectors[:, : self.width], item_of, *parents)
            columns["vector"] = take(vectors, item_of)
        if self.history is not None:
            parents, taken = store.distinct("history", states.rows), space.basic(actions) + 1
            columns["history"] = self.history.step(self.action_embeddings, taken, *parents)
        if self.buffer is not None:
            columns |= self.buffer.advance(states, shifts, tokens)
        return self._append(store, columns)

    def _compose(self, states: States, popped: Ints, labels: Ints) -> tuple[Tensor, Ints]:
        """The vectors of the distinct phrases that these states make, and which is each one's."""
        if self.stack is None or not len(states):
            return self._as_items(self.nonterminal_embeddings[:0]), np.zeros(len(states), np.int64)
        store, real = states.store, popped != NONE
        rows = popped[real]
        items = store.get("item", rows)
        # The children are numbered afresh, so that their table holds no others.
        children = np.flatnonzero(items > self.guard)
        _, first, child_of = np.unique(items[children], return_index=True, return_inverse=True)
        items[children] = self.guard + 1 + child_of
        vectors = store.get("vector", rows[children[first]])
        table = torch.cat([self._as_items(self.nonterminal_embeddings), vectors])
        flat, stops = items.tolist(), real.sum(axis=1).cumsum().tolist()
        phrases = [
            as_phrase(label, flat[start:stop], self.guard)
            for label, start, stop in zip(labels.tolist(), [0, *stops], stops, strict=False)
        ]
        return self.composition.step(table, phrases, states.get("summary"))

    def _append(self, store: Store, columns: Columns) -> States:
        parts = [LSTM.output(columns[name]) for name in ("stack", "history") if name in columns]
        own = torch.cat(parts, dim=1)
        offsets: Tensor = self.mix.bias
        of_own, of_buffer = self.mix.weight.T.tensor_split([own.shape[1]])
        if self.buffer is not None:  # which many states share
            distinct, which = self.buffer.summaries(store, columns)
            offsets = take(operand(of_buffer).affine(distinct, offsets), which)
        summary = self.activation.apply(operand(of_own).affine(own, offsets))
        return store.append(**columns, summary=summary)
