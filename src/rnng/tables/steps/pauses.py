"""Silences that end sentences."""

import logging
from itertools import pairwise

from rnng.messages import option
from rnng.tables.steps.texts import Texts, cut_before
from rnng.tables.table import Table

logger = logging.getLogger(__name__)

_NO_TIME = "", "n/a"
_CLOCK_ERROR = 1e-6  # seconds


def cut_at_pauses(table: Table, texts: Texts, pause: float | None) -> Texts:
    """A silence runs from the end of one word to the start of the next, over any skipped rows."""
    if pause is None or texts.of_sentences:
        return texts
    rows = [row for stretch in texts.stretches for row in stretch]
    times = table.texts("onset"), table.texts("duration")
    untimed = {row for row in rows if any(cells[row].strip() in _NO_TIME for cells in times)}
    if 0 < len(untimed) < len(rows):
        logger.info(
            f"{table.place(min(untimed))}: no pause is measured beside a word that has no times, "
            f"of which there are {len(untimed):,}."
        )
        rows = [row for row in rows if row not in untimed]
    onsets, durations = (
        table.numbers(name, rows, option("pause")) for name in ("onset", "duration")
    )
    starts = {
        b
        for stretch in texts.stretches
        for a, b in pairwise(stretch)
        if untimed.isdisjoint([a, b])
        and onsets[b] - onsets[a] - durations[a] >= pause - _CLOCK_ERROR
    }
    return texts._replace(stretches=cut_before(texts.stretches, starts))
