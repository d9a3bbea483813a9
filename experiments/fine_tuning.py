"""Fine-tune english-masc on a few trees of CRAFT: what it gains there, and loses on MASC."""

import argparse
import random
from pathlib import Path

from cache import cached
from english import QUOTES_AS_PUNCTUATION
from study import Study, add_running_options
from systems import Systems

import rnng
from rnng.metrics.parameters import read_parameters
from rnng.storage import folder
from rnng.storage.hub import find_folder
from rnng.training.loop import measure

PARENT = "english-masc"
RATES = 0.0003, 0.001, 0.003
EPOCHS = {100: 10, 1000: 4}  # for each number of training trees
DEV_TREES = 100


def sample(path: Path, size: int) -> list[rnng.Tree]:
    """A fixed random sample, of which a smaller one is a part."""
    trees = rnng.read_trees(path)
    random.Random(0).shuffle(trees)
    return trees[:size]


def dev_losses(model: Path, dev: dict[str, list[rnng.Tree]]) -> dict[str, float]:
    """In nats a word, on the trees that the parent can derive, so that all models have the same."""
    bundle, space = folder.load(model), folder.load(find_folder(PARENT)).network.space
    return {
        name: round(measure(bundle, [tree for tree in trees if not space.obstacle(tree)])[0], 3)
        for name, trees in dev.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("craft", type=Path, help="holds train.mrg, dev.mrg and test.mrg")
    parser.add_argument("repaired", type=Path, help="the folder from recipes/prepare_masc.py")
    parser.add_argument("--sample", type=int, default=150, help="test trees of each treebank")
    parser.add_argument("--train-only", action="store_true", help="stop when the models exist")
    add_running_options(parser)
    parser.set_defaults(name="craft")
    arguments = parser.parse_args()
    study = Study("fine_tuning", arguments)
    treebanks = {"CRAFT": arguments.craft, "MASC": arguments.repaired}
    train = sample(arguments.craft / "train.mrg", max(EPOCHS))
    dev = {name: sample(place / "dev.mrg", DEV_TREES) for name, place in treebanks.items()}

    def tuned(size: int, rate: float) -> Path:
        out = study.cache / f"trees-{size}-rate-{rate}"
        settings = {"init": PARENT, "learning_rate": rate, "epochs": EPOCHS[size]}
        rnng.train(train[:size], dev=dev["CRAFT"], out=out, resume=True, **settings)
        record(out.name, out, trees=size, rate=rate)
        return out

    def record(name: str, model: Path, **settings: float) -> None:
        study.models[name] = settings | cached(lambda: dev_losses(model, dev), "losses", model, dev)
        study.save()

    record(PARENT, find_folder(PARENT))
    tried = {rate: tuned(min(EPOCHS), rate).name for rate in RATES}
    rate = min(tried, key=lambda rate: study.models[tried[rate]]["CRAFT"])
    models = {size: tuned(size, rate) for size in EPOCHS}
    if arguments.train_only:
        return

    for name, place in treebanks.items():
        gold = sample(place / "test.mrg", arguments.sample)
        systems = Systems(gold, read_parameters(QUOTES_AS_PUNCTUATION) if name == "MASC" else None)
        systems.run(PARENT, find_folder(PARENT))
        for size, model in models.items():
            systems.run(model.name, model)
            study.record(f"{name}, {size} trees", systems.compare(model.name, PARENT))
            study.save()


if __name__ == "__main__":
    main()
