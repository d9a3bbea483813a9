import io

import pytest

from rnng import read_trees
from rnng.errors import RnngError
from rnng.trees.sinica import parse_sinica

LINE = "#1:1.[7] S(agent:N‧的(head:Nh:她|Head:DE:的)|Head:Head:V_2:有)#。(PERIODCATEGORY)"
TREE = "(S (N‧的 (Nh 她) (DE 的)) (V_2 有))"


def test_recognised_on_standard_input(monkeypatch):
    text = f"\ufeff\r\n# a (small) sample\r\n{LINE}\r\n\r\n#2:.[8] NP(Head:Na:貓)#\r\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert [str(tree) for tree in read_trees("-")] == [TREE, "(NP (Na 貓))"]


def test_each_file_has_its_own_notation_and_the_user_is_told_once(tmp_path, caplog):
    for name, text in {"a": LINE, "b": f"#1 is a comment\n{TREE}", "c": LINE}.items():
        (tmp_path / name).write_text(text, "utf-8")
    with caplog.at_level("INFO", "rnng"):
        assert [str(tree) for tree in read_trees(tmp_path)] == [TREE] * 3
    assert caplog.text.count("closing punctuation") == 1


def test_features_survive_normalising(tmp_path):
    (path := tmp_path / "a").write_text("#1:1.[1] VP[-ASP](Head:VE2[+NEG]:說)#", "utf-8")
    assert str(read_trees(path)[0]) == "(VP[−ASP] (VE2[+NEG] 說))"


def test_the_corpus_survives_a_ptb_round_trip(data, tmp_path):
    trees = read_trees(data / "sinica" / "test.txt")
    (path := tmp_path / "a.mrg").write_text("\n".join(map(str, trees)), "utf-8")
    assert read_trees(path) == trees
    assert len({getattr(n, "label", None) for tree in trees for n in tree.walk()} - {None}) == 46


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("S(Head:Na:a)#", "no identifier"),
        ("#2:2.[2]", "not a word"),
        ("#2:2.[2] S()#", "not a word"),
        ("#2:2.[2] S(Na:a)#", "not a word"),
        ("#2:2.[2] S(Head:Na:a|)#", "not a word"),
        ("#2:2.[2] S(x:(Head:Na:a))#", "not a label"),
        ("#2:2.[2] S(Head:Na:a", "not closed"),
        ("#2:2.[2] S(x:NP(Head:Na:a)#。(PERIODCATEGORY)", "not closed"),
        ("#2:2.[2] S(Head:Na:a))#", "follows the tree"),
        pytest.param("#2:2.[2] " + "S(" * 201, "more than 200 levels", id="deep"),
    ],
)
def test_malformed_lines(line, message):
    with pytest.raises(RnngError, match=f"a.txt, line 2: .*{message}"):
        list(parse_sinica([(1, LINE), (2, line)], "a.txt"))
