from rnng import Leaf, Tree
from rnng.trees.candidates import read_candidates
from rnng.trees.treebank import Treebank


def test_lists_in_the_usual_layouts_give_the_same_distinct_trees(tmp_path):
    leaves = [Leaf("CD", "10\u2009000"), Leaf("NN", "cats")]
    gold, other = Tree("NP", leaves), Tree("S", [Leaf("NN", "cats")])
    (tmp_path / "nbest").write_text(
        "2\tfile.1\n-12.5\n(S1 (NP (CD 10_000) (NN cats)))\n\n"
        "0 ||| -3e-1 ||| (NP (XX 10_000) (XX cats))\n"
        "1\t-4.0\t(QP (NP *pro*) (CD 10_000) (NN cats))\n"
    )
    found = read_candidates(tmp_path / "nbest", [other, gold], Treebank((), drop_traces=True))
    assert found == [[], [gold, Tree("QP", leaves)]]
