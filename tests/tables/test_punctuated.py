"""Rows that take their sentences from a written text."""

import csv
import io
import logging
import random
import re
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rnng
from rnng.errors import RnngError
from rnng.tables.alignment import align
from rnng.tables.matching import Matcher
from rnng.tables.story import Story
from rnng.tables.table import Table

STORY = """\
THE BARN

Chapter 1

The hungry cat didn’t see Ann’s dog, and a horse
sleeps near the barn-door. “Why?” the dog asked. It saw 21 cats (big ones).

Nobody came to the school room. The end was near.

Chapter 2

The cat sees the dog, and a horse sleeps. It was the end.
"""
SAID = """THE HUNGRY CAT DID N'T SEE ANN S DOG sp AND A A HORSE SLEEPS NEAR BARN DOOR WHY THE DOG
ASKED IT SAW TWENTY ONE CATS UM BIG ONES NOBODY CAME TO THE SCHOOLROOM"""
TOKENS = (
    "The|hungry|cat|did|n’t|see|Ann|’s|dog ,||and||a|horse|sleeps|near|barn -|door .|“ Why ? ”|"
    "the|dog|asked .|It|saw||21|cats||( big|ones ) .|Nobody|came|to|the|school room ."
)
HEARD, PAID = SAID.split(), TOKENS.split("|")  # each row, and the tokens that it pays for


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_text(STORY, encoding="utf-8")


def aligned(words, text=None, columns=None, **options):
    if text is not None:
        Path("story.txt").write_text(text, encoding="utf-8")
    columns = {"word": words.split() if isinstance(words, str) else words, **(columns or {})}
    rows = list(zip(*columns.values(), strict=True))
    table = Table("t", list(columns), rows, range(2, len(rows) + 2))
    options = {"tokeniser": "english", "punctuated": "story.txt"} | options
    return align(table, column="word", max_tokens=500, **options)


def paid(alignment):
    """Each row's tokens."""
    return list(map(" ".join, alignment.gather(one.words for one in alignment.sentences)))


def written(alignment):
    return [slot.added[0] for slot in alignment.slots]


def test_each_row_pays_for_its_tokens():
    assert paid(aligned(HEARD)) == PAID


@pytest.mark.parametrize(
    ("model", "context"), [("rnng", "sentence"), ("lm", "sentence"), ("lm", "text")]
)
def test_rows_get_what_their_tokens_have_in_running_text(trained, saved_backbone, model, context):
    sums = ["surprisal", "distance", "bottom_up"] if model == "rnng" else ["surprisal"]
    last = "entropy" if model == "rnng" else "next_entropy"
    loaded = rnng.load(trained() if model == "rnng" else saved_backbone())
    options = {"measures": [*sums, last], "context": context}
    frame = pd.DataFrame({"word": HEARD})
    rows = loaded.surprisal(frame, column="word", punctuated=Path("story.txt"), **options)
    assert list(rows.word) == HEARD

    tokens = iter(loaded.surprisal(STORY, input="prose", **options))
    for row, own in zip(rows.to_dict("records"), PAID, strict=True):
        found = [next(one for one in tokens if one["token"] == word) for word in own.split()]
        if not found:
            assert all(pd.isna(row[name]) for name in options["measures"])
            continue
        assert row[last] == pytest.approx(found[-1][last], abs=1e-3)
        for name in sums:
            assert row[name] == pytest.approx(sum(one[name] for one in found), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("He didn’t go.", "he didn t go", "He|did|n’t|go ."),
        ("He didn’t go.", "he didnt go", "He|did n’t|go ."),
        ("He didn’t go.", "he did go", "He|did|go ."),
        ("He didn't go.", "he did not go", "He|did|n't|go ."),
        ("I cannot go.", "i can not go", "I|can|not|go ."),
        ("My mother-in-law left.", "my motherinlaw left", "My|mother - in - law|left ."),
        ("A well known man.", "a well-known man", "A|well known|man ."),
        ("The centre is there.", "the center is their", "The|centre|is|there ."),
        ("The big dog left us.", "the big um left us", "The|big||left|us ."),
        ("So I’ll go now.", "so i um go now", "So|I||go|now ."),
        ("Then she left us.", "then the left us", "Then||left|us ."),
        ("I was six then.", "i was 6 then", "I|was|six|then ."),
        ("It is twenty-one now.", "it is 21 now", "It|is|twenty - one|now ."),
        ("It cost 1,500 then.", "it cost fifteen hundred then", "It|cost||1,500|then ."),
        ("So Mr. Li & I left.", "so mister li and i left", "So|Mr.|Li|&|I|left ."),
        ("Un été à Noël.", "UN ETE A NOEL", "Un|été|à|Noël ."),
        ("Il dit : « Viens ! »", "il dit viens", "Il|dit :|« Viens ! »"),
        ("Go -- now--“please”.", "go now please", "Go --|now --|“ please ” ."),
        ("Go, now.", "go , <sil> # now .", "Go ,||||now .|"),
        ("We saw it, sadly. Then we left.", "we saw it then we left", "We|saw|it ,|Then|we|left ."),
        (
            "We saw it. Then we left.",
            ["we saw", "it then", "we left"],
            "We saw|it . Then|we left .",
        ),
    ],
)
def test_what_transcripts_do_to_words(text, words, expected):
    assert paid(aligned(words, text)) == expected.split("|")


