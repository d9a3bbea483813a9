"""The file that an experiment writes its figures to, and the options that every script has."""

import argparse
import json
import logging
import platform
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from searches import Figures, Model

import rnng
from rnng.io.claims import trying_turn
from rnng.io.saving import write_atomically
from rnng.runtime.collector import spare_modules

RESULTS = Path(__file__).parent / "results"
RECIPES = Path(__file__).parents[1] / "recipes"
QUOTES_AS_PUNCTUATION = RECIPES / "masc.prm"  # for the trees of recipes/prepare_masc.py


def common_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--results", type=Path, default=RESULTS, help="the folder to write to")
    return parser


def model_arguments(description: str | None) -> argparse.ArgumentParser:
    """For a script that measures a model which exists."""
    parser = common_arguments(description)
    parser.add_argument("--model", type=folder_or_name, required=True, help="a name or a folder")
    return parser


def folder_or_name(given: str) -> Model:
    return Path(given).resolve() if Path(given).is_dir() else given


def option_value(given: str) -> tuple[str, Any]:
    """From `threshold=7`, `forecast=false` or `search=greedy`."""
    name, _, value = given.partition("=")
    with suppress(json.JSONDecodeError):
        return name, json.loads(value)
    return name, value


def name_of(model: Model) -> str:
    return Path(model).name


def size_of(about: dict[str, Any]) -> Figures:
    """What tells a model from others of its name, out of its `info`."""
    return {name: about.get(name) for name in ("version", "parameters", "training_words")}


class Report:
    """Each row is merged into the file at once, so parts can be run apart or side by side."""

    def __init__(self, name: str, arguments: argparse.Namespace) -> None:
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
        spare_modules()
        torch.set_num_threads(arguments.threads)
        arguments.results.mkdir(parents=True, exist_ok=True)
        self.arguments, self.path = arguments, arguments.results / f"{name}.json"
        self.models: dict[str, Figures] = {}

    def introduce(self, model: Model) -> None:
        """Note a model that the experiment did not train."""
        self.models[name_of(model)] = size_of(rnng.load(model).info())

    def record(self, row: str, figures: Figures) -> None:
        figures = {k: round(v, 3) if isinstance(v, float) else v for k, v in figures.items()}
        logging.info("%s: %s", row, {k: v for k, v in figures.items() if not isinstance(v, list)})
        with trying_turn(self.path, wait=True):
            self._merge(row, figures)

    def _merge(self, row: str, figures: Figures) -> None:
        earlier = json.loads(self.path.read_bytes()) if self.path.exists() else {}
        content = {
            "machine": {
                "processor": _processor(),
                "threads": self.arguments.threads,
                "torch": torch.__version__,
            },
            "models": earlier.get("models", {}) | self.models,
            "rows": earlier.get("rows", {}) | {row: figures},
        }
        text = json.dumps(content, indent=1, ensure_ascii=False) + "\n"
        write_atomically(self.path, text.encode())


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor()
