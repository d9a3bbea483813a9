"""What the experiments share: the comparison budget, the cache of models, the results file."""

import argparse
import json
import logging
import os
import platform
import random
import time
from pathlib import Path
from typing import Any

import torch

import rnng

RESULTS = Path(__file__).parent / "results"
CACHE = Path(os.environ.get("RNNG_CACHE", "~/.cache/rnng")).expanduser() / "experiments"

# On MASC this costs the stack-only model about 20 minutes of one core.
BUDGET = {"size": "base", "epochs": 4, "seed": 1}

# The RNNGs keep the defaults. The LSTM is cheap, so it gets the best of these on dev.
_LSTMS = {
    "lstm": {},
    "lstm-rate-0.006": {"learning_rate": 0.006},
}


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor()


def treebank_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("name", help="of the treebank, for the cache and the results file")
    for split in "train", "dev", "test":
        parser.add_argument(split, type=Path, help="a treebank file or folder")
    parser.add_argument("--epochs", type=int, default=BUDGET["epochs"])
    parser.add_argument("--size", default=BUDGET["size"])
    parser.add_argument("--sample", type=int, help="evaluate on so many test trees, not on all")
    parser.add_argument("--drop-traces", action="store_true")
    parser.add_argument("--strip-lemmas", action="store_true")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--results", type=Path, default=RESULTS, help="the folder to write to")
    parser.add_argument("--train-only", action="store_true", help="stop when the models exist")
    return parser


class Study:
    """One experiment on one treebank."""

    def __init__(self, experiment: str, arguments: argparse.Namespace) -> None:
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
        torch.set_num_threads(arguments.threads)
        self.arguments = arguments
        self.cache = CACHE / arguments.name
        self.cache.mkdir(parents=True, exist_ok=True)
        self.path = arguments.results / f"{experiment}-{arguments.name}.json"
        self.reading = {name: getattr(arguments, name) for name in ("drop_traces", "strip_lemmas")}
        self.models: dict[str, dict[str, Any]] = {}
        self.rows: dict[str, dict[str, Any]] = {}

    def train(self, name: str, **settings: Any) -> rnng.Model:
        """Train the model, or as much of it as the cache lacks."""
        arguments = self.arguments
        budget = BUDGET | {"size": arguments.size, "epochs": arguments.epochs}
        settings = budget | {name: True for name, on in self.reading.items() if on} | settings
        folder, clock = self.cache / name, self.cache / f"{name}.seconds"
        # Resuming a finished run trains nothing, but checks its settings and its trees.
        done = (folder / "config.json").exists() and not any(folder.glob("checkpoint.*"))
        started = time.process_time() - (float(clock.read_text()) if clock.exists() else 0)
        try:
            model = rnng.train(
                arguments.train, dev=arguments.dev, out=folder, resume=True, **settings
            )
        finally:
            if not done:
                clock.write_text(str(time.process_time() - started))
        self.models[name] = {
            "settings": settings,
            "parameters": model.info().get("parameters"),
            "core_minutes": round(float(clock.read_text()) / 60, 1),
            **model.info()["scores"],
        }
        return model

    def language_models(self) -> dict[str, tuple[str, rnng.Model]]:
        """The two baselines and the generator, each with its name in the cache."""
        lstms = {name: self.train(name, arch="lstm", **more) for name, more in _LSTMS.items()}
        best = min(lstms, key=lambda name: self.models[name]["dev_loss"])
        return {
            "5-gram": ("ngram", self.train("ngram", arch="ngram")),
            "LSTM": (best, lstms[best]),
            "RNNG": ("stack-only", self.train("stack-only")),
        }

    def test_file(self) -> Path:
        """The test trees, or a sample of them that depends only on its size."""
        trees = rnng.read_trees(self.arguments.test, **self.reading)
        size = min(self.arguments.sample or len(trees), len(trees))
        chosen = sorted(random.Random(0).sample(range(len(trees)), size))
        path = self.cache / f"test-{size}.mrg"
        path.write_text("".join(f"{trees[number]}\n" for number in chosen), encoding="utf-8")
        return path

    def evaluate(self, row: str, model: rnng.Model, **options: Any) -> None:
        started = time.process_time()
        scores = model.evaluate(self.test_file(), **options)
        self.record(row, scores | {"core_seconds": time.process_time() - started})

    def record(self, row: str, figures: dict[str, Any]) -> None:
        self.rows[row] = {k: round(v, 2) if isinstance(v, float) else v for k, v in figures.items()}
        logging.info("%s: %s", row, self.rows[row])

    def save(self) -> None:
        machine = {
            "processor": processor(),
            "threads": self.arguments.threads,
            "torch": torch.__version__,
        }
        content = {"machine": machine, "models": self.models, "rows": self.rows}
        self.path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")
