"""Writing a table as its rows come."""

import csv
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TextIO

from rnng.errors import RnngError
from rnng.files import PathLike
from rnng.saving import started, text_file
from rnng.tables.table import Row, text_of

_UNWRITABLE = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers", ".gz", ".json", ".zip", ".parquet")


def check_table_name(path: PathLike | None) -> None:
    if (suffix := Path(path or "").suffix.lower()) in _UNWRITABLE:
        raise RnngError(f"{path}: {suffix} files cannot be written. Use .tsv, .csv or .xlsx.")


def write_table(
    path: PathLike | None, header: Row, rows: Iterable[Row], live: bool = False
) -> None:
    """Write xlsx or CSV if the name says so, and else TSV. None or `-` is standard output.

    In text, floats have four decimals. A user's own numbers are text or `SheetCell`s, not floats.
    """
    target = None if path is None or path == "-" else Path(path)
    suffix = target.suffix.lower() if target else ""
    check_table_name(path)
    rows = started(rows)
    if target is None:
        _write_text(sys.stdout, "\t", header, rows)
    elif suffix == ".xlsx":
        from rnng.tables.workbooks import write_workbook

        write_workbook(target, header, rows)
    else:
        if target.name.endswith("_events.tsv"):  # BIDS allows no empty cell
            rows = (["n/a" if cell in (None, "") else cell for cell in row] for row in rows)
        with text_file(target, live) as stream:
            _write_text(stream, "," if suffix == ".csv" else "\t", header, rows)


def _write_text(stream: TextIO, delimiter: str, header: Row, rows: Iterable[Row]) -> None:
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    for row in chain([header], rows):
        writer.writerow(
            f"{cell:z.4f}" if isinstance(cell, float) else text_of(cell) for cell in row
        )
        stream.flush()
