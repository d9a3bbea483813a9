"""Reading a table from a file of any kind."""

from pathlib import Path
from typing import get_args

from rnng.choices import Quoting
from rnng.errors import RnngError
from rnng.files import PathLike, display_name
from rnng.tables.delimited import read_delimited
from rnng.tables.table import Table


def read_table(
    path: PathLike,
    column: str,
    *,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    quoting: Quoting = "auto",
    sheet: str | None = None,
) -> Table:
    """Read xlsx, or else delimited text. The header is the row that names `column`."""
    name, suffix = display_name(path), Path(path).suffix.lower()
    if quoting not in get_args(Quoting):
        raise RnngError(f"Unknown quoting {quoting!r}. Choose auto, quoted or none.")
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise RnngError(f"{name}: {suffix} files cannot be read. Save it as xlsx or CSV.")
    if suffix in (".xlsx", ".xlsm"):
        from rnng.tables.workbooks import read_workbook

        if delimiter or quoting != "auto":
            raise RnngError(f"{name} is a workbook. Leave out --delimiter and --quoting.")
        return read_workbook(Path(path), column, sheet)
    if sheet is not None:
        raise RnngError(f"{name} is not an xlsx file, so it has no sheets. Leave out --sheet.")
    return read_delimited(path, column, encoding, delimiter, quoting)
