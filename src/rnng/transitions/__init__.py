"""Transition systems: oracle, replay and legality, with no network."""

from rnng.transitions.top_down import TopDown

SYSTEMS = {"top-down": TopDown}
