"""A tree as a set of labelled spans, and the best such set in a chart of scores."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.lib.stride_tricks import as_strided

from rnng.arrays import Floats
from rnng.trees.tree import Leaf, Tree, phrase_spans

Span = tuple[int, int]  # the place of its first word, and of the one after its last
Chain = tuple[str, ...]  # the labels of the phrases over one span, the outermost first


def chains_of(tree: Tree) -> dict[Span, Chain]:
    chains: dict[Span, Chain] = {}
    for phrase, start, stop in phrase_spans(tree):
        chains[start, stop] = (phrase.label, *chains.get((start, stop), ()))
    return chains


def tree_of(chains: Mapping[Span, Chain], leaves: Sequence[Leaf]) -> Tree:
    """The inverse of `chains_of`. No spans may cross, and one must hold all the leaves."""
    nodes: dict[int, Tree | Leaf] = dict(enumerate(leaves))  # by the place of the first word
    for start, stop in sorted(chains, key=lambda span: span[1] - span[0]):
        children = tuple(nodes.pop(place) for place in range(start, stop) if place in nodes)
        for label in reversed(chains[start, stop]):
            root = Tree(label, children)
            children = (root,)
        nodes[start] = root
    return root


def best_spans(gains: Floats) -> list[Span]:
    """The whole sentence, and the spans with the greatest total gain of which no two cross (CKY).

    `gains[i, j]` is that of a phrase from word i to word j, with both included.
    """
    length = len(gains)
    totals = np.zeros((length + 1, length + 1))  # [i, n]: the best within n words from word i
    splits = np.zeros(totals.shape, np.int64)
    row, column = totals.strides
    totals[:length, 1] = gains.diagonal().clip(min=0)
    for size in range(2, length + 1):
        shape = length - size + 1, size - 1
        left = totals[: shape[0], 1:size]
        right = as_strided(totals[1:, size - 1 :], shape, (row, row - column))
        parts = left + right
        splits[: shape[0], size] = parts.argmax(1) + 1
        totals[: shape[0], size] = parts.max(1) + gains.diagonal(size - 1).clip(min=0)
    spans, pending = [], [(0, length)]
    while pending:
        start, stop = pending.pop()
        if stop - start == length or gains[start, stop - 1] > 0:
            spans.append((start, stop))
        if stop - start > 1:
            middle = start + int(splits[start, stop - start])
            pending += [(start, middle), (middle, stop)]
    return spans
