"""The rows of the output: the table's own, or one for each word of its sentences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rnng.errors import RnngError
from rnng.messages import option
from rnng.tables.plan import Plan
from rnng.tables.steps.cells import Cells
from rnng.tables.steps.order import Order
from rnng.tables.steps.texts import Texts
from rnng.tables.table import Row, Table, text_of
from rnng.text.languages import Tokeniser, segments, tokenise
from rnng.text.prose import Word, split_sentences
from rnng.text.sentences import is_overlong

_MOST_CHARACTERS = 200_000_000  # that one row may become


class Slot(NamedTuple):
    """A row of the output: the table's row that it repeats, and the cells that it adds."""

    source: int
    word: str  # or words; blank if there is nothing to score
    added: Row = ()
    region: str | None = None  # the column that the word came from, if there are several


class Output(NamedTuple):
    slots: list[Slot]
    added: list[str]  # the names of the cells that they add
    of_row: dict[int, list[int]]  # the slots that each of the table's rows has become
    copies: dict[int, int]  # other readers' slots of a word, each with the word's first slot


def lay_out(
    table: Table,
    cells: Cells,
    order: Order,
    texts: Texts,
    plan: Plan,
    tokeniser: Tokeniser,
    max_tokens: int,
) -> Output:
    if texts.of_sentences:
        slots, added = _row_per_word(
            table, plan.column, cells.regions, tokeniser, max_tokens, texts.whole
        )
    else:
        slots, added = [Slot(row, cell) for row, cell in enumerate(cells.words)], []
    of_row: defaultdict[int, list[int]] = defaultdict(list)
    for number, slot in enumerate(slots):
        of_row[slot.source].append(number)
    copies = {
        copy: original
        for row, first in order.copies.items()
        for copy, original in zip(of_row[row], of_row[first], strict=True)
    }
    return Output(slots, added, of_row, copies)


def _row_per_word(
    table: Table,
    columns: Sequence[str],
    cells: Sequence[Sequence[str]],
    tokeniser: Tokeniser,
    max_tokens: int,
    whole: bool,
) -> tuple[list[Slot], list[str]]:
    """The output rows for these columns' cells, and the names of the cells that they add.

    A row that is `whole` is one sentence, whatever stops it has.
    """
    several = len(columns) > 1
    names = [text_of(table.header[table.index(one)]).strip() or one for one in columns]
    added = ["region"] * several + ["word_number", "word"]
    slots: list[Slot] = []
    for row, regions in enumerate(zip(*cells, strict=True)):
        words = [
            (name, word)
            for name, region in zip(names, regions, strict=True)
            for word in split_cell(region, tokeniser, max_tokens)
        ]
        own = [
            Slot(row, word, (name, number, word), name)
            if several
            else Slot(row, word, (number, word))
            for number, (name, word) in enumerate(words, 1)
        ]
        own = list(_one_for_each_refusal(own, max_tokens, whole))
        _check_size(table, row, len(own))
        slots += own or [Slot(row, "", [None] * len(added))]
    return slots, added


def split_cell(text: str, tokeniser: Tokeniser, max_tokens: int) -> list[str]:
    """Its words as they are written. Where a script has no spaces, the segmenter finds them."""
    if is_overlong(len(text), max_tokens):
        return [text]
    words = text.split()
    if segments(tokeniser) and len(words) == 1:
        return [token.text for token in tokenise(text, tokeniser)]
    return words


def _one_for_each_refusal(slots: list[Slot], max_tokens: int, whole: bool) -> Iterator[Slot]:
    """A sentence that is too long gets one row with no word, and not a copy of itself for each."""
    sentences = [slots]
    if len(slots) > max_tokens and not whole:
        words = (Word(slot.word, 0, number) for number, slot in enumerate(slots))
        sentences = [slots[one[0].line : one[-1].line + 1] for one in split_sentences(words)]
    for own in sentences:
        text = " ".join(slot.word for slot in own)
        if len(own) > max_tokens or is_overlong(len(text), max_tokens):
            yield own[0]._replace(word=text, added=(*own[0].added[:-1], None))
        else:
            yield from own


def _check_size(table: Table, row: int, copies: int) -> None:
    size = copies * sum(len(cell) for cell in table.rows[row] if isinstance(cell, str))
    if size > _MOST_CHARACTERS:
        raise RnngError(
            f"{table.place(row)}: repeated for each of its {copies:,} words, "
            f"this row would pass the limit of {_MOST_CHARACTERS:,} characters. "
            f"Share its text out among several rows, or use {option('input', 'prose')}."
        )
