"""The one shape that every kind of suite is read into."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rnng.errors import RnngError
from rnng.suites.formula import Formula

Metric = Literal["sum", "mean", "median", "range", "max", "min"]
METRICS: dict[Metric, Callable[[Sequence[float]], float]] = {
    "sum": sum,
    "mean": statistics.fmean,
    "median": statistics.median,
    "range": lambda values: max(values) - min(values),
    "max": max,
    "min": min,
}

GOOD_BEATS_BAD = Formula.parse("(*;%good%) < (*;%bad%)")

Regions = Mapping[int, str]
"""A condition: the numbered parts of one sentence, in order, with no space around them."""


def sentence_text(regions: Regions) -> str:
    return " ".join(filter(None, regions.values()))


@dataclass(frozen=True)
class Item:
    """Variants of one sentence, by the names of their conditions."""

    name: str
    place: str  # for messages
    conditions: Mapping[str, Regions]
    groups: Mapping[str, int | str] = field(default_factory=dict)  # such as {"attractors": 2}

    def __post_init__(self) -> None:
        for name, regions in self.conditions.items():
            if not sentence_text(regions):
                raise RnngError(f"{self.place}: the sentence for {name!r} is blank. Fill it in.")


def whole_sentence_item(name: str, place: str, **sentences: str) -> Item:
    """An item whose conditions have one region each."""
    return Item(name, place, {key: {1: text.strip()} for key, text in sentences.items()})


@dataclass(frozen=True)
class Suite:
    """Items, and what is predicted of each. Every reference is known to lead to a region."""

    name: str
    kind: str
    items: Sequence[Item]
    predictions: Sequence[Formula] = (GOOD_BEATS_BAD,)
    metric: Metric = "sum"
    circuit: str | None = None  # the phenomenon, which several suites may share
    with_end: bool = False  # whether the region `*` includes the cost of ending the sentence
    tokenised: bool = False

    def __post_init__(self) -> None:
        for item in self.items:
            for formula in self.predictions:
                _check_references(item, formula)


def _check_references(item: Item, formula: Formula) -> None:
    for region, condition in formula.references:
        if condition not in item.conditions:
            fault = f"there is no condition {condition!r}. Use {', '.join(item.conditions)}"
        elif region is not None and region not in item.conditions[condition]:
            fault = f"{condition!r} has no region {region}. Add it, with no content if need be"
        else:
            continue
        raise RnngError(f"{item.place}, formula {quote(formula.text)}: {fault}.")


def quote(formula: str) -> str:
    """For a message, which should stay short."""
    return repr(formula if len(formula) <= 200 else formula[:200] + "…")