def test_every_difference_is_told(caplog):
    with caplog.at_level(logging.INFO, "rnng"):
        alignment = aligned(HEARD)
    assert re.search(
        r"no match for 2 of the rows.*'A' \(line 1[34]\), 'UM' \(line 29\)", caplog.text
    )
    assert "skip 1 of its words, whose measures go to no row: 'the'" in caplog.text
    assert "'TWENTY' as '21', 'ONE' as '21'" in caplog.text
    assert "t, line 26: a token that is spread over several rows" in caplog.text
    assert written(alignment)[24:30] == ["21", "21", "cats", None, "(big", "ones)."]


def test_only_what_was_heard_is_scored_unless_it_is_context():
    assert [one.words[0] for one in aligned(HEARD).sentences] == ["The", "“", "It", "Nobody"]
    (text,) = aligned(HEARD, context="text").texts
    assert [one.words[0] for one in text] == ["THE", "Chapter", "The", "“", "It", "Nobody"]


def test_groups_hear_any_part_in_any_order_and_share_its_sentences():
    parts = ["it was the end", "the end was near", "nobody came", "the end near", "it was the end"]
    runs = [n for n, part in enumerate(parts) for _ in part.split()]
    alignment = aligned(" ".join(parts), columns={"run": runs}, group="run")
    assert " ".join(written(alignment)) == (
        "It was the end. The end was near. Nobody came The end near. It was the end."
    )
    assert len(alignment.sentences) == 3


def test_a_refrain_is_taken_where_the_last_group_stopped():
    text, runs = "Row on! We came home late. Row on? We slept.", "11222233"
    alignment = aligned("row on we came home late row on", text, {"run": runs}, group="run")
    assert written(alignment)[1::6] == ["on!", "on?"]


def test_readers_of_one_position_share_its_match():
    columns = {"n": "332211"}
    alignment = aligned("near near was was end end", columns=columns, position="n")
    assert written(alignment) == ["near.", "near.", "was", "was", "end", "end"]
    assert paid(alignment) == ["near .", "near .", "was", "was", "end", "end"]


@pytest.mark.parametrize(
    "words",
    [
        "a storm was near and the sailors took in the sails before night",
        [*HEARD, *HEARD[:-1]],  # two subjects
        sorted(set(HEARD)),
    ],
)
def test_another_text_is_refused(words):
    with pytest.raises(RnngError, match=r"t, line 2: only \d+% .* story.txt.*`group`.*`position`"):
        aligned(words)


