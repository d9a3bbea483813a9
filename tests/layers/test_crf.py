"""The chart against a list of every binary tree."""

import math
from collections import Counter

import numpy as np
import pytest
import torch
from tiny import all_bracketings

from rnng.layers.crf import TreeCRF

LENGTHS = np.array([5, 1, 3, 2, 4])


@pytest.fixture
def crf():
    torch.manual_seed(0)
    return TreeCRF(torch.randn(len(LENGTHS), 6, 6, dtype=torch.float64), LENGTHS)


def enumerated(crf):
    for scores, length in zip(crf.scores, LENGTHS, strict=True):
        trees = all_bracketings(0, length)
        yield trees, torch.tensor([sum(scores[s].item() for s in tree) for tree in trees]).double()


def test_the_partition_function_entropy_and_best_tree(crf):
    for number, (trees, scores) in enumerate(enumerated(crf)):
        log_probs = scores.log_softmax(0)
        assert crf.log_partition[number].item() == pytest.approx(
            scores.logsumexp(0).item(), abs=1e-6
        )
        assert crf.entropy[number].item() == pytest.approx(
            -(log_probs.exp() @ log_probs).item(), abs=1e-6
        )
        assert crf.best()[number] == trees[scores.argmax()]
    trees, scores = zip(*enumerated(crf), strict=True)
    expected = torch.cat([some.log_softmax(0) for some in scores])
    torch.testing.assert_close(crf.log_prob(trees), expected, atol=1e-6, rtol=0)


def test_samples_come_at_their_probabilities(crf):
    count = 4000
    drawn = crf.sample(count, [np.random.default_rng(0)] * len(LENGTHS))
    for some, (trees, scores) in zip(drawn, enumerated(crf), strict=True):
        times = Counter(some)
        assert set(times) <= set(trees)
        for tree, p in zip(trees, scores.softmax(0).tolist(), strict=True):
            assert abs(times[tree] - count * p) <= 4 * math.sqrt(count * p * (1 - p)) + 1


def test_equal_scores_have_the_entropy_of_the_number_of_trees():
    crf = TreeCRF(torch.zeros(5, 6, 6), np.arange(1, 6))
    assert crf.entropy.exp().tolist() == pytest.approx([1, 1, 2, 5, 14], rel=1e-5)
