"""Signs that a table's rows are not the running text that they have been taken for."""

import logging
from collections.abc import Mapping, Sequence
from itertools import pairwise

import regex

from rnng.messages import command_option, doubt, option
from rnng.tables.plan import Plan
from rnng.tables.steps.order import Order, find_gaps
from rnng.tables.steps.texts import Text, Texts, cut_before
from rnng.tables.table import SheetCell, Table, column_number, fold, text_of, to_number
from rnng.text.prose import ends_in_stop

logger = logging.getLogger(__name__)

_POSITIONS = regex.compile(
    r"(?:word|token|tok|region|ia|w)(?:n|nr|no|num|number|id|idx|index|pos|position|order)"
    r"(?:in(?:sent|sentence|text|trial|item))?|position|pos|zone|onset"
)
_ROWS_JUDGED = 2000
_SHORTEST_NUMBERING = 5  # rows; fewer may be consecutive numbers by chance
_FEWEST_IDS = 50  # rows; in fewer, each word may have a number of its own by chance
_STRAY_ONSETS = 0.05  # of the rows, as where a new recording starts or two people speak at once


def check_header(table: Table, plan: Plan) -> None:
    """Where a file's column is given by its number, nothing else shows that there is a header."""
    number, headings = column_number(plan.column[0]), list(map(fold, table.header))
    if not 0 < number <= len(headings):
        return
    has_numbers = plan.column[0] not in headings and any(
        isinstance(cell, str | SheetCell) and to_number(str(cell)) for cell in table.header
    )
    if has_numbers or ends_in_stop(headings[number - 1]):
        fault = f"{table.name}: the first row is taken for a header, but looks like data."
        doubt(fault, f"If it is, use {command_option('no_header')}.", plan.as_is)


def check_texts(table: Table, cells: Sequence[str], order: Order, texts: Texts, plan: Plan) -> None:
    if not order.rows:
        logger.warning(f"{table.name}: the column {plan.column[0]!r} has no words.")
    if texts.of_sentences or plan.context_column:
        return
    if not order.once:
        _check_echoes(table, cells, texts.stretches, plan)
    columns = [
        (text_of(heading).strip() or str(n + 1), [text_of(row[n]) for row in table.rows])
        for n, heading in enumerate(table.header)
    ]
    for name, column in columns:
        if _holds_other_contexts(column, cells, texts.stretches):
            fault = f"{table.name}: {name!r} seems to hold the words that come before each row's."
            doubt(fault, f"Name it with {option('context_column')}.", plan.as_is)
    if plan.position is not None:
        _check_gaps(table, plan.position, order.gaps, plan)
        _check_start(table, plan.position, table.texts(plan.position), cells, plan)
        return
    named = [one for one in columns if _holds_positions(*one, cells, texts.stretches)]
    for name, column in named or columns:
        if (row := _out_of_order(name, column, texts.stretches, named=bool(named))) is not None:
            remedy = (
                f"If it gives the rows' order, name it with {option('position')}. "
                f"If a new text starts, use {option('group')}."
            )
            doubt(f"{table.place(row)}: {name!r} does not rise here.", remedy, plan.as_is)
    for name, column in named:
        if fold(name) != "onset":
            gaps = find_gaps(column, _within_sentences(texts.stretches, cells), cells)
            _check_gaps(table, name, gaps, plan)
            _check_start(table, name, column, cells, plan)


def _check_echoes(table: Table, cells: Sequence[str], texts: Sequence[Text], plan: Plan) -> None:
    """`The The cat cat sat sat`: a table sorted by word, or with subjects side by side."""
    echoes = [b for text in texts for a, b in pairwise(text) if cells[a] == cells[b]]
    if 2 * len(echoes) >= sum(map(len, texts)) and len({cells[row] for row in echoes}) > 1:
        doubt(
            f"{table.place(echoes[0])}: this word repeats the one before, as most do.",
            f"Name the column of positions with {option('position')}, "
            f"or add the subjects' to {option('group')}.",
            plan.as_is,
        )


