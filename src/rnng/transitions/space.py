"""A transition system and a set of labels, as numbered actions."""

from collections.abc import Iterable, Sequence

import numpy as np

from rnng.arrays import Bools, Ints
from rnng.transitions.system import Action, Counts, Flags, Kind, TransitionSystem, replay, trace
from rnng.trees.tree import Leaf, Tree


class ActionSpace:
    """Actions are numbered SHIFT, REDUCE, then one OPEN for each label."""

    def __init__(self, system: TransitionSystem, labels: Sequence[str]) -> None:
        self.system = system
        self.labels = tuple(labels)
        self.actions = [Action(Kind.SHIFT), Action(Kind.REDUCE)]
        self.actions += [Action(Kind.OPEN, label) for label in labels]
        self._numbers = {action: number for number, action in enumerate(self.actions)}

    def __len__(self) -> int:
        return len(self.actions)

    def kinds(self, actions: Ints) -> Ints:
        return np.minimum(actions, Kind.OPEN.value)

    def derive(self, tree: Tree) -> list[int] | None:
        """The tree's numbered actions, legal or not. `None` if it has a label from elsewhere."""
        try:
            return [self._numbers[a] if a.kind else 0 for a in self.system.oracle(tree)]
        except KeyError:
            return None

    def obstacle(self, tree: Tree) -> str | None:
        """Why this tree cannot be derived, if it cannot."""
        for node in tree.walk():
            if isinstance(node, Tree) and node.label not in self.labels:
                return f"has the label {node.label}, which training did not have"
        return self.excess(tree)

    def excess(self, tree: Tree) -> str | None:
        """The caps, if this tree is beyond them."""
        kinds = [int(action.kind) for action in self.system.oracle(tree)]
        for kind, counts in zip(kinds, trace(self.system, kinds), strict=False):
            if not self.system.legal(counts)[kind]:
                return f"needs more than {self.system.describe_limits()}"
        return None

    def allowed(self, counts: Counts, words_left: Ints | None = None) -> Bools:
        """The generator's legal actions or, given `words_left`, the parser's: [states, actions]."""
        flags = table(self.system.legal(counts))
        if words_left is not None:
            flags &= table(self.system.viable(counts, words_left))
        return flags[:, self.kinds(np.arange(len(self)))]

    def stack(self, actions: Iterable[int], leaves: Iterable[Leaf]) -> list[Tree | Leaf | str]:
        return replay(self.system, [self.actions[number] for number in actions], leaves)

    def tree(self, actions: Iterable[int], leaves: Iterable[Leaf]) -> Tree:
        """The tree of a finished derivation."""
        (tree,) = self.stack(actions, leaves)
        assert isinstance(tree, Tree)
        return tree


def table(flags: Flags) -> Bools:
    """Flags of many states, as [states, kinds]."""
    return np.stack(np.broadcast_arrays(*flags), axis=1)
