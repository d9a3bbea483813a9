import unicodedata
from itertools import islice, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnng.text.prose import from_prose


def split(text, tokeniser="english", max_tokens=500):
    return list(from_prose(enumerate(text.split("\n"), 1), "story.txt", tokeniser, max_tokens))


def spans(text, tokeniser="english"):
    return [text[s.tokens[0].start : s.tokens[-1].end] for s in split(text, tokeniser)]


MARKED = [
    "It rained. |We left! |Why? |Nobody knows.",
    "A line that\nis wrapped. |Another\none.",
    "A title\n \n|The text",
    "Dr. Smith met J. R. Tolkien and É. Zola at No.\n5 in St. Ives. |They talked.",
    "We went to the U.S. |Then we left the U.S. Army, e.g. The Hague's.",
    'He said, "Go." |She went. |(It was late.) |"Good," he said.',
    '"Why?" he asked. |"Why?" Ann asked. |"Why?" |Ann left.',
    "'I won't.' |'You will.'",
    "Well... maybe. |Or . . . not . . . |We shall see… |Yes.",
    'He said , " Go . " |She went . |" Good . "',
    "1. Mix it. |2. Bake it for 2.5 hours at\n20. |Eat.",
    "It is known. [12] |So is this.",
    "the cat sat. |the dog ran? |yes",
]


@pytest.mark.parametrize("marked", MARKED)
def test_sentences(marked):
    assert spans(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    "marked",
    [
        "他来了。|你呢？|他说：“好！”|“走吧。”|我们走了?|对。",
        "「行こう。」と彼は言った。|「はい。」|「いいえ。」|iPhoneだ！？|そう。",
        "雨が降った．|iPhoneは３．５円だ．|「行こう。」|とても寒い。",
        "他走了.|她读了《你好吗？》这本书和 例.txt。|好...走吧。",
    ],
)
def test_stops_with_no_space_after_them(marked):
    assert spans(marked.replace("|", ""), "punctuation") == marked.split("|")


def test_a_chinese_word_may_be_wrapped():
    [sentence] = split("我们喜\n欢。", "punctuation")
    assert sentence.tokens == [("我们喜欢", 0, 5), ("。", 5, 6)]


@pytest.mark.parametrize("marked", MARKED)
def test_typography_changes_nothing(marked):
    text = marked.replace("|", "")
    curly = text.replace(' "', " “").replace('"', "”").replace(" '", " ‘").replace("'", "’")
    straighten = str.maketrans("“”‘’", "\"\"''")
    assert [s.words for s in split(text)] == [
        [unicodedata.normalize("NFC", word).translate(straighten) for word in sentence.words]
        for sentence in split(unicodedata.normalize("NFD", curly))
    ]


@given(st.text("aA1é\u0301 \n.?\"'“”)…。\t"))
def test_every_character_is_in_one_token_at_its_offset(text):
    tokens = [token for sentence in split(text) for token in sentence.tokens]
    assert all(text[start:end].replace("\n", "") == word for word, start, end in tokens)
    assert "".join(token.text for token in tokens) == "".join(text.split())


def test_places_name_the_first_line():
    places = [sentence.place for sentence in split("\nOne\ntwo. Three.")]
    assert places == ["story.txt, line 2", "story.txt, line 3"]


def test_a_long_sentence_is_refused_alone():
    refused = [bool(s.refusal) for s in split("One two three four. Five.", max_tokens=3)]
    assert refused == [True, False]


def test_an_endless_paragraph_streams():
    sentences = from_prose(enumerate(repeat("It goes on."), 1), "-", "english", 500)
    assert len(list(islice(sentences, 3))) == 3


@pytest.mark.parametrize("stop", ["?", "?!", "!?", "!!"])
def test_any_run_of_marks_ends_a_sentence_before_a_small_letter(stop):
    assert len(split(f"really{stop} yes it is")) == 2
    wide = stop.translate(str.maketrans("?!", "？！"))
    assert len(split(f"真好{wide}iPhone很贵。", "punctuation")) == 2


def test_a_run_of_stops_ends_one_sentence():
    assert [len(s.tokens) for s in split("Wait" + " ." * 300 + " Go.")] == [301, 2]


def test_an_endless_sentence_is_refused_without_being_tokenised():
    endless, short = split("Word " * 200 + "end. Go.", max_tokens=4)
    assert not endless.tokens and endless.refusal.startswith("1,004 characters is past the limit")
    assert short.words == ["Go", "."]
