"""A finished derivation, word by word."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rnng.arrays import Bools, Floats, ints
from rnng.models.protocols import Incremental, Words
from rnng.search.hypotheses import BackPointer, build_tree, unwind
from rnng.transitions.node_counts import NodeCounts, node_counts
from rnng.transitions.system import REDUCE, SHIFT, trace
from rnng.trees.tree import NO_TAG, Leaf, Tree


class BestParse:
    """Each array has a value for each word, and then one for the end."""

    def __init__(self, model: Incremental, words: Words, last: BackPointer) -> None:
        self._model, self._words, self._last = model, words, last
        self._actions, tokens = unwind(last)
        self._kinds = model.space.kinds(ints(self._actions))
        self._inside = (self._kinds == SHIFT) & model.continues(ints(tokens))
        self._word_ends = np.flatnonzero((self._kinds == SHIFT) & ~self._inside)

    @property
    def tree(self) -> Tree:
        """Without tags."""
        return build_tree(self._model, self._last, [Leaf(NO_TAG, word) for word in self._words])

    @property
    def opened(self) -> Floats:
        """Phrases opened since the previous word."""
        return self._count(self._kinds == self._model.space.system.labelled)

    @property
    def closed(self) -> Floats:
        return self._count(self._kinds == REDUCE)

    @property
    def depths(self) -> Floats:
        """Items on the stack just after the word."""
        space = self._model.space
        stacks = trace(space.system, map(space.action, self._actions), self._inside.tolist())
        depths = np.array([counts.items for counts in stacks], float)
        return depths[np.append(self._word_ends + 1, -1)]

    @cached_property
    def node_counts(self) -> list[NodeCounts]:
        """For each word, and not for the end."""
        return node_counts(self.tree)

    def shares(self, beams: Sequence[tuple[Sequence[BackPointer], Floats]]) -> list[float]:
        """How much of each word beam, given as derivations and their shares, leads to this one."""
        starts: list[BackPointer] = []
        pointer = self._last
        while pointer:
            starts.append(pointer)
            pointer = pointer[0]
        starts.reverse()
        return [
            min(1.0, float(shares[[_same(starts[end], one) for one in derivations]].sum()))
            for end, (derivations, shares) in zip([*self._word_ends, -1], beams, strict=True)
        ]

    def _count(self, chosen: Bools) -> Floats:
        return np.add.reduceat(chosen.astype(float), np.append(0, self._word_ends + 1))


def _same(first: BackPointer, second: BackPointer) -> bool:
    """Whether they hold the same actions. A search that went back will have made new pointers."""
    while first is not second:
        if first is None or second is None or first[1] != second[1]:
            return False
        first, second = first[0], second[0]
    return True
