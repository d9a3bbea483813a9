"""`rnng analyze`."""

from typing import Any

import click

from rnng import choices
from rnng.cli import options
from rnng.cli.output import printing, write_facts, write_json


@click.command()
@options.files("gold", required=True, metavar="GOLD")
@options.path("--out", required=True, metavar="DIR", help="The folder for the tables and figures.")
@options.path(
    "--heads",
    metavar="RULES",
    multiple=True,
    default=["collins", "content"],
    help="collins, content, or a file of head rules. Repeatable.  [default: both]",
)
@click.option(
    "--examples",
    type=options.POSITIVE,
    default=5,
    show_default=True,
    help="The sharpest and the flattest phrases to list for each label.",
)
@click.option(
    "--points",
    type=click.IntRange(5, choices.MAX_POINTS),
    default=2000,
    show_default=True,
    help="Phrases on the map.",
)
@click.option(
    "--figures", type=options.one_of(choices.PictureFormat), default="png", show_default=True
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=1, help="For the map.")
@options.gold_treebank
@options.model
@options.as_json
@options.quiet
def analyze(gold: tuple[str, ...], out: str, as_json: bool, **rest: Any) -> None:
    """Show what a model has learnt: attention, heads and a map of phrases."""
    from rnng.api.jobs import scoring

    model, treebank = options.take_model(rest), options.take_treebank(gold, rest)
    summary = scoring.analyze(model, treebank, out, command=printing(None), **rest)
    if as_json:
        write_json(None, summary)
        return
    recovery, spread = summary["label_recovery"], summary["attention"] or {}
    facts = {
        **{name: summary[name] for name in ("trees", "left_out", "phrases")},
        "labels recovered": recovery["accuracy"],
        "commonest label": recovery["majority"],
        "attention perplexity": spread.get("perplexity"),
        "if uniform": spread.get("uniform"),
        **{f"heads by {row['rules']}": row["attention"] for row in summary["heads"] or ()},
        **{f"UAS by {row['rules']}": row["attention"] for row in summary["attachment"] or ()},
    }
    write_facts(None, facts.items())