@pytest.mark.parametrize("context", ["sentence", "text"])
def test_with_an_empty_text_no_row_has_a_match(context):
    assert paid(aligned("a cat", "", as_is=True, context=context)) == ["", ""]


def test_a_text_with_no_sentence_ends_is_refused():
    words = " ".join(f"w{n}" for n in range(60))
    with pytest.raises(RnngError, match=r"story.txt, line 1: no sentence ends for 60 words"):
        aligned(words, words)


@pytest.mark.parametrize(
    "options", [{"pause": 1}, {"lowercase": True}, {"sentence": "word"}, {"rows": "tokens"}]
)
def test_options_that_the_text_would_override_are_refused(options):
    with pytest.raises(RnngError, match=f"Leave out `{next(iter(options))}"):
        aligned(HEARD, **options)


CHINESE = "小王子\n\n我看见了一条蟒\n蛇。他说：“画1只羊！”\n"


@pytest.mark.parametrize(
    ("tokeniser", "words", "expected"),
    [
        ("chinese", "我 看见 了 一条 蟒蛇 他 说", "我|看见|了|一条|蟒蛇 。|他|说 ："),
        ("chinese", "我看见了 一条蟒蛇 他说", "我 看见 了|一条 蟒蛇 。|他 说 ："),
        ("chinese", "我 看 见 了 嗯 一 条 蟒 蛇", "我||看见|了|||一条||蟒蛇 。"),
        ("english", "一条 蟒 蛇 他 说 画 一 只 羊", "一条|蟒|蛇 。|他|说 ：|“ 画|1|只|羊 ！ ”"),
    ],
)
def test_chinese_rows_are_words_phrases_or_characters(tokeniser, words, expected):
    pytest.importorskip("rjieba")
    assert paid(aligned(words, CHINESE, tokeniser=tokeniser)) == expected.split("|")


def test_japanese_phrases():
    pytest.importorskip("janome")
    alignment = aligned("猫が 行こうと 言った", "猫が「行こう。」と言った。", tokeniser="japanese")
    assert written(alignment) == ["猫が", "「行こう。」と", "言った。"]
    assert [one.replace(" ", "") for one in paid(alignment)] == written(alignment)


def test_a_pretrained_model_reads_chinese_as_it_does_in_running_text(saved_backbone):
    model, frame = (
        rnng.load(saved_backbone()),
        pd.DataFrame({"word": list("小王子我看见了一条蟒蛇")}),
    )
    rows = model.surprisal(frame, column="word", punctuated="story.txt", as_is=True)
    assert rows.surprisal.isna().all()
    Path("story.txt").write_text(CHINESE, encoding="utf-8")
    rows = model.surprisal(frame, column="word", punctuated="story.txt", measures="position")
    tokens = model.surprisal(CHINESE, input="prose")
    total = sum(one["surprisal"] for one in tokens if one["sentence_id"] <= 2)
    assert rows.surprisal.sum(skipna=False) == pytest.approx(total, abs=1e-3)
    assert list(rows.position) == [1, 2, 3, *range(1, 9)]


@given(st.integers(0, 10_000))
def test_a_damaged_part_of_a_long_text_finds_its_own_words(seed):
    """Words are drawn by Zipf's law, so that the common ones are everywhere."""
    rng = random.Random(seed)
    vocabulary = [chr(0x4E00 + n) for n in range(500)]
    text = rng.choices(vocabulary, [1 / n for n in range(1, 501)], k=3000)
    start = rng.randrange(2000)
    places = []  # of each heard word in the text
    for place in [*range(start, start + 150), *range(start + 600, start + 750)]:
        places += rng.choices([[place], [], [None], [place, place]], [91, 3, 3, 3])[0]
    heard = ["um" if place is None else text[place] for place in places]
    links = Matcher(text).match(heard)
    pairs = [(link.heard[0], link.written[0]) for link in links]
    assert all(heard[a] == text[b] for a, b in pairs)
    assert all(a < c and b < d for (a, b), (c, d) in pairwise(pairs))
    assert sum(abs(places[a] - b) > 5 for a, b in pairs) <= 2  # only where the passages meet
    assert len(pairs) >= len({*places} - {None}) - 3


