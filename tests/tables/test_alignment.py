from itertools import accumulate, pairwise

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnng.errors import RnngError
from rnng.measures.table_rows import combined
from rnng.tables.alignment import align
from rnng.tables.frames import fill_frame, from_frame
from rnng.tables.reading import read_table
from rnng.tables.table import Table

ENGLISH = {"column": "word", "tokeniser": "english", "max_tokens": 500}
SUM = {"size": "sum"}


def aligned(words, columns=None, **options):
    """Cells are written with `|` between them, and other columns with a character a row."""
    columns = {"word": words.split("|"), **(columns or {})}
    rows = list(zip(*columns.values(), strict=True))
    return align(Table("t", list(columns), rows, range(2, len(rows) + 2)), **ENGLISH | options)


def score(alignment):
    for sentence in alignment.sentences:
        yield [
            {"size": float(len(word)), "place": n, "comma": word == ","}
            for n, word in enumerate(sentence.words, 1)
        ]


def sentences(alignment):
    return [" ".join(sentence.words) for sentence in alignment.sentences]


def fill(alignment, values, combine):
    cells = (list(combined(tokens, combine).values()) for tokens in alignment.gather(values))
    return alignment.with_columns(combine, cells)


def filled(alignment, combine=SUM):
    return list(fill(alignment, score(alignment), combine)[1])


def test_the_tokens_of_a_row_are_combined():
    alignment = aligned("England,||didn't|win. It|lost.")
    assert sentences(alignment) == ["England , did n't win .", "It lost ."]
    assert filled(alignment, {"size": "sum", "place": "last", "comma": "any"}) == [
        ["England,", 8, 2, True],
        ["", None, None, None],
        ["didn't", 6, 4, False],
        ["win. It", 6, 1, False],
        ["lost.", 5, 3, False],
    ]


CELLS = st.sampled_from(["", " ", "It", "didn't", "go.", '"', "Mr.", "a b", "no. So", "é,"])


@given(st.lists(st.tuples(CELLS, st.sampled_from("ab")), min_size=1))
def test_word_rows_add_up_to_the_token_rows(rows):
    words, items = zip(*rows, strict=True)
    words = [f"{n}{word}" if n % 2 else word for n, word in enumerate(words)]  # no echoes
    alignment = aligned("|".join(words), {"item": items}, group="item", rows="words")
    assert filled(alignment) == [
        [word, item, len(word.replace(" ", "")) or None]
        for word, item in zip(words, items, strict=True)
    ]


@pytest.mark.parametrize(
    ("words", "items", "expected"),
    [
        ("a|b|c|d", "1122", ["a b", "c d"]),
        ("a|b|c|d", "1１22", ["a b", "c d"]),
        ("a|c|b|d", "1212", ["a b", "c d"]),
        ("a|b|c|d|a|b|c|d", "11221122", ["a b", "c d"]),
        ("a|b|c|a|b|c", "111111", ["a b c"]),
    ],
)
def test_groups(words, items, expected):
    alignment = aligned(words, {"item": items}, group="item")
    assert sentences(alignment) == expected
    assert [row[-1] for row in filled(alignment)] == [1] * len(items)


def test_subjects_side_by_side_must_be_named():
    table = "a|a|b|b", {"item": "1111", "subject": "xyxy"}
    with pytest.raises(RnngError, match="`group`"):
        aligned(*table, group="item")
    assert sentences(aligned(*table, group=["item", "subject"])) == ["a b"]


def test_a_column_may_give_the_sentences():
    assert sentences(aligned("Go.|Now|go", {"s": "112"}, sentence="s")) == ["Go . Now", "go"]
    with pytest.raises(RnngError, match="line 3: has a word but no 's'"):
        aligned("a|b", {"s": "1 "}, sentence="s")


