"""Importance sampling (Dyer et al., 2016): a parser proposes trees, and a generator scores them."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from rnng.arrays import Floats, Ints, ints, log_sum
from rnng.engine.tensors import to_host
from rnng.models.protocols import Incremental
from rnng.search.hypotheses import Parse, build_tree
from rnng.search.sampling import sample_derivations
from rnng.trees.tree import Leaf, Tree

_WORDS_AT_ONCE = 8000


class Draw(NamedTuple):
    """A proposal hands over trees, so its transition system need not be the generator's."""

    tree: Tree
    log_prob: float  # of drawing it
    times: int


class Marginal(NamedTuple):
    """An estimate of p(words) = Σ p(words, tree), and the trees that it rests on."""

    log_prob: float  # of the words
    effective_samples: float
    bound: float  # log Σ p(words, tree) over the distinct trees, which cannot exceed the truth
    parses: list[Parse]  # the distinct trees that the generator can derive, best first


def propose(
    parser: Incremental,
    sentences: Sequence[Sequence[Leaf]],
    count: int,
    exponent: float,
    seed: int,
    labels: Collection[str] | None = None,
) -> list[list[Draw]]:
    """Given the generator's `labels`, it wastes no draw on a tree that has another."""
    words = [[leaf.word for leaf in leaves] for leaves in sentences]
    drawn = sample_derivations(parser, words, count, exponent, seed, labels)
    return [
        [Draw(build_tree(parser, s.back_pointer, leaves), s.log_prob, s.times) for s in samples]
        for leaves, samples in zip(sentences, drawn, strict=True)
    ]


def estimate(model: Incremental, draws: Sequence[Sequence[Draw]]) -> list[Marginal]:
    trees = [[draw.tree for draw in some] for some in draws]
    estimates = []
    for some, candidates, log_joint in zip(draws, trees, rescore(model, trees), strict=True):
        log_weights = log_joint - [draw.log_prob for draw in some]
        log_prob, effective = average(log_weights, ints(draw.times for draw in some))
        parses = rank(candidates, log_joint)
        estimates.append(Marginal(log_prob, effective, log_sum(log_joint), parses))
    return estimates


def average(log_weights: Floats, times: Ints) -> tuple[float, float]:
    """The log of the mean weight p(x, y) / q(y | x), and the effective number of samples.

    The mean is unbiased for p(x) if q covers every tree, so its log errs low on average. The
    effective number is (Σ w)² / Σ w². A tree that was drawn several times counts each time.
    """
    total = log_sum(log_weights + np.log(times))
    if total == -np.inf:
        return total, 0.0
    effective = np.exp(2 * total - log_sum(2 * log_weights + np.log(times)))
    return total - float(np.log(times.sum())), float(effective)


def rank(trees: Sequence[Tree], log_probs: Floats) -> list[Parse]:
    order = np.argsort(-log_probs, kind="stable")
    return [Parse(trees[n], float(log_probs[n])) for n in order if log_probs[n] > -np.inf]


@torch.no_grad()
def rescore(model: Incremental, candidates: Sequence[Sequence[Tree]]) -> list[Floats]:
    """The model's log probability of each sentence's trees, which share their common parts."""
    scores = [np.zeros(0), *(to_host(model.log_prob(batch)) for batch in _batches(candidates))]
    return np.split(np.concatenate(scores), np.cumsum([len(some) for some in candidates]))[:-1]


def _batches(candidates: Sequence[Sequence[Tree]]) -> Iterator[list[Tree]]:
    batch, words = [], 0
    for trees in filter(None, candidates):
        length = len(trees[0].leaves())
        for tree in trees:
            batch.append(tree)
            words += length
            if words >= _WORDS_AT_ONCE:
                yield batch
                batch, words = [], 0
    if batch:
        yield batch
