"""The command that writes a page for stepping through parses."""

import os
from pathlib import Path
from typing import Any

import click

from rnng import choices
from rnng.cli import options
from rnng.cli.output import check_destination, write_lines
from rnng.cli.source import Source
from rnng.errors import RnngError
from rnng.files import write_atomically


@click.command()
@options.text()
@click.option("--out", "-o", required=True, metavar="FILE.html", help="The page to write.")
@click.option("--unit", type=options.one_of(choices.Unit), default="bits", show_default=True)
@options.model
@options.search
@options.quiet
def report(out: str, unit: choices.Unit, **rest: Any) -> None:
    """Write a page to step through each sentence's parse.

    It is one HTML file that needs no network, and holds up to 200 sentences and 5,000 words.
    """
    source = Source.take(rest)
    check_destination(out, [source.file])
    file = _file_to_replace(out)

    from rnng.api.report import make_report

    model = options.open_model(rest)
    analyser = model._analyser("parse", rest)
    page, failures = make_report(
        analyser, source.sentences(model, analyser.options.max_tokens), unit
    )
    if file:
        write_atomically(file, page.encode())
    else:
        write_lines(out, [page])
    click.get_current_context().exit(1 if failures else 0)


def _file_to_replace(out: str) -> Path | None:
    """`None` for standard output, a pipe or a device, which must be written to in place."""
    if out == "-" or (Path(out).exists() and not Path(out).is_file()):
        return None
    file = Path(out).resolve()
    if not os.access(file.parent, os.W_OK):
        raise RnngError(f"{out}: cannot be written. Give a file in a folder that you may write to.")
    return file


COMMANDS = [report]
