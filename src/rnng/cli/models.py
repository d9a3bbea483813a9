"""The commands that measure and describe models."""

import sys
from typing import Any

import click

from rnng.api.jobs import folders
from rnng.api.jobs.opening import ModelSource
from rnng.cli import options
from rnng.cli.output import printing, write_facts, write_json, write_lines


@click.command()
@options.files("gold", required=True, metavar="GOLD")
@options.path("--candidates", help="Rerank these trees instead of searching.")
@options.parameters
@options.dependencies
@options.heads
@options.gold_treebank
@options.model
@options.context
@options.search
@options.output
def evaluate(gold: tuple[str, ...], output: str | None, as_json: bool, **rest: Any) -> None:
    """Print a model's F1 and perplexity on a treebank."""
    from rnng.api.jobs import scoring

    model, treebank = options.take_model(rest), options.take_treebank(gold, rest)
    own = options.take(rest, "candidates", "parameters", "dependencies", "heads")
    with scoring.evaluate(model, treebank, rest, command=printing(output), **own) as scores:
        if as_json:
            write_json(output, scores)
        else:
            settings = scores.pop("settings")
            settings["arithmetic"] = settings.pop("precision")  # a score has that name too
            write_facts(output, (scores | settings).items())
    sys.exit(1 if scores["failed"] else 0)


@click.command()
@options.model_folder
@options.output
def info(model: str | None, output: str | None, as_json: bool) -> None:
    """Describe a model: architecture, size, training data, licence and scores."""
    with folders.info(ModelSource(model, "cpu"), printing(output)) as found:
        write_json(output, found.facts) if as_json else write_facts(output, found.rows)


@click.command()
@options.output
def models(output: str | None, as_json: bool) -> None:
    """List the models that --model knows by name."""
    with folders.models(printing(output)) as listed:
        write_json(output, {"models": listed}) if as_json else write_lines(output, _lines(listed))


def _lines(listed: list[dict[str, Any]]) -> list[str]:
    lines = []
    for one in listed:
        scores = ", ".join(f"{name.replace('_', ' ')} {n:.1f}" for name, n in one["scores"].items())
        lines += [f"{one['name']}, version {one['version']}", f"  {one['purpose']}"]
        lines += [f"  Download: {one['download']}", f"  Scores: {scores}", ""]
    return [*lines, "Any causal language model works too, by its Hub id or folder."]
