"""Cutting a text of any length into the overlapping windows that a language model can read.

Where they fall depends only on how many pieces have gone before.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rnng.backbone.packing import Pieces
from rnng.backbone.pieces import PieceSplitter, Split
from rnng.errors import RnngError
from rnng.text.sentences import Sentence


class Window(NamedTuple):
    pieces: Pieces  # the start symbols, pieces that are only context, and the new ones
    new: int  # how many
    begun: list[Split]  # the sentences met since the window before; the last may run past this one


def windows_of(text: Iterable[Sentence], splitter: PieceSplitter, size: int) -> Iterator[Window]:
    """Each window after the first starts with the last half of the one before."""
    room, overlap = size - len(splitter.start), size // 2
    held: list[int] = []
    read = 0  # how many of the held pieces were in the window before
    begun: list[Split] = []

    def window() -> Window:
        return Window((*splitter.start, *held[:room]), len(held[:room]) - read, begun)

    try:
        for sentence in text:
            begun.append(splitter.split(sentence, opens_text=not held))
            held += begun[-1].pieces.tolist()
            while len(held) >= room:
                yield window()
                held, read, begun = held[room - overlap :], overlap, []
    except RnngError:  # what was read before a fault is still given
        yield window()
        raise
    yield window()


def gathered(windows: Iterable[Window], pieces: int) -> Iterator[list[Window]]:
    """Consecutive windows, until they hold so many pieces."""
    group: list[Window] = []
    total = 0
    try:
        for window in windows:
            group.append(window)
            total += len(window.pieces)
            if total >= pieces:
                yield group
                group, total = [], 0
    except RnngError:
        yield group
        raise
    yield group
