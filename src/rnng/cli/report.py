"""The command that writes a page for stepping through parses."""

from typing import Any

import click

from rnng import choices
from rnng.cli import options
from rnng.cli.output import check_destination, write_lines
from rnng.cli.source import Source


@click.command()
@options.text()
@options.path("--out", "-o", required=True, metavar="FILE.html", help="The page to write.")
@click.option("--unit", type=options.one_of(choices.Unit), default="bits", show_default=True)
@options.model
@options.search
@options.quiet
def report(out: str, unit: choices.Unit, **rest: Any) -> None:
    """Write a page to step through each sentence's parse.

    It is one HTML file that needs no network, and holds up to 200 sentences and 5,000 words.
    """
    source = Source.take(rest)
    check_destination(out, [source.path], "HTML")

    from rnng.lm.reader import Reader
    from rnng.reports.report import make_report

    reader = Reader.of(options.open_model(rest), "parse", rest)
    if "surprisal" not in reader.model.abilities:
        options.warn_if_given("unit", "on a parser, which gives no surprisal")
    page, failures = make_report(reader, source.texts(reader), unit)
    write_lines(out, [page])
    click.get_current_context().exit(1 if failures else 0)


COMMANDS = [report]
