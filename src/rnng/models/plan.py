"""Known trees, unfolded into the states that their derivations pass through."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rnng.arrays import ints
from rnng.layers.composition import Phrase
from rnng.layers.tensors import as_index, take
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import Counts, Kind

NONE = -1


class Derivation(NamedTuple):
    actions: Sequence[int] | None  # None for a tree with a label that the model lacks
    tokens: Sequence[int]  # each word's row in the table of token vectors
    cursor: int = 0  # where its sentence starts in a parser's buffer


class Plan:
    """The distinct states of a batch: equal prefixes and equal subtrees are kept once.

    Each list below has an entry for each state. What a stack holds is an *item*, numbered thus:
    the labels, the guard at the bottom of every stack, the tokens, then the phrases.
    """

    def __init__(self, space: ActionSpace, derivations: Sequence[Derivation], tokens: int) -> None:
        self.space = space
        self.guard = len(space.labels)
        self.first_phrase = self.guard + 1 + tokens
        self.phrases: dict[Phrase, int] = {}

        self.previous: list[int] = []  # the state before
        self.action: list[int] = []  # the action taken there
        self.token: list[int] = []  # the token that it shifted, if any
        self.below: list[int] = []  # the state under the top item
        self.item: list[int] = []  # the top item
        self.cursor: list[int] = []
        self._counts: list[Counts] = []

        self._impossible = [derivation.actions is None for derivation in derivations]
        self._steps: list[tuple[int, int, int, int]] = []  # derivation, state, action, next state
        self._states: dict[tuple[int, int, int], int] = {}
        for number, derivation in enumerate(derivations):
            self._follow(number, derivation)
        self.counts = Counts(*np.array(self._counts).T)

    def _follow(self, number: int, derivation: Derivation) -> None:
        state = self._states.setdefault((NONE, NONE, derivation.cursor), len(self.item))
        if state == len(self.item):
            self._add(NONE, NONE, NONE, NONE, self.guard, derivation.cursor, Counts())
        if derivation.actions is None:
            return
        tokens = iter(derivation.tokens)
        for action in derivation.actions[:-1]:
            token = NONE if action else next(tokens)
            following = self._states.setdefault((state, action, token), len(self.item))
            if following == len(self.item):
                self._edit(state, action, token)
            self._steps.append((number, state, action, following))
            state = following
        # Nothing is predicted after the last action, so its state, the whole tree, is not built.
        self._steps.append((number, state, derivation.actions[-1], 0))

    def _edit(self, state: int, action: int, token: int) -> None:
        kind = self.space.actions[action].kind
        below, cursor = state, self.cursor[state]
        if kind is Kind.SHIFT:
            item, cursor = self.guard + 1 + token, cursor + 1
        elif kind is Kind.OPEN:
            item = action - kind
        else:
            popped = []
            for _ in range(self.space.system.reach(self._counts[state])):
                popped.append(self.item[below])
                below = self.below[below]
            phrase = as_phrase(popped, self.guard)
            item = self.phrases.setdefault(phrase, self.first_phrase + len(self.phrases))
        self._add(state, action, token, below, item, cursor, self._counts[below].pushed(kind))

    def _add(
        self, state: int, action: int, token: int, below: int, item: int, cursor: int, to: Counts
    ) -> None:
        self.previous.append(state)
        self.action.append(action)
        self.token.append(token)
        self.below.append(below)
        self.item.append(item)
        self.cursor.append(cursor)
        self._counts.append(to)

    def total(self, of_actions: Tensor, of_arriving: Tensor | None = None) -> Tensor:
        """Sum log probabilities along each derivation: [derivations].

        `of_actions` is [states, actions]. `of_arriving`, [states], is paid on reaching a state.
        """
        owner, state, action, following = np.array(self._steps, np.int64).reshape(-1, 4).T
        terms = take(of_actions.flatten(), state * of_actions.shape[1] + action)
        if of_arriving is not None:
            terms = terms + take(of_arriving, following)
        start = torch.as_tensor(np.where(ints(self._impossible), -np.inf, 0)).to(terms)
        return start.index_add(0, as_index(owner, terms), terms)


def as_phrase(popped: list[int], labels: int) -> Phrase:
    """Label first, then children from left to right, from items in the order of their popping."""
    return (min(popped), *[item for item in reversed(popped) if item >= labels])
