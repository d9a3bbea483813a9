"""Fine-tune a model of MASC on a few trees of CRAFT: what it gains there, and loses on MASC."""

import math
import random
from contextlib import suppress
from pathlib import Path

from cache import CACHE
from report import QUOTES_AS_PUNCTUATION, Report, model_arguments, name_of
from searches import Model, difference, evaluate

import rnng

RATES = 0.0003, 0.001, 0.003
EPOCHS = {100: 10, 1000: 4}  # for each number of training trees
DEV_TREES = 100


def sample(path: Path, size: int) -> list[rnng.Tree]:
    """A fixed random sample, of which a smaller one is a part."""
    trees = rnng.read_trees(path)
    random.Random(0).shuffle(trees)
    return trees[:size]


def write_derivable(model: Model, trees: list[rnng.Tree], path: Path) -> Path:
    """Write those of the trees that the model can derive."""
    loaded, kept = rnng.load(model), []
    for tree in trees:
        with suppress(rnng.RnngError):
            loaded.phrases(tree)
            kept.append(tree)
    path.write_text("".join(f"{tree}\n" for tree in kept), "utf-8")
    return path


def loss(model: Model, trees: Path) -> float:
    """Of the trees with their words, in nats a word. Each tree is its sentence's one candidate."""
    return math.log(evaluate(model, trees, candidates=trees)["perplexity"])


def main() -> None:
    parser = model_arguments(__doc__)
    parser.add_argument("craft", type=Path, help="holds train.mrg, dev.mrg and test.mrg")
    parser.add_argument("repaired", type=Path, help="the folder from recipes/prepare_masc.py")
    parser.add_argument("--sample", type=int, default=150, help="test trees of each treebank")
    parser.add_argument("--train-only", action="store_true", help="stop when the models exist")
    arguments = parser.parse_args()
    report, parent = Report("fine_tuning-craft", arguments), arguments.model
    cache = CACHE / "craft" / name_of(parent)
    cache.mkdir(parents=True, exist_ok=True)

    treebanks = {"CRAFT": arguments.craft, "MASC": arguments.repaired}
    train = sample(arguments.craft / "train.mrg", max(EPOCHS))
    dev = {name: sample(place / "dev.mrg", DEV_TREES) for name, place in treebanks.items()}
    # Every model's loss is on the same trees: those that the parent can derive.
    common = {name: write_derivable(parent, dev[name], cache / f"{name}.mrg") for name in dev}

    def record_losses(model: Model) -> None:
        losses = {name: loss(model, trees) for name, trees in common.items()}
        report.record(f"Dev loss, {name_of(model)}", losses)

    def tuned(size: int, rate: float) -> Path:
        out = cache / f"trees-{size}-rate-{rate}"
        settings = {"init": parent, "learning_rate": rate, "epochs": EPOCHS[size]}
        rnng.train(train[:size], dev=dev["CRAFT"], out=out, resume=True, **settings)
        record_losses(out)
        return out

    record_losses(parent)
    rate = min(RATES, key=lambda rate: loss(tuned(min(EPOCHS), rate), common["CRAFT"]))
    models = {size: tuned(size, rate) for size in EPOCHS}
    if arguments.train_only:
        return

    for name, place in treebanks.items():
        gold = sample(place / "test.mrg", arguments.sample)
        rules = QUOTES_AS_PUNCTUATION if name == "MASC" else None
        for size, model in models.items():
            change = difference(gold, model, parent, parameters=rules)
            report.record(f"{name}, {size} trees", change)


if __name__ == "__main__":
    main()
