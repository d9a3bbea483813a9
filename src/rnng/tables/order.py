"""The order in which a table's rows are read, and the silences between them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rnng.errors import RnngError
from rnng.messages import get_logger
from rnng.tables.plan import Plan
from rnng.tables.table import Table, fold, to_number
from rnng.tables.texts import Text, key_values

logger = get_logger(__name__)

_CLOCK_ERROR = 1e-6  # seconds


class Order(NamedTuple):
    rows: list[int]  # those with a word, in reading order
    copies: dict[int, int]  # other readers' rows of a word, each with the word's first row


def reading_order(table: Table, cells: Sequence[str], plan: Plan) -> Order:
    """Without a column of positions, rows are read as they lie."""
    filled = [row for row, cell in enumerate(cells) if cell]
    if plan.position is None:
        return Order(filled, {})
    positions = _numbers(table, plan.position, filled, "--position")
    keys = key_values(table, plan.keys, filled)
    parts: defaultdict[tuple[str, ...], dict[float, int]] = defaultdict(dict)
    copies = {}
    for row in filled:
        first = parts[keys[row]].setdefault(positions[row], row)
        if cells[first] != cells[row]:
            raise RnngError(
                f"{table.place(row)}: {cells[row]!r} has the same {plan.position!r} as "
                f"{cells[first]!r}, {table.unit} {table.labels[first]}. "
                "Add the column that tells them apart to --group."
            )
        if first != row:
            copies[row] = first
    _warn_of_gaps(table, plan.position, list(parts.values()), cells)

    order = list(parts)
    if plan.sentence is not None and all(to_number(key[-1]) is not None for key in order):
        order.sort(key=lambda key: (key[:-1], to_number(key[-1])))
    elif plan.sentence is not None:
        order.sort(key=lambda key: (key[:-1], min(parts[key])))
    return Order([row for key in order for _, row in sorted(parts[key].items())], copies)


def is_heard_once(table: Table, rows: Sequence[int]) -> bool:
    """Whether time runs on through the rows, so that words which come again were said again."""
    if list(map(fold, table.header)).count("onset") != 1:
        return False
    cells = table.texts("onset")
    onsets = [onset for row in rows if (onset := to_number(cells[row])) is not None]
    return onsets == sorted(onsets) and 2 * len(set(onsets)) > len(rows)


def cut_at_pauses(table: Table, texts: Sequence[Text], pause: float) -> Iterator[Text]:
    """A silence runs from the end of one word to the start of the next, over any skipped rows."""
    rows = [row for text in texts for row in text]
    onsets, durations = (_numbers(table, name, rows, "--pause") for name in ("onset", "duration"))
    for text in texts:
        starts = [
            n
            for n, (a, b) in enumerate(pairwise(text), 1)
            if onsets[b] - onsets[a] - durations[a] >= pause - _CLOCK_ERROR
        ]
        yield from (text[start:end] for start, end in pairwise([0, *starts, len(text)]))


def _numbers(table: Table, column: str, rows: Sequence[int], option: str) -> dict[int, float]:
    cells, numbers = table.texts(column), {}
    for row in rows:
        if (number := to_number(cells[row])) is None:
            raise RnngError(
                f"{table.place(row)}: {option} needs a number under {column!r}, "
                f"and this is {cells[row]!r}. Mend it."
            )
        numbers[row] = number
    return numbers


def _warn_of_gaps(
    table: Table, column: str, parts: Sequence[dict[float, int]], cells: Sequence[str]
) -> None:
    """Where positions count words, a jump is a word that the table has lost."""
    steps = [(a, b, part[b]) for part in parts for a, b in pairwise(sorted(part))]
    wordless = {to_number(text) for row, text in enumerate(table.texts(column)) if not cells[row]}
    gaps = [(a, b, row) for a, b, row in steps if b - a > 1 and a + 1 not in wordless]
    if gaps and 2 * sum(b - a == 1 for a, b, _ in steps) > len(steps):
        before, after, row = gaps[0]
        logger.warning(
            f"{table.place(row)}: {column!r} jumps from {before:g} to {after:g}, so a word seems "
            "to be missing, which shifts the next word's spill-over and any context that is read "
            "from the rows. Score the table before rows are dropped, or leave the subjects' "
            "column out of --group."
        )
