"""The rows of the output: the table's own, or one for each word of its sentences."""

from collections.abc import Sequence
from typing import NamedTuple

from rnng.choices import Tokeniser
from rnng.tables.table import Row, Table, text_of
from rnng.text.languages import tokenise

UNSPACED = ("chinese", "japanese")


class Slot(NamedTuple):
    """A row of the output: the table's row that it repeats, and the cells that it adds."""

    source: int
    word: str  # or words; blank if there is nothing to score
    added: Row = ()
    region: str | None = None  # the column that the word came from, if there are several


def row_per_word(
    table: Table, columns: Sequence[str], cells: Sequence[Sequence[str]], tokeniser: Tokeniser
) -> tuple[list[Slot], list[str]]:
    """The output rows for these columns' cells, and the names of the cells that they add."""
    several = len(columns) > 1
    names = [text_of(table.header[table.index(one)]).strip() or one for one in columns]
    added = ["region"] * several + ["word_number", "word"]
    slots: list[Slot] = []
    for row, regions in enumerate(zip(*cells, strict=True)):
        words = [
            (name, word)
            for name, region in zip(names, regions, strict=True)
            for word in split_cell(region, tokeniser)
        ]
        slots += [
            Slot(row, word, (name, number, word), name)
            if several
            else Slot(row, word, (number, word))
            for number, (name, word) in enumerate(words, 1)
        ] or [Slot(row, "", [None] * len(added))]
    return slots, added


def split_cell(text: str, tokeniser: Tokeniser) -> list[str]:
    """Its words as they are written. Where a script has no spaces, the segmenter finds them."""
    words = text.split()
    if tokeniser in UNSPACED and len(words) == 1:
        return [token.text for token in tokenise(text, tokeniser)]
    return words
