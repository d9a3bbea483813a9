"""Warnings of tables that can be scored, but probably not as their owners mean."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from rnng.messages import get_logger
from rnng.tables.plan import Plan
from rnng.tables.table import Table, fold, text_of, to_number
from rnng.tables.texts import Text

logger = get_logger(__name__)

ESCAPE = regex.compile(r"%(?:2[237C]|0[9AD])")  # what Ibex writes for , " # ' and line ends
_MARKER = regex.compile(
    r"<\S+>|\[[^\s\d]{2,}\]|\{\S+\}|_{2,}|#|#N/A|NA|NaN|NULL|(?i:n/a|sp|sil|spn)"
)
_JOINED = regex.compile(r"[\p{L}\d,;:]_\p{L}")
_REGION_MARK = regex.compile(r"[|^␣]|(?<!\S)/|/(?!\S)")
_POSITIONS = regex.compile(
    r"(?:word|token|tok|region|ia|w)(?:n|nr|no|num|number|id|idx|index|pos|position|order)"
    r"(?:in(?:sent|sentence|text|trial|item))?|position|pos|zone|onset"
)
_CONTEXTS = "context", "prefix", "preamble", "sentence_context", "left_context"
_MARKERS_SHOWN = 6
_SHORTEST_NUMBERING = 5  # rows; fewer may be consecutive numbers by chance


def warn_of_spellings(table: Table, columns: Iterable[Sequence[str]]) -> None:
    """Marks that an experiment's software put among the words."""
    rows: dict[str, int] = {}  # where each different cell comes first
    for cells in columns:
        for row, cell in enumerate(cells):
            rows.setdefault(cell, row)

    def warn(pattern: regex.Pattern[str], advice: str, among: Iterable[str] = rows) -> None:
        if found := next(filter(None, map(pattern.search, among)), None):
            shown = found.string[max(0, found.start() - 20) : found.end() + 20]
            logger.warning(
                f"{table.place(rows[found.string])}: {shown!r} {advice.format(found[0])}"
            )

    markers = {
        word: row
        for cell, row in reversed(rows.items())
        for word in cell.split()
        if _MARKER.fullmatch(word)
    }
    if markers:
        names = sorted(markers, key=markers.__getitem__)[:_MARKERS_SHOWN]
        logger.warning(
            f"{table.place(markers[names[0]])}: markers are scored as words, here and perhaps "
            f"below: {', '.join(map(repr, names))}. Name each that is no word with --skip."
        )
    warn(ESCAPE, "holds Ibex's escape {}, which is scored as it is. Restore it with --input ibex.")
    unmarked = [cell for cell in rows if cell not in markers]
    warn(_JOINED, "is scored as one word. If '_' joins words, name it with --separator.", unmarked)
    phrases = [cell for cell in rows if " " in cell]
    advice = "holds {!r}, which is scored. If it parts regions, name it with --separator."
    if 2 * sum("/" in cell for cell in phrases) > len(phrases) > 1:
        warn(regex.compile("/"), advice, phrases)
    else:
        warn(_REGION_MARK, advice, unmarked)


def warn_of_order(table: Table, texts: Sequence[Text], plan: Plan) -> None:
    """Columns that say that the rows are not the running text that they are taken for."""
    for number, heading in enumerate(table.header):
        name = text_of(heading).strip() or str(number + 1)
        cells = [text_of(row[number]) for row in table.rows]
        if fold(name) in _CONTEXTS and _holds_contexts(cells, texts):
            logger.warning(
                f"{table.name}: the rows are read as running text. If {name!r} has the words that "
                "come before each row's, name it with --context-column."
            )
            return
        if plan.position is None and (row := _out_of_order(name, cells, texts)) is not None:
            logger.warning(
                f"{table.place(row)}: {name!r} does not rise here, and rows are read as they lie. "
                "If it gives their order, name it with --position. If a new text starts, "
                "use --group."
            )
            return


def _holds_contexts(cells: Sequence[str], texts: Sequence[Text]) -> bool:
    """Whether some cell is another with more words, as those of a cloze table are."""
    contexts = {" ".join(cells[row].split()) for text in texts if len(text) > 1 for row in text}
    return any(context.rpartition(" ")[0] in contexts - {""} for context in sorted(contexts)[:500])


def _out_of_order(name: str, cells: Sequence[str], texts: Sequence[Text]) -> int | None:
    """The first row at which a column of positions falls, other than to start again."""
    named = _POSITIONS.fullmatch(regex.sub(r"[\W_]", "", fold(name)))
    fall = None
    for text in texts:
        numbers = [number for row in text if (number := to_number(cells[row])) is not None]
        if len(numbers) < len(text):
            return None
        lowest, distinct = min(numbers), len(set(numbers)) == len(numbers)
        if not named and sorted(numbers) != [lowest + n for n in range(len(numbers))]:
            return None
        falls = (
            row
            for row, (a, b) in zip(text[1:], pairwise(numbers), strict=True)
            if b < a and (distinct or b > lowest)
        )
        fall = next(falls, None) if fall is None else fall
    return fall if named or sum(map(len, texts)) >= _SHORTEST_NUMBERING else None
