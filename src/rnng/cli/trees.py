"""The commands that need no model."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click

from rnng import choices
from rnng.cli import notations, options
from rnng.cli.output import (
    drawing_width,
    printing,
    write_facts,
    write_json,
    write_json_of,
    write_lines,
)
from rnng.io.files import STANDARD_INPUT
from rnng.trees.tree import Tree

_COUNTS = "sentence_id", "token_id", "token", "top_down", "left_corner", "bottom_up"


@click.command()
@options.files("files", metavar="[FILE]...")
@notations.option("tokens", "actions", "counts")
@click.option(
    "--transitions",
    type=click.Choice(choices.TRANSITION_NAMES),
    default="top-down",
    help="For --format actions.",
)
@click.option("--stats", is_flag=True, help="Count trees and words instead.")
@options.heads
@options.dependencies
@options.treebank
@options.output
def trees(
    files: tuple[str, ...],
    notation: str | None,
    transitions: str,
    stats: bool,
    heads: str | None,
    dependencies: str | None,
    output: str | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Print a treebank's trees as models see them, or each word's node counts."""
    from rnng.api.jobs import treebanks
    from rnng.tables.writing import write_table
    from rnng.trees.formats import write_trees

    if dependencies is not None and notation not in (None, "ptb"):
        raise click.UsageError("--dependencies prints scores. Drop --format.")
    are_facts = stats or dependencies is not None
    if are_facts:
        options.warn_if_given("notation", "with --stats" if stats else "with --dependencies")
    else:
        notation = notations.choose(notation, output, as_json)
    notation = notation or "ptb"
    if dependencies is None:
        options.check_dependencies(heads, notation, as_json)
    if are_facts or as_json or notation != "actions":
        options.warn_if_given("transitions", "unless --format actions is printed")
    command = printing(output, "plain text" if are_facts else notations.content(notation))
    treebank = options.take_treebank(files or STANDARD_INPUT, reading)
    with treebanks.read(treebank, heads=heads, dependencies=dependencies, command=command) as found:
        if are_facts:
            facts = found.facts()
            write_json(output, facts) if as_json else write_facts(output, facts.items())
        elif notation == "counts" and as_json:
            rows = (dict(zip(_COUNTS, row, strict=True)) for row in _rows(found.node_counts()))
            write_json_of(output, rows, lambda done: {"rows": done})
        elif notation == "counts":
            write_table(output, _COUNTS, _rows(found.node_counts()))
        elif as_json:
            write_json_of(output, map(Tree.to_dict, found.trees()), lambda done: {"trees": done})
        elif notation == "actions":
            write_lines(output, (" ".join(map(str, one)) for one in found.oracles(transitions)))
        elif notation == "conllu":
            write_lines(output, found.conllu())
        else:
            write_lines(output, write_trees(found.trees(), notation, drawing_width(output)))


def _rows(sentences: Iterable[Iterable[Sequence[object]]]) -> Iterator[tuple[object, ...]]:
    for number, words in enumerate(sentences, 1):
        for place, counts in enumerate(words, 1):
            yield number, place, *counts


@click.command()
@click.argument("gold", type=options.PATH)
@click.argument("test", type=options.PATH)
@options.parameters
@click.option("--classic", is_flag=True, help="The older layout of EVALB's sample.rsl.")
@options.encoding
@options.output
def evalb(
    gold: str,
    test: str,
    parameters: str | None,
    classic: bool,
    encoding: str,
    output: str | None,
    as_json: bool,
) -> None:
    """Score one file of trees against another, as EVALB does."""
    from rnng.api.jobs import treebanks

    if as_json:
        options.warn_if_given("classic", "on JSON")
    with treebanks.evalb(gold, test, parameters, encoding, printing(output)) as scored:
        if as_json:
            write_json(output, scored.summary.to_dict())
        else:
            write_lines(output, scored.report(classic).splitlines())