def test_a_sentence_a_row_gives_a_row_a_word():
    alignment = aligned("I didn't.||Go!", {"id": "abc"})
    header, rows = fill(alignment, score(alignment), SUM)
    assert header == ["word", "id", "word_number", "word_2", "size"]
    assert [row[1:] for row in rows] == [
        ["a", 1, "I", 1],
        ["a", 2, "didn't.", 7],
        ["b", None, None, None],
        ["c", 1, "Go!", 3],
    ]


def test_regions_are_told_from_sentences():
    assert len(filled(aligned("The old man|saw the|big boat."))) == 3
    for words in "the cat sat|the dog ran", "The cat sat|The dog ran|Who ran?":
        with pytest.raises(RnngError, match='`rows="sentences"`'):
            aligned(words)
    assert len(filled(aligned("the cat sat|the dog ran", rows="sentences"))) == 6


def test_rows_of_chinese_are_segmented_unless_they_are_tokens():
    alignment = aligned("我|们|喜欢猫|。|好", tokeniser="chinese")
    assert sentences(alignment) == ["我们 喜欢 猫 。", "好"]
    assert [row[-1] for row in filled(alignment)] == [None, 2, 3, 1, 1]
    alignment = aligned("我|们|喜欢猫|。|好", tokeniser="chinese", rows="tokens")
    assert sentences(alignment) == ["我 们 喜欢猫 。", "好"]


@given(st.sets(st.integers(1, 12)))
def test_however_chinese_is_cut_into_rows_a_word_goes_to_the_row_that_ends_it(cuts):
    text, words = (
        "我们喜欢北京的春天。他不来",
        ["我们", "喜欢", "北京", "的", "春天", "。", "他", "不来"],
    )
    spans = list(pairwise(sorted({0, *cuts, len(text)})))
    alignment = aligned("|".join(text[a:b] for a, b in spans), tokeniser="chinese", rows="words")
    assert [word for one in alignment.sentences for word in one.words] == words
    ends = list(zip(accumulate(map(len, words)), map(len, words), strict=True))
    sums = [sum(size for end, size in ends if a < end <= b) or None for a, b in spans]
    assert [row[-1] for row in filled(alignment)] == sums


def test_no_word_of_chinese_runs_over_a_typed_space_or_out_of_a_context():
    assert sentences(aligned("我 们|来", tokeniser="chinese", rows="words")) == ["我 们 来"]
    cloze = aligned("们", {"context": "我"}, tokeniser="chinese", context_column="context")
    assert sentences(cloze) == ["我 们"]


def test_japanese_phrases_are_segmented_in_their_sentence():
    alignment = aligned("犬が|庭で|走りまし|た。", tokeniser="japanese")
    assert sentences(alignment) == ["犬 が 庭 で 走り まし た 。"]
    assert [row[-1] for row in filled(alignment)] == [2, 2, 4, 2]


def typed(alignment):
    return [
        "".join(map(str.__add__, sentence.gaps, sentence.words)) for sentence in alignment.sentences
    ]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Bees|hum|,|do|n't|they|?", [" Bees hum, don't they?"]),
        ("Ann|'s|well-|fed|pre-|and|post-war|bees", [" Ann's well-fed pre- and post-war bees"]),
        ('"|Go|,|"|he|said|(|twice|)|.', [' "Go," he said (twice).']),
        ("We|can|not|-|not|now.", [" We can not - not now."]),
        ("Bees|&amp;|wasps|&#44;|too", [" Bees & wasps, too"]),
        ("A|well|-|fed|bee|.", [" A well-fed bee."]),
        ("Bees hum|, and so|do I , too.", [" Bees hum, and so do I , too."]),
        ("犬|が|3|回|走る|。|猫|も", ["犬が3回走る。", "猫も"]),
    ],
)
def test_rows_are_joined_as_people_write(words, expected):
    alignment = aligned(words, rows="words")
    assert typed(alignment) == expected
    sizes = [len(slot.word.replace(" ", "")) for slot in alignment.slots]
    assert [size for _, size in filled(alignment)] == sizes


