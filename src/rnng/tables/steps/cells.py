"""The words of each row, as they are to be scored."""

from typing import NamedTuple

from rnng.tables.plan import Plan
from rnng.tables.table import Table
from rnng.text.tokens import with_plain_spaces
from rnng.text.typography import visible

_FIRST_PERSON = "i", "i'm", "i'd", "i'll", "i've"


class Cells(NamedTuple):
    """Each list of texts has one for each row of the table, which is blank if it has no word."""

    regions: list[list[str]]  # a list for each column of words
    words: list[str]  # the regions, joined
    contexts: list[str]  # an empty list if there is no column of contexts
    tokenised: bool  # whether the cells were lists of tokens


def read_cells(table: Table, plan: Plan) -> Cells:
    regions = [_cleaned(table.words(column), plan) for column in plan.column]
    tokenised = table.holds_tokens(plan.column)
    words = [" ".join(filter(None, parts)) for parts in zip(*regions, strict=True)]
    contexts = _cleaned(table.words(plan.context_column), plan) if plan.context_column else []
    return Cells(regions, words, contexts, tokenised)


def _cleaned(cells: list[str], plan: Plan) -> list[str]:
    cleaned = {cell: _clean(cell, plan) for cell in set(cells)}
    return [cleaned[cell] for cell in cells]


def _clean(cell: str, plan: Plan) -> str:
    text = _without_markers(with_plain_spaces(visible(cell)).strip(), plan)
    for mark in plan.separator:
        text = _without_markers(text.replace(mark, " ").strip(), plan)
    return " ".join(map(_lower, text.split())) if plan.lowercase else text


def _without_markers(text: str, plan: Plan) -> str:
    words = [] if text in plan.skip else text.split()
    return " ".join([word for word in words if word not in plan.skip] if plan.skip else words)


def _lower(word: str) -> str:
    lower = word.lower()
    is_pronoun = word[0] == "I" and lower.replace("’", "'").rstrip(",.?!") in _FIRST_PERSON
    return lower.capitalize() if is_pronoun else lower
