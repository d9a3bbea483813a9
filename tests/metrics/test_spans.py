import pytest

from rnng.metrics.spans import span_scores
from rnng.trees.tree import parse_brackets


def trees(*lines):
    return [tree for _, tree in parse_brackets(enumerate(lines), "test")]


def test_the_conventions_on_an_example_worked_by_hand():
    gold = trees(
        "(S (NP (NP (D a) (N b))) (VP (V c) (NP (D d) (N e))) (. .))",  # ab, cde, de
        "(S (N a) (V b) (. .))",  # no span, and so 100 for all
        "(S (V a) (. .))",  # not counted
    )
    parses = trees(
        "(X (X (X (X (W a) (W b)) (W c)) (W d)) (X (W e) (W .)))",  # ab, abc, abcd
        "(X (W a) (X (W b) (W .)))",
        "(X (W a) (W .))",
    )
    scores = span_scores(gold, parses, {"."}, seed=0)
    expected = {"span": 100 / 3, "left_branching": 100 / 3, "right_branching": 200 / 3}
    for name, f1 in (expected | {"best_binary": 100}).items():
        assert scores[f"{name}_corpus_f1"] == pytest.approx(f1)
        assert scores[f"{name}_sentence_f1"] == pytest.approx((f1 + 100) / 2)


def test_a_flat_tree_has_no_perfect_binary_one_and_a_failure_scores_nothing():
    scores = span_scores(trees("(S (NP (D a) (J b) (N c)) (V d))"), [None], (), seed=0)
    assert scores["best_binary_corpus_f1"] == pytest.approx(200 / 3)
    assert scores["span_corpus_f1"] == 0
