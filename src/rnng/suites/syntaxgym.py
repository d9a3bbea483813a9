"""SyntaxGym suites (Gauthier et al., 2020; Hu et al., 2020): one JSON object a file."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, Field, PositiveInt

from rnng.errors import RnngError
from rnng.io.files import PathLike, plain_name, read_lines
from rnng.suites.formula import Formula
from rnng.suites.records import check, parse_json
from rnng.suites.suite import Item, Metric, Regions, Suite, quote

# By the first word of a suite's name.
_CIRCUITS = {
    "number": "agreement",
    "npi": "licensing",
    "reflexive": "licensing",
    "npz": "garden paths",
    "mvrr": "garden paths",
    "subordination": "gross syntactic state",
    "center": "centre embedding",
    "fgd": "long-distance dependencies",
    "cleft": "long-distance dependencies",
}


class _Region(BaseModel):
    region_number: PositiveInt
    content: str


class _Condition(BaseModel):
    condition_name: str
    regions: list[_Region]


class _Item(BaseModel):
    item_number: int | str
    conditions: list[_Condition] = Field(min_length=1)


class _Prediction(BaseModel):
    type: Literal["formula"] = "formula"
    formula: str


class _Meta(BaseModel):
    name: str = ""
    metric: Metric = "sum"


class _File(BaseModel):
    meta: _Meta
    predictions: list[_Prediction] = Field(min_length=1)
    items: list[Any] = Field(min_length=1)  # checked one by one, so that a message can name one


def read_syntaxgym(path: PathLike, encoding: str) -> list[Suite]:
    text = "\n".join(line for _, line in read_lines(path, encoding))
    file = check(_File, parse_json(text, path), str(path))
    name = file.meta.name or plain_name(path).stem
    predictions = [_formula(prediction.formula, path) for prediction in file.predictions]
    items = [_item(value, position, path) for position, value in enumerate(file.items, 1)]
    circuit = _CIRCUITS.get(re.split("[-_]", name)[0])
    return [Suite(name, "syntaxgym", items, predictions, file.meta.metric, circuit)]


def _formula(text: str, path: PathLike) -> Formula:
    try:
        return Formula.parse(text)
    except RnngError as error:
        raise RnngError(f"{path}, formula {quote(text)}: {error}") from None


def _item(value: Any, position: int, path: PathLike) -> Item:
    name = str(value.get("item_number", position) if isinstance(value, dict) else position)
    place = f"{path}, item {name}"
    conditions = check(_Item, value, place).conditions
    _refuse_repeats("condition", (c.condition_name for c in conditions), place)
    return Item(name, place, {c.condition_name: _regions(c, place) for c in conditions})


def _regions(condition: _Condition, place: str) -> Regions:
    numbered = sorted((r.region_number, r.content.strip()) for r in condition.regions)
    place = f"{place}, condition {condition.condition_name!r}"
    _refuse_repeats("region", (number for number, _ in numbered), place)
    return dict(numbered)


def _refuse_repeats(what: str, names: Iterable[int | str], place: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise RnngError(f"{place}: {what} {name!r} is given {count} times. Keep one.")
