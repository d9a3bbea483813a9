"""Silences that end sentences."""

from itertools import pairwise

from rnng.messages import option
from rnng.tables.steps.texts import Texts, cut_before
from rnng.tables.table import Table

_CLOCK_ERROR = 1e-6  # seconds


def cut_at_pauses(table: Table, texts: Texts, pause: float | None) -> Texts:
    """A silence runs from the end of one word to the start of the next, over any skipped rows."""
    if pause is None or texts.of_sentences:
        return texts
    rows = [row for stretch in texts.stretches for row in stretch]
    onsets, durations = (
        table.numbers(name, rows, option("pause")) for name in ("onset", "duration")
    )
    starts = {
        b
        for stretch in texts.stretches
        for a, b in pairwise(stretch)
        if onsets[b] - onsets[a] - durations[a] >= pause - _CLOCK_ERROR
    }
    return texts._replace(stretches=cut_before(texts.stretches, starts))
