import subprocess
import sys
import time
from collections import Counter
from itertools import islice, pairwise
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnng.choices import TokeniserName
from rnng.errors import RnngError
from rnng.text.dictionaries import dictionary
from rnng.text.languages import choose_tokeniser, tokenise
from rnng.text.tokens import with_plain_spaces
from rnng.trees.treebank import Treebank

LIBRARIES = {"chinese": ["rjieba", "opencc"], "japanese": ["janome.tokenizer"]}
PIECES = [*" .,-'’/@$:)5aU猫學の\u0301\u200b\u200d\u00a0\x1c👍🇮", "n't", "www.", "can", "not"]
LINES = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=60).map("".join)


def require(tokeniser):
    for library in LIBRARIES.get(tokeniser, []):
        pytest.importorskip(library)


@pytest.mark.parametrize("tokeniser", get_args(TokeniserName))
@given(line=LINES)
def test_tokens_cover_all_but_the_spaces_once_and_in_order(tokeniser, line):
    require(tokeniser)
    tokens = tokenise(line, tokeniser)
    assert all(line[start:end] == text and text.split() == [text] for text, start, end in tokens)
    assert all(left.end <= right.start for left, right in pairwise(tokens))
    words = (line if tokeniser == "spaces" else with_plain_spaces(line)).split()
    assert "".join(token.text for token in tokens) == "".join(words)


@pytest.mark.parametrize(
    ("tokeniser", "line", "tokens"),
    [
        ("spaces", " don't\u00a0stop. ", "don't stop."),
        ("english", "a well-fed cat", "a well - fed cat"),
        ("english-whole-hyphens", "a well-fed cat.", "a well-fed cat ."),
        ("punctuation", "„Já,“ sagði Anna-Lísa 3,5...", "„ Já , “ sagði Anna-Lísa 3,5 ..."),
        ("punctuation", "यह किताब है।", "यह किताब है ।"),
        ("chinese", "我们喜欢学习。", "我们 喜欢 学习 。"),
        ("chinese", "我們喜歡學習。", "我們 喜歡 學習 。"),
        ("chinese", "１９５６年的ＧＤＰ", "１９５６ 年 的 ＧＤＰ"),
        ("chinese", "学 习👍🏽", "学 习 👍🏽"),
        ("japanese", "猫が魚を食べた。", "猫 が 魚 を 食べ た 。"),
        ("japanese", "学\u3000校", "学 校"),
    ],
)
def test_cases(tokeniser, line, tokens):
    require(tokeniser)
    assert [token.text for token in tokenise(line, tokeniser)] == tokens.split()


@pytest.mark.parametrize("tokeniser", ["english", "english-whole-hyphens", "punctuation"])
@pytest.mark.parametrize("unit", ["a", "a-", "A.", "1,", "a@", "'", "www.,", "^_", "🇮"])
def test_a_long_line_with_no_space_is_quick(tokeniser, unit):
    start = time.process_time()
    tokenise(unit * 20_000, tokeniser)
    assert time.process_time() - start < 3


@pytest.mark.parametrize("extra", LIBRARIES)
def test_a_missing_extra_is_named(extra, monkeypatch):
    dictionary.cache_clear()
    monkeypatch.setitem(sys.modules, LIBRARIES[extra][0], None)
    with pytest.raises(RnngError, match=f"`{extra}` extra"):
        tokenise("猫", extra)


@pytest.mark.parametrize("extra", LIBRARIES)
def test_segmenters_load_silently(extra):
    require(extra)
    code = f"from rnng.text.languages import tokenise; tokenise('\\u732b', {extra!r})"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert result.stdout + result.stderr == b""


def test_an_unknown_tokeniser_is_refused():
    with pytest.raises(RnngError, match="Choose english, "):
        tokenise("tea", "klingon")


@pytest.mark.parametrize(
    ("words", "tokeniser"),
    [
        ("The cat sleeps .", "english"),
        ("the well - fed co-author", "english"),
        ("the well-fed cat", "english-whole-hyphens"),
        ("我们 喜欢 学习 。", "chinese"),
        ("猫 が 魚 を 食べ た 。", "japanese"),
        ("Kötturinn sefur .", "punctuation"),
        ("", "punctuation"),
    ],
)
def test_choice(words, tokeniser):
    assert choose_tokeniser(Counter(words.split())) == tokeniser


@pytest.mark.parametrize(
    ("file", "tokeniser"),
    [
        ("masc/dev.mrg", "english"),
        ("gum/dev.mrg", "english"),
        ("craft/dev.mrg", "english"),
        ("naturalstories/all-parses.txt.penn", "english-whole-hyphens"),
        ("mctb_zh/dev.mrg", "chinese"),
        ("keyaki/dev.psd", "japanese"),
        ("icepahc/dev.psd", "punctuation"),
    ],
)
def test_choice_for_real_treebanks(data, file, tokeniser):
    entries = islice(Treebank(data / file), 500)
    assert choose_tokeniser(Counter(w for tree, _ in entries for w in tree.words())) == tokeniser
