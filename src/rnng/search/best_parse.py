"""A finished derivation, word by word."""

import numpy as np

from rnng.arrays import Bools, Floats, ints
from rnng.models.protocols import Incremental, Words
from rnng.search.hypotheses import BackPointer, build_tree, unwind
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

    def _count(self, chosen: Bools) -> Floats:
        return np.add.reduceat(chosen.astype(float), np.append(0, self._word_ends + 1))
