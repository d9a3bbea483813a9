"""Transition systems: oracle, replay and legality, with no network."""

from rnng.choices import Transitions
from rnng.transitions.bottom_up import BottomUp
from rnng.transitions.in_order import InOrder
from rnng.transitions.system import TransitionSystem
from rnng.transitions.top_down import TopDown
from rnng.trees.brackets import MAX_NESTING


def make_system(
    name: Transitions,
    max_open: int = MAX_NESTING,
    max_streak: int = MAX_NESTING,
    max_unary: int = MAX_NESTING,
) -> TransitionSystem:
    """A system with those of the limits that it has. By default it can derive any tree."""
    match name:
        case "top-down":
            return TopDown(max_open, max_streak)
        case "in-order":
            return InOrder(max_open, max_unary)
        case "bottom-up":
            return BottomUp(max_unary)
