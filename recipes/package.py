"""Put a trained model inside the package, with its weights rounded and its card from its recipe.

The English models start from MASC, repaired:

    python recipes/prepare_masc.py MASC data
    trees="data/train.mrg --dev data/dev.mrg"

english, which also reads the files of raw text in TEXT, first a fifth of it and then all:

    rnng train $trees --config recipes/english-teacher.toml --out teacher
    taught="$trees --config recipes/english.toml --teacher teacher --raw TEXT"
    rnng train $taught --raw-words 7000000 --parser-words 3000000 --out first
    rnng train $taught --init first --parser-words 8000000 --out english
    python recipes/package.py english data/dev.mrg

english-masc:

    rnng train $trees --config recipes/english-masc.toml --out english-masc
    python recipes/package.py english-masc data/dev.mrg

english-attention, from the teacher of english. It reads its text twice, and has no parser:

    taught="$trees --teacher teacher --raw TEXT --raw-words 8000000 --parser-words 0"
    rnng train $taught --config recipes/english-attention-first-step.toml --out once
    rnng train $taught --config recipes/english-attention.toml --init once --out twice
    python recipes/package.py twice data/dev.mrg

english-gpt2, whose guide is trained beside english-masc, and is then put on english:

    rnng train $trees --config recipes/english-gpt2.toml --out guided
    python recipes/package.py guided

Its folder holds the guide alone, so it follows a new english that has the same labels.

chinese, with MCTB's trees in `data`, and japanese, after `recipes/prepare_keyaki.py KEYAKI data`.
A quick teacher labels most of the text, and then a better one labels part of it:

    rnng train $trees --config recipes/chinese-small-teacher.toml --out small
    rnng train $trees --config recipes/first-step.toml --teacher small --raw TEXT --out first
    rnng train $trees --config recipes/chinese-teacher.toml --out teacher
    rnng train $trees --config recipes/chinese.toml --init first --teacher teacher --raw TEXT \\
        --out chinese
    python recipes/package.py chinese data/dev.mrg

Their cards say how much of the text each step took.

To change a model's card or its search and no weight, edit its recipe and give this script its
packaged folder.
"""

import argparse
import tomllib
from pathlib import Path

import rnng
from rnng.io.saving import write_atomically
from rnng.models.bundle import Bundle
from rnng.named import NAMED
from rnng.settings.schema import Card
from rnng.storage import folder
from rnng.storage.standing import Standing
from rnng.training.loop import measure

HERE = Path(__file__).parent
# These are settled after training, and change no weight.
CARD = "version", "licence", "credit", "notes"
SEARCH = "threshold", "go_back", "phrase_weight", "span_weight"
GUIDE = "language_model", "guide_layers", "guide_width", "guide_dropout"


def on_english(guided: Bundle) -> Standing:
    config = guided.config
    return Standing(
        stands_on="english",
        settings={name: getattr(config.settings, name) for name in (*SEARCH, *GUIDE)},
        backbone=config.backbone,
        guide=config.guide,
        about=Card(**{name: getattr(config.about, name) for name in Card.model_fields}),
    )


def as_one_run(bundle: Bundle) -> None:
    """A first step of its own recipe is no other model, from which it was fine-tuned."""
    bundle.config = bundle.config.with_settings(init=None)
    bundle.annotate(parent=None)
    if parser := bundle.own_parser:
        as_one_run(parser)
        bundle.add_parser(parser)


def package(model: Path, dev: Path | None) -> None:
    bundle, history = folder.load(model), (model / folder.HISTORY).read_text()
    target = NAMED[bundle.config.about.name].folder
    recipe = tomllib.loads((HERE / f"{target.name}.toml").read_text(encoding="utf-8"))
    bundle.annotate(**{name: recipe[name] for name in CARD})
    search = {name: recipe[name] for name in SEARCH if name in recipe}
    bundle.config = bundle.config.with_settings(**search)
    kept = (target / folder.WEIGHTS).read_bytes() if model.resolve() == target.resolve() else None
    if bundle.guide:
        folder.save_standing(on_english(bundle), bundle.guide, target, history)
    else:
        as_one_run(bundle)
        folder.save(bundle, target, history, small=True)
    if kept:  # so that they are not rounded twice
        write_atomically(target / folder.WEIGHTS, kept)
    if dev is None:
        return
    trees = [tree for tree in rnng.read_trees(dev) if not bundle.generator.space.obstacle(tree)]
    exact, rounded = (measure(one, trees)[0] for one in (bundle, folder.load(target)))
    print(f"Rounding adds {rounded - exact:.4f} nats a word to the dev loss.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("dev", type=Path, nargs="?", help="on which to measure the rounding")
    package(**vars(parser.parse_args()))
