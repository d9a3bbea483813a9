"""The top-down system of Dyer et al. (2016)."""

from dataclasses import dataclass
from typing import Any, ClassVar

from rnng.transitions.system import Action, Counts, Flags, Kind
from rnng.trees.tree import Tree

_REDUCE = Action(Kind.REDUCE)


@dataclass(frozen=True)
class TopDown:
    """A phrase is opened, its children are built from left to right, and it is reduced.

    (S (NP The cat) (VP meows))
    NT(S) NT(NP) GEN(The) GEN(cat) REDUCE NT(VP) GEN(meows) REDUCE REDUCE
    """

    plain: ClassVar[tuple[Kind, ...]] = Kind.SHIFT, Kind.REDUCE
    labelled: ClassVar[Kind] = Kind.OPEN
    sized: ClassVar[bool] = False

    max_open: int
    max_streak: int

    def oracle(self, tree: Tree) -> list[Action]:
        actions = []
        for node in tree.walk():
            if node is None:
                actions.append(_REDUCE)
            elif isinstance(node, Tree):
                actions.append(Action(Kind.OPEN, node.label))
            else:
                actions.append(Action(Kind.SHIFT, node.word))
        return actions

    def legal(self, counts: Counts) -> Flags:
        return Flags(
            shift=counts.open > 0,
            reduce=(counts.open > 0) & (counts.streak == 0),  # no empty phrases
            open=(counts.open < self.max_open) & (counts.streak < self.max_streak),
        )

    def viable(self, counts: Counts, words_left: Any) -> Flags:
        return Flags(
            shift=words_left > 0,
            reduce=(counts.open > 1) | (words_left == 0),  # the root closes last
            open=words_left > 0,
        )

    def ends(self, counts: Counts) -> Flags:
        return Flags(reduce=counts.open == 1)

    def extents(self, counts: Counts) -> tuple[Any, Any]:
        return counts.run + 1, counts.run + 1

    def describe_limits(self) -> str:
        return (
            f"{self.max_open} open phrases (max_open) "
            f"or {self.max_streak} opened in a row (max_streak)"
        )
