import pytest
from hypothesis import given
from strategies import trees
from tiny import all_trees

from rnng import Leaf, Tree, read_trees
from rnng.transitions import make_system
from rnng.transitions.node_counts import node_counts
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import longest_chain, replay, trace
from rnng.trees.formats import write_partial

SYSTEMS = "top-down", "in-order", "bottom-up"
THE, HUNGRY, CAT, MEOWS, STOP = (
    Leaf("XX", word) for word in ["The", "hungry", "cat", "meows", "."]
)
EXAMPLE = Tree("S", [Tree("NP", [THE, HUNGRY, CAT]), Tree("VP", [MEOWS]), STOP])


@pytest.mark.parametrize(
    ("name", "caps", "counts"),
    [
        ("top-down", {"max_open": 2, "max_streak": 2}, [2, 5, 13, 34]),
        ("top-down", {"max_open": 3, "max_streak": 2}, [2, 8, 39, 196]),
        ("top-down", {"max_open": 3, "max_streak": 3}, [3, 14, 70, 353]),
        ("in-order", {"max_unary": 1}, [1, 8, 80, 992]),
        ("in-order", {"max_unary": 2}, [2, 27, 567]),
        ("bottom-up", {"max_unary": 1}, [1, 8, 80, 992]),
        ("bottom-up", {"max_unary": 2}, [2, 27, 567]),
    ],
)
def test_tree_counts(name, caps, counts):
    space = ActionSpace(make_system(name, **caps), ["X"])
    for length, count in enumerate(counts, 1):
        found = all_trees(space, ["a"] * length)
        assert len(found) == len(set(found)) == count
        assert not any(map(space.obstacle, found))


def test_in_order_and_bottom_up_derive_the_same_trees():
    spaces = [ActionSpace(make_system(name, max_unary=1), "XY") for name in SYSTEMS[1:]]
    assert set(all_trees(spaces[0], "abc")) == set(all_trees(spaces[1], "abc"))


def test_in_order_has_no_dead_end_at_its_cap_on_open_phrases():
    space = ActionSpace(make_system("in-order", max_open=1, max_unary=1), "X")
    assert 0 < len(all_trees(space, "abcd")) < 992


@pytest.mark.parametrize("name", SYSTEMS)
@given(tree=trees())
def test_replay_undoes_the_oracle(name, tree):
    system = make_system(name)
    assert replay(system, system.oracle(tree), tree.leaves()) == [tree]
    assert max(counts.chain for counts in trace(system, system.oracle(tree))) == longest_chain(tree)


@pytest.mark.parametrize(
    "path",
    [
        *(f"{name}/dev.mrg" for name in ("masc", "craft", "gum", "mctb_zh")),
        *(
            "keyaki/dev.psd",
            "icepahc/dev.psd",
            "sinica/dev.txt",
            "naturalstories/all-parses.txt.penn",
        ),
    ],
)
def test_real_trees_round_trip(data, path):
    found = read_trees(data / path, drop_traces=path.endswith("psd"))[:500]
    labels = {node.label for tree in found for node in tree.walk() if isinstance(node, Tree)}
    for name in SYSTEMS:
        space = ActionSpace(make_system(name), sorted(labels))
        assert [space.tree(space.derive(tree), tree.leaves()) for tree in found] == found


@pytest.mark.parametrize(
    ("name", "written", "partial"),
    [
        (
            "top-down",
            "NT(S) NT(NP) GEN(The) GEN(hungry) GEN(cat) REDUCE NT(VP) GEN(meows) REDUCE GEN(.) "
            "REDUCE",
            "(S (NP The hungry cat)",
        ),
        (
            "in-order",
            "GEN(The) NT(NP) GEN(hungry) GEN(cat) REDUCE NT(S) GEN(meows) NT(VP) REDUCE GEN(.) "
            "REDUCE FINISH",
            "(S (NP The hungry cat)",
        ),
        (
            "bottom-up",
            "GEN(The) GEN(hungry) GEN(cat) REDUCE(NP,3) GEN(meows) REDUCE(VP,1) GEN(.) "
            "REDUCE(S,3) FINISH",
            "(NP The hungry cat) (VP meows)",
        ),
    ],
)
def test_the_worked_derivations(name, written, partial):
    system = make_system(name)
    actions = system.oracle(EXAMPLE)
    assert " ".join(map(str, actions)) == written
    assert write_partial(replay(system, actions[:6], EXAMPLE.leaves())) == partial


def test_actions_hold_no_space_or_bare_bracket():
    tree = Tree("S", [Tree("NP", [Leaf("NN", "pen(s)")]), Leaf("CD", "10\u2009000")])
    written = " ".join(map(str, make_system("top-down").oracle(tree)))
    assert written == "NT(S) NT(NP) GEN(pen-LRB-s-RRB-) REDUCE GEN(10_000) REDUCE"


def test_obstacles_are_named():
    space = ActionSpace(make_system("top-down", max_open=2), ["X"])
    assert "label Y" in space.obstacle(Tree("Y", [CAT]))
    assert "2 open phrases" in space.obstacle(Tree("X", [Tree("X", [CAT, Tree("X", [CAT])])]))
    for name in SYSTEMS[1:]:
        space = ActionSpace(make_system(name, max_unary=1), ["X"])
        assert "max_unary" in space.obstacle(Tree("X", [Tree("X", [CAT])]))


def test_the_worked_node_counts():
    assert [row[1:] for row in node_counts(EXAMPLE)] == [
        (2, 1, 0),
        (0, 0, 0),
        (0, 1, 1),
        (1, 1, 1),
        (0, 0, 1),
    ]


@given(trees())
def test_each_node_count_sums_to_the_number_of_phrases(tree):
    phrases = sum(isinstance(node, Tree) for node in tree.walk())
    assert [sum(column) for column in list(zip(*node_counts(tree), strict=True))[1:]] == [
        phrases
    ] * 3
