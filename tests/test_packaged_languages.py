"""The packaged models of Chinese and Japanese."""

import pytest

import rnng
from rnng import RnngError

for library in "rjieba", "opencc", "janome":
    pytest.importorskip(library)

# Any change to the segmenter's features would cut these otherwise, as it would for a user's model.
PHRASES = {
    "chinese": ["喜欢 猫 的", "那个 学生", "昨天", "没 来", "北京 大学 。"],
    "japanese": ["先生 が", "ほめ た", "学生 は", "環境保護 について", "話し て いる 。"],
}


@pytest.fixture(scope="module", params=PHRASES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name):
    return rnng.load(name)


@pytest.fixture
def words(name):
    return " ".join(PHRASES[name]).split()


@pytest.mark.parametrize("search", ["beam", "greedy", "importance"])
def test_raw_text_is_cut_as_the_treebank_is_and_parsed(model, words, search):
    tree = model.parse("".join(words), search=search)
    assert (tree.label, tree.words(), tree.tags()[-1]) == ("IP", words, "PU")


def test_scrambled_words_cost_more(model, words):
    rows = model.surprisal([words, words[::-1]])
    plain, scrambled = (sum(r["surprisal"] for r in rows if r["sentence_id"] == n) for n in (1, 2))
    assert scrambled > plain + 20


def test_rows_of_any_size_share_out_the_same_surprisal(model, name, words):
    frame, text = pytest.importorskip("pandas").DataFrame, "".join(words)
    total = sum(row["surprisal"] for row in model.surprisal(text))
    phrases = [phrase.replace(" ", "") for phrase in PHRASES[name]]
    for rows in list(text), words, phrases, [text]:
        scored = model.surprisal(frame({"word": rows}), column="word")["surprisal"]
        assert scored.sum() == pytest.approx(total, abs=0.001)
        assert scored.count() == (len(phrases) if rows is phrases else len(words))


def test_a_particle_is_more_frequent_than_a_noun(model, words):
    for library in "wordfreq", "jieba", "MeCab":
        pytest.importorskip(library)
    zipf = {
        row["token"]: row["frequency"] for row in model.surprisal([words], measures="frequency")
    }
    assert zipf.get("的", zipf.get("が")) > 7 > 6 > zipf["学生"] > 4


def test_the_default_model_names_the_right_one(name, words):
    with pytest.raises(RnngError, match=f'`model="{name}"`'):
        rnng.load().parse("".join(words))


def test_traditional_characters_have_the_surprisals_of_simplified_ones():
    texts = "他看着窗户说：“我们学习。”", "他看著窗戶說：「我們學習。」"
    simple, traditional = (rnng.load("chinese").surprisal(text) for text in texts)
    assert "".join(row["token"] for row in traditional) == texts[1]
    assert [row["surprisal"] for row in traditional] == [row["surprisal"] for row in simple]


@pytest.mark.parametrize(
    ("language", "usual", "typed"),
    [
        ("chinese", "你好，他买了3本书（A）？", "你好,他买了３本书(Ａ)?"),
        ("japanese", "iPhoneとパンを3つ買った。", "ｉＰｈｏｎｅとﾊﾟﾝを３つ買った｡"),
    ],
)
def test_the_width_of_a_character_changes_no_surprisal(language, usual, typed):
    expected, found = (rnng.load(language).surprisal(text) for text in (usual, typed))
    assert "".join(row["token"] for row in found) == typed
    assert [row["surprisal"] for row in found] == [row["surprisal"] for row in expected]


def test_a_latin_word_is_no_other_script():
    assert rnng.load("japanese").parse("iPhoneを買った。").words()[0] == "iPhone"
    with pytest.raises(RnngError, match="in Latin script"):
        rnng.load("japanese").parse("The cat bought a phone.")


def test_spacy_has_the_commands_sentences_and_surprisals(name, model, words):
    nlp = pytest.importorskip("spacy").blank("xx")
    nlp.add_pipe("rnng", config={"model": name})
    text = " \n“{0}”“{0}”\n\n{0} \u200b".format("".join(words))
    doc = nlp(text)
    assert [one.text.strip()[0] for one in doc.sents] == ["“", "“", words[0][0]]
    expected = [row["surprisal"] for row in model.surprisal(text, input="prose")]
    found = [token._.surprisal for token in doc if token.text.strip(" \n\u200b")]
    assert found == pytest.approx(expected, abs=0.001)
    assert [len(nlp(blank)) for blank in ("", "\n")] == [0, 1]
