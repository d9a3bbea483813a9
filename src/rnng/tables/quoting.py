"""Whether the quotation marks of a text table enclose its cells or belong to its words.

Spreadsheets, R and pandas quote cells. Corpora of words mostly do not, and reading one as if it did
would merge every row from `"Hello` to `there"`. So both readings are made, and compared.
"""

import csv
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from rnng.choices import Quoting
from rnng.errors import RnngError
from rnng.io.files import PathLike, locate
from rnng.messages import command_option

logger = logging.getLogger(__name__)

Lines = Sequence[tuple[int, str]]

_BLANKS = ("", '""', "NA")
_LONGEST_CELL = 2**31 - 1  # all that `csv` allows on Windows


class Record(NamedTuple):
    """A row's cells, and its first and last line."""

    cells: list[str]
    line: int
    last_line: int


@contextmanager
def cells_of_any_length() -> Iterator[None]:
    """The limit of `csv` is the whole program's, so it is put back."""
    limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def split_alone(text: str, delimiter: str) -> list[str]:
    """One line's cells, whatever its quotation marks lack."""
    return next(csv.reader([text], delimiter=delimiter, skipinitialspace=not delimiter.isspace()))


def split_cells(lines: Lines, delimiter: str, quoting: Quoting, path: PathLike) -> list[Record]:
    """The rows of the lines, of which the first is the header."""
    literal = [Record(text.split(delimiter), number, number) for number, text in lines]
    padded = _is_padded(lines, delimiter)
    bare = literal
    if padded:
        bare = [row._replace(cells=[cell.lstrip(" ") for cell in row.cells]) for row in literal]
    if quoting == "none" or not any(c.startswith('"') for row in bare for c in row.cells):
        return literal
    if quoting == "quoted" or any(cell.startswith('"') for cell in bare[0].cells):
        return list(_unquote(lines, delimiter, padded, path))
    try:
        quoted = list(_unquote(lines, delimiter, padded, path))
    except RnngError:
        if _overflows(bare):
            raise
        return literal
    return quoted if _is_quoted(quoted, bare, delimiter, path) else literal


def _is_padded(lines: Lines, delimiter: str) -> bool:
    """Whether a space comes between the delimiter and a quoted cell: `1, "man,", 4`."""
    if delimiter.isspace():
        return False
    rows = csv.reader((f"{text}\n" for _, text in lines), delimiter=delimiter)
    return any(c.startswith(" ") and c.lstrip(" ").startswith('"') for row in rows for c in row)


def _unquote(lines: Lines, delimiter: str, padded: bool, path: PathLike) -> Iterator[Record]:
    texts = (f"{text}\n" for _, text in lines)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=padded, strict=True)
    first = line = lines[0][0]
    try:
        for cells in reader:
            yield Record(cells, line, first + reader.line_num - 1)
            line = first + reader.line_num
    except csv.Error as error:
        fault = "does not end with its quotation mark"
        if "expected after" in str(error):
            fault = "is left open, or a space or more text follows its closing mark"
        raise RnngError(
            f"{locate(path, line)}: a quoted cell {fault}. Mend it or, "
            f"if the marks belong to the words, use {command_option('quoting', 'none')}."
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
                "may enclose one cell or belong to words. "
                f"Use {command_option('quoting', 'quoted')} or {command_option('quoting', 'none')}."
            )
    if tall or _has_doubled_marks(literal):
        return True
    if any(row.cells and len(row.cells) != widths[row.line] for row in quoted):
        return True
    if not _quotes_as_programs_do([row.cells for row in literal[1:]], delimiter):
        return False
    _check_needless_marks(literal, delimiter, path)
    return True


def _check_needless_marks(literal: list[Record], delimiter: str, path: PathLike) -> None:
    """Programs quote all of a column's text, or cells like `"Go,"`, but never just `"Go"`."""
    cells = [
        (line, column, cell)
        for row, line, _ in literal[1:]
        for column, cell in enumerate(row)
        if cell not in _BLANKS
    ]
    of_bare_words = {column for _, column, cell in cells if cell[0].isalpha()}
    quoted = [(line, column, cell) for line, column, cell in cells if cell.startswith('"')]
    none, every = command_option("quoting", "none"), command_option("quoting", "quoted")
    for line, column, cell in quoted:
        if column in of_bare_words and not {",", " ", delimiter} & set(cell):
            raise RnngError(
                f"{locate(path, line)}: the quotation marks of {cell[:40]} may enclose a cell or "
                f"belong to the word. Use {every} or {none}."
            )
    is_csv = ".csv" in str(path).lower()  # perhaps of one column, in which commas need the marks
    for line, _, cell in [one for one in quoted if not (is_csv and "," in one[2])][:1]:
        logger.info(
            f"{locate(path, line)}: the quotation marks of {cell[:40]} and its like enclose cells, "
            f"as a spreadsheet's do, and are not scored. To keep them, use {none}."
        )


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
