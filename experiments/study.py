"""What the experiments share: the settings of training, the cache of models, the results file."""

import argparse
import json
import logging
import platform
import random
import time
import tomllib
from pathlib import Path
from typing import Any

import torch
from cache import CACHE

import rnng
from rnng.choices import DESIGNS

Named = tuple[str, rnng.Model]
"""A model, with its name in the cache."""

RESULTS = Path(__file__).parent / "results"

RECIPES = Path(__file__).parents[1] / "recipes"
CONVERGED, BUDGET = RECIPES / "converged.toml", RECIPES / "budget.toml"
BEAM = 60  # within the budget, and for the Transformers
SMALL = {"size": "small", "layers": None, "width": None}  # in place of the converged recipe's

# Within the budget the RNNGs are not tuned. The LSTM is cheap, and gets the best of these on dev.
LSTMS = {
    "lstm": {},
    "lstm-rate-0.006": {"learning_rate": 0.006},
}


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor()


def treebank_arguments(description: str | None, recipe: Path = BUDGET) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("name", help="of the treebank, for the cache and the results file")
    for split in "train", "dev", "test":
        parser.add_argument(split, type=Path, help="a treebank file or folder")
    parser.add_argument("--recipe", type=Path, default=recipe, help="the settings of training")
    for setting in "epochs", "patience":
        parser.add_argument(f"--{setting}", type=int, help="in place of the recipe's")
    parser.add_argument("--precision", help="likewise, for new models")
    if recipe == BUDGET:
        parser.add_argument("--seed", type=int, help="likewise")
        parser.add_argument("--lstms", nargs="+", choices=LSTMS, default=LSTMS, help="to try")
        parser.set_defaults(precision="float32")  # of searches too
    parser.add_argument("--divisor", type=int, default=1, help="train on one tree in so many")
    parser.add_argument("--sample", type=int, help="evaluate on so many test trees, not on all")
    parser.add_argument("--drop-traces", action="store_true")
    parser.add_argument("--strip-lemmas", action="store_true")
    parser.add_argument("--train-only", action="store_true", help="stop when the models exist")
    add_running_options(parser)
    return parser


def add_running_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--results", type=Path, default=RESULTS, help="the folder to write to")


