"""The commands that need no model."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import click

from rnng import choices
from rnng.cli import notations, options
from rnng.cli.output import (
    check_destination,
    drawing_width,
    write_facts,
    write_json,
    write_json_of,
    write_lines,
)
from rnng.io.files import STANDARD_INPUT
from rnng.trees.tree import Tree
from rnng.trees.treebank import Treebank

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
    from rnng.tables.writing import write_table
    from rnng.tasks.dependencies import as_conllu, attachment, converter
    from rnng.transitions import make_system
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
    content = "plain text" if are_facts else notations.content(notation)
    check_destination(output, [*(files or [STANDARD_INPUT]), heads, dependencies], content)
    to_arcs = converter(heads)
    treebank = Treebank(files or STANDARD_INPUT, **reading)
    found = (entry.tree for entry in treebank)

    if are_facts:
        scores = {}
        if dependencies:
            gold = list(found)
            scores = attachment(dependencies, reading["encoding"], gold, to_arcs)(gold)
        deque(found, maxlen=0)  # reading counts them
        counts = {"trees": treebank.trees, "words": treebank.words, "skipped": treebank.skipped}
        facts = counts | scores
        write_json(output, facts) if as_json else write_facts(output, facts.items())
    elif notation == "counts" and as_json:
        rows = (dict(zip(_COUNTS, row, strict=True)) for row in _count_rows(found))
        write_json_of(output, rows, lambda done: {"rows": done})
    elif notation == "counts":
        write_table(output, _COUNTS, _count_rows(found))
    elif as_json:
        write_json_of(output, map(Tree.to_dict, found), lambda done: {"trees": done})
    elif notation == "actions":
        system = make_system(choices.by_usual_name(transitions))
        write_lines(output, (" ".join(map(str, system.oracle(tree))) for tree in found))
    elif notation == "conllu":
        write_lines(output, as_conllu(found, to_arcs))
    else:
        write_lines(output, write_trees(found, notation, drawing_width(output)))


def _count_rows(trees: Iterable[Tree]) -> Iterator[tuple[int | str, ...]]:
    from rnng.transitions.node_counts import node_counts

    for number, tree in enumerate(trees, 1):
        for place, counts in enumerate(node_counts(tree), 1):
            yield number, place, *counts


@click.command()
@click.argument("gold", type=options.PATH)
@click.argument("test", type=options.PATH)
@options.path("--parameters", "-p", metavar="FILE.prm", help="[default: Collins's settings]")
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
    from rnng.metrics.evalb import report, score_files
    from rnng.metrics.parameters import COLLINS, read_parameters

    check_destination(output, [gold, test, parameters])
    if as_json:
        options.warn_if_given("classic", "on JSON")
    rules = read_parameters(parameters, encoding) if parameters else COLLINS
    summary = score_files(gold, test, rules, encoding)
    if as_json:
        write_json(output, summary.to_dict())
    else:
        write_lines(output, report(summary, rules, classic=classic).splitlines())


COMMANDS = [trees, evalb]
