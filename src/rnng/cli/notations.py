"""`--format`, and how the output's name stands in for it."""

from collections.abc import Callable
from typing import cast

import click

from rnng.api.jobs.outputs import Printed
from rnng.choices import NOTATIONS
from rnng.cli.options import Command, warn_if_given
from rnng.io.extensions import extension

_OF_EXTENSION = {
    **dict.fromkeys([".jsonl", ".ndjson"], "json"),  # and .json stands for --json
    **dict.fromkeys([".conllu", ".conll"], "conllu"),
    **dict.fromkeys([".tsv", ".csv", ".xlsx"], "counts"),
    ".svg": "svg",
}
_CONTENT: dict[str, Printed] = {
    "ptb": "bracketed trees",
    "json": "JSON",
    "svg": "SVG",
    "conllu": "CoNLL-U",
    "counts": "a table",
}


def option(*more: str, default: str = "ptb") -> Callable[[Command], Command]:
    return click.option(
        "--format",
        "notation",
        type=click.Choice([*NOTATIONS, *more]),
        help=f"[default: by the extension of --output, or else {default}]",
    )


def choose(given: str | None, output: str | None, as_json: bool) -> str | None:
    """The one given, or else the one that the output's extension names, if the command has it."""
    if as_json and given not in ("counts", "conllu"):  # one shapes the object, one is refused
        warn_if_given("notation", "with --json")
    if given or as_json:
        return given
    parameters = {one.name: one for one in click.get_current_context().command.params}
    offered = cast("click.Choice[str]", parameters["notation"].type).choices
    named = _OF_EXTENSION.get(extension(output))
    return named if named in offered else None


def content(notation: str) -> Printed:
    return _CONTENT.get(notation, "plain text")
