"""The commands that need no model."""

from collections.abc import Iterator
from typing import Any

import click

from rnng import choices
from rnng.cli import options
from rnng.cli.output import check_destination, drawing_width, write_facts, write_json, write_lines
from rnng.files import STANDARD_INPUT
from rnng.trees.treebank import Treebank


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--format",
    "notation",
    type=click.Choice([*choices.NOTATIONS, "tokens", "actions"]),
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
@options.treebank
@options.output
def trees(
    files: tuple[str, ...],
    notation: str,
    transitions: str,
    stats: bool,
    output: str | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Print a treebank's trees as models see them."""
    from rnng.transitions import make_system
    from rnng.trees.formats import write_trees

    check_destination(output, files)
    treebank = Treebank(files or STANDARD_INPUT, **reading)

    def lines() -> Iterator[str]:
        if notation == "actions":
            system = make_system(choices.by_usual_name(transitions))
            return (" ".join(map(str, system.oracle(tree))) for tree, _ in treebank)
        return write_trees((tree for tree, _ in treebank), notation, drawing_width(output))

    if stats:
        for _ in treebank:
            pass
        counts = {"trees": treebank.trees, "words": treebank.words, "skipped": treebank.skipped}
        write_json(output, counts) if as_json else write_facts(output, counts.items())
    elif as_json:
        write_json(output, {"trees": [entry.tree.to_dict() for entry in treebank]})
    else:
        write_lines(output, lines())


@click.command()
@click.argument("gold")
@click.argument("test")
@click.option("--parameters", "-p", metavar="FILE.prm", help="[default: Collins's settings]")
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
