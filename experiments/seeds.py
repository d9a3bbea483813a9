"""The figures that claims.py has recorded, gathered over the seeds of each model."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple


class Measure(NamedTuple):
    part: str
    of_row: Callable[[dict[str, Any]], float]


def linzen(*attractors: int) -> Measure:
    """The percentage of errors. Each number of attractors has as many items."""
    return Measure("agreement", lambda row: fmean(row["linzen"][str(n)] for n in attractors))


def gulordava(attractors: int) -> Measure:
    return Measure("agreement", lambda row: row["gulordava"][str(attractors)])


def circuit(name: str) -> Measure:
    return Measure("syntaxgym", lambda row: row["circuits"][name])


F1 = Measure("beam", lambda row: row["f1"])
PERPLEXITY = Measure("beam", lambda row: row["perplexity"])
SAMPLED_PERPLEXITY = Measure("sampling", lambda row: row["perplexity"])
SYNTAXGYM = Measure("syntaxgym", lambda row: row["score"])
WITH_ATTRACTORS = linzen(1, 2, 3, 4)


class Results:
    def __init__(self, folder: Path, language: str = "english") -> None:
        content = json.loads((folder / f"claims-{language}.json").read_bytes())
        self._models, self._rows = content["models"], content["rows"]

    def runs(self, model: str) -> list[str]:
        """The names of a design's seeds. A packaged model is its own only run."""
        return sorted(name for name in self._models if re.sub(r"-seed-\d+$", "", name) == model)

    def words_read(self, model: str) -> int:
        return self._models[self.runs(model)[0]]["training_words"]

    def values(self, model: str, measure: Measure) -> list[float]:
        """One for each run that has it."""
        rows = (self._rows.get(f"{run}, {measure.part}") for run in self.runs(model))
        return [value for row in rows if row and (value := measure.of_row(row)) is not None]
