import pytest
from click.testing import CliRunner

from recipes.prepare_masc import main, repair, respell
from rnng.trees.tree import parse_brackets


@pytest.mark.parametrize(
    ("odd", "usual"),
    [
        ("RSQUOll", "'ll"),
        ("RSQUOg", "µg"),
        ("http:$$$$example.org$$XTILDEme", "http://example.org/~me"),
        ("-LSB-", "["),
        ("``", '"'),
        ("&#39;s", "'s"),
        ("n?t", "n't"),
        ("O_K", "OK"),
        *[(word, word) for word in ["$", "?", "left_motor", "AT&T", "’s"]],
    ],
)
def test_spellings(odd, usual):
    assert respell(odd) == usual


@pytest.mark.parametrize(
    ("raw", "repaired"),
    [
        ("( (CODE <begin_story>) (CODE -LRB-))", "None"),
        ("(NP (NN row) (CD (-NONE- 0)) (NP (-NONE- *)))", "(NP (NN row) (CD 0))"),
        ("(NP (NNS cats) (POS ?) (, ?) (NN tea))", "(NP (NNS cats) (POS ') (, —) (NN tea))"),
        ("(S (, !) ('' \") (, ?) (NN tea))", "(S (, !) ('' \") (NN tea))"),
        ('(NP (" ") (NN tea) (" "))', '(NP (" ") (NN tea) (" "))'),
        (
            "(S (NP (NN tea) (CODE <bracket>) (PRN (NP (NN milk)))) (CODE <$$bracket>) (. .))",
            "(S (NP (NN tea) (PRN (-LRB- [) (NP (NN milk)) (-RRB- ]))) (. .))",
        ),
        (
            "(FRAG (LST (CODE -LRB-) (LS 1)) (NP (CODE -RRB-) (NN tea)))",
            "(FRAG (-LRB- -LRB-) (LST (LS 1)) (-RRB- -RRB-) (NP (NN tea)))",
        ),
    ],
)
def test_repairs(raw, repaired):
    [(_, tree)] = parse_brackets([(1, raw)], "test")
    assert str(repair(tree)) == repaired


def test_each_split_is_written_one_tree_a_line(tmp_path):
    names = ["train.mrg", "dev.mrg", "test.mrg"]
    for name in names:
        (tmp_path / name).write_text("( (CODE <p>))\n( (NP-SBJ\n  (CD 1$$2)))\n")
    assert CliRunner().invoke(main, [str(tmp_path), str(tmp_path / "out")]).exit_code == 0
    assert {(tmp_path / "out" / name).read_text() for name in names} == {"(NP (CD 1/2))\n"}


def test_a_missing_split_is_named(tmp_path):
    result = CliRunner().invoke(main, [str(tmp_path), str(tmp_path / "out")])
    assert result.exit_code == 1
    assert "train.mrg" in result.output
