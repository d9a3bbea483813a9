"""`rnng surprisal`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import tee
from typing import TYPE_CHECKING, Any, get_args

import click

from rnng import choices
from rnng.cli import options, tables
from rnng.cli.output import check_destination, is_live, write_json_of
from rnng.cli.repeating import command_line
from rnng.cli.source import Source
from rnng.errors import RnngError
from rnng.io.extensions import extension, warn_if_misnamed
from rnng.runtime.parallel import joined, launched

if TYPE_CHECKING:
    from rnng.tasks.surprisal import SurprisalRun

_OF_RUN = "unit", "measures", "eos", "spillover", "language", "recheck", "states"


class _Measures(click.Option):
    """Its help is made only when it is shown, as the measures import NumPy."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from rnng.measures.definitions import MEASURES

        self.help = f"all, or {', '.join(MEASURES)}."
        return super().get_help_record(ctx)


@click.command()
@options.text(*get_args(choices.TableInput))
@tables.options
@click.option("--measures", default="", metavar="A,B", cls=_Measures)
@click.option("--unit", type=options.one_of(choices.Unit), default="bits", show_default=True)
@click.option("--spillover", type=int, default=0, metavar="N", help="Add N earlier rows' measures.")
@click.option("--language", metavar="CODE", help="For frequency.  [default: the model's]")
@options.path("--trees", help="Take node counts from these trees, not from the best parse.")
@options.path("--candidates", help="Sum over these trees of each sentence, in place of a search.")
@click.option(
    "--eos", is_flag=True, help="Add the end of each sentence: a row </s>, or columns in a table."
)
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
@click.option("--condition", metavar="NAME", multiple=True, help="Plot this column's means.")
@click.option("--region", metavar="NAME", help="The column of the regions that they are taken in.")
@options.path(
    "--methods",
    callback=options.rank_zero_only,
    help="Write a paragraph for a paper, the command and BibTeX.",
)
@options.model
@options.context
@options.search
@options.output
def surprisal(
    offsets: bool,
    plot: str | None,
    condition: tuple[str, ...],
    region: str | None,
    trees: str | None,
    candidates: str | None,
    methods: str | None,
    output: str | None,
    as_json: bool,
    **rest: Any,
) -> None:
    """Print each token's surprisal, or add it to each row of your table."""
    from rnng.io.progress import printing_to
    from rnng.lm.candidates import OverCandidates
    from rnng.lm.reader import Reader
    from rnng.reports.conditions import aligned_sentences, labels
    from rnng.reports.methods import pinned, write_methods
    from rnng.reports.plot import check_plot, curves_of, plot_surprisal, plot_table
    from rnng.tables.writing import TABLE_EXTENSIONS, write_table
    from rnng.tasks.surprisal import SurprisalRun

    source = Source.take(rest, with_trees=bool(trees or candidates))
    given = tables.TableSource.take(source, rest)
    if source.is_table and offsets:
        raise click.UsageError(f"--input {source.input} has no --offsets.")
    if (condition or region) and not (source.is_table and (plot or not launched().is_rank_zero)):
        raise click.UsageError("--condition and --region are for the --plot of a table.")
    if as_json and extension(output) in TABLE_EXTENSIONS:
        raise click.UsageError(f"--json would not be what the name {output} says.")
    inputs = source.path, trees, candidates
    check_destination(output, inputs, "a table", [rest["states"], plot, methods])
    warn_if_misnamed(methods, "Markdown")
    if plot:
        check_plot(plot)

    named = rest["model"]
    model = options.open_model(rest)
    if candidates:
        reading = source.treebank(candidates).encoding, source.drop_traces, source.strip_lemmas
        model = OverCandidates(model, candidates, *reading)
    asked = {name: rest.pop(name) for name in _OF_RUN}
    with joined() as team, printing_to(output):
        reader = Reader.of(model, "surprisal", rest, parses=0, team=team)
        run = SurprisalRun(reader, trees=source.treebank(trees) if trees else None, **asked)
        header: Sequence[object]
        if source.is_table:
            table = given.read()
            labelled = labels(table, condition, region)
            alignment, header, rows = run.of_table(table, model.tokeniser, **given.layout)
        else:
            header, rows = run.of_texts(source.texts(reader), offsets, source.count(reader))
        if plot:
            rows, drawn = tee(rows)
        with run.saving_states():
            if as_json:
                write_json_of(output, _records(header, rows), partial(_describe, run))
            else:
                write_table(output, header, rows, is_live())
    if methods:
        stated = {
            "model": pinned(named, run),
            "unit": asked["unit"],
            "context": reader.options.context,
        }
        stated["measures"] = ",".join(measure.name for measure in run.columns.measures)
        write_methods(methods, run, command_line(**stated), source.is_table)
    if plot and source.is_table:  # last, so that a plot that is too large costs no result
        sentences = aligned_sentences(alignment, drawn, labelled)
        plot_table(sentences, plot, asked["unit"], bool(condition))
    elif plot:
        plot_surprisal(curves_of(_records(header, drawn)), plot, asked["unit"])
    click.get_current_context().exit(1 if run.failures else 0)


def _describe(run: "SurprisalRun", records: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        **run.reader.model.identity(),
        "unit": run.columns.unit,
        "rows": records,
        "unknown": run.unknown,
        "stability": run.stability.to_dict() if run.stability.tokens else None,
        "settings": run.settings(),
    }


def _records(
    header: Sequence[object], rows: Iterable[Sequence[object]]
) -> Iterator[dict[str, Any]]:
    from rnng.tables.table import json_value

    names = ["" if name is None else str(name) for name in header]
    if len(set(names)) < len(names):
        raise RnngError("Some columns share a name, which JSON cannot hold. Rename them.")
    return (dict(zip(names, map(json_value, row), strict=True)) for row in rows)


COMMANDS = [surprisal]
