from datetime import datetime

import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook

from rnng.errors import RnngError
from rnng.tables.reading import read_rows, read_table
from rnng.tables.table import SheetCell
from rnng.tables.writing import write_table

WORDS = ["007", "NA", '"', '"Hi', "so,", "a\tb", "a\nb", "=1+1", "#N/A", " x ", "", "é"]


def workbook(path, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.xlsx"])
def test_words_come_back(tmp_path, name):
    write_table(tmp_path / name, ["word", "n"], ([word, 1] for word in WORDS))
    assert read_table(tmp_path / name, "word").texts("word") == WORDS


def test_pandas_reads_what_is_written(tmp_path):
    write_table(tmp_path / "a.tsv", ["word", "n"], ([word, 1] for word in WORDS))
    assert list(pd.read_csv(tmp_path / "a.tsv", sep="\t", na_filter=False)["word"]) == WORDS


def test_only_computed_floats_are_rounded(capsys):
    write_table(None, "abcd", [[SheetCell(0.123456), "0.123456", 0.123456, None]])
    assert capsys.readouterr().out == "a\tb\tc\td\n0.123456\t0.123456\t0.1235\t\n"


def test_text_never_becomes_a_formula(tmp_path):
    write_table(tmp_path / "a.xlsx", ["=A2"], [["=1+1"], ["#N/A"], ["007"]])
    assert {cell.data_type for [cell] in load_workbook(tmp_path / "a.xlsx").active} == {"s"}


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_text_that_a_spreadsheet_would_run_draws_one_warning(tmp_path, caplog, name):
    harmless = ["-", "--", "=", "+", "@", "-LRB-", "-3", "+1,5", "-5%", "a=b", -0.5]
    write_table(tmp_path / name, ["word"], ([cell] for cell in harmless))
    assert not caplog.text
    for formula in "=1+1", "+A1", "-ing", "@SUM(A1)", "\t=A1", "-1+2":
        caplog.clear()
        write_table(tmp_path / name, ["n", "word"], [[1, "a"], [2, formula], [3, formula]])
        (warning,) = caplog.messages
        assert "row 3" in warning and ".xlsx" in warning
        assert read_table(tmp_path / name, "word").texts("word") == ["a", formula, formula]


def test_a_workbook_keeps_its_types_and_values(tmp_path):
    cells = ["a", 7, 0.5, True, datetime(2024, 2, 1), None, "#DIV/0!"]
    source = workbook(tmp_path / "a.xlsx", data=[["Title"], [], ["Word", *"bcdefg"], cells])
    table = read_table(source, "word")
    assert table.place(0).endswith("sheet 'data', row 4")
    write_table(tmp_path / "b.xlsx", [*table.header, "new"], [[*table.rows[0], 0.1 + 0.2]])
    written = load_workbook(tmp_path / "b.xlsx").active[2]
    assert [cell.value for cell in written] == [*cells, 0.1 + 0.2]
    assert "".join(cell.data_type for cell in written) == "snnbdnen"


def test_workbooks_that_are_refused(tmp_path):
    path = workbook(tmp_path / "a.xlsx", one=[["word"], ["a"]], two=[["word"], ["=1+1"]])
    assert read_rows(path, "table", "word", sheet="one").rows == [["a"]]
    for sheet, message in {None: "--sheet", "two": "cell A2", "x": "'one', 'two'"}.items():
        with pytest.raises(RnngError, match=message):
            read_rows(path, "table", "word", sheet=sheet)


@pytest.mark.parametrize("name", ["a.tsv", "a.xlsx"])
def test_an_interruption_keeps_the_rows_so_far(tmp_path, name):
    def rows():
        yield from (["a"], ["b"])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_table(tmp_path / name, ["word"], rows())
    assert read_table(tmp_path / name, "word").texts("word") == ["a", "b"]


def test_a_control_character_is_named(tmp_path):
    with pytest.raises(RnngError, match=r"cell A3.*U\+001B"):
        write_table(tmp_path / "a.xlsx", ["word"], [["a"], ["\x1b"]])
