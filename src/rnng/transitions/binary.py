"""The shift-reduce system of the unsupervised RNNG (Kim et al., 2019)."""

from dataclasses import dataclass
from typing import Any, ClassVar

from rnng.transitions.system import ANY_LABEL, Action, Counts, Flags, Kind
from rnng.trees.tree import Tree

_REDUCE = Action(Kind.REDUCE, ANY_LABEL)


@dataclass(frozen=True)
class Binary:
    """A REDUCE joins the top two items. Unlike in the paper, ending is an action too.

    Its oracle takes any tree, as if binarised to the right with no labels or phrases of one child.
    """

    plain: ClassVar[tuple[Kind, ...]] = Kind.SHIFT, Kind.FINISH
    labelled: ClassVar[Kind] = Kind.REDUCE
    sized: ClassVar[bool] = False

    def oracle(self, tree: Tree) -> list[Action]:
        actions, joins = [], []
        for node in tree.walk():
            if isinstance(node, Tree):
                joins.append(len(node.children) - 1)
            elif node is None:
                actions += [_REDUCE] * joins.pop()
            else:
                actions.append(Action(Kind.SHIFT, node.word))
        return [*actions, Action(Kind.FINISH)]

    def legal(self, counts: Counts) -> Flags:
        return Flags(shift=True, reduce=counts.items > 1, finish=counts.items == 1)

    def viable(self, counts: Counts, words_left: Any) -> Flags:
        return Flags(shift=words_left > 0, reduce=True, finish=words_left == 0)

    def ends(self, counts: Counts) -> Flags:
        return Flags(finish=True)

    def extents(self, counts: Counts) -> tuple[Any, Any]:
        return 2, 2

    def describe_limits(self) -> str:
        return "any limit, of which it has none"
