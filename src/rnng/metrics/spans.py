"""Unlabelled F1 as work on unsupervised parsing gives it (Kim et al., 2019).

Punctuation is deleted, and a tree is then the *set* of its spans, less those of one word and that
of the whole sentence. Sentence-level F1 is the mean over sentences of two words or more; where
neither tree has a span, it is 100.
"""

import random
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate
from statistics import fmean

from rnng.trees.tree import Tree, phrase_spans

Spans = set[tuple[int, int]]
Counts = tuple[int, int, int]  # matched, gold, test


def span_scores(
    gold: Sequence[Tree], parses: Sequence[Tree | None], punctuation: Collection[str], seed: int
) -> dict[str, float]:
    """The F1 of the parses, of trivial trees over the same words, and of the best binary trees."""
    rng = random.Random(seed)
    trivial: dict[str, Callable[[int, int], int]] = {
        "left_branching": lambda start, stop: stop - 1,
        "right_branching": lambda start, stop: start + 1,
        "random": lambda start, stop: rng.randrange(start + 1, stop),
    }
    counts: dict[str, list[Counts]] = {name: [] for name in ("span", *trivial, "best_binary")}
    for tree, parse in zip(gold, parses, strict=True):
        places = list(
            accumulate((0 if tag in punctuation else 1 for tag in tree.tags()), initial=0)
        )
        if (length := places[-1]) < 2:
            continue
        gold_spans = _spans(tree, places)
        guesses = {name: _split(length, middle) for name, middle in trivial.items()}
        for name, spans in ({"span": _spans(parse, places) if parse else set()} | guesses).items():
            counts[name].append((len(spans & gold_spans), len(gold_spans), len(spans)))
        counts["best_binary"].append((len(gold_spans), len(gold_spans), length - 2))
    scores = {}
    for name, some in counts.items() if counts["span"] else ():
        scores[f"{name}_corpus_f1"] = _f1(*map(sum, zip(*some, strict=True)))
        scores[f"{name}_sentence_f1"] = fmean(_f1(*one) for one in some)
    return scores


def _f1(matched: int, gold: int, test: int) -> float:
    return 200 * matched / (gold + test) if gold + test else 100.0


def _spans(tree: Tree, places: list[int]) -> Spans:
    """`places` maps each gap between words to its place once punctuation is gone."""
    spans = {(places[start], places[stop]) for _, start, stop in phrase_spans(tree)}
    return {(start, stop) for start, stop in spans if 1 < stop - start < places[-1]}


def _split(length: int, middle: Callable[[int, int], int]) -> Spans:
    spans, pending = set(), [(0, length)]
    while pending:
        start, stop = pending.pop()
        if stop - start > 1:
            cut = middle(start, stop)
            spans.add((start, stop))
            pending += [(start, cut), (cut, stop)]
    return spans - {(0, length)}
