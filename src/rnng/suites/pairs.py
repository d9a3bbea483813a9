"""Whole sentences, good against bad: BLiMP, Marvin and Linzen's items, and users' own tables."""

from collections import defaultdict

from pydantic import BaseModel, Field, create_model

from rnng.io.files import PathLike, locate, plain_name
from rnng.suites.formula import Formula
from rnng.suites.own_pairs import SHARED_PARTS, Pair, pair_suite
from rnng.suites.records import json_lines
from rnng.suites.suite import GOOD_BEATS_BAD, Item, Suite, whole_sentence_item

_GOOD_BEATS_SECOND_BAD = Formula.parse("(*;%good%) < (*;%bad2%)")


class _BlimpPair(BaseModel):
    sentence_good: str
    sentence_bad: str
    paradigm: str = Field(default="", alias="UID")
    phenomenon: str | None = Field(default=None, alias="linguistics_term")
    name: int | str | None = Field(default=None, alias="pairID")


def read_blimp(path: PathLike, encoding: str) -> list[Suite]:
    """A suite for each paradigm (Warstadt et al., 2020), with its phenomenon as the circuit."""
    paradigms: dict[tuple[str, str | None], list[Item]] = defaultdict(list)
    for line, pair in json_lines(_BlimpPair, path, encoding):
        name = str(line if pair.name is None else pair.name)
        sentences = {"good": pair.sentence_good, "bad": pair.sentence_bad}
        item = whole_sentence_item(name, locate(path, line), **sentences)
        paradigms[pair.paradigm or plain_name(path).stem, pair.phenomenon].append(item)
    return [
        Suite(paradigm, "blimp", items, circuit=phenomenon, with_end=True)
        for (paradigm, phenomenon), items in paradigms.items()
    ]


def read_named_pairs(path: PathLike, encoding: str, good: str, bad: str) -> list[Suite]:
    """JSON lines with the two sentences under these keys, as in JBLiMP."""
    keys = {"good": (str, Field(alias=good)), "bad": (str, Field(alias=bad))}
    shared = dict.fromkeys(SHARED_PARTS, (object, None))
    schema = create_model("Pair", **keys, **shared)  # type: ignore[call-overload]
    pairs = []
    for line, one in json_lines(schema, path, encoding):
        parts = (part if isinstance(part, str) else "" for part in (one.prefix, one.suffix))
        pairs.append(Pair(str(line), locate(path, line), one.good, one.bad, *parts))
    return [pair_suite(path, pairs)]


class _MarvinLinzenItem(BaseModel):
    construction: str
    sentences: list[str] = Field(min_length=2, max_length=3)  # the good one first


def read_marvin_linzen(path: PathLike, encoding: str) -> list[Suite]:
    """A suite for each construction (Marvin and Linzen, 2018). A triple has two predictions."""
    constructions: dict[str, list[Item]] = defaultdict(list)
    for line, record in json_lines(_MarvinLinzenItem, path, encoding):
        sentences = dict(zip(("good", "bad", "bad2"), record.sentences, strict=False))
        item = whole_sentence_item(str(line), locate(path, line), **sentences)
        constructions[record.construction].append(item)
    return [_construction(name, items) for name, items in constructions.items()]


def _construction(name: str, items: list[Item]) -> Suite:
    triples = any("bad2" in item.conditions for item in items)
    predictions = [GOOD_BEATS_BAD, _GOOD_BEATS_SECOND_BAD] if triples else [GOOD_BEATS_BAD]
    circuit = next((word for word in ("npi", "reflexive") if word in name), "agreement")
    return Suite(name, "marvin-linzen", items, predictions, circuit=circuit, with_end=True)
