"""Signs that a table's rows are not the running text that they have been taken for."""

import logging
from collections.abc import Sequence
from itertools import pairwise

import regex

from rnng.errors import RnngError
from rnng.messages import option
from rnng.tables.plan import Plan
from rnng.tables.steps.order import Order
from rnng.tables.steps.texts import Text, Texts
from rnng.tables.table import Table, fold, text_of, to_number

logger = logging.getLogger(__name__)

_POSITIONS = regex.compile(
    r"(?:word|token|tok|region|ia|w)(?:n|nr|no|num|number|id|idx|index|pos|position|order)"
    r"(?:in(?:sent|sentence|text|trial|item))?|position|pos|zone|onset"
)
_ROWS_JUDGED = 2000
_SHORTEST_NUMBERING = 5  # rows; fewer may be consecutive numbers by chance


def check_texts(table: Table, cells: Sequence[str], order: Order, texts: Texts, plan: Plan) -> None:
    if not order.rows:
        logger.warning(f"{table.name}: the column {plan.column[0]!r} has no words.")
    if texts.of_sentences or plan.context_column:
        return
    if not order.once:
        _refuse_echoes(table, cells, texts.stretches)
    _warn_of_order(table, cells, texts.stretches, plan)


def _refuse_echoes(table: Table, cells: Sequence[str], texts: Sequence[Text]) -> None:
    """Refuse `The The cat cat sat sat`: a table sorted by word, or with subjects side by side."""
    echoes = [b for text in texts for a, b in pairwise(text) if cells[a] == cells[b]]
    if 2 * len(echoes) >= sum(map(len, texts)) and len({cells[row] for row in echoes}) > 1:
        raise RnngError(
            f"{table.place(echoes[0])}: this word repeats the one before, as most do. "
            f"Name the column of positions with {option('position')}, "
            f"or add the subjects' to {option('group')}."
        )


def _warn_of_order(table: Table, cells: Sequence[str], texts: Sequence[Text], plan: Plan) -> None:
    """Other columns may hold the rows' true order, or their contexts."""
    for number, heading in enumerate(table.header):
        name = text_of(heading).strip() or str(number + 1)
        column = [text_of(row[number]) for row in table.rows]
        is_given = plan.position is not None and table.index(plan.position) == number
        if _holds_other_contexts(column, cells, texts):
            logger.warning(
                f"{table.name}: the rows are read as running text. If {name!r} has the words that "
                f"come before each row's, name it with {option('context_column')}."
            )
        elif plan.position is None and (row := _out_of_order(name, column, texts)) is not None:
            logger.warning(
                f"{table.place(row)}: {name!r} does not rise here, and rows are read as they lie. "
                f"If it gives their order, name it with {option('position')}. "
                f"If a new text starts, use {option('group')}."
            )
        elif (is_given or _names_positions(name)) and _starts_late(name, column):
            logger.warning(
                f"{table.name}: {name!r} is never 1, so each text seems to lack its first word, "
                "and the rest are scored without it. "
                f"Add its row, or use {option('context_column')}."
            )
        else:
            continue
        return


def _holds_other_contexts(
    column: Sequence[str], cells: Sequence[str], texts: Sequence[Text]
) -> bool:
    """Whether, as in a cloze table, a cell and its row's word make another, but not in the next."""
    rows = [row for text in texts for row in text][:_ROWS_JUDGED]
    contexts = {column[row].strip() for row in rows}
    if 3 * sum(f"{column[row].strip()} {cells[row]}" in contexts for row in rows) < len(rows):
        return False
    return any(column[text[0]].strip() for text in texts) or any(
        column[b].strip() and not column[b].rstrip().endswith(cells[a])
        for text in texts
        for a, b in pairwise(text)
    )


def _names_positions(name: str) -> bool:
    return _POSITIONS.fullmatch(regex.sub(r"[\W_]", "", fold(name))) is not None


def _starts_late(name: str, column: Sequence[str]) -> bool:
    numbers = sorted({number for cell in set(column) if (number := to_number(cell)) is not None})
    return numbers[:3] == [2, 3, 4] and fold(name) != "onset"


def _out_of_order(name: str, cells: Sequence[str], texts: Sequence[Text]) -> int | None:
    """The first row at which a column of positions falls, other than to start again."""
    named, fall = _names_positions(name), None
    for text in texts:
        numbers = [number for row in text if (number := to_number(cells[row])) is not None]
        if len(numbers) < len(text):
            return None
        lowest, distinct = min(numbers), len(set(numbers)) == len(numbers)
        if not named and sorted(numbers) != [lowest + n for n in range(len(numbers))]:
            return None
        falls = (
            row
            for row, (a, b) in zip(text[1:], pairwise(numbers), strict=True)
            if b < a and (distinct or b > lowest)
        )
        fall = next(falls, None) if fall is None else fall
    return fall if named or sum(map(len, texts)) >= _SHORTEST_NUMBERING else None
