from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from strategies import trees

from rnng.trees.charts import best_spans, chains_of, tree_of


@given(trees())
def test_a_tree_comes_back_from_its_spans(tree):
    assert tree_of(chains_of(tree), tree.leaves()) == tree


def cross(spans):
    return any(a < c < b < d for a, b in spans for c, d in spans)


@pytest.mark.parametrize("length", range(1, 6))
@pytest.mark.parametrize("seed", range(4))
def test_cky_finds_the_best_of_all_sets_of_spans(length, seed):
    gains, whole = np.random.default_rng(seed).normal(size=(length, length)), (0, length)
    others = [span for span in combinations(range(length + 1), 2) if span != whole]
    worthwhile = [(i, j) for i, j in others if gains[i, j - 1] > 0]
    sets = (some for size in range(len(worthwhile) + 1) for some in combinations(worthwhile, size))
    best = max(
        (some for some in sets if not cross(some)),
        key=lambda some: sum(gains[i, j - 1] for i, j in some),
    )
    assert sorted(best_spans(gains)) == sorted([whole, *best])
