"""Results of Ibex and PCIbex: lines of several kinds, whose columns the comments between name."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

import regex

from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, is_count, locate
from rnng.tables.quoting import Lines
from rnng.tables.table import SheetCell, Table

logger = logging.getLogger(__name__)

ESCAPE = regex.compile(r"%(?:2[237C]|0[9AD])")  # what Ibex writes for , " # ' and line ends
_COLUMN = re.compile(r"#\s+(?:Col\. (\d{1,3}):|(\d{1,3})\.) (.*?)\.?")
_NEW_LAYOUT = re.compile(r"# (?:Columns below this comment|The lines below this comment)")
_NEXT_IN_GROUP = re.compile(r"# Line (\d+):")
_ONE_LINE_LAYOUT = "# ...First 7... "
_FIRST_SEVEN = [
    "Time results were received",
    "MD5 hash of participant's IP address",
    "Controller name",
    "Item number",
    "Element number",
    "Type",
    "Group",
]
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,14}")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_WORD, _WORD_NUMBER = "Word", "Word number"
_SPACING = {"separator": ["_"], "skip": ["/", "|"]}

Record = dict[str, str]


def has_comments(lines: Lines) -> bool:
    """Whether this is a results file as the server wrote it."""
    return any(_COLUMN.match(text) or text.startswith(_ONE_LINE_LAYOUT) for _, text in lines)


def announces_columns(lines: Lines) -> bool:
    """The same, by a comment that no other table has."""
    return any(_NEW_LAYOUT.match(text.lstrip('"')) for _, text in lines)


def read_results(path: PathLike, lines: Lines) -> Table:
    """A row for each word that was read and timed, with its participant and trial numbered."""
    read = [(line, record) for line, record in _records(path, lines) if _is_timed_word(record)]
    if not read:
        raise RnngError(
            f"{display_name(path)}: no line has a word and its 'Reading time', as DashedSentence "
            "and Maze write them. In PCIbex, call .log() on the controller."
        )
    names = list(dict.fromkeys(name for _, record in read for name in record))
    ours = _distinct([*names, "Participant", "Trial", _WORD_NUMBER, _WORD])[len(names) :]
    if "PennElementType" not in names:
        ours = ours[:2]
    rows = [
        [*numbers[: len(ours)], *(record.get(name) for name in names)]
        for numbers, (_, record) in zip(_numbered([r for _, r in read]), read, strict=True)
    ]
    word = ours[3] if ours[2:] else _WORD
    defaults = {"column": [word], "group": ours[:2], "rows": "words", **_SPACING}
    logger.info(f"{display_name(path)}: {len(rows):,} words read. Its other lines are left out.")
    labels = [line for line, _ in read]
    header, of_words = [*ours, *names], (word, _word_columns(read[0][1])[1])
    typed = [
        [cell if name in of_words else _typed(cell) for name, cell in zip(header, row, strict=True)]
        for row in rows
    ]
    return Table(display_name(path), header, typed, labels, defaults=defaults)


def restore(table: Table) -> Table:
    """A table that someone has made from results, with its escapes undone."""
    rows = [[_unescape(c) if isinstance(c, str) else c for c in row] for row in table.rows]
    return replace(table, rows=rows, defaults=_SPACING)


def _records(path: PathLike, lines: Lines) -> Iterator[tuple[int, Record]]:
    """Ibex names all the columns, of one line or of lines that take turns. PCIbex names changes."""
    layouts: list[list[str]] = [[]]
    known: dict[int, list[str]] = {}  # the latest names for a line of so many cells
    turn = 0
    for line, text in lines:
        if text.lstrip('"').startswith("#"):
            layouts = _after_comment(layouts, text.rstrip(", ").strip('"'))
            turn = 0 if _NEW_LAYOUT.match(text.lstrip('"')) else turn
        elif text.strip(", "):
            cells, names = text.rstrip().split(","), layouts[turn % len(layouts)]
            known[len(names)] = names
            turn += 1
            if len(cells) < len(names) or not _is_timed_word(_record(names, cells)):
                names = known.get(len(cells), names)
            record = _record(names, cells + [""] * len(names))
            if _is_timed_word(record) and (len(cells) < len(names) or any(cells[len(names) :])):
                raise RnngError(
                    f"{locate(path, line)}: {len(cells)} cells, where the comments name "
                    f"{len(names)}. Write any comma inside a cell as %2C, or fetch the file again."
                )
            if not names:
                raise RnngError(
                    f"{locate(path, line)}: no comment above names this line's columns. "
                    "Give the results file as it was downloaded."
                )
            yield line, record


def _record(names: Sequence[str], cells: Sequence[str]) -> Record:
    return dict(zip(_distinct(names), map(_unescape, cells), strict=False))


def _after_comment(layouts: list[list[str]], comment: str) -> list[list[str]]:
    if _NEW_LAYOUT.match(comment):
        return [[]]
    if found := _NEXT_IN_GROUP.match(comment):
        return [*layouts[: int(found[1]) - 1], []]
    if comment.startswith(_ONE_LINE_LAYOUT):
        return [[*_FIRST_SEVEN, *re.split(r"(?: -- | )\[\d+\] ", comment)[1:]]]
    if found := _COLUMN.fullmatch(comment):
        before = int(found[1] or found[2]) - 1
        return [*layouts[:-1], [*(layouts[-1] + [""] * before)[:before], found[3]]]
    return layouts


def _word_columns(record: Record) -> tuple[str, str]:
    """PennController logs a controller's first two columns under names of its own."""
    return ("Parameter", "Value") if "PennElementType" in record else (_WORD_NUMBER, _WORD)


def _is_timed_word(record: Record) -> bool:
    number, word = _word_columns(record)
    timed = any(name.startswith("Reading time") for name in record)
    return timed and word in record and is_count(record.get(number, ""))


def _numbered(records: Sequence[Record]) -> Iterator[tuple[str, str, str, str]]:
    """Participant, trial, word number and word. A trial is one run of a controller."""
    participants: dict[tuple[str, ...], int] = {}
    trials: Counter[int] = Counter()
    before: tuple[list[str], int] = [], 0
    for record in records:
        number, word = (record[name] for name in _word_columns(record))
        element = list(record.values())[:5]  # time, address, controller, item and element
        participant = participants.setdefault(tuple(element[:2]), len(participants) + 1)
        trials[participant] += element != before[0] or int(number) <= before[1]
        before = element, int(number)
        yield str(participant), str(trials[participant]), number, word


def _distinct(names: Sequence[str]) -> list[str]:
    """An experiment may log a column under a name that is taken."""
    if len(set(names)) == len(names):
        return list(names)
    return [
        f"{name}_{names[:n].count(name) + 1}" if name in names[:n] else name
        for n, name in enumerate(names)
    ]


def _unescape(cell: str) -> str:
    return ESCAPE.sub(lambda found: unquote(found[0]), cell) if "%" in cell else cell


def _typed(cell: str | None) -> object:
    """A number, if it would be written back just as it is: `007` and `1.10` are names."""
    if cell and _WHOLE_NUMBER.fullmatch(cell):
        return SheetCell(int(cell))
    if cell and _DECIMAL.fullmatch(cell) and str(float(cell)) == cell:
        return SheetCell(float(cell))
    return cell
