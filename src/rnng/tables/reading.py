"""Reading a table from a file of any kind."""

from pathlib import Path

from rnng.choices import Quoting, TableInput
from rnng.errors import RnngError, check_choice
from rnng.io.extensions import WORKBOOKS, extension
from rnng.io.files import PathLike, display_name, read_lines
from rnng.messages import command_option, option
from rnng.tables import ibex
from rnng.tables.delimited import read_delimited
from rnng.tables.quoting import Lines
from rnng.tables.table import UNNAMED, Table

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"  # how a true .xls starts; eye trackers give text that name


def read_rows(
    path: PathLike,
    input: TableInput,
    column: str | None = None,
    *,
    encoding: str = "utf-8",
    tier: str | None = None,
    delimiter: str | None = None,
    quoting: Quoting = "auto",
    sheet: str | None = None,
    no_header: bool = False,
    as_is: bool = False,
) -> Table:
    """Read any input that comes back as rows. A program's own file needs no `column`."""
    if tier is not None and input != "textgrid":
        raise RnngError(f"{option('tier')} is for {option('input', 'textgrid')}.")
    is_transcript = input in ("textgrid", "whisper")
    lines = [] if is_transcript or _is_workbook(path) else list(read_lines(path, encoding))
    is_results = ibex.has_comments(lines) if input == "ibex" else ibex.announces_columns(lines)
    if is_transcript or is_results:
        if delimiter or quoting != "auto" or sheet or no_header:
            raise RnngError(
                f"{command_option('delimiter')}, {command_option('quoting')}, "
                f"{command_option('sheet')} and {command_option('no_header')} are not for "
                f"{option('input', 'ibex' if is_results else input)}."
            )
        if is_results:
            return ibex.read_results(path, lines)
        from rnng.tables.transcripts import read_textgrid, read_whisper

        if input == "whisper":
            return read_whisper(path, encoding, as_is)
        return read_textgrid(path, encoding, tier, as_is)
    if column is None and input == "ibex":
        raise RnngError(
            f"{display_name(path)}: no comments name its columns, as those of Ibex's results do. "
            f"If it is a table with a header, name its column of words with {option('column')}."
        )
    column = UNNAMED if column is None else column
    table = _read_table(path, lines, column, delimiter, quoting, sheet, no_header)
    return ibex.restore(table) if input == "ibex" else table


def read_table(path: PathLike, column: str, *, encoding: str = "utf-8") -> Table:
    """Read xlsx, or else delimited text. The header is the row that names `column`."""
    lines = [] if _is_workbook(path) else list(read_lines(path, encoding))
    return _read_table(path, lines, column)


def _read_table(
    path: PathLike,
    lines: Lines,
    column: str,
    delimiter: str | None = None,
    quoting: Quoting = "auto",
    sheet: str | None = None,
    no_header: bool = False,
) -> Table:
    name, suffix = display_name(path), extension(path)
    check_choice("quoting", quoting, Quoting)
    if no_header and not column.isdecimal():
        raise RnngError(
            f"With {command_option('no_header')} columns have no names. "
            f"Give {option('column')} a number, from 1."
        )
    if _is_workbook(path):
        if suffix not in (".xlsx", ".xlsm"):
            raise RnngError(f"{name}: {suffix} workbooks cannot be read. Save it as xlsx or CSV.")
        from rnng.tables.workbooks import read_workbook

        if delimiter or quoting != "auto":
            raise RnngError(
                f"{name} is a workbook. Leave out {command_option('delimiter')} and "
                f"{command_option('quoting')}."
            )
        return read_workbook(Path(path), column, sheet, no_header)
    if sheet is not None:
        raise RnngError(
            f"{name} is not an xlsx file, so it has no sheets. Leave out {command_option('sheet')}."
        )
    return read_delimited(path, lines, column, delimiter, quoting, no_header)


def _is_workbook(path: PathLike) -> bool:
    suffix = extension(path)
    return suffix in WORKBOOKS or (suffix == ".xls" and _is_binary(Path(path)))


def _is_binary(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(4).startswith((_OLD_WORKBOOK, b"PK\x03\x04"))
    except OSError as error:
        raise RnngError(f"{path}: {error.strerror}. Check the path.") from None
