"""Reading CSV, TSV and their like."""

import logging
import re
from collections.abc import Sequence
from statistics import mode

from rnng.choices import Quoting
from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, is_count, locate
from rnng.messages import command_option
from rnng.tables import layout
from rnng.tables.quoting import Lines, Record, cells_of_any_length, split_alone, split_cells
from rnng.tables.table import Row, Table, column_number, fold, missing_column

logger = logging.getLogger(__name__)

_DELIMITERS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}
_SPELLINGS = _DELIMITERS | {"\\t": "\t", "space": " "}
_DECLARATION = re.compile(r'(?i)"?sep=([^"])"?[\t,;]*')  # a first line that Excel obeys
_QUOTED_WITH_SPACES = re.compile(r'"[^"]*"(?: "[^"]*")+')  # the header that R writes by default


@cells_of_any_length()
def read_delimited(
    path: PathLike,
    lines: Lines,
    column: str,
    delimiter: str | None,
    quoting: Quoting,
    no_header: bool = False,
) -> Table:
    """The delimiter is the one given, or declared, or under which the header has the column."""
    name = display_name(path)
    if lines and (declared := _DECLARATION.fullmatch(lines[0][1])):
        delimiter, lines = delimiter or declared[1], lines[1:]
    delimiters = [_character(delimiter)] if delimiter else _likely_delimiters(lines, column)
    tops = {each: _top_rows(lines, each) for each in delimiters}
    delimiter, start = _choose(tops, column, name, no_header)
    if no_header and quoting == "auto":  # the first row must not settle it, as a header does
        blank = lines[start][0] - 1, delimiter * (_usual_width(tops[delimiter][start:]) - 1)
        records = split_cells([blank, *lines[start:]], delimiter, quoting, path)[1:]
    else:
        records = split_cells(_as_csv(lines[start:], delimiter), delimiter, quoting, path)
    if not no_header and _has_row_names(records, lines[start : start + 2]):
        if not lines[start][1].startswith('"'):
            logger.info(f"{name}: the header is a cell short, so column 1 is read as row names.")
        records[0].cells.insert(0, "")
    if no_header:
        _check_ragged(records, delimiter, path)
    else:
        _check_widths(records, delimiter, path)
    layout.report_title(name, tops[delimiter][:start])
    rows, labels = [r.cells for r in records], [r.line for r in records]
    return layout.to_table(name, rows, labels, "line", no_header)


def _likely_delimiters(lines: Lines, column: str) -> list[str]:
    """A column's name shows which is right. A number does not, so only even splits are kept."""
    if lines and _QUOTED_WITH_SPACES.fullmatch(lines[0][1]):
        return [" "]
    texts = [text for _, text in lines[: layout.TOP] if text.strip()]
    even = [each for each in _DELIMITERS.values() if _splits_evenly(lines, each)]
    if not column_number(column):
        named = any(fold(column) == fold(text) for text in texts)
        is_spaced = texts and fold(column) in fold(texts[0]).split() and not even and not named
        return [" "] if is_spaced and _splits_evenly(lines, " ") else list(_DELIMITERS.values())
    if not even:  # rows may differ in width, as when empty cells are left off their ends
        even = [d for d in _DELIMITERS.values() if all(re.search(rf"[{d}](?! )", t) for t in texts)]
    if column_number(column) == 1:  # which may be the only one, with commas in its sentences
        even = [each for each in even if any(re.search(rf"[{each}](?! )", t) for t in texts)]
    if "\t" in even or (not even and column_number(column) == 1):
        return ["\t"]
    return even or list(_DELIMITERS.values())


def _splits_evenly(lines: Lines, delimiter: str) -> bool:
    """Whether most lines have the same number of cells, and more than one."""
    widths = [len(row) for row in _top_rows(lines, delimiter) if layout.extent(row)]
    return (
        bool(widths) and widths.count(mode(widths)) >= 0.6 * len(widths) and mode(widths[::-1]) > 1
    )


def _usual_width(rows: Sequence[Row]) -> int:
    """That of the first row, or of most rows if they are wider."""
    return max(len(rows[0]), mode(len(row) for row in rows if row))


