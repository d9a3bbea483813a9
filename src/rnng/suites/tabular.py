"""Suites that come as tables, which are told apart by their columns."""

import re
from collections.abc import Mapping, Sequence

from wcwidth import wcswidth

from rnng.errors import RnngError
from rnng.io.files import STANDARD_INPUT, PathLike, display_name, plain_name
from rnng.messages import option
from rnng.suites.agreement import gulordava_suite
from rnng.suites.own_pairs import SHARED_PARTS, Pair, pair_suite
from rnng.suites.suite import Suite
from rnng.tables.reading import read_table
from rnng.tables.table import MissingColumn, Table, fold, text_of

_GULORDAVA_COLUMN = "n_attr"
_ONE_WORD = re.compile(r"[\w'’-]{1,30}")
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
    sides = table.words(column), table.words((names or GOOD_AND_BAD)[column])
    found, blank = set(map(fold, table.header)), [""] * len(table.rows)
    shared = (table.words(part) if part in found else blank for part in SHARED_PARTS)
    pairs = [
        Pair(str(table.labels[row]), table.place(row), *cells)
        for row, cells in enumerate(zip(*sides, *shared, strict=True))
        if (cells[0] + cells[1]).strip()
    ]
    suite = pair_suite(path, pairs)
    if found.isdisjoint(SHARED_PARTS):
        _check_not_stranded(table, pairs)
    return [suite]


def _check_not_stranded(table: Table, pairs: Sequence[Pair]) -> None:
    """Single words beside a column of text were not meant to be read by themselves."""
    sides = [side.strip() for pair in pairs for side in (pair.good, pair.bad)]
    # In a script of wide characters, a sentence has no spaces either.
    if not (sides and all(_ONE_WORD.fullmatch(x) and wcswidth(x) == len(x) for x in sides)):
        return
    for name, *cells in zip(table.header, *table.rows, strict=True):
        if 2 * sum(len(text_of(cell).split()) > 1 for cell in cells) > len(pairs):
            raise RnngError(
                f"{table.name}: the pairs are single words, and {text_of(name)!r} holds text. "
                "Call that column `prefix` if it comes before them, or else delete it."
            )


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
