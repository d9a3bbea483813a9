"""A segmenter that learns a treebank's words, and Chinese in either script."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnng.text.dictionaries import is_simplified, simplified
from rnng.text.languages import tokenise
from rnng.text.segmenter import Segmenter
from rnng.text.tokens import with_plain_spaces
from rnng.text.typography import visible

for library in "rjieba", "opencc", "janome":
    pytest.importorskip(library)

# The dictionaries keep 北京大学 and 这个 whole, and cut について and 東京大学病院.
SLOTS = {
    "chinese": [
        ["我们", "他", "这 个 学生", "老师"],
        ["喜欢", "去 了", "看见 了"],
        ["北京 大学", "这 个 学校", "猫"],
    ],
    "japanese": [
        ["私 は", "先生 が", "猫 も"],
        ["東京大学病院 について", "魚 を", "本 について"],
        ["話し た", "見 ます"],
    ],
}


def sentences(language, count=80, seed=0):
    rng = random.Random(seed)
    return [[*" ".join(map(rng.choice, SLOTS[language])).split(), "。"] for _ in range(count)]


def words(line, tokeniser):
    return [token.text for token in tokenise(line, tokeniser)]


@pytest.fixture(scope="module", params=SLOTS)
def segmenter(request):
    return Segmenter.learn(sentences(request.param), request.param)


def test_it_follows_the_treebank_where_the_dictionary_does_not(segmenter):
    gold = sentences(segmenter.language, seed=1)
    assert [words("".join(one), segmenter) for one in gold] == gold
    assert [words("".join(one), segmenter.language) for one in gold] != gold


def test_the_same_trees_give_the_same_segmenter(segmenter):
    assert Segmenter.learn(sentences(segmenter.language), segmenter.language) == segmenter


@given(
    line=st.text(st.sampled_from("猫學の著ｶﾞ㍿5a。 \u3000\u0301👍") | st.characters(codec="utf-8"))
)
def test_tokens_cover_all_but_the_spaces(segmenter, line):
    tokens = tokenise(line, segmenter)
    assert all(line[start:end] == text for text, start, end in tokens)
    letters = "".join(with_plain_spaces(line).split())
    assert visible("".join(token.text for token in tokens)) == visible(letters)


def test_traditional_characters_are_cut_as_simplified_ones_and_kept():
    segmenter = Segmenter.learn(sentences("chinese"), "chinese")
    assert words("這個學生喜歡北京大學。", segmenter) == [
        "這",
        "個",
        "學生",
        "喜歡",
        "北京",
        "大學",
        "。",
    ]


def test_weights_of_another_size_are_refused():
    with pytest.raises(ValueError, match="wrong number of weights"):
        Segmenter("chinese", "AAAA")


@pytest.mark.parametrize(
    "pair",
    ["學習 学习", "裡面 里面", "著 着", "接著 接着", "顯著 显著", "著名 著名", "乾淨 干净", "「 “"],
)
def test_both_scripts_have_one_simplified_form(pair):
    traditional, expected = pair.split()
    assert simplified(traditional) == simplified(expected) == expected


def test_a_stray_traditional_word_does_not_decide_a_treebanks_script():
    assert is_simplified({"学生": 50, "的": 49, "學習": 1})
    assert not is_simplified({"學生": 30, "的": 70})
