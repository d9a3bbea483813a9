"""`rnng train`."""

from typing import Any

import click

from rnng import choices
from rnng.cli import options


@click.command()
@options.files("files", required=True, metavar="FILE...")
@options.new_folder
@options.path("--dev", multiple=True, help="A file or folder to choose the best epoch on.")
@options.path(
    "--raw", multiple=True, help="Also learn from this running text, parsed by a teacher."
)
@click.option(
    "--raw-words", type=click.IntRange(1), metavar="N", help="Take only about N words of it."
)
@options.path("--teacher", metavar="DIR", help="That parser.  [default: one is trained first]")
@click.option(
    "--parser-words",
    type=click.IntRange(0),
    metavar="N",
    help="The model's own parser learns from only about N of the labelled words; 0 for no parser.",
)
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
@click.option(
    "--vocabulary",
    type=options.one_of(choices.VocabularyKind),
    help="[default: subwords, but words for a parser or --arch urnng]",
)
@options.path("--clusters", help="Brown clusters, in place of computing them.")
@click.option("--tags", is_flag=True, help="Give a parser part-of-speech tags as input.")
@options.path("--vectors", help="Give a parser word2vec or GloVe vectors.")
@click.option("--encoder", metavar="NAME", help="A Hugging Face encoder for a parser or a teacher.")
@click.option("--freeze-encoder", is_flag=True, help="Do not fine-tune the encoder.")
@click.option("--epochs", type=int, help="[default: until the dev loss stops falling]")
@click.option(
    "--batch-size", type=int, help="In sentences.  [default: 64, or fewer of a small file]"
)
@click.option("--precision", type=options.one_of(choices.Precision), help="[default: float32]")
@click.option(
    "--forecast/--no-forecast",
    default=None,
    help="End by teaching a generator a forecast, for a quicker search.  [default: on, with --dev]",
)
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
    from rnng.api.jobs.training import train_into

    for flag in "dev", "tags", "freeze_encoder", "unlabelled", "supervised":
        settings[flag] = settings[flag] or None  # when not given, they override nothing
    if settings["arch"] == "ngram":
        options.warn_if_given("tensorboard", "with --arch ngram")
    train_into(treebank=files, **settings)
