"""What every transition system is made of.

An action is one edit of a stack: pop some items, perhaps compose them, push one. Rules see a
stack only through its `Counts`, and are written with `&` and `|` so that they work alike on the
integers of one stack and on the arrays of many.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

from rnng.trees.tree import Leaf, Tree, escape, without_spaces


class Kind(IntEnum):
    SHIFT = 0  # a parser's SHIFT, and a generator's GEN
    REDUCE = 1
    OPEN = 2


class Action(NamedTuple):
    kind: Kind
    symbol: str = ""  # the word or the label

    def __str__(self) -> str:
        if self.kind == Kind.REDUCE:
            return "REDUCE"
        name = "NT" if self.kind == Kind.OPEN else "GEN"
        return f"{name}({escape(without_spaces(self.symbol))})"


class Counts(NamedTuple):
    """The shape of a stack: each field is an integer, or an array with one for each stack."""

    depth: Any = 0  # items
    open: Any = 0  # open phrases
    streak: Any = 0  # open phrases at the very top, that is, opened in a row
    run: Any = 0  # finished items above the nearest open phrase

    def pushed(self, kind: Any) -> "Counts":
        """The counts once an action of this kind has pushed its item here."""
        opens = kind == Kind.OPEN.value
        return Counts(
            self.depth + 1,
            self.open + opens,
            (self.streak + 1) * opens,
            (self.run + 1) * (1 - opens),
        )


class Flags(NamedTuple):
    """A truth value, or an array of them, for each `Kind` in its order."""

    shift: Any
    reduce: Any
    open: Any


class TransitionSystem(Protocol):
    def oracle(self, tree: Tree) -> list[Action]:
        """The one action sequence that builds this tree."""

    def legal(self, counts: Counts) -> Flags:
        """What a generator may do in an unfinished derivation. This shapes its softmax."""

    def viable(self, counts: Counts, words_left: Any) -> Flags:
        """What can still lead to a given sentence, of which words are left or not.

        A parser's softmax is over what is both legal and viable. For a generator this only
        discards hypotheses, since its probabilities must not know the sentence's length.
        """

    def ends(self, counts: Counts) -> Flags:
        """What would end the derivation."""

    def reach(self, counts: Counts) -> Any:
        """How many items a REDUCE pops: the children, and the open phrase among them."""

    def describe_limits(self) -> str:
        """The caps in words, for a message about a tree beyond them."""


def trace(system: TransitionSystem, kinds: Iterable[int]) -> list[Counts]:
    """The counts before each action of a derivation, and after the last."""
    stack = [Counts()]
    states = [stack[-1]]
    for kind in kinds:
        if kind == Kind.REDUCE:
            del stack[-system.reach(stack[-1]) :]
        stack.append(stack[-1].pushed(kind))
        states.append(stack[-1])
    return states


def replay(
    system: TransitionSystem, actions: Sequence[Action], leaves: Iterable[Leaf]
) -> list[Tree | Leaf | str]:
    """The stack that these actions leave. An open phrase is on it as its label."""
    supply = iter(leaves)
    stack: list[Tree | Leaf | str] = []
    for action, counts in zip(actions, trace(system, [a.kind for a in actions]), strict=False):
        if action.kind == Kind.REDUCE:
            reach = system.reach(counts)
            (label,) = (item for item in stack[-reach:] if isinstance(item, str))
            children = tuple(item for item in stack[-reach:] if not isinstance(item, str))
            stack[-reach:] = [Tree(label, children)]
        else:
            stack.append(action.symbol if action.kind == Kind.OPEN else next(supply))
    return stack
