"""A transition system and a set of labels, as numbered actions."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rnng.arrays import Bools, Ints, ints
from rnng.transitions.system import (
    ANY_LABEL,
    SHIFT,
    Action,
    Counts,
    Flags,
    Kind,
    Stack,
    TransitionSystem,
    replay,
    trace,
    where,
)
from rnng.trees.tree import Leaf, Tree

NO_LABEL = -1


class ActionSpace:
    """Actions are numbered thus: the plain ones, SHIFT first, and then one for each label.

    Where a REDUCE names its size, the labels come round again for each size from 2 on, without
    end. `len` counts the *basic* actions, which are those before the second round.
    """

    def __init__(
        self, system: TransitionSystem, labels: Sequence[str], unlabelled: bool = False
    ) -> None:
        self.system, self.labels, self.unlabelled = system, tuple(labels), unlabelled
        self.plain = len(system.plain)
        self.sized = system.sized
        self._lowest_limit = min(vars(system).values(), default=0)
        self._kinds = [int(kind) for kind in (*system.plain, system.labelled)]
        self._numbers = {label: number for number, label in enumerate(labels, self.plain)}

    def __len__(self) -> int:
        return self.plain + len(self.labels)

    def kind(self, action: int) -> int:
        return self._kinds[min(action, self.plain)]

    def kinds(self, actions: Ints) -> Ints:
        return ints(self._kinds)[np.minimum(actions, self.plain)]

    def parts(self, actions: Any) -> tuple[Any, Any]:
        """The number of the label, or NO_LABEL, and the size: of one action or of an array."""
        rounds, label = divmod(actions - self.plain, len(self.labels))
        labelled = actions >= self.plain
        return where(labelled, label, NO_LABEL), where(labelled & self.sized, rounds + 1, 0)

    def basic(self, actions: Ints) -> Ints:
        """The same actions, with no regard to size."""
        return np.minimum(actions, self.plain + (actions - self.plain) % len(self.labels))

    def action(self, number: int) -> Action:
        if number < self.plain:
            return Action(self.system.plain[number])
        label, size = self.parts(number)
        return Action(self.system.labelled, self.labels[label], size)

    def derive(self, tree: Tree) -> list[int] | None:
        """The tree's numbered actions, legal or not. `None` if it has a label from elsewhere."""
        system, numbers, count = self.system, self._numbers, len(self.labels)
        try:
            return [
                numbers[ANY_LABEL if self.unlabelled else symbol] + max(size - 1, 0) * count
                if kind is system.labelled
                else system.plain.index(kind)
                for kind, symbol, size in system.oracle(tree)
            ]
        except KeyError:
            return None

    def obstacle(self, tree: Tree) -> str | None:
        """Why this tree cannot be derived, if it cannot."""
        for node in () if self.unlabelled else tree.walk():
            if isinstance(node, Tree) and node.label not in self.labels:
                return f"has the label {node.label}, which training did not have"
        return self.excess(tree)

    def excess(self, tree: Tree) -> str | None:
        """Which limits of the transition system this tree exceeds, if any."""
        if tree.depth() <= self._lowest_limit:  # each limit counts phrases inside one another
            return None
        system, actions = self.system, self.system.oracle(tree)
        for (kind, _, size), counts in zip(actions, trace(system, actions), strict=False):
            if not system.legal(counts)[kind] or 0 < size < system.extents(counts)[0]:
                return f"needs more than {system.describe_limits()}"
        return None

    def allowed(self, counts: Counts, words_left: Ints | None = None) -> Bools:
        """The generator's legal kinds of action or, given `words_left`, the parser's.

        The result is [states, basic actions]. Inside a word there is only SHIFT.
        """
        flags = table(self.system.legal(counts), counts)
        if words_left is not None:
            flags &= table(self.system.viable(counts, words_left), counts)
        # A tree beyond the limits may pass through a dead end, which still needs a softmax.
        flags[(counts.inside == 1) | ~flags.any(axis=1)] = np.arange(len(Kind)) == SHIFT
        return flags[:, self.kinds(np.arange(len(self)))]

    def stack(self, actions: Iterable[int], leaves: Iterable[Leaf]) -> Stack:
        return replay(self.system, list(map(self.action, actions)), leaves)

    def tree(self, actions: Iterable[int], leaves: Iterable[Leaf]) -> Tree:
        """The tree of a finished derivation. In a binary one, that may be a bare word."""
        (tree,) = self.stack(actions, leaves)
        assert not isinstance(tree, str)
        return tree if isinstance(tree, Tree) else Tree(ANY_LABEL, (tree,))


def table(flags: Flags, counts: Counts) -> Bools:
    """The flags of the states that have these counts, as [states, kinds]."""
    result = np.empty((len(counts.depth), len(Kind)), dtype=bool)
    for kind, flag in enumerate(flags):
        result[:, kind] = flag
    return result
