"""`rnng train --raw` on a language that is written with no spaces."""

import random

import pytest

import rnng
from rnng.storage import folder

pytest.importorskip("rjieba")
pytest.importorskip("opencc")

QUICK = {"size": "tiny", "epochs": 2, "batch_size": 8, "learning_rate": 0.03, "pieces": 600}
NOUN_PHRASES = "(NR 北京) (NN 大学)", "(DT 这) (M 个) (NN 学生)", "(PN 我们)"


def trees(count, seed):
    rng = random.Random(seed)
    parts = ((*rng.sample(NOUN_PHRASES, 2), rng.choice(["喜欢", "看见"])) for _ in range(count))
    shape = "(IP (NP {0}) (VP (VV {2}) (NP {1})) (PU 。))".format
    return [rnng.Tree.from_string(shape(*some)) for some in parts]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    place = tmp_path_factory.mktemp("chinese")
    (place / "raw.txt").write_text("".join(w for t in trees(90, 1) for w in t.words()), "utf-8")
    rnng.train(trees(60, 0), raw=place / "raw.txt", out=place / "model", **QUICK)
    return place / "model"


def test_the_raw_text_and_the_users_text_are_cut_as_the_treebank_is(taught):
    model = rnng.load(taught)
    assert model.parse("这个学生喜欢北京大学。").words() == [
        "这",
        "个",
        "学生",
        "喜欢",
        "北京",
        "大学",
        "。",
    ]
    assert model.info()["model_labelled_words"] == sum(len(one.words()) for one in trees(90, 1))


@pytest.mark.parametrize("search", ["beam", "greedy", "importance"])
def test_traditional_characters_get_the_same_tree(taught, search):
    texts = ["这个学生喜欢北京大学。", "這個學生喜歡北京大學。"]
    simple, traditional = (rnng.load(taught).nbest(text, 1, search=search)[0] for text in texts)
    assert "".join(traditional.tree.words()) == texts[1]
    assert traditional.tree.with_leaves(simple.tree.leaves()) == simple.tree
    assert (traditional.tree.tags(), traditional.log_prob) == (simple.tree.tags(), simple.log_prob)


def test_a_model_that_goes_on_from_it_keeps_its_segmenter(taught, tmp_path):
    given = {"init": taught, "epochs": 1, "overwrite": True, "out": tmp_path / "next"}
    for raw in {}, {"raw": taught.parent / "raw.txt", "teacher": taught}:
        rnng.train(trees(20, 2), **given, **raw)
        before, after = (folder.load(one).lexicon for one in (taught, tmp_path / "next"))
        assert after.segmenter == before.segmenter and "traditional" in after.folds


def test_another_tokeniser_takes_the_segmenters_place(taught, tmp_path):
    tuned = rnng.train(trees(20, 2), init=taught, tokeniser="spaces", epochs=1, out=tmp_path / "m")
    assert [token.text for token in tuned.tokenise("北京大学 喜欢")] == ["北京大学", "喜欢"]


def test_japanese_text_is_refused_with_its_model_named(taught):
    with pytest.raises(rnng.RnngError, match=r'seems to be Japanese.*`model="japanese"`'):
        rnng.load(taught).parse("東京大学の学生は北京大学の学生と国際会議で再会した。")


def test_a_blank_spacy_pipeline_gets_its_segmenter_and_a_trained_one_does_not(taught, tmp_path):
    spacy, text = pytest.importorskip("spacy"), "这个学生喜欢北京大学。\n我们看见 这个学生。"
    blank, trained = spacy.blank("zh"), spacy.blank("zh")
    trained.add_pipe("tagger")
    for nlp in blank, trained:
        nlp.add_pipe("rnng", config={"model": str(taught)})
    assert len(trained.make_doc("北京大学")) == 4
    blank.to_disk(tmp_path)
    rows = rnng.load(taught).surprisal(text, input="prose")
    for doc in blank(text), spacy.load(tmp_path)(text):
        scored = [token._.surprisal for token in doc if not token.is_space]
        assert doc.text == text
        assert scored == pytest.approx([row["surprisal"] for row in rows], abs=0.001)


def test_a_treebanks_wide_characters_teach_the_narrow_ones(tmp_path):
    wide = [rnng.Tree.from_string("(IP (NR 北京) (CD ３) (NN 学生) (PU ，))")] * 8
    model = rnng.train(wide, size="tiny", epochs=1, out=tmp_path / "m")
    rows = model.surprisal([["北京", "3", "学生", ","]], measures="unknown")
    assert not any(row["unknown"] for row in rows)
