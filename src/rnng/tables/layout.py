"""Where the table lies among the rows of a file: below any title, and above empty rows."""

import logging
from collections.abc import Sequence

from rnng.errors import RnngError
from rnng.tables.table import Row, Table, column_number, fold, text_of

logger = logging.getLogger(__name__)

TOP = 50  # the header is among so many rows


def extent(row: Row) -> int:
    """The number of cells up to the last that is filled."""
    return next((n for n in range(len(row), 0, -1) if text_of(row[n - 1]).strip()), 0)


def find_header(rows: Sequence[Row], column: str, no_header: bool = False) -> int | None:
    """The first row that names the column, or has so many, and has at most a title above it."""
    named = None if no_header else _find_name(rows, column)
    width = max(map(extent, rows[:TOP]), default=0)
    if named is not None or not 0 < column_number(column) <= width:
        return named
    starts = (n for n, row in enumerate(rows[:TOP]) if extent(row))
    return next((n for n in starts if no_header or width == 1 or not _is_remark(rows[n])), None)


def _find_name(rows: Sequence[Row], column: str) -> int | None:
    found = [
        n
        for n, row in enumerate(rows[:TOP])
        if fold(column) in map(fold, row) and _is_title(rows[:n], row)
    ]
    # A title may itself be the column's name.
    return max(found, key=lambda n: extent(rows[n]) > 1, default=None)


def likely_header(rows: Sequence[Row]) -> Row:
    """The row to show a user who named a column that is not there."""
    return max(rows[:TOP], key=extent, default=[])


def to_table(
    name: str, rows: Sequence[Row], labels: Sequence[int], unit: str, no_header: bool = False
) -> Table:
    """A header and the rows below it, with short rows filled out and empty last rows left off."""
    if no_header:
        names = [f"column_{n + 1}" for n in range(max(map(extent, rows)))]
        rows, labels = [names, *rows], [0, *labels]
    end = next(n for n in range(len(rows), 0, -1) if extent(rows[n - 1]))
    width = max(len(rows[0]), *map(extent, rows))
    header, *body = ([*row[:width], *[None] * (width - len(row))] for row in rows[:end])
    table = Table(name, header, body, labels[1:end], unit)
    if extent(header) > 1 and header in body:
        raise RnngError(f"{table.place(body.index(header))}: repeats the header. Delete this row.")
    return table


def report_title(name: str, title: Sequence[Row]) -> None:
    if count := sum(extent(row) > 0 for row in title):
        logger.warning(f"{name}: left out {count} {'row' if count == 1 else 'rows'} of title.")


def _is_title(above: Sequence[Row], header: Row) -> bool:
    """Whether rows can be a title, and not data among which the column's name is a word."""
    if above and any(fold(cell).isdecimal() for cell in header):
        return all(extent(row) <= 1 < extent(header) or not extent(row) for row in above)
    if above and not extent(above[-1]):
        return True
    return all(extent(row) < extent(header) or _is_remark(row) for row in above)


def _is_remark(row: Row) -> bool:
    return fold(row[0]).startswith("#") or (extent(row) == 1 and " " in fold(row[0]))
