"""Choosing measures for a model, and taking them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rnng.errors import RnngError, did_you_mean
from rnng.measures.definitions import MEASURES, AfterWord, Evidence, Measure, Needs
from rnng.messages import option


def names_in(asked: str | Iterable[str]) -> list[str]:
    return asked.replace(",", " ").split() if isinstance(asked, str) else list(asked)


def choose(asked: str | Iterable[str], offered: Collection[Needs], model: str) -> list[Measure]:
    """Surprisal, then the others in the order given. `model` is how a refusal names it."""
    able = [name for name, measure in MEASURES.items() if measure.needs in offered]
    names = names_in(asked)
    names = able if "all" in names else names
    for name in names:
        remedy = f"Choose all, or from {', '.join(able)}."
        if name not in MEASURES:
            raise RnngError(f"There is no measure {name!r}. {did_you_mean(name, able) or remedy}")
        if name not in able:
            needs = MEASURES[name].needs
            remedy = (
                f"Give them as {option('trees', metavar='FILE')}." if needs == "a tree" else remedy
            )
            raise RnngError(f"{model} has no measure {name!r}, which needs {needs}. {remedy}")
    return [MEASURES[name] for name in dict.fromkeys(["surprisal", *names])]


def manual_table() -> str:
    """The table of `docs/reading.md`, which `scripts/write-measures` keeps up to date."""
    combined = {"sum": "the sum", "last": "the last", "any": "true if any is"}
    lines = [
        "| `--measures` | Definition | Needs | A row of several tokens gets |",
        "|---|---|---|---|",
    ]
    for name, one in MEASURES.items():
        definition = one.definition.replace("|", r"\|")
        several = "its own" if one.source == "row" else combined[one.combine]
        lines.append(f"| `{name}` | {definition} | {one.needs} | {several} |")
    return "\n".join(lines) + "\n"


class Measuring:
    """Takes some measures, and those that they use."""

    def __init__(self, measures: Iterable[Measure] = ()) -> None:
        self._measures: dict[str, Measure] = {}  # each after those that it uses
        self._asked: list[str] = []
        for measure in measures:
            self._add(measure)
            self._asked.append(measure.name)

    def _add(self, measure: Measure) -> None:
        for used in measure.uses:
            self._add(MEASURES[used] if isinstance(used, str) else used)
        self._measures[measure.name] = measure

    def __contains__(self, name: str) -> bool:
        return name in self._measures

    @property
    def needs(self) -> set[Needs]:
        return {measure.needs for measure in self._measures.values()}

    @property
    def watches_words(self) -> bool:
        return "the beam" in self.needs or any(m.source == "word" for m in self._measures.values())

    def at_word(self, model: AfterWord, but: str = "") -> dict[str, Any]:
        """`but` names a measure whose values the caller has from elsewhere."""
        measures = (one for one in self._measures.values() if one.source == "word")
        return {one.name: one.compute(model) for one in measures if one.name != but}

    def finish(self, evidence: Evidence, at_words: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """Each measure's values, given what `at_word` gave for each word and for the end."""
        for name, measure in self._measures.items():
            if name in evidence.values:  # the model had them from elsewhere
                found = evidence.values[name]
            elif measure.source == "word":
                found = [row[name] for row in at_words]
            elif measure.source == "tree":
                found = [*map(measure.compute, evidence.best_parse.node_counts), 0]
            else:
                found = measure.compute(evidence)
            if len(found) != len(evidence.surprisals):
                raise ValueError(f"{name} must give a value for each word and one for the end")
            evidence.values[name] = np.array(found) if name in MEASURES else found
        return {name: np.array(evidence.values[name]) for name in self._asked}
