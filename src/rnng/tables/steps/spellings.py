"""Marks among the words that would be scored, and whose meaning only the user knows."""

from collections import Counter
from itertools import chain

import regex

from rnng.messages import doubt, option
from rnng.tables.plan import Plan
from rnng.tables.steps.cells import Cells
from rnng.tables.table import Table, to_number

_NOISES = r"laugh\w*|noise|music|silence|sil|pause|breath|inaudible|unk"
_MARKER = regex.compile(
    rf"(?<!\S)(?:<[\w/-]+>|\[(?:{_NOISES}|MASK|CLS|SEP|PAD|UNK)\]|\{{[A-Z]{{2,3}}\}}|#N/A)(?!\S)"
    r"|^(?:NaN|NULL|sp|sil|spn|SIL)$"
)
_PRINTED_LIST = regex.compile(r"""^(?:\[|c\()['"][^ ]{1,80}['"], ?['"]""")
# Ordinary text has these too, now and then.
_LIKELY_MARKER = regex.compile(r"(?<!\S)_{2,}(?!\S)|^(?:#|NA|SP|(?i:n/a)|\[[^\s\d]{2,}\]|\{\S+\})$")
_JOINER = regex.compile(r"(?<=[\p{L}\d,;:])_(?=\p{L})")
_REGION_MARK = regex.compile(r"[|␣]|(?<!\d)\^|\^(?!\d)|(?<!\S)/|/(?!\S)")
_SLASH = regex.compile("/")
_OFTEN = 0.01  # times a word
_MARKERS_SHOWN = 6


def check_spellings(table: Table, cells: Cells, plan: Plan) -> None:
    columns = *cells.regions, cells.contexts
    counts = Counter(filter(None, chain(*columns)))
    often = _OFTEN * sum(len(cell.split()) * times for cell, times in counts.items())

    def having(pattern: regex.Pattern[str], fewest: float = 0) -> dict[str, str]:
        """Each cell with what is found in it, if that is found often enough."""
        found = {cell: some for cell in counts if (some := pattern.findall(cell))}
        times = sum(len(some) * counts[cell] for cell, some in found.items())
        return {cell: some[0] for cell, some in found.items()} if times >= fewest else {}

    def refuse(found: dict[str, str], fault: str, remedy: str) -> None:
        if found:
            row, cell = min((n, c) for some in columns for n, c in enumerate(some) if c in found)
            doubt(f"{table.place(row)}: {fault.format(cell, found[cell])}", remedy, plan.as_is)

    if len(counts) > 1 and all(to_number(cell) is not None for cell in counts):
        remedy = f"Check {option('column')}, and that each heading is above its own cells."
        doubt(f"{table.name}: the column holds only numbers.", remedy, plan.as_is)
    refuse(having(_PRINTED_LIST), "{!r:.60} is a list in print.", "Join its words by spaces.")
    markers = having(_MARKER) | having(_LIKELY_MARKER, often)
    names = list(dict.fromkeys(markers.values()))[:_MARKERS_SHOWN]
    remedy = f"Name each of {', '.join(map(repr, names))} that is no word with {option('skip')}."
    refuse(markers, "{1!r} seems to be a marker.", remedy)
    phrases = [cell for cell in counts if " " in cell]
    has_slashes = 2 * sum("/" in cell for cell in phrases) > len(phrases) > 1
    refuse(
        having(_SLASH) if has_slashes else having(_JOINER, often) or having(_REGION_MARK, often),
        "{!r:.60} holds {!r}, which would be scored.",
        f"If it stands between words, name it with {option('separator')}.",
    )
