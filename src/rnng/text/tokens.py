"""Tokens, which remember where in their line they stand."""

import re
from typing import NamedTuple

# Zero-width spaces come with text pasted from the web, and `\s` does not know them.
_SPACE = re.compile(r"[\s\u200b\ufeff]")


class Token(NamedTuple):
    """A word as the user spelt it: `line[start:end] == text`."""

    text: str
    start: int
    end: int


def split_at_spaces(line: str) -> list[Token]:
    """The words of `line.split()`, for text that is already tokenised."""
    return [Token(match[0], *match.span()) for match in re.finditer(r"\S+", line)]


def with_plain_spaces(line: str) -> str:
    """Spell every kind of space, zero-width ones too, as " ". No character moves."""
    return _SPACE.sub(" ", line)
