"""Writing a table as its rows come."""

import csv
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from rnng.errors import RnngError
from rnng.io.extensions import extension, warn_if_misnamed
from rnng.io.files import COMPRESSED, PathLike
from rnng.io.saving import started, text_file, writing
from rnng.tables.table import Row, text_of, to_number

logger = logging.getLogger(__name__)

TABLE_EXTENSIONS = (".tsv", ".csv", ".xlsx")

_UNWRITABLE = (
    ".xls",
    ".xlsb",
    ".xlsm",
    ".ods",
    ".numbers",
    ".json",
    ".zip",
    ".parquet",
    *COMPRESSED,
)
_FORMULA = re.compile(r"\s*(=\s*\S|(?!-[A-Z]+-$)[-+@]\W*\w)")  # but not `-`, `--` or `-LRB-`


def check_table_name(path: PathLike | None) -> None:
    """For `write_table`, before any work."""
    if (suffix := extension(path)) in _UNWRITABLE:
        raise RnngError(f"{path}: {suffix} files cannot be written. Use .tsv, .csv or .xlsx.")
    if suffix not in TABLE_EXTENSIONS:
        warn_if_misnamed(path, "TSV")


def write_table(
    path: PathLike | None, header: Row, rows: Iterable[Row], live: bool = False
) -> None:
    """Write xlsx or CSV if the name says so, and else TSV. None or `-` is standard output.

    In text, floats have four decimals. A user's own numbers are text or `SheetCell`s, not floats.
    """
    target = None if path is None or path == "-" else Path(path)
    suffix, rows = extension(target), started(rows)
    if target is None:
        with writing("standard output"):
            _write_text(sys.stdout, "\t", chain([header], rows))
    elif suffix == ".xlsx":
        from rnng.tables.workbooks import write_workbook

        write_workbook(target, header, rows)
    else:
        if target.name.endswith("_events.tsv"):  # BIDS allows no empty cell
            rows = (["n/a" if cell in (None, "") else cell for cell in row] for row in rows)
        rows = chain([header], rows)
        if suffix in TABLE_EXTENSIONS:  # a spreadsheet opens these at a click
            rows = _warning_of_formulas(target, rows)
        with text_file(target, live) as stream:
            _write_text(stream, "," if suffix == ".csv" else "\t", rows)


def _warning_of_formulas(path: Path, rows: Iterator[Row]) -> Iterator[Row]:
    """The rows as they are: an apostrophe would guard a spreadsheet, but change the user's data."""
    for number, row in enumerate(rows, 1):
        if formula := next(filter(_is_formula, row), None):
            logger.warning(
                f"{path}, row {number}: a spreadsheet would run {str(formula)[:40]!r}, and any "
                "cell like it, as a formula. Import the file as text or, if you chose its name, "
                "write .xlsx, where text stays text."
            )
            yield from chain([row], rows)
        else:
            yield row


def _is_formula(cell: object) -> bool:
    if not (isinstance(cell, str) and _FORMULA.match(cell)):
        return False
    return to_number(cell.removesuffix("%")) is None


def _write_text(stream: TextIO, delimiter: str, rows: Iterable[Row]) -> None:
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    for row in rows:
        writer.writerow(
            f"{cell:z.4f}" if isinstance(cell, float) else text_of(cell) for cell in row
        )
        stream.flush()
