"""A Transformer over a top-down tree's brackets and words (Sartran et al., 2022).

With `composes` it is a Transformer Grammar. Each closing bracket then has two positions. The first
attends to the phrase and takes its place on the stack; the second, like every other position,
attends to the stack, but is never attended to. Relative positions are differences in depth.
Without, each position attends to all before it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from rnng.arrays import Bools, Ints, ints
from rnng.engine.edits import edit, empty_stacks
from rnng.engine.plan import NONE, Plan
from rnng.engine.store import States, Store, Tokens
from rnng.engine.tensors import take
from rnng.layers.dropout import Dropout
from rnng.layers.transformer import Transformer, View
from rnng.models.encoder import Encoded
from rnng.settings.schema import Settings
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import OPEN, REDUCE

_STATES_IN_A_VIEW = 64  # neighbours in a search share most of their past


def new_transformer(settings: Settings) -> Transformer:
    inner = settings.feed_forward or 4 * settings.width
    return Transformer(
        settings.width, settings.layers, settings.attention_heads, inner, settings.dropout
    )


def grammar_view(kinds: Sequence[int]) -> View:
    """The view of the start symbol and then of these actions, with each REDUCE doubled."""
    count = 1 + len(kinds) + list(kinds).count(REDUCE)
    allowed, depths = np.eye(count, dtype=bool), [0]
    stack = [0]  # of positions
    openers: list[int] = []  # where on the stack each open phrase starts
    for kind in kinds:
        position = len(depths)
        if kind == REDUCE:
            allowed[position, stack[openers[-1] :]] = True
            stack[openers.pop() :] = [position]
            allowed[position + 1, stack] = True
            depths += [len(openers) + 1] * 2
        else:
            allowed[position, stack] = True
            depths.append(len(openers) + 1)
            if kind == OPEN:
                openers.append(len(stack))
            stack.append(position)
    return View(allowed, np.subtract.outer(depths, depths))


class _Positions(NamedTuple):
    """New positions of a search, in order."""

    seen: Ints  # [positions, most] the rows of the store that each attends to, padded with NONE
    places: Ints  # depths, or else distances from the start
    second: Bools  # a closing bracket's second position, which attends to its first too


class BracketEncoder(nn.Module):
    """Does what `StateEncoder` does. A state's row holds the keys and values of its position."""

    contextual = False  # it composes by position, and so makes no use of a plan's phrases
    attention = None  # over the children of a phrase

    def __init__(self, settings: Settings, space: ActionSpace) -> None:
        super().__init__()
        labels, width = len(space.labels), settings.width
        self.space, self.width = space, width
        self.composes = settings.design.transformer == "grammar"
        # The last is for the start symbol.
        self.nonterminal_embeddings = nn.Parameter(torch.randn(labels + 1, width) * 0.1)
        self.closing_embeddings = nn.Parameter(torch.randn(labels, width) * 0.1)
        self.dropout = Dropout(settings.dropout)
        self.transformer = new_transformer(settings)

    def _copies(self, closes: Bools) -> Ints:
        """How many positions each action takes."""
        return np.where(closes & self.composes, 2, 1)

    def forward(self, plan: Plan, tokens: Tokens) -> Encoded:
        """Each derivation is read whole. A state that several share is taken from the first."""
        symbols = ints(plan.item)
        closes = symbols >= plan.first_phrase
        labels = ints(phrase[0] for phrase in plan.phrases)
        symbols[closes] = plan.first_phrase + labels[symbols[closes] - plan.first_phrase]
        kinds = self.space.kinds(ints(plan.action).clip(0))

        starts = np.flatnonzero(np.diff(plan.steps.owner, prepend=-1))
        paths = np.split(plan.steps.state, starts[1:]) if len(starts) else [ints([0])]
        views = [
            grammar_view(kinds[path[1:]].tolist()) if self.composes else View.causal(len(path))
            for path in paths
        ]
        states = np.concatenate(paths)
        copies = self._copies(closes[states])
        table = torch.cat([self.nonterminal_embeddings, tokens.vectors, self.closing_embeddings])
        outputs, _ = self.transformer(
            self.dropout(take(table, symbols[states].repeat(copies))), views
        )
        _, first = np.unique(states, return_index=True)
        summaries = self.dropout(take(outputs, (copies.cumsum() - 1)[first]))
        return Encoded(summaries, table, symbols)

    def start(self, store: Store, cursors: Ints, stops: Ints) -> States:
        store.link = "past"
        first = np.zeros_like(cursors)
        outputs, memories = self.transformer(self.nonterminal_embeddings[-1:], [View.causal(1)])
        own = {"past": np.arange(len(cursors)), "place": first}
        vectors = {"memory": take(memories, first), "summary": take(outputs, first)}
        return store.append(**empty_stacks(self.space, cursors, stops), **own, **vectors)

    def advance(self, states: States, actions: Ints, tokens: Ints) -> States:
        store, done = states.store, edit(self.space, states, actions, tokens)
        words, first_closing = store.tokens.vectors, len(self.nonterminal_embeddings)
        done.items[done.reduces] = len(self.nonterminal_embeddings) + len(words)  # any phrase
        inputs = take(words, np.where(done.shifts, tokens, 0))
        brackets = np.flatnonzero(~done.shifts)
        symbols = np.where(done.reduces, first_closing + done.labels, done.labels)[brackets]
        embeddings = torch.cat([self.nonterminal_embeddings, self.closing_embeddings])
        inputs[brackets] = take(embeddings, symbols)

        past = done.below if self.composes else states.rows
        depths = np.where(done.shifts | done.reduces, done.counts.open + 1, done.counts.open)
        places = depths if self.composes else states.get("place") + 1
        copies = self._copies(done.reduces)
        owner, last = np.arange(len(states)).repeat(copies), copies.cumsum() - 1
        second = np.diff(owner, prepend=-1) == 0
        seen = _ancestors(store, past, done.popped.shape[1])[owner]
        composing = np.flatnonzero(second) - 1
        seen[composing] = NONE
        seen[composing, : done.popped.shape[1]] = done.popped[owner[composing]]

        bounds = last[_STATES_IN_A_VIEW - 1 : -1 : _STATES_IN_A_VIEW] + 1
        parts = (np.split(column, bounds) for column in (seen, places[owner], second))
        views = [_view(store, _Positions(*part)) for part in zip(*parts, strict=True)]
        outputs, memories = self.transformer(take(inputs, owner), views)
        vectors = {"memory": take(memories, last + 1 - copies), "summary": take(outputs, last)}
        return store.append(**done.columns(states), past=past, place=places, **vectors)


def _ancestors(store: Store, rows: Ints, least: int) -> Ints:
    """Each row and all its past, as [rows, at least `least`] padded with NONE."""
    found = [rows]
    while len(found) < least or (rows != NONE).any():
        earlier = store.columns["past"][rows]
        rows = np.where((rows == NONE) | (earlier == rows), NONE, earlier)
        found.append(rows)
    return np.stack(found, axis=1)


def _view(store: Store, new: _Positions) -> View:
    readers, columns = np.nonzero(new.seen != NONE)
    rows, row_of = np.unique(new.seen[readers, columns], return_inverse=True)
    of_past = np.zeros((len(new.seen), len(rows)), dtype=bool)
    of_past[readers, row_of] = True
    of_own = np.eye(len(new.seen), dtype=bool) | np.diag(new.second[1:], -1)
    offsets = np.subtract.outer(new.places, np.append(store.get("place", rows), new.places))
    return View(np.hstack([of_past, of_own]), offsets, store.get("memory", rows))
