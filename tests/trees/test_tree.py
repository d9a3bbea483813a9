import copy
import pickle
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import trees

from rnng.errors import RnngError
from rnng.trees.brackets import MAX_NESTING
from rnng.trees.tree import Leaf, Tree, parse_brackets

WORDS = st.sampled_from(["pen(s)", ":-)", "(", ")", "-(-", "10\u2009000", "#"]) | st.text(
    '()-aé猫"\\<', min_size=1, max_size=5
)
TREES = trees(["S", "NP"], WORDS, 6, tags=["NN", "-LRB-", "#"])
CAT = Tree("S", (Tree("NP", (Leaf("DT", "The"), Leaf("NN", "cat"))), Leaf("VBZ", "meows")))


def nested(levels, word="a"):
    node = Leaf("XX", word)
    for _ in range(levels):
        node = Tree("S", (node,))
    return node


def test_parts():
    assert str(CAT) == "(S (NP (DT The) (NN cat)) (VBZ meows))"
    assert CAT.words() == ["The", "cat", "meows"]
    assert CAT.tags() == ["DT", "NN", "VBZ"]
    assert CAT.depth() == 2


def test_with_leaves_keeps_the_phrases():
    tree = CAT.with_leaves(Leaf("XX", word) for word in "abc")
    assert str(tree) == "(S (NP (XX a) (XX b)) (XX c))"


def test_brackets_in_words_are_escaped():
    assert str(Leaf("NN", "pen(s)")) == "(NN pen-LRB-s-RRB-)"


@given(trees("AB", "a", 2), trees("AB", "a", 2))
def test_trees_are_equal_when_they_print_alike(a, b):
    assert (a == b) == (str(a) == str(b)) == (len({a, b}) == 1)


@given(TREES)
def test_ptb_round_trip(tree):
    assert list(parse_brackets([(1, str(tree))], "text")) == [(1, tree)]


@given(TREES)
def test_openings_that_are_taken_in_one_step_are_those_read_bracket_by_bracket(tree):
    spaced = str(tree).replace("(", "( ")
    assert list(parse_brackets([(1, spaced)], "")) == list(parse_brackets([(1, str(tree))], ""))


@given(TREES)
def test_leaves_and_depth_are_those_of_a_walk(tree):
    assert tree.leaves() == [node for node in tree.walk() if isinstance(node, Leaf)]
    steps = (isinstance(node, Tree) - (node is None) for node in tree.walk())
    assert tree.depth() == max(accumulate(steps))


@given(TREES)
def test_json_round_trip(tree):
    assert Tree.from_json(tree.to_json()) == tree


@given(TREES)
def test_nltk_round_trip(tree):
    pytest.importorskip("nltk")
    assert Tree.from_nltk(tree.to_nltk()) == tree


def test_nltk_words_without_tags():
    nltk = pytest.importorskip("nltk")
    assert str(Tree.from_nltk(nltk.Tree.fromstring("(S a b)"))) == "(S (XX a) (XX b))"


@pytest.mark.parametrize("text", ["", "[]", '{"label": "S", "children": []}', '{"tag": "NN"}'])
def test_bad_json(text):
    with pytest.raises(RnngError, match="JSON"):
        Tree.from_json(text)


def test_the_deepest_tree_works_like_any_other():
    tree = nested(MAX_NESTING)
    assert str(tree) == "(S " * 200 + "(XX a)" + ")" * 200
    assert tree == nested(200) != nested(200, "b")
    assert hash(tree) == hash(nested(200))
    assert Tree.from_json(tree.to_json()) == tree
    assert pickle.loads(pickle.dumps(tree)) == copy.deepcopy(tree) == tree


def test_json_nested_too_deeply():
    with pytest.raises(RnngError, match="more than 200 levels"):
        Tree.from_json(nested(201).to_json())


def test_nltk_has_the_same_limit():
    pytest.importorskip("nltk")
    assert Tree.from_nltk(nested(200).to_nltk()) == nested(200)
    with pytest.raises(RnngError, match="more than 200 levels"):
        Tree.from_nltk(nested(201).to_nltk())


@given(TREES)
def test_from_string_is_the_inverse_of_str(tree):
    assert Tree.from_string(str(tree)) == tree


@pytest.mark.parametrize("outer", ["{}", "({})", "\n( {} )\r\n"])
def test_from_string_takes_any_layout_and_an_outer_bracket(outer):
    lines = "(S\n  (NP (DT The)\n      (NN cat))\n  (VBZ meows))"
    assert Tree.from_string(outer.format(lines)) == CAT


def test_from_string_keeps_labels_as_written_and_always_gives_a_phrase():
    text = "(ROOT (S (NP-SBJ (-NONE- *)) (VP (VB Go))))"
    assert str(Tree.from_string(text)) == text
    assert str(Tree.from_string("(UH Hi)")) == "(ROOT (UH Hi))"
    assert str(Tree.from_string("( (UH Hi) (. !) )")) == "(ROOT (UH Hi) (. !))"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a bracketed tree"),
        ("The cat meows", "not a bracketed tree"),
        (None, "not a bracketed tree"),
        ("(S (NN cat)", "line 1: unbalanced"),
        ("(S (NN cat))\n)", "line 2: unbalanced"),
        ("(S (NN cat)) (S (NN dog))", "holds 2 trees"),
        ("(S (NP (NN cat)) meows)", "'meows' has no tag"),
        ("(S (NP) (VB Go))", "needs a label and a child"),
        ("(S ((VB Go)))", "needs a label and a child"),
        ("()", "needs a label and a child"),
        (str(nested(MAX_NESTING + 1)), "nested more than"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_from_string_says_what_is_wrong(text, message):
    with pytest.raises(RnngError, match=message):
        Tree.from_string(text)
