import pytest
from hypothesis import given
from strategies import trees
from tiny import all_trees

from rnng import Leaf, Tree, read_trees
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import replay
from rnng.transitions.top_down import TopDown


@pytest.mark.parametrize(
    ("max_open", "max_streak", "counts"),
    [(2, 2, [2, 5, 13, 34]), (3, 2, [2, 8, 39, 196]), (3, 3, [3, 14, 70, 353])],
)
def test_tree_counts(max_open, max_streak, counts):
    space = ActionSpace(TopDown(max_open, max_streak), ["X"])
    for length, count in enumerate(counts, 1):
        found = all_trees(space, ["a"] * length)
        assert len(found) == len(set(found)) == count
        assert not any(map(space.obstacle, found))


@given(trees())
def test_replay_undoes_the_oracle(tree):
    assert replay(TopDown(), TopDown().oracle(tree), tree.leaves()) == [tree]


@pytest.mark.parametrize("path", ["masc/dev.mrg", "mctb_zh/dev.mrg", "keyaki/dev.psd"])
def test_real_trees_round_trip(data, path):
    found = read_trees(data / path, drop_traces=path.endswith("psd"))
    labels = {node.label for tree in found for node in tree.walk() if isinstance(node, Tree)}
    space = ActionSpace(TopDown(), sorted(labels))
    for tree in found:
        assert space.tree(space.derive(tree), tree.leaves()) == tree


def test_actions_hold_no_space_or_bare_bracket():
    tree = Tree("S", [Tree("NP", [Leaf("NN", "pen(s)")]), Leaf("CD", "10\u2009000")])
    written = " ".join(map(str, TopDown().oracle(tree)))
    assert written == "NT(S) NT(NP) GEN(pen-LRB-s-RRB-) REDUCE GEN(10_000) REDUCE"


def test_obstacles_are_named():
    space = ActionSpace(TopDown(max_open=2), ["X"])
    word = Leaf("XX", "a")
    assert "label Y" in space.obstacle(Tree("Y", [word]))
    assert "2 open phrases" in space.obstacle(Tree("X", [Tree("X", [word, Tree("X", [word])])]))
