"""The commands that measure and describe models."""

import sys
from typing import Any

import click

from rnng.cli import options
from rnng.cli.output import check_destination, write_facts, write_json, write_lines
from rnng.named import list_models


@click.command()
@options.files("gold", required=True, metavar="GOLD")
@options.path("--candidates", help="Rerank these trees instead of searching.")
@options.path("--parameters", "-p", metavar="FILE.prm", help="[default: Collins's settings]")
@options.dependencies
@options.heads
@options.gold_treebank
@options.model
@options.context
@options.search
@options.output
def evaluate(gold: tuple[str, ...], output: str | None, as_json: bool, **rest: Any) -> None:
    """Print a model's F1 and perplexity on a treebank."""
    from rnng.lm.gold import gold_treebank
    from rnng.tasks import evaluation

    files = {n: rest.pop(n) for n in ("candidates", "parameters", "dependencies", "heads")}
    reading = {name: rest.pop(name) for name in ("encoding", "drop_traces", "strip_lemmas")}
    check_destination(output, [*gold, *files.values()])
    model = options.open_model(rest)
    if "parse" not in model.abilities:
        options.warn_if_given("parameters", "on a model that does not parse")
    scores = evaluation.evaluate(model, gold_treebank([model], gold, **reading), rest, **files)
    if as_json:
        write_json(output, scores)
    else:
        settings = scores.pop("settings")
        settings["arithmetic"] = settings.pop("precision")  # a score has that name too
        del settings["rnng_version"]  # the plain list is for reading, and --json for repeating
        settings.pop("proposal", None)
        if settings["context"] == "sentence":
            del settings["context"]
        write_facts(output, (scores | settings).items())
    sys.exit(1 if scores["failed"] else 0)


@click.command()
@options.model_folder
@options.output
def info(model: str | None, output: str | None, as_json: bool) -> None:
    """Describe a model: architecture, size, training data, licence and scores."""
    from rnng.lm.loading import open_model
    from rnng.storage.card import as_rows

    check_destination(output, [])
    description = open_model(model, "cpu").describe()
    write_json(output, description) if as_json else write_facts(output, as_rows(description))


@click.command()
@options.output
def models(output: str | None, as_json: bool) -> None:
    """List the models that --model knows by name."""
    check_destination(output, [])
    listed = list_models()
    if as_json:
        write_json(output, {"models": listed})
        return
    lines = []
    for one in listed:
        scores = ", ".join(f"{name.replace('_', ' ')} {n:.1f}" for name, n in one["scores"].items())
        lines += [f"{one['name']}, version {one['version']}", f"  {one['purpose']}"]
        lines += [f"  Download: {one['download']}", f"  Scores: {scores}", ""]
    write_lines(output, [*lines, "Any causal language model works too, by its Hub id or folder."])


COMMANDS = [evaluate, info, models]
