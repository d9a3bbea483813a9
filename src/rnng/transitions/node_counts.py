"""How many phrases each way of building a tree names at each word (Brennan et al., 2016)."""

from typing import NamedTuple, get_args

from rnng.choices import Transitions
from rnng.transitions import make_system
from rnng.transitions.system import Kind
from rnng.trees.tree import Tree


class NodeCounts(NamedTuple):
    """A word's phrases. Each sums over a sentence to its number of phrases."""

    word: str
    top_down: int  # those that start with it
    left_corner: int  # those whose first child ends with it
    bottom_up: int  # those that end with it


def node_counts(tree: Tree) -> list[NodeCounts]:
    gaps = []
    for system in map(make_system, get_args(Transitions)):
        named = [0]  # before the first word, and then after each
        for action in system.oracle(tree):
            if action.kind is Kind.SHIFT:
                named.append(0)
            elif action.kind is system.labelled:
                named[-1] += 1
        gaps.append(named)
    top_down, left_corner, bottom_up = gaps
    return list(map(NodeCounts, tree.words(), top_down[:-1], left_corner[1:], bottom_up[1:]))