def _as_csv(lines: Lines, delimiter: str) -> Lines:
    """R's `write.table` puts a backslash before a quotation mark, where others double it."""
    header, *rows = _top_rows(lines[:2], delimiter)
    is_from_r = delimiter == " " or (rows and len(rows[0]) > len(header))
    if not (is_from_r and lines[0][1].startswith('"')):
        return lines
    return [(number, text.replace('\\"', '""')) for number, text in lines]


def _has_row_names(records: Sequence[Record], first_lines: Lines) -> bool:
    """Whether each row starts with a name of its own, for which the header has no cell."""
    header, *rows = (record.cells for record in records if layout.extent(record.cells))
    names = {row[0] for row in rows if len(row) == len(header) + 1}
    quoted = all(text.startswith('"') for _, text in first_lines)
    # Rows may also be too wide because a word ends in a comma: `1,England,,5`.
    width = layout.extent(header) + 1
    numbered = all(map(is_count, names)) and any(all(row[:width]) for row in rows)
    return len(names) == len(rows) > 0 and (quoted or numbered)


def _character(delimiter: str) -> str:
    character = _SPELLINGS.get(delimiter, delimiter)
    if len(character) != 1 or character in '"\r\n':
        raise RnngError(f"{delimiter!r} cannot be a delimiter. Give one character, or `tab`.")
    return character


def _top_rows(lines: Lines, delimiter: str) -> list[list[str]]:
    """Each line is split on its own, so that a quotation mark in a title hides no header."""
    return [split_alone(text, delimiter) for _, text in lines[: layout.TOP]]


def _choose(
    tops: dict[str, list[list[str]]], column: str, name: str, no_header: bool
) -> tuple[str, int]:
    """The delimiter, and how many lines come before the header. One column is read as TSV."""
    headers: dict[tuple[str, int], Row] = {
        (delimiter, start): rows[start]
        for delimiter, rows in tops.items()
        if (start := layout.find_header(rows, column, no_header)) is not None
    }
    if not headers:
        raise missing_column(
            name, column, layout.likely_header(max(tops.values(), key=_regularity))
        )
    choices = [choice for choice, header in headers.items() if len(header) > 1]
    if len(choices) > 1:
        raise RnngError(
            f"{name}: its cells may be separated by {choices[0][0]!r} or by {choices[1][0]!r}. "
            f"Say which with {command_option('delimiter')}."
        )
    return (choices or list(headers))[0]


def _regularity(rows: Sequence[Row]) -> int:
    """How many rows a delimiter splits, if that is most of them."""
    split = sum(len(row) > 1 for row in rows)
    return split if 2 * split > sum(map(bool, rows)) else 0


def _check_ragged(records: list[Record], delimiter: str, path: PathLike) -> None:
    """With no header rows may differ, unless a cell seems to be cut: `Well, go` or `England,,5`."""
    filled = [record for record in records if layout.extent(record.cells)]
    width = _usual_width([record.cells for record in filled])
    is_padded = any(cell.startswith(" ") for cell in filled[0].cells)
    for cells, line, _ in filled:
        is_cut = not all(cells) or (not is_padded and any(c.startswith(" ") for c in cells))
        if len(cells) > width and is_cut and delimiter != "\t":
            raise RnngError(
                f"{locate(path, line)}: {len(cells)} cells, where other rows have {width}. "
                f"Put quotation marks round cells that hold {delimiter!r}."
            )


def _check_widths(records: list[Record], delimiter: str, path: PathLike) -> None:
    """Refuse a row that is too wide: a delimiter inside a cell would shift its other cells."""
    width = len(records[0].cells)
    filled = [record for record in records[1:] if layout.extent(record.cells)]
    wide = [record for record in filled if len(record.cells) > width]
    # Empty cells after the last are harmless, unless they may be a word's own comma: `1,England,`.
    if delimiter == "\t" or len(wide) == len(filled):
        wide = [record for record in wide if layout.extent(record.cells) > width]
    if wide:
        raise RnngError(
            f"{locate(path, wide[0].line)}: {len(wide[0].cells)} cells under a header of {width}. "
            f"Name every column, and put quotation marks round cells that hold {delimiter!r}."
        )
