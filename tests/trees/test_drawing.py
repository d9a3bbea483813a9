from hypothesis import given
from strategies import trees
from wcwidth import wcswidth

from rnng.trees.drawing import pretty
from rnng.trees.tree import Leaf, Tree

CAT = Tree(
    "S",
    (Tree("NP", (Leaf("DT", "The"), Leaf("NN", "cat"))), Tree("VP", (Leaf("VBZ", "meows"),))),
)


def test_drawing():
    assert pretty(CAT) == pretty(CAT, width=15)
    assert pretty(CAT).split("\n") == [
        "       S",
        "   ┌───┴────┐",
        "   NP       VP",
        " ┌─┴──┐     │",
        " DT   NN   VBZ",
        "The  cat  meows",
    ]


def test_outline_when_too_wide():
    assert pretty(CAT, width=14).split("\n") == [
        "S",
        "├─ NP",
        "│  ├─ DT The",
        "│  └─ NN cat",
        "└─ VP",
        "   └─ VBZ meows",
    ]


@given(trees(["S", "得‧VP", "A_LONG_LABEL"], ["a", "猫", "がらん", "e\u0301te\u0301"]))
def test_wide_and_combining_characters_line_up_like_plain_ones(tree):
    def plain(text):
        return "".join(c if c in "\n┌┐┬┴┼─│" or c.isascii() else "x" * wcswidth(c) for c in text)

    assert plain(pretty(tree)) == pretty(Tree.from_json(plain(tree.to_json())))
    assert pretty(tree).split("\n")[-1].split() == tree.words()


@given(trees(["S", "NP", "A_LONG_LABEL"], ["a", "longer"]))
def test_every_line_leads_somewhere(tree):
    rows = pretty(tree).split("\n")
    for number, row in enumerate(rows):
        for column, character in enumerate(row):
            assert character not in "│┌┐┬┼" or rows[number + 1][column] != " "
            assert character not in "│┴┼" or rows[number - 1][column] != " "


def test_control_characters_are_not_printed():
    assert pretty(Tree("S", (Leaf("X", "a\tb"),))).endswith("a\ufffdb")


def test_the_deepest_tree():
    tree = leaf = Leaf("X", "a")
    for _ in range(200):
        tree = Tree("S", (leaf, tree))
    assert pretty(tree).count("S") == pretty(tree, width=80).count("S") == 200
