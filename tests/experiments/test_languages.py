import pytest

from rnng import Tree

GOLD = "(IP (NP (NR 北京) (NN 大学)) (VP (VV 开学) (AS 了)) (PU 。))"


@pytest.mark.parametrize(
    ("found", "word_f1", "f1"),
    [
        (GOLD, 100, 100),
        ("(IP (NP (NR 北京大学)) (VP (VV 开学) (AS 了) (NN 。)))", 66.67, 100),
        ("(IP (NP (NR 北京)) (VP (NN 大) (VV 学开) (VV 学了)) (PU 。))", 40, 33.33),
    ],
)
def test_words_and_brackets_are_matched_by_their_characters(module, found, word_f1, f1):
    trees = ([Tree.from_string(one)] for one in (GOLD, found))
    scores = module("languages").score_by_characters(*trees)
    assert [scores["word_f1"], scores["f1"]] == pytest.approx([word_f1, f1], abs=0.01)
