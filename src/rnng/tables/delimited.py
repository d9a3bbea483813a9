"""Reading CSV, TSV and their like."""

import csv
import re
from collections.abc import Sequence

from rnng.choices import Quoting
from rnng.errors import RnngError
from rnng.files import PathLike, display_name, locate, read_lines
from rnng.tables import layout
from rnng.tables.quoting import Lines, Record, split_cells
from rnng.tables.table import Row, Table, missing_column

_DELIMITERS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}
_SPELLINGS = _DELIMITERS | {"\\t": "\t", "space": " "}
_DECLARATION = re.compile(r'(?i)"?sep=([^"])"?[\t,;]*')  # a first line that Excel obeys


def read_delimited(
    path: PathLike, column: str, encoding: str, delimiter: str | None, quoting: Quoting
) -> Table:
    """The delimiter is the one given, or declared, or under which the header has the column."""
    name, lines = display_name(path), list(read_lines(path, encoding))
    if lines and (declared := _DECLARATION.fullmatch(lines[0][1])):
        delimiter, lines = delimiter or declared[1], lines[1:]
    delimiters = [_character(delimiter)] if delimiter else _DELIMITERS.values()
    tops = {each: _top_rows(lines, each) for each in delimiters}
    delimiter, start = _choose(tops, column, name)
    records = split_cells(lines[start:], delimiter, quoting, path)
    _check_widths(records, delimiter, path)
    layout.report_title(name, tops[delimiter][:start])
    return layout.to_table(name, [r.cells for r in records], [r.line for r in records], "line")


def _character(delimiter: str) -> str:
    character = _SPELLINGS.get(delimiter, delimiter)
    if len(character) != 1 or character in '"\r\n':
        raise RnngError(f"{delimiter!r} cannot be a delimiter. Give one character, or `tab`.")
    return character


def _top_rows(lines: Lines, delimiter: str) -> list[list[str]]:
    """Each line is split on its own, so that a quotation mark in a title hides no header."""
    texts = (text[: csv.field_size_limit()] for _, text in lines[: layout.TOP])
    return [next(csv.reader([text], delimiter=delimiter)) for text in texts]


def _choose(tops: dict[str, list[list[str]]], column: str, name: str) -> tuple[str, int]:
    """The delimiter, and how many lines come before the header. One column is read as TSV."""
    headers: dict[tuple[str, int], Row] = {
        (delimiter, start): rows[start]
        for delimiter, rows in tops.items()
        if (start := layout.find_header(rows, column)) is not None
    }
    if not headers:
        raise missing_column(
            name, column, layout.likely_header(max(tops.values(), key=_regularity))
        )
    choices = [choice for choice, header in headers.items() if len(header) > 1]
    if len(choices) > 1:
        raise RnngError(
            f"{name}: its cells may be separated by {choices[0][0]!r} or by {choices[1][0]!r}. "
            "Say which with --delimiter."
        )
    return (choices or list(headers))[0]


def _regularity(rows: Sequence[Row]) -> int:
    """How many rows a delimiter splits, if that is most of them."""
    split = sum(len(row) > 1 for row in rows)
    return split if 2 * split > sum(map(bool, rows)) else 0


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
