"""Which columns a run adds, and how a measure's values become cells."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rnng.choices import Unit
from rnng.errors import RnngError
from rnng.lm.language_model import LanguageModel
from rnng.measures import definitions as declared
from rnng.measures.definitions import Measure, Written
from rnng.measures.measuring import choose, names_in
from rnng.messages import get_logger
from rnng.text.frequencies import LANGUAGE_OF_TOKENISER, check_language
from rnng.transitions.node_counts import NodeCounts

logger = get_logger(__name__)

MAX_SPILLOVER = 100
RECHECKED = [replace(declared.surprisal, name=n) for n in ("wide_surprisal", "surprisal_shift")]

Cells = dict[str, Any]  # by the name of the column; None is an empty one


def nats_per(unit: Unit) -> float:
    if unit not in ("bits", "nats"):
        raise RnngError(f"Unknown unit {unit!r}. Choose bits or nats.")
    return math.log(2) if unit == "bits" else 1.0


@dataclass(frozen=True)
class Columns:
    """Make them with `Columns.of`."""

    measures: list[Measure]  # surprisal first
    unit: Unit
    spillover: int
    language: str | None
    given_trees: bool

    @staticmethod
    def of(
        model: LanguageModel,
        asked: str | Iterable[str],
        unit: Unit,
        spillover: int,
        language: str | None,
        given_trees: bool,
    ) -> "Columns":
        nats_per(unit)
        if spillover not in range(MAX_SPILLOVER + 1):
            raise RnngError(f"--spillover is a number of rows, from 0 to {MAX_SPILLOVER}.")
        names, offers = names_in(asked), model.offers
        if given_trees or "the best parse" in offers:
            offers |= {"a tree"}
        counts = [name for name, one in declared.MEASURES.items() if one.needs == "a tree"]
        if given_trees and set(counts).isdisjoint(names):
            names += counts
        measures = choose(names, offers, model.kind)
        if declared.frequency not in measures:
            if language is not None:
                raise RnngError("--language is for the measure `frequency`. Add it to --measures.")
            return Columns(measures, unit, int(spillover), None, given_trees)
        try:
            language = _language(model, language)
        except RnngError as error:
            if "frequency" in names or language is not None:
                raise
            logger.info(f"`all` leaves out `frequency`. {error}")
            measures.remove(declared.frequency)
        return Columns(measures, unit, int(spillover), language, given_trees)

    @cached_property
    def of_model(self) -> list[Measure]:
        """Those that the model computes, as it reads each distinct sentence."""
        elsewhere = ("row", "tree") if self.given_trees else ("row",)
        return [measure for measure in self.measures if measure.source not in elsewhere]

    @cached_property
    def lags(self) -> dict[str, tuple[str, int]]:
        """Each column of spill-over, with its measure and how many rows it looks back."""
        return {
            f"{measure.name}_lag{back}": (measure.name, back)
            for measure in self.measures
            for back in range(1, self.spillover + 1)
        }

    def cells(self, values: Iterable[float], measure: Measure) -> list[Any]:
        if measure.kind == "information":
            nats = nats_per(self.unit)
            values = (value / nats + 0.0 for value in values)  # adding 0 turns -0 into 0
        convert: Any = {"count": round, "flag": bool}.get(measure.kind, float)
        return [None if math.isnan(value) else convert(value) for value in values]

    def of_row(self, text: str, position: int) -> Cells:
        """Those that need only what is written in a row."""
        row = Written(text, position, self.language or "")
        return {
            measure.name: self.cells([measure.compute(row)], measure)[0] if text else None
            for measure in self.measures
            if measure.source == "row"
        }

    def of_tree(self, tokens: Sequence[NodeCounts]) -> Cells:
        """The node counts of a row with these tokens."""
        return {
            measure.name: sum(map(measure.compute, tokens)) if tokens else None
            for measure in self.measures
            if measure.source == "tree"
        }

    def of_earlier(self, earlier: Sequence[Cells]) -> Cells:
        """The spill-over of a row, given those before it in its text, the nearest first."""
        return {
            column: earlier[back - 1][name] if back <= len(earlier) else None
            for column, (name, back) in self.lags.items()
        }


def _language(model: LanguageModel, given: str | None) -> str | None:
    """A pretrained model by itself does not say what language it knows."""
    language = given or LANGUAGE_OF_TOKENISER.get(model.tokeniser)
    check_language(language)
    if given is None and model.bundle is None:
        logger.warning("`frequency` takes the text to be English. If it is not, give --language.")
    return language
