"""What every transition system is made of.

An action is one edit of a stack: pop some items, perhaps compose them, push one. Rules see a
stack only through its `Counts`, and are written with `&`, `|` and `where` so that they work alike
on the integers of one stack and on the arrays of many.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import repeat
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from rnng.trees.brackets import escape
from rnng.trees.tree import Leaf, Tree, without_spaces

ANY_LABEL = "X"


class Kind(IntEnum):
    SHIFT = 0  # a parser's SHIFT, and a generator's GEN
    REDUCE = 1
    OPEN = 2
    FINISH = 3


SHIFT, REDUCE, OPEN, FINISH = map(int, Kind)  # NumPy and tight loops are quicker with these


class Action(NamedTuple):
    kind: Kind
    symbol: str = ""  # the word or the label
    size: int = 0  # how many children a REDUCE takes, where no open phrase settles that

    def __str__(self) -> str:
        symbol = escape(without_spaces(self.symbol))
        match self.kind:
            case Kind.SHIFT:
                return f"GEN({symbol})"
            case Kind.OPEN:
                return f"NT({symbol})"
        return f"REDUCE({symbol},{self.size})" if self.size else self.kind.name


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """`np.where` for arrays, and a plain choice, which is far quicker, for single values."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


class Counts(NamedTuple):
    """The shape of a stack: each field is an integer, or an array with one for each stack."""

    depth: Any = 0  # pushes that are still on it, with one for each piece of a word
    items: Any = 0  # words, finished phrases and open phrases
    open: Any = 0  # open phrases
    streak: Any = 0  # open phrases at the very top, that is, opened in a row
    run: Any = 0  # finished items above the nearest open phrase
    chain: Any = 0  # the length of the unary chain at the top of the last finished item
    closed: Any = 0  # 1 if a finished phrase is on top
    inside: Any = 0  # 1 if the top is a piece that leaves its word unfinished

    def after(self, kind: Any, reach: Any, below: "Counts", inside: Any) -> "Counts":
        """The counts once an action has popped `reach` items, down to `below`, and pushed one."""
        opens, reduces = kind == OPEN, kind == REDUCE
        new_items = 1 - self.inside  # a word's later pieces belong to the item that is on top
        unary = reduces & (reach == where(self.open > 0, 2, 1))  # an open phrase is popped too
        return Counts(
            depth=below.depth + 1,
            items=below.items + new_items,
            open=where(opens, below.open + 1, below.open),
            streak=where(opens, below.streak + 1, 0),
            run=where(opens, 0, below.run + new_items),
            chain=where(opens, self.chain, where(unary, self.chain + 1, 0)),
            closed=where(reduces, 1, 0),
            inside=where(inside, 1, 0),
        )


class Flags(NamedTuple):
    """A truth value, or an array of them, for each `Kind` in its order."""

    shift: Any = False
    reduce: Any = False
    open: Any = False
    finish: Any = False


class TransitionSystem(Protocol):
    plain: ClassVar[tuple[Kind, ...]]  # the kinds of action that name no label; SHIFT is first
    labelled: ClassVar[Kind]  # the kind that names one
    sized: ClassVar[bool]  # whether it names a size too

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

    def extents(self, counts: Counts) -> tuple[Any, Any]:
        """The fewest and the most items that a REDUCE may pop, its open phrase among them."""

    def describe_limits(self) -> str:
        """The limits in words, for a message about a tree beyond them."""


def reach(system: TransitionSystem, counts: Counts, kind: Any, size: Any) -> Any:
    """How many items an action pops."""
    _, most = system.extents(counts)
    return where(kind == REDUCE, where(size > 0, size, most), 0)


def trace(
    system: TransitionSystem, actions: Iterable[Action], inside: Iterable[bool] = repeat(False)
) -> list[Counts]:
    """The counts before each action, and after the last. `inside` marks unfinished words."""
    stack = [Counts()]
    states = [stack[-1]]
    for (kind, _, size), unfinished in zip(actions, inside, strict=False):
        top = stack[-1]
        if kind is not Kind.FINISH:
            popped = reach(system, top, kind, size)
            while stack[-1].items > top.items - popped:
                stack.pop()
            stack.append(top.after(kind, popped, stack[-1], unfinished))
        states.append(stack[-1])
    return states


Stack = list[Tree | Leaf | str]
"""An open phrase is on it as its label, which stands before all its children."""


def adopted_on_opening(system: TransitionSystem) -> int:
    """How many finished items a phrase takes in as it opens."""
    return max(0, int(system.extents(Counts())[1]) - 1)


def stacks(
    system: TransitionSystem, actions: Sequence[Action], leaves: Iterable[Leaf]
) -> Iterator[Stack]:
    """The stack before each action and after the last, as one list that changes in between."""
    supply = iter(leaves)
    stack: Stack = []
    yield stack
    states = trace(system, actions)
    for (kind, symbol, size), before, after in zip(actions, states, states[1:], strict=False):
        if kind is Kind.SHIFT:
            stack.append(next(supply))
        elif kind is Kind.OPEN:
            stack.insert(len(stack) + 1 - system.extents(after)[1], symbol)
        elif kind is Kind.REDUCE:
            start = -reach(system, before, kind, size)
            label, *children = [symbol, *stack[start:]] if symbol else stack[start:]
            assert isinstance(label, str)
            stack[start:] = [Tree(label, tuple(c for c in children if not isinstance(c, str)))]
        yield stack


def replay(system: TransitionSystem, actions: Sequence[Action], leaves: Iterable[Leaf]) -> Stack:
    """The stack that these actions leave."""
    *_, stack = stacks(system, actions, leaves)
    return stack


def longest_chain(tree: Tree) -> int:
    """The length of the longest unary chain: phrases of one child, one inside another."""
    longest = chain = 0
    for node in tree.walk():
        chain = chain + 1 if isinstance(node, Tree) and len(node.children) == 1 else 0
        longest = max(longest, chain)
    return longest
