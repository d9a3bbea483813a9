"""Marks that an experiment's software put among the words, and that would be scored."""

import logging
from collections.abc import Iterable

import regex

from rnng.messages import option
from rnng.tables.ibex import ESCAPE
from rnng.tables.steps.cells import Cells
from rnng.tables.table import Table, to_number

logger = logging.getLogger(__name__)

_MARKER = regex.compile(
    r"<[^\s<>]+>|\[[^\s\d]{2,}\]|\{\S+\}|_{2,}|#|#N/A|NA|NaN|NULL|(?i:n/a|sp|sil|spn)"
)
_JOINED = regex.compile(r"[\p{L}\d,;:]_\p{L}")
_HTML = regex.compile(r"</?(?:b|i|u|p|br|em|strong|span|font)\b[^<>]{0,80}>|&(?:\w{2,6}|#\d+);")
_PRINTED_LIST = regex.compile(r"""^(?:\[|c\()['"][^ ]{1,80}['"], ?['"]""")
_REGION_MARK = regex.compile(r"[|^␣]|(?<!\S)/|/(?!\S)")
_MARKERS_SHOWN = 6


def warn_of_spellings(table: Table, cells: Cells) -> None:
    rows: dict[str, int] = {}  # where each different cell comes first
    for column in (*cells.regions, cells.contexts):
        for row, cell in enumerate(column):
            rows.setdefault(cell, row)

    def warn(pattern: regex.Pattern[str], advice: str, among: Iterable[str] = rows) -> None:
        if found := next(filter(None, map(pattern.search, among)), None):
            shown = found.string[max(0, found.start() - 20) : found.end() + 20][:80]
            logger.warning(
                f"{table.place(rows[found.string])}: {shown!r} {advice.format(found[0])}"
            )

    if len(rows) > 1 and all(not cell or to_number(cell) is not None for cell in rows):
        logger.warning(
            f"{table.name}: the column holds only numbers. "
            f"Check {option('column')}, and that each heading is above its own cells."
        )
    markers = {
        word: row
        for cell, row in reversed(rows.items())
        for word in dict.fromkeys(cell.split())
        if _MARKER.fullmatch(word)
    }
    if markers:
        names = sorted(markers, key=markers.__getitem__)[:_MARKERS_SHOWN]
        logger.warning(
            f"{table.place(markers[names[0]])}: markers are scored as words, "
            f"here and perhaps below: {', '.join(map(repr, names))}. "
            f"Name each that is no word with {option('skip')}."
        )
    warn(
        ESCAPE,
        "holds Ibex's escape {}, which is scored as it is. "
        f"Restore it with {option('input', 'ibex')}.",
    )
    warn(_PRINTED_LIST, "is a list in print, and its marks are scored. Join its words by spaces.")
    unmarked = [cell for cell in rows if cell not in markers]
    warn(
        _JOINED,
        f"is scored as one word. If '_' joins words, name it with {option('separator')}.",
        unmarked,
    )
    warn(
        _HTML,
        f"holds the HTML {{}}, which is scored. Name it with {option('separator')}.",
        unmarked,
    )
    phrases = [cell for cell in rows if " " in cell]
    advice = (
        f"holds {{!r}}, which is scored. If it parts regions, name it with {option('separator')}."
    )
    if 2 * sum("/" in cell for cell in phrases) > len(phrases) > 1:
        warn(regex.compile("/"), advice, phrases)
    else:
        warn(_REGION_MARK, advice, unmarked)
