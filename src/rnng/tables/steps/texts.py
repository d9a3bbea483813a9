"""Which rows of a table are read as one text, and whether a row is a word or a sentence."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from rnng.choices import Rows
from rnng.errors import RnngError
from rnng.messages import option
from rnng.tables.plan import Plan
from rnng.tables.steps.cells import Cells
from rnng.tables.steps.order import Key, Order
from rnng.tables.table import Table
from rnng.text.prose import ends_in_stop

Text = list[int]  # rows, in reading order

_SHORTEST_READING = 3  # rows; fewer may be repeated for effect, as in "very very"
_LONGEST_UNSPACED_WORD = 5  # characters, with a stop


class Texts(NamedTuple):
    of_sentences: bool  # whether a row holds whole sentences, and not a word or a region
    stretches: list[Text]  # the runs of rows that no sentence leaves
    whole: bool  # whether a stretch is one sentence, whatever stops it has
    text_of_row: dict[int, int]  # the text whose earlier rows are a row's context
    sequences: list[Text] | None = None  # of rows that follow each other, with their own contexts


def find_texts(table: Table, cells: Cells, order: Order, plan: Plan, *, spaced: bool) -> Texts:
    """A text is a group. With no groups it is the whole table of words, or a row of sentences."""
    rows: Rows = "sentences" if len(plan.column) > 1 else plan.rows
    if plan.context_column:
        return _with_own_contexts(cells.words, order, plan, rows)
    stretches = _gather(cells.words, order, plan.keys)
    numbered = plan.sentence is not None
    if rows == "auto" and cells.tokenised and not numbered:
        rows = "sentences"
    elif rows == "auto":
        rows = _guess_rows(table, cells.words, stretches, spaced=spaced, numbered=numbered)
    if rows == "words":
        return Texts(False, stretches, numbered, _numbered(_gather(cells.words, order, plan.group)))
    alone = [[row] for row in order.rows]
    texts = _gather(cells.words, order, plan.group, shortest=1) if plan.group else alone
    return Texts(True, alone, numbered or cells.tokenised, _numbered(texts))


def _with_own_contexts(cells: Sequence[str], order: Order, plan: Plan, rows: Rows) -> Texts:
    """As in a cloze table, each row is a text of its own."""
    alone = [[row] for row in order.rows]
    complete = all(" " in cells[row] and ends_in_stop(cells[row]) for row in order.rows)
    of_sentences = rows == "sentences" or (rows == "auto" and complete)
    sequences = _gather(cells, order._replace(once=True), plan.group) if plan.position else None
    return Texts(of_sentences, alone, False, _numbered(alone), sequences)


def _numbered(texts: Sequence[Text]) -> dict[int, int]:
    return {row: number for number, text in enumerate(texts) for row in text}


def _gather(
    cells: Sequence[str], order: Order, columns: Sequence[str], shortest: int = _SHORTEST_READING
) -> list[Text]:
    """The rows, gathered by their values in these columns, which are the first of the keys.

    Rows of a group may be interleaved with others. A group that starts again, as it does for each
    subject of an experiment, is a new text, unless the rows are known to be read only once.
    """
    texts: list[Text] = []
    latest: dict[Key, Text] = {}
    width = len(set(columns))  # a column that is named twice is one key
    for key, rows in groupby(order.rows, lambda row: order.keys[row][:width]):
        run = list(rows)
        opening = [cells[row] for row in latest.get(key, [])[:2]]
        starts_again = len(run) > 1 and opening == [cells[row] for row in run[:2]]
        if key not in latest or (starts_again and not order.once):
            latest[key] = []
            texts.append(latest[key])
        latest[key] += run
    if order.once:
        return texts
    return [reading for text in texts for reading in _readings(text, cells, shortest)]


def _readings(text: Text, cells: Sequence[str], shortest: int) -> Iterator[Text]:
    """Cut a text that is the same rows over and over."""
    words = [cells[row] for row in text]
    sizes = (size for size in range(1, len(text) + 1) if len(text) % size == 0)
    size = next(size for size in sizes if words[size:] == words[:-size])
    size = size if size >= shortest else len(text)
    return (text[start : start + size] for start in range(0, len(text), size))


def _guess_rows(
    table: Table, cells: Sequence[str], texts: Sequence[Text], *, spaced: bool, numbered: bool
) -> Literal["words", "sentences"]:
    """Whether rows are whole sentences, or words and regions. `numbered` texts are sentences."""
    rows = [row for text in texts for row in text]
    long = [
        row
        for row in rows
        if " " in cells[row] or (not spaced and len(cells[row]) > _LONGEST_UNSPACED_WORD)
    ]
    ended = {row for row in rows if ends_in_stop(cells[row])}
    if not long or 2 * max(len(long), len(ended)) <= len(rows):
        return "words"
    if len(texts) == len(rows) or (not numbered and len(ended) >= 0.8 * len(rows)):
        return "sentences"
    # A region that does not end its sentence is mostly followed by a small letter.
    sequels = [cells[b] for text in texts for a, b in pairwise(text) if a not in ended]
    runs_on = 2 * sum(not cell[0].isupper() for cell in sequels) > len(sequels)
    marked = bool(ended) or any(cells[text[0]][0].isupper() for text in texts)
    if numbered or (runs_on and marked):
        return "words"
    raise RnngError(
        f"{table.place(long[0])}: rows of several words, as here, may be whole sentences or "
        f"regions of longer ones. Use {option('rows', 'sentences')} or {option('rows', 'words')}."
    )
