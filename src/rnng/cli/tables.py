"""The options of inputs that come back as rows: tables, Ibex's results and timed transcripts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import click

from rnng import choices
from rnng.cli.options import one_of, together
from rnng.cli.source import Source
from rnng.io.files import STANDARD_INPUT

if TYPE_CHECKING:
    from rnng.tables.table import Table

_OF_FILE = "delimiter", "quoting", "sheet", "no_header", "tier"

options = together(
    click.option(
        "--column",
        metavar="NAME",
        multiple=True,
        help="The table's column of words or sentences, by name or by number from 1. "
        "Repeat it for the regions of a sentence.",
    ),
    click.option("--group", metavar="NAME", multiple=True, help="A column that separates texts."),
    click.option("--sentence", metavar="NAME", help="A column that says where sentences end."),
    click.option("--position", metavar="NAME", help="A column that orders a group's rows."),
    click.option("--context-column", metavar="NAME", help="The words that come before each row's."),
    click.option("--pause", type=float, metavar="SECONDS", help="A silence that ends a sentence."),
    click.option("--skip", metavar="WORD", multiple=True, help="A marker that is no word, as sp."),
    click.option(
        "--separator", metavar="MARK", multiple=True, help="A mark that stands for a space, as _."
    ),
    click.option("--lowercase", is_flag=True, help="Score a table of capitals in small letters."),
    click.option("--rows", type=one_of(choices.Rows), help="What a row holds, if unclear."),
    click.option("--delimiter", help="What parts the table's cells, if unclear."),
    click.option("--quoting", type=one_of(choices.Quoting), help="The table's, if unclear."),
    click.option("--no-header", is_flag=True, help="The table's first row is data."),
    click.option("--sheet", metavar="NAME", help="Of a workbook."),
    click.option("--tier", metavar="NAME", help="A TextGrid's tier of words, if unclear."),
)


@dataclass
class TableSource:
    source: Source
    of_file: dict[str, Any]
    layout: dict[str, Any]  # for `align`

    @staticmethod
    def take(source: Source, options: dict[str, Any]) -> "TableSource":
        """Take the options above out of those given."""
        of_file, layout = (_given(names, options) for names in (_OF_FILE, choices.TABLE_LAYOUT))
        if not source.is_table and (names := [*layout, *of_file]):
            inputs = "textgrid" if names[0] == "tier" else "table"
            raise click.UsageError(f"--{names[0].replace('_', '-')} is for --input {inputs}.")
        if source.input == "table" and "column" not in layout:
            raise click.UsageError("--input table needs --column.")
        return TableSource(source, of_file, layout)

    def read(self) -> "Table":
        from rnng.tables.reading import read_rows

        return read_rows(
            self.source.file or STANDARD_INPUT,
            cast(choices.TableInput, self.source.input),
            self.layout.get("column", [None])[0],
            encoding=self.source.encoding,
            **self.of_file,
        )


def _given(names: tuple[str, ...], options: dict[str, Any]) -> dict[str, Any]:
    values = {name: options.pop(name) for name in names}
    return {name: v for name, v in values.items() if v is not False and v not in (None, ())}
