"""The order in which a table's rows are read."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from rnng.errors import RnngError
from rnng.messages import option
from rnng.tables.plan import Plan
from rnng.tables.table import Table, fold, to_number

Key = tuple[str, ...]


class Order(NamedTuple):
    rows: list[int]  # those with a word, in reading order
    keys: dict[int, Key]  # each row's groups, and then its sentence
    copies: dict[int, int]  # other readers' rows of a word, each with the word's first row
    once: bool  # whether words that come again were said again, and not read by someone else
    gaps: dict[int, str]  # the rows before which a position is missing, each with the jump


def reading_order(table: Table, cells: Sequence[str], plan: Plan) -> Order:
    """Without a column of positions, rows are read as they lie."""
    filled = [row for row, cell in enumerate(cells) if cell]
    if plan.position is None:
        keys = _key_values(table, [] if plan.context_column else plan.keys, filled)
        return Order(filled, keys, {}, _is_heard_once(table, filled), {})
    positions = table.numbers(plan.position, filled, option("position"))
    keys = _key_values(table, plan.keys, filled)
    parts: defaultdict[Key, dict[float, int]] = defaultdict(dict)
    copies = {}
    for row in filled:
        first = parts[keys[row]].setdefault(positions[row], row)
        if cells[first] != cells[row]:
            raise RnngError(
                f"{table.place(row)}: {cells[row]!r} has the same {plan.position!r} as "
                f"{cells[first]!r}, {table.unit} {table.labels[first]}. "
                f"Add the column that tells them apart to {option('group')}."
            )
        if first != row:
            copies[row] = first

    order = list(parts)
    if plan.sentence is not None and all(to_number(key[-1]) is not None for key in order):
        order.sort(key=lambda key: (key[:-1], to_number(key[-1])))
    elif plan.sentence is not None:
        order.sort(key=lambda key: (key[:-1], min(parts[key])))
    rows = [row for key in order for _, row in sorted(parts[key].items())]
    in_order = [[row for _, row in sorted(part.items())] for part in parts.values()]
    gaps = find_gaps(table.texts(plan.position), in_order, cells)
    return Order(rows, keys, copies, _is_heard_once(table, rows), gaps)


def _key_values(table: Table, keys: Sequence[str], rows: Sequence[int]) -> dict[int, Key]:
    """Each row's cells in the key columns, none of which may be blank. `１` is `1`."""
    columns = {
        name: [normalize("NFKC", text).strip() for text in table.texts(name)] for name in keys
    }
    for name, values in columns.items():
        if blank := [row for row in rows if not values[row]]:
            raise RnngError(f"{table.place(blank[0])}: has a word but no {name!r}. Fill it in.")
    return {row: tuple(values[row] for values in columns.values()) for row in rows}


def _is_heard_once(table: Table, rows: Sequence[int]) -> bool:
    """Whether time runs on through the rows, so that words which come again were said again."""
    if list(map(fold, table.header)).count("onset") != 1:
        return False
    cells = table.texts("onset")
    onsets = [onset for row in rows if (onset := to_number(cells[row])) is not None]
    return onsets == sorted(onsets) and 2 * len(set(onsets)) > len(rows)


def find_gaps(
    positions: Sequence[str], texts: Sequence[Sequence[int]], cells: Sequence[str]
) -> dict[int, str]:
    """Where positions count words, a jump is a word that the table has lost."""
    numbers = [to_number(text) or 0 for text in positions]
    steps = [(a, b) for text in texts for a, b in pairwise(text)]
    if 2 * sum(numbers[b] - numbers[a] == 1 for a, b in steps) <= len(steps):
        return {}
    wordless = {number for number, cell in zip(numbers, cells, strict=True) if not cell}
    return {
        b: f"from {numbers[a]:g} to {numbers[b]:g}"
        for a, b in steps
        if numbers[b] - numbers[a] > len(cells[a].split()) and numbers[a] + 1 not in wordless
    }
