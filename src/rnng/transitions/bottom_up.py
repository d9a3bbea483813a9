"""The bottom-up system of Kuncoro et al. (2018)."""

from dataclasses import dataclass
from typing import Any, ClassVar

from rnng.transitions.system import Action, Counts, Flags, Kind, where
from rnng.trees.tree import Tree


@dataclass(frozen=True)
class BottomUp:
    """No phrase is ever open: a REDUCE names the label, and how many items are its children.

    (S (NP The cat) (VP meows))
    GEN(The) GEN(cat) REDUCE(NP,2) GEN(meows) REDUCE(VP,1) REDUCE(S,2) FINISH
    """

    plain: ClassVar[tuple[Kind, ...]] = Kind.SHIFT, Kind.FINISH
    labelled: ClassVar[Kind] = Kind.REDUCE
    sized: ClassVar[bool] = True

    max_unary: int

    def oracle(self, tree: Tree) -> list[Action]:
        actions, pending = [], []
        for node in tree.walk():
            if isinstance(node, Tree):
                pending.append(Action(Kind.REDUCE, node.label, len(node.children)))
            else:
                actions.append(pending.pop() if node is None else Action(Kind.SHIFT, node.word))
        return [*actions, Action(Kind.FINISH)]

    def legal(self, counts: Counts) -> Flags:
        fewest, most = self.extents(counts)
        return Flags(
            shift=True, reduce=fewest <= most, finish=(counts.items == 1) & (counts.closed == 1)
        )

    def viable(self, counts: Counts, words_left: Any) -> Flags:
        return Flags(shift=words_left > 0, reduce=True, finish=words_left == 0)

    def ends(self, counts: Counts) -> Flags:
        return Flags(finish=True)

    def extents(self, counts: Counts) -> tuple[Any, Any]:
        return where(counts.chain < self.max_unary, 1, 2), counts.items

    def describe_limits(self) -> str:
        return f"a chain of {self.max_unary} phrases of one child (max_unary)"
