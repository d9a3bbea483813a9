"""Tables of where a model's attention goes (Kuncoro et al., 2017).

A phrase of one child has no choice, and would only flatter every figure, so no table of
phrases counts it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import eq
from statistics import fmean
from typing import Any

import numpy as np

from rnng.analysis.phrases import Phrase
from rnng.arrays import Ints, entropy, ints
from rnng.dependencies.convert import convert
from rnng.dependencies.heads import HeadRules
from rnng.dependencies.tags import is_punctuation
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


_CHOICES: dict[str, Callable[[Phrase], int]] = {
    "attention": most_attended,
    "leftmost": lambda phrase: 0,
    "rightmost": lambda phrase: len(phrase.attention) - 1,
}
GUESSES = *_CHOICES, "random"


def head_agreement(groups: Groups, rules: Mapping[str, HeadRules]) -> list[Row]:
    """How often, in percent, each way of choosing a child finds the head by each set of rules."""
    rows = []
    for name, table in rules.items():
        for label, phrases in groups.items():
            heads = [table.head(phrase.tree) for phrase in phrases]
            row: Row = {"rules": name, "label": label, "phrases": len(phrases)}
            for way, choose in _CHOICES.items():
                row[way] = 100 * fmean(map(eq, map(choose, phrases), heads))
            rows.append(row | {"random": 100 * fmean(1 / len(p.attention) for p in phrases)})
    return rows


def attachment(sentences: Sequence[Sequence[Phrase]], rules: Mapping[str, HeadRules]) -> list[Row]:
    """The UAS of each way of choosing heads, against the dependencies by each set of rules.

    A sentence's phrases are in the order in which they close. Punctuation is left out.
    """
    trees = [phrases[-1].tree for phrases in sentences]
    scored = np.array([not is_punctuation(leaf) for tree in trees for leaf in tree.leaves()])

    def governors(heads: Iterable[HeadRules | Sequence[int]]) -> Ints:
        return ints(arc.head for arcs in map(convert, trees, heads) for arc in arcs)[scored]

    found = {
        way: governors([choose(phrase) for phrase in phrases] for phrases in sentences)
        for way, choose in _CHOICES.items()
    }
    rows = []
    for name, table in rules.items():
        gold = governors([table] * len(trees))
        right = {way: int((ours == gold).sum()) for way, ours in found.items()}
        scores = {way: 100 * count / max(len(gold), 1) for way, count in right.items()}
        rows.append({"rules": name, "words": len(gold), **scores})
    return rows