def test_the_command_reads_a_transcript_and_says_so(run, trained):
    examples = Path(__file__).parents[2] / "docs" / "examples"
    text = (examples / "harbor.txt").read_text("utf-8")
    Path("story.txt").write_text(text, encoding="utf-8")
    command = ["surprisal", examples / "story.TextGrid", "--model", trained()]
    assert "--punctuated" in run(*command, status=1).stderr

    command += ["--punctuated", "story.txt"]
    printed = run(*command, "--methods", "m.md", "--spillover", 1, "--eos").stdout
    rows = list(csv.DictReader(io.StringIO(printed), delimiter="\t"))
    assert " ".join(row["written"] for row in rows).split() == text.partition("\n\n")[2].split()
    assert [row["word"] for row in rows if not row["surprisal"]] == ["sp", "sp", "{BR}", "sp", "sp"]
    assert rows[7]["surprisal_lag1"] == rows[5]["surprisal"]
    methods = " ".join(Path("m.md").read_text("utf-8").split())
    assert "read the written text, `story.txt`" in methods and "--punctuated story.txt" in methods

    assert "story.txt" in run(*command, "--output", "story.txt", status=1).stderr
    assert Path("story.txt").read_text("utf-8") == text


def test_rows_with_no_sentence_ends_are_told_the_remedy():
    with pytest.raises(RnngError, match=r"no sentence ends.*`punctuated`"):
        aligned([f"w{n}" for n in range(60)], punctuated=None)


@pytest.mark.parametrize("context", ["sentence", "text"])
def test_the_trees_are_those_of_the_written_text(run, trained, saved_backbone, context):
    pd.DataFrame({"word": HEARD}).to_csv("heard.csv", index=False)
    table = ["heard.csv", "--column", "word", "--punctuated", "story.txt"]
    parsed = run("parse", *table, "--model", trained()).stdout
    assert len(parsed.splitlines()) == 4 and "Nobody" in parsed
    table += ["--measures", "bottom_up"]
    run("surprisal", *table, "--model", trained(), "--save-trees", "t.mrg", "--output", "a.csv")
    table += ["--model", saved_backbone(), "--context", context]
    run("surprisal", *table, "--trees", "t.mrg", "--output", "b.csv")
    assert pd.read_csv("a.csv").bottom_up.equals(pd.read_csv("b.csv").bottom_up)


@pytest.mark.parametrize("tokeniser", ["english", "punctuation"])
def test_a_second_model_gives_what_it_does_alone(trained, saved_backbone, tokeniser):
    frame = pd.DataFrame({"word": HEARD})
    options = {"column": "word", "punctuated": "story.txt", "context": "text"}
    alone = rnng.load(saved_backbone()).surprisal(frame, **options)
    both = rnng.load([trained(tokeniser=tokeniser), saved_backbone()]).surprisal(frame, **options)
    assert both.written.equals(alone.written)
    assert both.iloc[:, 3].sum() == pytest.approx(alone.surprisal.sum(), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "said", "written"),
    [
        (
            "私は子供とパンを食べた。",
            "私 は 子供 と えーと パン を 食べた",
            "私 は 子供 と  パン を 食べた。",
        ),
        (
            "他在2020年买了三本书。",
            "他 在 二零二零 年 买 了 三 本 书",
            "他 在 2020 年 买 了 三 本 书。",
        ),
        ("他看著這個學生。", "他 看 着 这个 学生", "他 看 著 這個 學生。"),
    ],
    ids=["filler", "number", "script"],
)
def test_rows_with_no_spaces_find_their_text(text, said, written):
    pytest.importorskip("opencc")
    Path("story.txt").write_text(text, encoding="utf-8")
    assert Story("story.txt").hear(said.split()).written == written.split(" ")