def _check_gaps(table: Table, name: str, gaps: Mapping[int, str], plan: Plan) -> None:
    if gaps:
        row = min(gaps)
        doubt(
            f"{table.place(row)}: {name!r} jumps {gaps[row]}, so a word seems to be missing.",
            "Score the table before rows are dropped. If other subjects have the word, "
            f"give {option('position')}, and leave their column out of {option('group')}.",
            plan.as_is,
        )


def _check_start(
    table: Table, name: str, column: Sequence[str], cells: Sequence[str], plan: Plan
) -> None:
    """Position 1 may also have been a fixation cross, and then capitals start the texts."""
    numbers = list(map(to_number, column))
    if sorted({number for number in numbers if number is not None})[:3] != [2, 3, 4]:
        return
    firsts = [cell for cell, number in zip(cells, numbers, strict=True) if number == 2]
    if 2 * sum(cell[:1].isupper() for cell in firsts) <= len(firsts):
        fault = f"{table.name}: {name!r} is never 1, so each text seems to lack its first word."
        doubt(fault, f"Add its row, or use {option('context_column')}.", plan.as_is)


def _within_sentences(texts: Sequence[Text], cells: Sequence[str]) -> list[Text]:
    """Ids may well jump from one sentence to the next."""
    pairs = (pair for text in texts for pair in pairwise(text))
    starts = {b for a, b in pairs if cells[b][0].isupper() and ends_in_stop(cells[a])}
    return cut_before(texts, starts)


def _holds_other_contexts(
    column: Sequence[str], cells: Sequence[str], texts: Sequence[Text]
) -> bool:
    """Whether, as in a cloze table, a cell and its row's word make another, but not in the next."""
    rows = [row for text in texts for row in text][:_ROWS_JUDGED]
    column = ["" if cell == "NA" else cell for cell in column]  # as R writes an empty one
    contexts = {column[row].strip() for row in rows}
    if 3 * sum(f"{column[row].strip()} {cells[row]}" in contexts for row in rows) < len(rows):
        return False
    return any(column[text[0]].strip() for text in texts) or any(
        column[b].strip() and not column[b].rstrip().endswith(cells[a])
        for text in texts
        for a, b in pairwise(text)
    )


def _holds_positions(
    name: str, column: Sequence[str], cells: Sequence[str], texts: Sequence[Text]
) -> bool:
    """By its name, unless it holds tags, a number for each item, or ids in a vocabulary."""
    if not _POSITIONS.fullmatch(regex.sub(r"[\W_]", "", fold(name))):
        return False
    stays = [column[a] == column[b] for text in texts for a, b in pairwise(text)]
    if 2 * sum(stays) > len(stays):
        return False
    rows = [row for text in texts for row in text]
    words, pairs = {cells[row] for row in rows}, {(cells[row], column[row]) for row in rows}
    is_vocabulary = len(rows) >= _FEWEST_IDS and len(pairs) == len(words) < len(rows)
    return not is_vocabulary and all(to_number(number) is not None for _, number in pairs)


def _out_of_order(
    name: str, cells: Sequence[str], texts: Sequence[Text], *, named: bool
) -> int | None:
    """The first row at which a column of positions falls, other than to start again.

    A column that is not `named` as one must number the rows of every text.
    """
    falls: list[int] = []
    for text in texts:
        numbers = [number for row in text if (number := to_number(cells[row])) is not None]
        if len(numbers) < len(text):
            return None
        lowest, distinct = min(numbers), len(set(numbers)) == len(numbers)
        if not named and sorted(numbers) != [lowest + n for n in range(len(numbers))]:
            return None
        steps = zip(text[1:], pairwise(numbers), strict=True)
        falls += [row for row, (a, b) in steps if b < a and (distinct or b > lowest)]
    rows = sum(map(len, texts))
    strays = _STRAY_ONSETS * rows if fold(name) == "onset" else 0
    return falls[0] if len(falls) > strays and (named or rows >= _SHORTEST_NUMBERING) else None
