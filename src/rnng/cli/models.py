"""The commands that make, measure and describe models."""

import sys
from typing import Any

import click

from rnng import choices
from rnng.cli import options
from rnng.cli.output import check_destination, write_facts, write_json, write_lines
from rnng.named import list_models


@click.command()
@options.files("files", required=True, metavar="FILE...")
@options.path("--out", required=True, metavar="DIR", help="The model folder to make.")
@options.path("--dev", multiple=True, help="A file or folder to choose the best epoch on.")
@click.option("--size", type=options.one_of(choices.Size), help="[default: base]")
@click.option("--arch", type=options.one_of(choices.Architecture), help="[default: stack-only]")
@click.option(
    "--transitions", type=click.Choice(choices.TRANSITION_NAMES), help="[default: top-down]"
)
@click.option(
    "--unlabelled", is_flag=True, help="Learn the brackets, and give every phrase one label."
)
@click.option(
    "--input",
    type=options.one_of(choices.TrainingInput),
    help="What FILE and --dev hold.  [default: trees, or lines for --arch urnng]",
)
@click.option("--supervised", is_flag=True, help="Teach --arch urnng the binarised trees.")
@options.path(
    "--init",
    metavar="DIR",
    help="Fine-tune this model: a name, a folder or a Hub id. With --language-model, keep it.",
)
@click.option(
    "--language-model",
    metavar="ID",
    help="Put the RNNG on this frozen causal model: a Hub id or a folder.",
)
@click.option("--softmax", type=options.one_of(choices.Softmax), help="[default: classes]")
@click.option("--vocabulary", type=options.one_of(choices.VocabularyKind), help="[default: words]")
@options.path("--clusters", help="Brown clusters, in place of computing them.")
@click.option("--tags", is_flag=True, help="Give a parser part-of-speech tags as input.")
@options.path("--vectors", help="Give a parser word2vec or GloVe vectors.")
@click.option(
    "--encoder", metavar="NAME", help="Give a parser a Hugging Face encoder to read with."
)
@click.option("--freeze-encoder", is_flag=True, help="Do not fine-tune the encoder.")
@click.option("--epochs", type=int, help="[default: until the dev loss stops falling]")
@click.option(
    "--batch-size", type=int, help="In sentences.  [default: 64, or fewer of a small file]"
)
@click.option("--precision", type=options.one_of(choices.Precision), help="[default: float32]")
@click.option("--seed", type=int, help="[default: 1]")
@options.path("--config", metavar="FILE.toml", help="Every other setting.")
@options.path("--tensorboard", metavar="DIR", help="Log the losses here, for TensorBoard.")
@click.option("--resume", is_flag=True, help="Go on from the last checkpoint in DIR.")
@click.option("--overwrite", is_flag=True, help="Replace the model in DIR.")
@options.treebank
@options.machine
@options.quiet
def train(files: tuple[str, ...], **settings: Any) -> None:
    """Train a model on files or folders of trees, or of text."""
    from rnng.training.run import train_into

    flags = "tags", "freeze_encoder", "unlabelled", "supervised", "drop_traces", "strip_lemmas"
    for flag in "dev", *flags:
        settings[flag] = settings[flag] or None  # when not given, they override nothing
    if settings["arch"] == "ngram":
        options.warn_if_given("tensorboard", "with --arch ngram")
    train_into(treebank=files, **settings)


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


COMMANDS = [train, evaluate, info, models]
