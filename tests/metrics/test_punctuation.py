import pytest

from rnng import read_trees
from rnng.metrics.punctuation import punctuation_tags
from rnng.trees.tree import Leaf, Tree


def tags_of(text):
    leaves = [Leaf(*token.split("/", 1)) for token in text.split()]
    return punctuation_tags([Tree("S", tuple(leaves))])


def test_a_tag_must_hold_nearly_nothing_else():
    assert tags_of("Na/貓 COMMACATEGORY/， Na/、 PU/-LSB- PU/。") == {"COMMACATEGORY", "PU"}


def test_penn_tags_stay_scored():
    assert not tags_of("N/a HYPH/- NFP/... -LRB-/( SYM/* #/#")


def test_the_quote_tag_stays_scored_only_in_english():
    assert not tags_of('"/" NN/cat')
    assert tags_of('"/" N-N/köttur') == {'"'}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("masc/dev.mrg", set()),
        ("masc/test.mrg", set()),
        ("gum/dev.mrg", set()),
        ("craft/dev.mrg", set()),
        ("mctb_zh/test.mrg", {"PU", "IC"}),
        ("keyaki/test.psd", {"PU", "QUOT"}),
        ("icepahc/test.psd", {'"'}),
        ("sinica/test.txt", set()),
    ],
)
def test_corpora(data, name, expected):
    trees = read_trees(data / name, drop_traces=name.endswith(".psd"))
    assert punctuation_tags(trees) == expected
