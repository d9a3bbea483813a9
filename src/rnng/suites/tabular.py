"""Suites that come as tables, which are told apart by their columns."""

from collections.abc import Mapping

from rnng.errors import RnngError
from rnng.io.files import STANDARD_INPUT, PathLike, display_name, plain_name
from rnng.messages import option
from rnng.suites.agreement import gulordava_suite
from rnng.suites.suite import Suite, whole_sentence_item
from rnng.tables.reading import read_table
from rnng.tables.table import MissingColumn, Table

_GULORDAVA_COLUMN = "n_attr"
GOOD_AND_BAD = {
    "good": "bad",
    "sentence_good": "sentence_bad",
    "good_sentence": "bad_sentence",  # JBLiMP
    "sen": "wrong_sen",  # MultiBLiMP
    "grammatical": "ungrammatical",
    "acceptable": "unacceptable",
}


def read_tabular(
    path: PathLike, encoding: str, names: Mapping[str, str] | None = None
) -> list[Suite]:
    """Gulordava et al.'s agreement set, or a user's own good and bad sentences."""
    if names:
        [column] = names
        table = read_table(path, column, encoding=encoding)
    else:
        column, table = _find_table(path, encoding)
    name = plain_name(display_name(path)).stem
    if column == _GULORDAVA_COLUMN and not names:
        return [gulordava_suite(name, table)]
    pairs = zip(table.words(column), table.words((names or GOOD_AND_BAD)[column]), strict=True)
    items = [
        whole_sentence_item(str(table.labels[row]), table.place(row), good=good, bad=bad)
        for row, (good, bad) in enumerate(pairs)
        if (good + bad).strip()
    ]
    return [Suite(name, "table", items, with_end=True)]


def _find_table(path: PathLike, encoding: str) -> tuple[str, Table]:
    """The first of the known columns that the table has. Standard input can be read only once."""
    columns = ["good"] if path == STANDARD_INPUT else [*GOOD_AND_BAD, _GULORDAVA_COLUMN]
    for column in columns:
        try:
            return column, read_table(path, column, encoding=encoding)
        except MissingColumn as error:
            found = error.found
    raise RnngError(
        f"{display_name(path)}: a table of pairs needs a header with the columns `good` and `bad`. "
        f"This one has {found}. Name the two with {option('good')} and {option('bad')} or, "
        f"if a pair is on two lines, use {option('layout', 'labelled')}, good-first or bad-first."
    )
