"""The sentences of a scored table, and their mean surprisal by region and condition."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from rnng.errors import RnngError
from rnng.messages import option
from rnng.tables.alignment import Alignment
from rnng.tables.table import Table, fold
from rnng.text.prose import Word, split_sentences

_RESAMPLES = 2000
_COUNTERS = "token_id", "word_number", "position"  # which start again with each sentence


class Point(NamedTuple):
    """A row of the table. One with no region is known by its place in the sentence."""

    word: str
    surprisal: float | None
    region: str
    condition: str


class Mean(NamedTuple):
    """Of a region in a condition, with its 95% interval, and its words in one sentence."""

    words: str
    mean: float
    low: float
    high: float


Sentences = list[tuple[Point, ...]]


def labels(table: Table, condition: Sequence[str], region: str | None) -> list[tuple[str, str]]:
    """Each row's region and condition. A column that is called `region` is the default."""
    if region is not None and not condition:
        raise RnngError(
            f"{option('region')} is for a plot of means. Add {option('condition', metavar='NAME')}."
        )
    if region is None and condition and "region" in map(fold, table.header):
        region = "region"
    regions = [""] * len(table.rows) if region is None else table.texts(region)
    rows = zip(regions, *map(table.texts, condition), strict=True)
    return [(name.strip(), ", ".join(map(str.strip, factors))) for name, *factors in rows]


def aligned_sentences(
    alignment: Alignment, rows: Iterable[Sequence[Any]], labelled: Sequence[tuple[str, str]]
) -> Sentences:
    """From the output rows of a run, and the `labels` of its table."""
    column, points = len(alignment.table.header) + len(alignment.added), []
    for slot, row in zip(alignment.slots, rows, strict=True):
        region, condition = labelled[slot.source]
        points.append(Point(slot.word, row[column], slot.region or region, condition))
    return _distinct([points[row] for row in one.rows] for one in alignment.occurrences)


def recorded_sentences(
    records: Sequence[Mapping[str, Any]],
    column: str | None,
    group: Sequence[str],
    condition: Sequence[str],
    region: str | None,
) -> Sentences:
    """From rows that were scored earlier. Each `group` of a condition is in reading order."""
    header = list(records[0]) if records else []
    cells = [[None if _is_gap(one.get(name)) else one[name] for name in header] for one in records]
    table = Table("the rows", header, cells, range(len(cells)), "row")
    words = table.texts(column or ("token" if "token" in header else "word"))
    try:
        values = [float(text) if text else None for text in table.texts("surprisal")]
    except ValueError:
        raise RnngError("The column `surprisal` must hold numbers.") from None
    rows = zip(words, values, labels(table, condition, region), strict=True)
    points = [Point(word.strip(), value, *label) for word, value, label in rows]

    keys = list(map(table.texts, group))
    texts = defaultdict(list)
    for row, point in enumerate(points):
        if point.word:
            texts[point.condition, *(key[row] for key in keys)].append(row)
    counter = next((table.texts(name) for name in _COUNTERS if name in header), None)
    sentences = (one for text in texts.values() for one in _split(text, words, counter))
    return _distinct([points[row] for row in sentence] for sentence in sentences)


def _is_gap(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _split(text: list[int], words: list[str], counter: list[str] | None) -> Iterator[list[int]]:
    """At stops, unless a column counts the words of each sentence."""
    starts = [n for n, row in enumerate(text) if counter and counter[row] in ("1", "1.0")]
    if len(starts) > 1:
        starts[0] = 0
        yield from (text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True))
        return
    for sentence in split_sentences(Word(w, 0, row) for row in text for w in words[row].split()):
        yield [row for row, _ in groupby(word.line for word in sentence)]


def _distinct(sentences: Iterable[list[Point]]) -> Sentences:
    """Subjects who read the same sentence add nothing, and must not narrow an interval."""
    return list(dict.fromkeys(map(tuple, sentences)))


def means(sentences: Sentences) -> tuple[list[str], dict[str, list[Mean | None]]]:
    """The regions in reading order, and each condition's mean in each.

    A sentence's value in a region is the sum of its rows there, unless one of them is empty.
    """
    named = any(point.region for sentence in sentences for point in sentence)
    sums: defaultdict[tuple[str, str], list[tuple[str, float]]] = defaultdict(list)
    orders = []
    for sentence in sentences:
        parts = defaultdict(list)
        for place, point in enumerate(sentence, 1):
            if point.region or not named:
                parts[point.condition, point.region or str(place)].append(point)
        orders.append([region for _, region in parts])
        for key, points in parts.items():
            values = [point.surprisal for point in points if point.surprisal is not None]
            if len(values) == len(points):
                sums[key].append((" ".join(point.word for point in points), sum(values)))
    regions = _merged(orders)
    return regions, {
        condition: [_mean(sums.get((condition, region), [])) for region in regions]
        for condition in dict.fromkeys(condition for condition, _ in sums)
    }


def _merged(orders: Iterable[list[str]]) -> list[str]:
    """A region that only some sentences have goes after the one that it follows in them."""
    merged: list[str] = []
    for order in sorted(orders, key=len, reverse=True):
        for before, region in zip([None, *order], order, strict=False):
            if region not in merged:
                merged.insert(0 if before is None else merged.index(before) + 1, region)
    return merged


def _mean(found: Sequence[tuple[str, float]]) -> Mean | None:
    """The interval is a percentile bootstrap over sentences."""
    if not found:
        return None
    values, rng = np.array([value for _, value in found]), np.random.default_rng(0)
    resampled = [rng.choice(values, len(values)).mean() for _ in range(_RESAMPLES)]
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return Mean(found[0][0], fmean(values), low, high)
