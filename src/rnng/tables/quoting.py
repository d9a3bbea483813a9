"""Whether the quotation marks of a text table enclose its cells or belong to its words.

Spreadsheets, R and pandas quote cells. Corpora of words mostly do not, and reading one as if it did
would merge every row from `"Hello` to `there"`. So both readings are made, and compared.
"""

import csv
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rnng.choices import Quoting
from rnng.errors import RnngError
from rnng.files import PathLike, locate

Lines = Sequence[tuple[int, str]]

_BLANKS = ("", '""', "NA")


class Record(NamedTuple):
    """A row's cells, and its first and last line."""

    cells: list[str]
    line: int
    last_line: int


def split_cells(lines: Lines, delimiter: str, quoting: Quoting, path: PathLike) -> list[Record]:
    """The rows of the lines, of which the first is the header."""
    literal = [Record(text.split(delimiter), number, number) for number, text in lines]
    if quoting == "none" or not any(c.startswith('"') for row in literal for c in row.cells):
        return literal
    if quoting == "quoted" or any(cell.startswith('"') for cell in literal[0].cells):
        return list(_unquote(lines, delimiter, path))
    try:
        quoted = list(_unquote(lines, delimiter, path))
    except RnngError:
        if _overflows(literal):
            raise
        return literal
    return quoted if _is_quoted(quoted, literal, delimiter, path) else literal


def _unquote(lines: Lines, delimiter: str, path: PathLike) -> Iterator[Record]:
    reader = csv.reader((f"{text}\n" for _, text in lines), delimiter=delimiter, strict=True)
    first = line = lines[0][0]
    try:
        for cells in reader:
            yield Record(cells, line, first + reader.line_num - 1)
            line = first + reader.line_num
    except csv.Error:
        raise RnngError(
            f"{locate(path, line)}: a quoted cell does not end with its quotation mark. "
            "Mend it or, if the marks belong to the words, use --quoting none."
        ) from None


def _overflows(literal: list[Record]) -> bool:
    """Whether a row with a quotation mark is too wide unless the marks enclose cells."""
    width = len(literal[0].cells)
    return any(any(row.cells[width:]) and '"' in "".join(row.cells) for row in literal)


def _is_quoted(quoted: list[Record], literal: list[Record], delimiter: str, path: PathLike) -> bool:
    """Weigh the two readings of a file that allows both."""
    width = len(literal[0].cells)
    widths = {row.line: len(row.cells) for row in literal}
    tall = [row for row in quoted if row.last_line > row.line]
    for row in tall:
        whole_rows = min(widths[row.line], widths[row.last_line]) >= width
        if whole_rows and not _overflows(literal) and not _has_doubled_marks(literal):
            return False
        if whole_rows or _may_hide_rows(row, delimiter, width):
            raise RnngError(
                f"{locate(path, row.line)}: the quotation marks from here to line {row.last_line} "
                "may enclose one cell or belong to words. Use --quoting quoted or --quoting none."
            )
    if tall or _has_doubled_marks(literal):
        return True
    if any(row.cells and len(row.cells) != widths[row.line] for row in quoted):
        return True
    return _quotes_as_programs_do([row.cells for row in literal[1:]], delimiter)


def _may_hide_rows(row: Record, delimiter: str, width: int) -> bool:
    """Whether a cell of several lines holds a tab, or a line that is just like a row."""
    cells = [cell for cell in row.cells if "\n" in cell]
    if delimiter == "\t":
        return any("\t" in cell for cell in cells)
    inner = [line for cell in cells for line in cell.split("\n")[1:-1]]
    return any(line.count(delimiter) == width - 1 > 0 and " " not in line for line in inner)


def _has_doubled_marks(literal: list[Record]) -> bool:
    return any(c.startswith('"') and '""' in c[1:-1] for row in literal for c in row.cells)


def _quotes_as_programs_do(rows: list[list[str]], delimiter: str) -> bool:
    """Whether cells such as `"Hello"` were quoted by the program that wrote them."""
    cells = [(n, cell) for row in rows for n, cell in enumerate(row) if cell not in _BLANKS]
    bare = [(n, cell) for n, cell in cells if not cell.startswith('"')]
    if any('"' in cell for _, cell in bare):
        return False
    if delimiter != "\t":
        return True
    # Between tabs, programs quote whole columns or, like Excel, just the cells with a comma.
    mixed = {n for n, _ in bare} & {n for n, cell in cells if cell.startswith('"')}
    return all(cell.startswith('"') == ("," in cell) for n, cell in cells if n in mixed)
