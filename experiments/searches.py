"""The calls of rnng that search, and so are worth keeping in the cache."""

import time
from pathlib import Path
from typing import Any

import pandas as pd
from cache import cached

import rnng

Model = Path | str
"""A model's folder, or else its name."""

Figures = dict[str, Any]


def is_parser(model: Model) -> bool:
    return "transitions" in rnng.load(model).info()


@cached
def evaluate(model: Model, gold: Path | list[rnng.Tree], **options: Any) -> Figures:
    loaded, started = rnng.load(model), time.process_time()
    return loaded.evaluate(gold, **options) | {"core_seconds": time.process_time() - started}


@cached
def difference(
    gold: list[rnng.Tree], first: Model | list, second: Model | list, **options: Any
) -> Figures:
    """The first less the second, without the rows for each label and each length."""
    scores = rnng.compare(gold, first, second, **options)
    return {name: value for name, value in scores.items() if name not in ("labels", "lengths")}


@cached
def suite(model: Model, paths: list[Path], **options: Any) -> Figures:
    return rnng.load(model).suite(paths, **options)


@cached
def score_stories(
    model: Model, words: pd.DataFrame, measures: list[str], **options: Any
) -> dict[str, list[float]]:
    """Each measure, for the rows of a table with the columns `word` and `item`."""
    layout = {"column": "word", "group": "item"}
    scored = rnng.load(model).surprisal(words, measures=measures, **layout, **options)
    return scored[measures].to_dict("list")