class Study:
    """One experiment on one treebank."""

    def __init__(self, experiment: str, arguments: argparse.Namespace) -> None:
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
        torch.set_num_threads(arguments.threads)
        self.arguments = arguments
        recipe = arguments.recipe.stem if "recipe" in arguments else ""
        self.cache = CACHE / arguments.name / recipe
        self.cache.mkdir(parents=True, exist_ok=True)
        self.path = arguments.results / f"{experiment}-{arguments.name}.json"
        self.models: dict[str, dict[str, Any]] = {}
        self.rows: dict[str, dict[str, Any]] = {}

    @property
    def reading(self) -> dict[str, bool]:
        return {name: getattr(self.arguments, name) for name in ("drop_traces", "strip_lemmas")}

    def common_settings(self, arch: str) -> dict[str, Any]:
        """Those of the recipe that mean something to this architecture."""
        if arch == "ngram":
            return {}
        given, settings = (
            vars(self.arguments),
            tomllib.loads(self.arguments.recipe.read_text("utf-8")),
        )
        if arch == "discriminative":
            settings.pop("spelling_rate", None)
        if DESIGNS[arch].transformer:
            settings.pop("recurrent_dropout", None)
        names = "epochs", "patience", "precision", "seed"
        return settings | {name: given[name] for name in names if given.get(name)}

    def train(self, name: str, trees: list[rnng.Tree] | None = None, **settings: Any) -> rnng.Model:
        """Train the model, or as much of it as the cache lacks. None takes a setting away."""
        arguments, common = self.arguments, self.common_settings(settings.get("arch", "stack-only"))
        settings = common | {name: True for name, on in self.reading.items() if on} | settings
        settings = {name: value for name, value in settings.items() if value is not None}
        if not trees and arguments.divisor > 1:
            trees = self.training_trees()
        folder, clock = self.cache / name, self.cache / f"{name}.seconds"
        if folder.exists():  # a cached model has its own
            settings.pop("precision", None)
        # Resuming a finished run trains nothing, but checks its settings and its trees.
        done = (folder / "config.json").exists() and not any(folder.glob("checkpoint.*"))
        started = time.process_time() - (float(clock.read_text()) if clock.exists() else 0)
        try:
            model = rnng.train(
                trees or arguments.train, dev=arguments.dev, out=folder, resume=True, **settings
            )
        finally:
            if not done:
                clock.write_text(str(time.process_time() - started))
        config = json.loads((folder / "config.json").read_bytes())
        if "init" in settings:
            settings["init"] = Path(settings["init"]).name
        history = list(map(json.loads, (folder / "history.jsonl").read_text().splitlines()))
        if "patience" in settings:  # a cached model may have had more
            settings["patience"] = config["settings"]["patience"]
        self.models[name] = {
            "settings": settings | {"precision": config["settings"]["precision"]},
            **history[-1].get("variational", {}),
            "dev_losses": [round(epoch["dev_loss"], 3) for epoch in history],
            "parameters": model.info().get("parameters"),
            "core_minutes": round(float(clock.read_text()) / 60, 1) if clock.exists() else None,
            **model.info()["scores"],
        }
        return model

    def seeded(self, name: str) -> str:
        seed = self.arguments.seed
        return name if seed in (None, 1) else f"{name}-seed-{seed}"

    def lstm(self) -> Named:
        names = {self.seeded(name): LSTMS[name] for name in self.arguments.lstms}
        lstms = {name: self.train(name, arch="lstm", **more) for name, more in names.items()}
        return min(lstms.items(), key=lambda named: self.models[named[0]]["dev_loss"])

    def generator(self, transitions: str = "top-down") -> Named:
        name = self.seeded("stack-only" if transitions == "top-down" else transitions)
        return name, self.train(name, transitions=transitions)

    def language_models(self) -> dict[str, Named]:
        ngram = "ngram", self.train("ngram", arch="ngram")
        return {"5-gram": ngram, "LSTM": self.lstm(), "RNNG": self.generator()}

    def search(self, model: rnng.Model) -> dict[str, Any]:
        """The options under which generators are compared. Other models need none."""
        generative = DESIGNS[model.info()["arch"]].family == "generative"
        return {"beam": BEAM, "precision": self.arguments.precision} if generative else {}

    def test_trees(self) -> list[rnng.Tree]:
        """All of them, or a sample that depends only on its size."""
        trees = rnng.read_trees(self.arguments.test, **self.reading)
        size = min(self.arguments.sample or len(trees), len(trees))
        return [trees[n] for n in sorted(random.Random(0).sample(range(len(trees)), size))]

    def training_trees(self, divisor: int = 1) -> list[rnng.Tree]:
        """A random share of them, of which a smaller share is a part."""
        trees = rnng.read_trees(self.arguments.train, **self.reading)
        random.Random(0).shuffle(trees)
        return trees[: len(trees) // (divisor * self.arguments.divisor)]

    def evaluate(
        self, row: str, model: rnng.Model, gold: Path | None = None, **options: Any
    ) -> None:
        started = time.process_time()
        search = {} if options.keys() & {"proposal", "samples"} else self.search(model)
        scores = model.evaluate(gold or self.test_trees(), **search, **options)
        self.record(row, scores | {"core_seconds": time.process_time() - started})

    def record(self, row: str, figures: dict[str, Any]) -> None:
        self.rows[row] = {
            k: round(float(v), 2) if isinstance(v, float) else v for k, v in figures.items()
        }
        logging.info("%s: %s", row, self.rows[row])

    def save(self) -> None:
        """Add to the results file, so that an experiment can be run a few models at a time."""
        earlier = json.loads(self.path.read_bytes()) if self.path.exists() else {}
        machine = {
            "processor": processor(),
            "threads": self.arguments.threads,
            "torch": torch.__version__,
        }
        content = {
            "machine": machine,
            "models": earlier.get("models", {}) | self.models,
            "rows": earlier.get("rows", {}) | self.rows,
        }
        self.path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")
