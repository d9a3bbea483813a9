"""An experiment that trains its own models on a treebank, and keeps them in the cache."""

import argparse
import json
import random
import time
import tomllib
from pathlib import Path
from typing import Any

from cache import CACHE
from report import RECIPES, Report, common_arguments, size_of

import rnng

CONVERGED = RECIPES / "converged.toml"


def treebank_arguments(description: str | None, recipe: Path) -> argparse.ArgumentParser:
    parser = common_arguments(description)
    parser.add_argument("name", help="of the treebank, for the cache and the results file")
    for split in "train", "dev", "test":
        parser.add_argument(split, type=Path, help="a treebank file or folder")
    parser.add_argument("--recipe", type=Path, default=recipe, help="the settings of training")
    for setting in "epochs", "patience":
        parser.add_argument(f"--{setting}", type=int, help="in place of the recipe's")
    parser.add_argument("--precision", help="likewise")
    parser.add_argument("--divisor", type=int, default=1, help="train on one tree in so many")
    parser.add_argument("--sample", type=int, help="evaluate on so many test trees, not on all")
    parser.add_argument("--drop-traces", action="store_true")
    parser.add_argument("--strip-lemmas", action="store_true")
    parser.add_argument("--train-only", action="store_true", help="stop when the models exist")
    return parser


class Study(Report):
    """One experiment on one treebank."""

    def __init__(self, experiment: str, arguments: argparse.Namespace) -> None:
        super().__init__(f"{experiment}-{arguments.name}", arguments)
        self.cache = CACHE / arguments.name / arguments.recipe.stem
        self.cache.mkdir(parents=True, exist_ok=True)
        notations = "drop_traces", "strip_lemmas"
        self.reading = {name: True for name in notations if getattr(arguments, name)}

    def train(self, name: str, **settings: Any) -> Path:
        """Train the model, or as much of it as the cache lacks. None takes a setting away."""
        settings = self._common_settings(settings.get("arch", "stack-only")) | settings
        settings = {name: value for name, value in settings.items() if value is not None}
        folder, clock = self.cache / name, self.cache / f"{name}.seconds"
        # Resuming a finished run trains nothing, but checks its settings and its trees.
        done = (folder / "config.json").exists() and not any(folder.glob("checkpoint.*"))
        started = time.process_time() - (float(clock.read_text()) if clock.exists() else 0)
        treebank = self._training_share() if self.arguments.divisor > 1 else self.arguments.train
        dev = self.arguments.dev
        try:
            about = rnng.train(treebank, dev=dev, out=folder, resume=True, **settings).info()
        finally:
            if not done:
                clock.write_text(str(time.process_time() - started))
        if "init" in settings:
            settings["init"] = settings["init"].name
        history = read_history(folder)
        self.models[name] = {
            "settings": settings,
            **history[-1].get("variational", {}),
            "dev_losses": [round(epoch["dev_loss"], 3) for epoch in history],
            **size_of(about),
            "core_minutes": round(float(clock.read_text()) / 60, 1) if clock.exists() else None,
            **about["scores"],
        }
        return folder

    def _common_settings(self, arch: str) -> dict[str, Any]:
        """Those of the recipe and the command line that mean something to this architecture."""
        recipe = tomllib.loads(self.arguments.recipe.read_text("utf-8"))
        if arch.startswith("transformer"):
            recipe.pop("recurrent_dropout", None)
        given, names = vars(self.arguments), ("epochs", "patience", "precision", "seed")
        return recipe | {name: given[name] for name in names if given.get(name)} | self.reading

    def test_trees(self) -> list[rnng.Tree]:
        """All of them, or a sample that depends only on its size."""
        trees = rnng.read_trees(self.arguments.test, **self.reading)
        size = min(self.arguments.sample or len(trees), len(trees))
        return [trees[n] for n in sorted(random.Random(0).sample(range(len(trees)), size))]

    def _training_share(self) -> list[rnng.Tree]:
        """A random share of them, of which a smaller share is a part."""
        trees = rnng.read_trees(self.arguments.train, **self.reading)
        random.Random(0).shuffle(trees)
        return trees[: len(trees) // self.arguments.divisor]


def read_history(model: Path) -> list[dict[str, Any]]:
    """A record for each epoch."""
    return list(map(json.loads, (model / "history.jsonl").read_text().splitlines()))