def test_regions_in_columns_are_joined_too():
    alignment = aligned("Bees hum", {"rest": [", I hear."]}, column=["word", "rest"])
    assert typed(alignment) == [" Bees hum, I hear."]


def test_an_id_that_comes_back_is_a_new_sentence():
    alignment = aligned("a|b|c|d|e|f", {"s": "112211"}, sentence="s")
    assert sentences(alignment) == ["a b", "c d", "e f"]
    columns = {"s": "112211", "n": "121234"}
    alignment = aligned("a|b|c|d|e|f", columns, sentence="s", position="n")
    assert sentences(alignment) == ["a b e f", "c d"]
    with pytest.raises(RnngError, match=r"line 4: the rows of each 's' lie apart.*`position`"):
        aligned("a|c|b|d", {"s": "1212"}, sentence="s")


@pytest.mark.parametrize(
    "columns",
    [
        {"position": [3, 3, 3, 4, 4, 4, 2, 2, 2]},  # of each item's critical word
        {"before": ["NA", "We", "We saw", "NA", "It", "It is", "NA", "So", "So do"]},
    ],
)
def test_other_columns_that_cast_no_doubt(columns):
    alignment = aligned("We|saw|2^3.|It|is|eight.|So|do|bees.", columns)
    assert len(alignment.sentences) == 3


def test_a_near_repeat_is_not_read_in_the_context_of_the_first():
    table = "As she sang, the bees left.|As she sang the wasps left.", {"item": "11", "c": "ab"}
    with pytest.raises(RnngError, match=r"line 3: .* repeats .*`group`"):
        aligned(*table, group="item", context="text")
    assert len(aligned(*table, group=["item", "c"], context="text").texts) == 2
    assert len(aligned(*table, group="item", context="text", as_is=True).texts) == 1
    assert len(aligned(*table, group="item").texts) == 2


def test_a_failed_sentence_empties_only_its_rows():
    values = [[{"size": None}] * 2, [{"size": 1}] * 2]
    assert list(fill(aligned("Go.|Stay."), values, SUM)[1]) == [["Go.", None], ["Stay.", 2]]


def test_rows_come_before_later_sentences_are_scored():
    alignment = aligned("Go.|Stay.")
    values = score(alignment)
    next(fill(alignment, values, SUM)[1])
    assert len(list(values)) == 1


def test_a_frame_keeps_its_index_and_types():
    columns = {"word": ["So,", None, "go."], "size": pd.Categorical([*"xyx"]), "n": [1, 2, 3]}
    frame = pd.DataFrame(columns, index=[7, 7, 3])
    alignment = align(from_frame(frame), **ENGLISH)
    result = fill_frame(
        frame, alignment, *fill(alignment, score(alignment), {"size": "sum", "comma": "any"})
    )
    pd.testing.assert_frame_equal(result[list(columns)], frame)
    assert result["size_2"].fillna(-1).tolist() == [3, -1, 3]
    assert result["comma"].tolist() == [True, pd.NA, False]


def test_natural_stories(data):
    path = data / "naturalstories" / "all_stories.tok"
    alignment = align(read_table(path, "word"), group="item", **ENGLISH)
    rows = filled(alignment)
    assert len(rows) == 10_256
    assert ["\t".join(row[:3]) for row in rows] == path.read_text("utf-8").splitlines()[1:]
    assert all(size == len(word) for word, _, _, size in rows)
    assert len(alignment.occurrences) == pytest.approx(485, abs=15)


def test_a_group_that_is_named_twice_is_one_text():
    rows = [["It", 1, 1], ["rains.", 1, 1], ["We", 1, 2], ["stay.", 1, 2]]
    table = Table("t", ["word", "item", "sentence"], rows, range(2, 6))
    alignment = align(table, group=["item", "item"], sentence="sentence", **ENGLISH)
    assert alignment.readings == [[0, 1, 2, 3]]
