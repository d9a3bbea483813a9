"""Cells that are not the plain text that they seem, and cells past a limit."""

import csv
import re
from datetime import date, time

import pandas as pd
import pytest
from openpyxl import Workbook
from tiny import model_of, tiny_bundle

from rnng.errors import RnngError
from rnng.tables.alignment import align
from rnng.tables.reading import read_rows
from rnng.tables.table import Table
from rnng.tables.workbooks import write_workbook


@pytest.fixture
def book():
    book = Workbook()
    for word in "word", "a", "b":
        book.active.append([word])
    return book


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.xlsx", **options):
        path = tmp_path / name
        path.write_text(content) if isinstance(content, str) else content.save(path)
        return read_rows(path, "table", "word", **options)

    return read


@pytest.mark.parametrize(
    ("value", "number_format", "scored"),
    [
        (0.5, "0%", "0.5"),
        (5, '"$"0', "5"),
        (time(9, 30), "h:mm", "09:30:00"),
        (date(2024, 3, 1), "d-mmm", "2024-03-01"),
        (True, "General", "TRUE"),
        ("#NAME?", "General", "#NAME?"),
    ],
)
def test_a_cell_that_may_be_shown_otherwise_is_refused(book, read, value, number_format, scored):
    book.active.cell(4, 1, value).number_format = number_format
    assert read(book).words("word", as_is=True) == ["a", "b", scored]
    with pytest.raises(RnngError, match=re.escape(f"{scored!r} (row 4).")):
        read(book).words("word")


def test_plain_numbers_and_other_columns_draw_no_warning(book, read, caplog):
    book.active.append([1990, date(2024, 3, 1)])
    book.active.append([2.5])
    book.active.cell(6, 1, 7).number_format = "000"
    assert read(book).words("word") == ["a", "b", "1990", "2.5", "007"]
    assert not caplog.text


def test_the_escapes_of_a_workbook_are_white_space_in_any_table(book, read):
    book.active["A1"], book.active["A2"] = "word_x000D_\n", "a_x000D_\n"
    for table in read(book), read("word\na_x000D_\nb\n", "a.csv"):
        found = align(table, tokeniser="english", max_tokens=9, column="word")
        assert found.sentences[0].words == ["a", "b"]


def test_formatting_makes_no_cells(book, read):
    for place in "XFD2", "A1048576":
        book.active[place].number_format = "0%"
    assert read(book).rows == [["a"], ["b"]]


def test_a_far_stray_value_is_refused(book, read):
    book.active["XFD5000"] = "x"
    with pytest.raises(RnngError, match="column XFD and row 5,000"):
        read(book)


def test_an_empty_chart_sheet_is_named(book, read):
    book.create_chartsheet()
    with pytest.raises(RnngError, match="an empty chart"):
        read(book)


def test_too_many_columns_for_a_workbook(tmp_path):
    with pytest.raises(RnngError, match="over 16,384 columns"):
        write_workbook(tmp_path / "a.xlsx", ["a"] * 20_000, [])


@pytest.mark.parametrize(
    ("name", "text", "word", "says"),
    [
        ("a.tsv", 'n\tword\n1\ta\n2\t"Go,"\n', "Go,", True),
        ("a.csv", 'n,word\n1,a\n2,"Go,"\n', "Go,", False),
        ("a.csv", 'word\na\n"Go,"\n', "Go,", False),
        ("a.csv", 'n, word, rt\n1, a, 3\n2, "Go,", 4\n', "Go,", False),
        ("a.csv", 'n,word\n1,a\n2, "Go,"\n', "Go,", False),
        ("a.csv", '"n"; "word"\n1; "a"\n2; "Go"\n', "Go", False),
        ("a.csv", 'n,word\n1,a\n2,"So, ""go"""\n', 'So, "go"', False),
    ],
)
def test_marks_that_may_be_the_words_own_are_not_lost_in_silence(
    read, caplog, name, text, word, says
):
    caplog.set_level("INFO", "rnng")
    assert read(text, name).texts("word") == ["a", word]
    assert ("--quoting none" in caplog.text) == says


def test_marks_that_no_program_would_add_are_refused(read):
    text = 'n,word\n1,a\n2,"Go"\n'
    with pytest.raises(RnngError, match=r"line 3.*--quoting quoted or.*--quoting none"):
        read(text, "a.csv")
    assert read(text, "a.csv", quoting="quoted").texts("word") == ["a", "Go"]
    assert read(text, "a.csv", quoting="none").texts("word") == ["a", '"Go"']


def test_a_space_after_a_quoted_cell_is_named(read):
    with pytest.raises(RnngError, match=r"line 2: .* a space"):
        read('word,n\n"so," ,1\n', "a.csv")


def test_a_huge_cell_changes_no_other(read):
    limit, note = csv.field_size_limit(), "x" * 140_000
    assert read(f'note,word\n"{note}","a"\n"","""b"\n', "a.csv").rows == [[note, "a"], ["", '"b']]
    assert csv.field_size_limit() == limit


@pytest.fixture(scope="module")
def model():
    return model_of(tiny_bundle("ngram", tokeniser="english"))


def test_a_list_of_tokens_is_scored_as_it_is_outside_a_frame(model):
    sentences = [["a", "b-b", ".", "A", "b"], ("a",)]
    scored = model.surprisal(pd.DataFrame({"tokens": [*sentences, None]}), column="tokens")
    rows = model.surprisal(sentences)
    assert list(scored["word"][:-1]) == [row["token"] for row in rows]
    assert list(scored["surprisal"][:-1]) == pytest.approx([row["surprisal"] for row in rows])


@pytest.mark.parametrize("cell", ["a b", ["a b"], ["a", 1], {"a"}, b"a"])
def test_other_cells_among_lists_are_refused(model, cell):
    with pytest.raises(RnngError, match="DataFrame, row 1: "):
        model.surprisal(pd.DataFrame({"tokens": [["a"], cell]}), column="tokens")


def test_a_printed_list_is_refused(model):
    with pytest.raises(RnngError, match="is a list in print"):
        model.surprisal(pd.DataFrame({"tokens": ["['a', 'b']"]}), column="tokens")


def test_a_refused_sentence_takes_one_row(model):
    frame = pd.DataFrame({"text": ["A cat. A" + " cat" * 9 + ". Go.", "a " * 600, "Go."]})
    scored = model.surprisal(frame, column="text", rows="sentences", max_tokens=5)
    assert list(scored.index) == [0, 0, 0, 0, 1, 2]
    assert list(scored["word_number"]) == [1, 2, 3, 13, 1, 1]
    refused = [False, False, True, False, True, False]
    assert list(scored["surprisal"].isna()) == list(scored["word"].isna()) == refused


def test_a_row_may_not_be_repeated_without_end():
    table = Table("a.csv", ["text", "note"], [["It is. " * 101, "x" * 1_000_000]], [2])
    with pytest.raises(RnngError, match=r"line 2: .* 202 words"):
        align(table, tokeniser="english", max_tokens=500, column="text")
