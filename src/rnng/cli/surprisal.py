"""`rnng surprisal`."""

from collections.abc import Iterable, Sequence
from itertools import tee
from pathlib import Path
from typing import Any

import click

from rnng import choices
from rnng.cli import options
from rnng.cli.output import check_destinations, is_live, shows_progress, write_json
from rnng.cli.source import Source
from rnng.errors import RnngError
from rnng.files import STANDARD_INPUT
from rnng.runtime.parallel import joined
from rnng.scoring.measures import MEASURES

_READING = "delimiter", "quoting", "sheet"


@click.command()
@options.text("table")
@click.option("--column", metavar="NAME", help="The table's column of words or sentences.")
@click.option("--group", metavar="NAME", multiple=True, help="A column that separates texts.")
@click.option("--sentence", metavar="NAME", help="A column that says where sentences end.")
@click.option("--rows", type=options.one_of(choices.Rows), help="What a row holds, if unclear.")
@click.option("--delimiter", help="What parts the table's cells, if unclear.")
@click.option("--quoting", type=options.one_of(choices.Quoting), help="The table's, if unclear.")
@click.option("--sheet", metavar="NAME", help="Of a workbook.")
@click.option("--measures", default="", metavar="A,B", help=f"all, or {', '.join(MEASURES)}.")
@click.option("--unit", type=options.one_of(choices.Unit), default="bits", show_default=True)
@click.option("--eos", is_flag=True, help="Add a row </s> for the cost of ending each sentence.")
@click.option("--offsets", is_flag=True, help="Add each token's start and end in the text.")
@click.option("--recheck", type=int, metavar="N", help="Compare with a beam N times as wide.")
@options.path(
    "--states",
    metavar="FILE.npy",
    help="Save each row's state vector.",
)
@options.path(
    "--plot",
    callback=options.rank_zero_only,
    help="Draw the sentences: png, svg or pdf.",
)
@options.model
@options.context
@options.search
@options.output
def surprisal(
    eos: bool, offsets: bool, plot: str | None, output: str | None, as_json: bool, **rest: Any
) -> None:
    """Print each token's surprisal, or add it to each row of your table."""
    from rnng.reports.plot import check_plot, curves_of, plot_surprisal
    from rnng.scoring.reader import Reader
    from rnng.scoring.surprisal import SurprisalRun
    from rnng.tables.reading import read_table
    from rnng.tables.writing import write_table

    source = Source.take(rest)
    layout = {name: value for name in _READING + choices.TABLE_LAYOUT if (value := rest.pop(name))}
    if source.input == "table" and (eos or offsets or plot or "column" not in layout):
        raise click.UsageError(
            "--input table needs --column, and has no --eos, --offsets or --plot."
        )
    if source.input != "table" and layout:
        raise click.UsageError(f"--{next(iter(layout))} is for --input table.")
    check_destinations([output, rest["states"], plot], [source.file])
    if as_json and Path(output or "").suffix.lower() in (".xlsx", ".csv", ".tsv"):
        raise click.UsageError(f"--json would not be what the name {output} says.")
    if plot:
        check_plot(plot)

    model = options.open_model(rest)
    asked = {name: rest.pop(name) for name in ("unit", "measures", "recheck", "states")}
    with joined() as team:
        reader = Reader.of(model, "surprisal", rest, parses=0, team=team)
        run = SurprisalRun(reader, progress=shows_progress(), **asked)
        header: Sequence[object]
        if source.input == "table":
            reading = {name: layout.pop(name) for name in _READING if name in layout}
            path = source.file or STANDARD_INPUT
            table = read_table(path, layout["column"], encoding=source.encoding, **reading)
            _, header, rows = run.of_table(table, model.tokeniser, **layout)
        else:
            header, rows = run.of_texts(source.texts(reader), eos, offsets)
        if plot:
            rows, drawn = tee(rows)
        if as_json:
            result = {**model.identity(), "unit": run.unit, "rows": _records(header, rows)}
            stability = run.stability.to_dict() if run.stability.tokens else None
            result |= {"unknown": run.unknown, "stability": stability}
            write_json(
                output, result | {"settings": reader.settings() | {"recheck": asked["recheck"]}}
            )
        else:
            write_table(output, header, rows, is_live())
    if plot:  # last, so that a plot that is too large costs no result
        plot_surprisal(curves_of(_records(header, drawn)), plot, run.unit)
    click.get_current_context().exit(1 if run.failures else 0)


def _records(header: Sequence[object], rows: Iterable[Sequence[object]]) -> list[dict[str, Any]]:
    from rnng.tables.table import json_value

    names = list(map(str, header))
    if len(set(names)) < len(names):
        raise RnngError("Some columns share a name, which JSON cannot hold. Rename them.")
    return [dict(zip(names, map(json_value, row), strict=True)) for row in rows]


COMMANDS = [surprisal]
