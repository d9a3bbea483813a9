"""Which rows of a table are read as one text, and whether a row is a word or a sentence."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal

from rnng.choices import Rows
from rnng.errors import RnngError
from rnng.tables.table import Table
from rnng.text.prose import ends_in_stop

Text = list[int]  # rows, in reading order
Key = tuple[str, ...]

_SHORTEST_READING = 3  # rows; fewer may be repeated for effect, as in "very very"
_LONGEST_UNSPACED_WORD = 5  # characters, with a stop


def key_values(table: Table, keys: Sequence[str], rows: Sequence[int]) -> dict[int, Key]:
    """Each row's cells in the key columns, none of which may be blank."""
    columns = {name: [text.strip() for text in table.texts(name)] for name in keys}
    for name, values in columns.items():
        if blank := [row for row in rows if not values[row]]:
            raise RnngError(f"{table.place(blank[0])}: has a word but no {name!r}. Fill it in.")
    return {row: tuple(values[row] for values in columns.values()) for row in rows}


def find_texts(
    table: Table,
    cells: Sequence[str],
    order: Sequence[int],
    keys: Sequence[str],
    once: bool = False,
    shortest: int = _SHORTEST_READING,
) -> list[Text]:
    """The rows of `order`, gathered by their values in the key columns.

    Rows of a group may be interleaved with others. A group that starts again, as it does for each
    subject of an experiment, is a new text, unless the rows are known to be read only `once`.
    """
    texts: list[Text] = []
    latest: dict[Key, Text] = {}
    for key, rows in groupby(order, key_values(table, keys, order).__getitem__):
        run = list(rows)
        opening = [cells[row] for row in latest.get(key, [])[:2]]
        starts_again = len(run) > 1 and opening == [cells[row] for row in run[:2]]
        if key not in latest or (starts_again and not once):
            latest[key] = []
            texts.append(latest[key])
        latest[key] += run
    if once:
        return texts
    return [reading for text in texts for reading in _readings(text, cells, shortest)]


def number_texts(
    table: Table,
    cells: Sequence[str],
    order: Sequence[int],
    keys: Sequence[str],
    rows: Rows,
    once: bool,
) -> dict[int, int]:
    """For each row with a word, the text whose earlier rows are its context.

    That is its group. With no groups it is the whole table of words, or a row of sentences alone.
    """
    if rows == "sentences" and not keys:
        return {row: row for row in range(len(cells))}
    texts = find_texts(
        table, cells, order, keys, once, 1 if rows == "sentences" else _SHORTEST_READING
    )
    return {row: number for number, text in enumerate(texts) for row in text}


def _readings(text: Text, cells: Sequence[str], shortest: int) -> Iterator[Text]:
    """Cut a text that is the same rows over and over."""
    words = [cells[row] for row in text]
    sizes = (size for size in range(1, len(text) + 1) if len(text) % size == 0)
    size = next(size for size in sizes if words[size:] == words[:-size])
    size = size if size >= shortest else len(text)
    return (text[start : start + size] for start in range(0, len(text), size))


def check_reading_order(table: Table, cells: Sequence[str], texts: Sequence[Text]) -> None:
    """Refuse `The The cat cat sat sat`: a table sorted by word, or with subjects side by side."""
    echoes = [b for text in texts for a, b in pairwise(text) if cells[a] == cells[b]]
    if 2 * len(echoes) >= sum(map(len, texts)) and len({cells[row] for row in echoes}) > 1:
        raise RnngError(
            f"{table.place(echoes[0])}: this word repeats the one before, as most do. "
            "Name the column of positions with --position, or add the subjects' to --group."
        )


def guess_rows(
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
        "regions of longer ones. Use --rows sentences or --rows words."
    )
