"""The commands that need no model."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import click

from rnng import choices
from rnng.cli import options
from rnng.cli.output import check_destination, drawing_width, write_facts, write_json, write_lines
from rnng.files import STANDARD_INPUT
from rnng.trees.tree import Tree
from rnng.trees.treebank import Treebank

_COUNTS = "sentence_id", "token_id", "token", "top_down", "left_corner", "bottom_up"


@click.command()
@click.argument("files", type=options.PATH, nargs=-1, metavar="[FILE]...")
@click.option(
    "--format",
    "notation",
    type=click.Choice([*choices.NOTATIONS, "tokens", "actions", "counts"]),
    default="ptb",
    show_default=True,
)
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
    notation: str,
    transitions: str,
    stats: bool,
    heads: str | None,
    dependencies: str | None,
    output: str | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Print a treebank's trees as models see them, or each word's node counts."""
    from rnng.scoring.dependencies import as_conllu, attachment, converter
    from rnng.tables.writing import write_table
    from rnng.transitions import make_system
    from rnng.trees.formats import write_trees

    if dependencies is None:
        options.check_dependencies(heads, notation, as_json)
    elif notation != "ptb":
        raise click.UsageError("--dependencies prints scores. Drop --format.")
    check_destination(output, [*files, heads, dependencies])
    to_arcs = converter(heads)
    treebank = Treebank(files or STANDARD_INPUT, **reading)
    found = (entry.tree for entry in treebank)

    if stats or dependencies:
        scores = {}
        if dependencies:
            gold = list(found)
            scores = attachment(dependencies, reading["encoding"], gold, to_arcs)(gold)
        deque(found, maxlen=0)  # reading counts them
        counts = {"trees": treebank.trees, "words": treebank.words, "skipped": treebank.skipped}
        facts = counts | scores
        write_json(output, facts) if as_json else write_facts(output, facts.items())
    elif notation == "counts" and as_json:
        rows = [dict(zip(_COUNTS, row, strict=True)) for row in _count_rows(found)]
        write_json(output, {"rows": rows})
    elif notation == "counts":
        write_table(output, _COUNTS, _count_rows(found))
    elif as_json:
        write_json(output, {"trees": [tree.to_dict() for tree in found]})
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
    rules = read_parameters(parameters, encoding) if parameters else COLLINS
    summary = score_files(gold, test, rules, encoding)
    if as_json:
        write_json(output, summary.to_dict())
    else:
        write_lines(output, report(summary, rules, classic=classic).splitlines())


COMMANDS = [trees, evalb]
