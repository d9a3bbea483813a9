"""A user's table, whatever it was read from."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time

from rnng.errors import RnngError
from rnng.files import is_count

Row = Sequence[object]

_NAMES_SHOWN = 30


@dataclass(frozen=True)
class SheetCell:
    """A workbook's cell that is not text, with what is needed to write it back as it was."""

    value: object
    number_format: str = "General"
    is_error: bool = False

    def __str__(self) -> str:
        if isinstance(self.value, bool):
            return str(self.value).upper()
        if isinstance(self.value, int) and set(self.number_format) == {"0"}:  # 007
            return str(self.value).zfill(len(self.number_format))
        if isinstance(self.value, datetime) and self.value.time() == time():
            return str(self.value.date())
        return str(self.value)


@dataclass(frozen=True)
class Table:
    """Rows as wide as the header, with every cell as the user gave it."""

    name: str
    header: Row
    rows: Sequence[Row]
    labels: Sequence[object]  # what the user calls each row: its line, or its index
    unit: str = "line"
    defaults: Mapping[str, object] = field(default_factory=dict)  # options that its format implies

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.labels[row]}"

    def texts(self, column: str) -> list[str]:
        index = self.index(column)
        return [text_of(row[index]) for row in self.rows]

    def index(self, column: str) -> int:
        """By name, whose case and stray spaces matter only in a tie, or else by number from 1."""
        found = [n for n, cell in enumerate(self.header) if text_of(cell) == column]
        found = found or [n for n, cell in enumerate(self.header) if fold(cell) == fold(column)]
        if not found and 0 < column_number(column) <= len(self.header):
            return column_number(column) - 1
        if not found:
            raise missing_column(self.name, column, self.header)
        if len(found) > 1:
            raise RnngError(f"{self.name}: {len(found)} columns are called {column!r}. Rename one.")
        return found[0]


def text_of(cell: object) -> str:
    return "" if cell is None else str(cell)


def fold(name: object) -> str:
    """A column's name, less what users do not think of as part of it."""
    return " ".join(text_of(name).split()).casefold()


def column_number(column: str) -> int:
    """The number by which a column is given, or 0 if it is given by name."""
    return int(column) if is_count(column) else 0


def to_number(cell: str) -> float | None:
    """A comma is a decimal point."""
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def json_value(cell: object) -> object:
    """A cell as JSON can hold it: dates and times become text."""
    value = cell.value if isinstance(cell, SheetCell) else cell
    return value if isinstance(value, str | int | float | None) else str(cell)


class MissingColumn(RnngError):
    found = ""  # the names that the header has


def missing_column(source: str, column: str, header: Iterable[object]) -> RnngError:
    names = [repr(text_of(cell).strip()[:40]) for cell in header if fold(cell)]
    if not names:
        return RnngError(f"{source}: the table is empty. It needs a header that names {column!r}.")
    found = ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
    fault = (
        f"there is no column {column}" if is_count(column) else f"no column is called {column!r}"
    )
    error = MissingColumn(f"{source}: {fault}. Choose from {found}.")
    error.found = found
    return error
