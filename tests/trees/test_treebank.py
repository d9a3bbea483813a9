import gzip
import lzma

import pytest

from rnng import read_trees
from rnng.errors import RnngError
from rnng.training.corpus import read_corpus
from rnng.training.settings import configure
from rnng.trees.treebank import Treebank

COUNTS = {
    "masc": [(28_015, 463_662), (2_102, 31_724), (2_066, 31_681)],
    "craft": [(18_951, 493_380), (2_780, 67_652), (9_099, 232_619)],
    "gum": [(10_224, 177_410), (1_575, 28_119), (1_464, 28_397)],
    "mctb_zh": [(4_180, 120_909), (285, 8_238), (285, 8_421)],
    "keyaki": [(15_364, 292_546), (909, 20_188), (1_009, 19_951)],
    "icepahc": [(8_987, 130_032), (2_045, 22_348), (1_845, 22_844)],
    "sinica": [(8_300, 74_924), (600, 5_388), (600, 6_318)],
}
SUFFIXES = {"keyaki": "psd", "icepahc": "psd", "sinica": "txt"}
SPLITS = ["train", "dev", "test"]


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("corpus", COUNTS)
def test_corpus_counts(data, corpus, split, caplog):
    path = data / corpus / f"{split}.{SUFFIXES.get(corpus, 'mrg')}"
    treebank = Treebank(path)
    trees = sum(1 for _ in treebank)
    assert (trees, treebank.words) == COUNTS[corpus][SPLITS.index(split)]
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_a_folder_of_plain_and_compressed_files(tmp_path):
    (tmp_path / "a.mrg").write_bytes("\ufeff( (CODE x))\r\n( (S\r\n(A é)))\r\n".encode())
    (tmp_path / "b.mrg.gz").write_bytes(gzip.compress(b"(S (B b) (C c))"))
    (tmp_path / "c.mrg.xz").write_bytes(lzma.compress(b"(S (D d))"))
    treebank = Treebank(tmp_path)
    for _ in range(2):
        assert [(str(tree), place) for tree, place in treebank] == [
            ("(S (A é))", f"{tmp_path / 'a.mrg'}, line 2"),
            ("(S (B b) (C c))", f"{tmp_path / 'b.mrg.gz'}, line 1"),
            ("(S (D d))", f"{tmp_path / 'c.mrg.xz'}, line 1"),
        ]
        assert (treebank.trees, treebank.words, treebank.skipped) == (3, 4, 1)


def test_wrong_encoding(tmp_path):
    (path := tmp_path / "a.mrg").write_text("(S (A a))\n(S (A é))", "cp1252")
    with pytest.raises(RnngError, match=r"line 2: .*`encoding`"):
        read_trees(path)
    assert read_trees(path, encoding="cp1252")[1].words() == ["é"]


@pytest.mark.parametrize("text", [None, "", "# a comment\n", "( (CODE x))"])
def test_empty_treebank(tmp_path, text):
    if text is not None:
        (tmp_path / "a.mrg").write_text(text)
    with pytest.raises(RnngError, match="no tree with a word"):
        read_trees(tmp_path)


@pytest.mark.parametrize("outer", ["{}", "( {})", "(TOP {})"])
def test_nesting_limit(tmp_path, outer):
    (path := tmp_path / "a.mrg").write_text(outer.format("(S " * 200 + "(A a)" + ")" * 200))
    assert read_trees(path)[0].depth() == 200
    path.write_text(outer.format("(S " * 201 + "(A a)" + ")" * 201))
    with pytest.raises(RnngError, match="line 1: this tree is nested more than 200"):
        read_trees(path)


def test_further_training_keeps_an_outer_bracket_that_was_learnt(tmp_path):
    (path := tmp_path / "a.mrg").write_text("(VROOT (S (A a)) ($. .))")
    for known, labels in {(): {"ROOT", "S"}, ("VROOT", "S"): {"VROOT", "S"}}.items():
        assert set(read_corpus(path, None, configure({}), "utf-8", known).labels) == labels
