"""Tables of where a model's attention goes (Kuncoro et al., 2017).

A phrase of one child has no choice, and would only flatter every figure, so none is counted.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from rnng.analysis.phrases import Phrase
from rnng.arrays import entropy
from rnng.dependencies.heads import HeadRules
from rnng.trees.tree import Leaf, Tree

ALL = "(all)"  # no treebank's label holds a bracket

Row = dict[str, Any]
Groups = Mapping[str, Sequence[Phrase]]


def by_label(phrases: Iterable[Phrase]) -> Groups:
    """The phrases with a choice: all of them, and then those of each label, the commonest first."""
    groups = defaultdict(list)
    for phrase in phrases:
        if len(phrase.tree.children) > 1:
            groups[ALL].append(phrase)
            groups[phrase.tree.label].append(phrase)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def perplexity(phrase: Phrase) -> float:
    """exp(-Σ a log a): 1 for a single head, and the number of children for uniform attention."""
    with np.errstate(divide="ignore"):
        return float(np.exp(entropy(np.log(phrase.attention))))


def most_attended(phrase: Phrase) -> int:
    return int(np.argmax(phrase.attention))


def perplexities(groups: Groups) -> list[Row]:
    return [
        {
            "label": label,
            "phrases": len(phrases),
            "perplexity": fmean(map(perplexity, phrases)),
            "uniform": fmean(len(phrase.attention) for phrase in phrases),
        }
        for label, phrases in groups.items()
    ]


def extremes(groups: Groups, count: int) -> list[Row]:
    """A row for each child of each label's `count` sharpest and flattest distinct phrases."""
    rows = []
    for label, phrases in groups.items():
        distinct = {str(phrase.tree): phrase for phrase in phrases if label != ALL}
        ordered = sorted(distinct.values(), key=perplexity)
        for kind, some in ("sharpest", ordered[:count]), ("flattest", ordered[::-1][:count]):
            for rank, phrase in enumerate(some, 1):
                place = {"label": label, "kind": kind, "rank": rank}
                rows += [
                    place | {"perplexity": perplexity(phrase), **_child(child), "weight": weight}
                    for child, weight in zip(phrase.tree.children, phrase.attention, strict=True)
                ]
    return rows


def _child(node: Tree | Leaf) -> Row:
    if isinstance(node, Leaf):
        return {"child": node.tag, "words": node.word}
    return {"child": node.label, "words": " ".join(node.words())}


_GUESSES: dict[str, Callable[[Phrase, int], float]] = {
    "attention": lambda phrase, head: most_attended(phrase) == head,
    "leftmost": lambda phrase, head: head == 0,
    "rightmost": lambda phrase, head: head == len(phrase.attention) - 1,
    "random": lambda phrase, head: 1 / len(phrase.attention),  # its expectation
}
GUESSES = tuple(_GUESSES)


def head_agreement(groups: Groups, rules: Mapping[str, HeadRules]) -> list[Row]:
    """How often, in percent, each way of choosing a child finds the head by each set of rules."""
    rows = []
    for name, table in rules.items():
        for label, phrases in groups.items():
            heads = [table.head(phrase.tree) for phrase in phrases]
            shares = {way: 100 * fmean(map(hit, phrases, heads)) for way, hit in _GUESSES.items()}
            rows.append({"rules": name, "label": label, "phrases": len(phrases), **shares})
    return rows
