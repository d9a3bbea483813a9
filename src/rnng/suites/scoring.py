"""Judge each item of each suite, given something that gives surprisals."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from rnng.choices import Context
from rnng.suites.formula import Reference
from rnng.suites.suite import METRICS, Item, Regions, Suite, sentence_text
from rnng.suites.tokens import Spelling, regions_of, to_text
from rnng.text.languages import Tokeniser
from rnng.text.sentences import Sentence


class Scores(NamedTuple):
    """What a model makes of one sentence, in bits."""

    surprisals: Sequence[float]  # of each token
    end: float
    unknown: Sequence[bool]  # whether the model sees only each token's class


Scorer = Callable[[Sequence[list[Sentence]]], Iterable[Scores | None]]
"""Gives the scores of each sentence of each text, in order, with `None` for one that failed."""


@dataclass(frozen=True)
class Condition:
    """One condition, measured."""

    regions: Mapping[int, float]
    end: float | None  # None where the suite leaves it out
    words: Mapping[tuple[int, str], bool]  # whether each (region, word) is unknown

    def value(self, region: int | None) -> float:
        if region is None:
            return sum(self.regions.values()) + (self.end or 0.0)
        return self.regions[region]


@dataclass(frozen=True)
class Outcome:
    """An item is correct if every prediction holds. None holds if one of its sentences failed."""

    item: Item
    conditions: Mapping[str, Condition]  # of the conditions that did not fail
    holds: Sequence[bool]  # for each prediction
    tied: bool = False
    unknown: bool = False

    @property
    def correct(self) -> bool:
        return all(self.holds)

    @property
    def failed(self) -> bool:
        return len(self.conditions) < len(self.item.conditions)


class Result(NamedTuple):
    suite: Suite
    outcomes: Sequence[Outcome]


def score_suites(
    suites: Sequence[Suite],
    scorer: Scorer,
    tokeniser: Tokeniser,
    max_tokens: int,
    context: Context = "sentence",
) -> list[Result]:
    """The scorer gets each distinct text once, sorted so that neighbours share a prefix."""
    places = {
        _spelling(suite, regions): f"{item.place}, condition {name!r}"
        for suite in suites
        for item in suite.items
        for name, regions in item.conditions.items()
    }
    texts = {one: to_text(one, places[one], tokeniser, max_tokens, context) for one in places}
    distinct = {_as_typed(text): text for text in texts.values()}
    order = sorted(distinct)
    supply = iter(scorer([distinct[key] for key in order]))
    scores = {key: _together([next(supply) for _ in distinct[key]]) for key in order}
    next(supply, None)  # which lets the scorer finish

    def outcome(suite: Suite, item: Item) -> Outcome:
        conditions = {}
        for name, regions in item.conditions.items():
            text = texts[_spelling(suite, regions)]
            if found := scores[_as_typed(text)]:
                conditions[name] = _measure(suite, regions, text, found)
        return _judge(suite, item, conditions)

    return [Result(suite, [outcome(suite, item) for item in suite.items]) for suite in suites]


def _spelling(suite: Suite, regions: Regions) -> Spelling:
    return Spelling(sentence_text(regions), suite.tokenised, in_regions=len(regions) > 1)


def _as_typed(text: list[Sentence]) -> tuple[tuple[str, ...], ...]:
    """Two texts get the same scores from any model if they have the same tokens and spacing."""
    return tuple(tuple(part or ()) for one in text for part in (one.words, one.gaps))


def _together(sentences: list[Scores | None]) -> Scores | None:
    """The scores of a text, which fails if any of its sentences does."""
    scored = [scores for scores in sentences if scores]
    if len(scored) < len(sentences):
        return None
    surprisals, ends, unknown = zip(*scored, strict=True)
    return Scores(list(chain(*surprisals)), sum(ends), list(chain(*unknown)))


def _measure(suite: Suite, regions: Regions, text: list[Sentence], scores: Scores) -> Condition:
    """A region's value is the metric over its tokens. An empty region's is 0."""
    tokens = [token for sentence in text for token in sentence.tokens]
    numbers, words = regions_of(tokens, regions), [token.text for token in tokens]
    surprisals: dict[int, list[float]] = {number: [] for number in regions}
    for number, surprisal in zip(numbers, scores.surprisals, strict=True):
        surprisals[number].append(surprisal)
    return Condition(
        {number: METRICS[suite.metric](found or [0.0]) for number, found in surprisals.items()},
        scores.end if suite.with_end else None,
        dict(zip(zip(numbers, words, strict=True), scores.unknown, strict=True)),
    )


def _judge(suite: Suite, item: Item, conditions: Mapping[str, Condition]) -> Outcome:
    if len(conditions) < len(item.conditions):
        return Outcome(item, conditions, [False] * len(suite.predictions))
    values: dict[Reference, float] = {
        reference: conditions[reference.condition].value(reference.region)
        for formula in suite.predictions
        for reference in formula.references
    }
    verdicts = [formula.evaluate(values) for formula in suite.predictions]
    tied = any(verdict.tied for verdict in verdicts)
    unknown = _contrast_is_unknown(list(conditions.values()))
    return Outcome(item, conditions, [verdict.holds for verdict in verdicts], tied, unknown)


def _contrast_is_unknown(conditions: Sequence[Condition]) -> bool:
    """Whether some unknown word stands in a region of one condition, but not of all."""
    return any(
        unknown and not all(word in other.words for other in conditions)
        for condition in conditions
        for word, unknown in condition.words.items()
    )
