"""The in-order, or left-corner, system (Liu and Zhang, 2017; Kuncoro et al., 2018)."""

from dataclasses import dataclass
from typing import Any, ClassVar

from rnng.transitions.system import Action, Counts, Flags, Kind
from rnng.trees.tree import Tree


@dataclass(frozen=True)
class InOrder:
    """A phrase is opened after its first child, which it adopts.

    (S (NP The cat) (VP meows))
    GEN(The) NT(NP) GEN(cat) REDUCE NT(S) GEN(meows) NT(VP) REDUCE REDUCE FINISH
    """

    plain: ClassVar[tuple[Kind, ...]] = Kind.SHIFT, Kind.REDUCE, Kind.FINISH
    labelled: ClassVar[Kind] = Kind.OPEN
    sized: ClassVar[bool] = False

    max_open: int
    max_unary: int

    def oracle(self, tree: Tree) -> list[Action]:
        actions = []
        waiting: list[str | None] = []  # each phrase's label, until its first child is done
        for node in tree.walk():
            if isinstance(node, Tree):
                waiting.append(node.label)
                continue
            if node is None:
                waiting.pop()
            actions.append(Action(Kind.REDUCE) if node is None else Action(Kind.SHIFT, node.word))
            if waiting and waiting[-1] is not None:
                actions.append(Action(Kind.OPEN, waiting[-1]))
                waiting[-1] = None
        return [*actions, Action(Kind.FINISH)]

    def legal(self, counts: Counts) -> Flags:
        # At `max_unary`, a phrase may still be opened, but must then take a second child.
        return Flags(
            shift=(counts.items == 0) | (counts.open > 0),
            reduce=(counts.open > 0) & ((counts.streak == 0) | (counts.chain < self.max_unary)),
            open=(counts.run > 0) & (counts.open < self.max_open),
            finish=(counts.items == 1) & (counts.closed == 1),
        )

    def viable(self, counts: Counts, words_left: Any) -> Flags:
        return Flags(
            shift=words_left > 0,
            reduce=True,
            open=(words_left > 0) | (counts.chain < self.max_unary),
            finish=words_left == 0,
        )

    def ends(self, counts: Counts) -> Flags:
        return Flags(finish=True)

    def extents(self, counts: Counts) -> tuple[Any, Any]:
        return counts.run + 2, counts.run + 2

    def describe_limits(self) -> str:
        return (
            f"{self.max_open} open phrases (max_open) "
            f"or a chain of {self.max_unary} phrases of one child (max_unary)"
        )
