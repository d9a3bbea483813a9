"""Per-word tables."""

import math
from collections.abc import Iterator
from typing import Any

from rnng.api.analysis import Analysis
from rnng.choices import Unit
from rnng.errors import RnngError

END_OF_SENTENCE = "</s>"


def nats_per(unit: Unit) -> float:
    if unit not in ("bits", "nats"):
        raise RnngError(f"Unknown unit {unit!r}. Choose bits or nats.")
    return math.log(2) if unit == "bits" else 1.0


def columns(offsets: bool) -> list[str]:
    return ["sentence_id", "token_id", "token", "surprisal", *["start", "end"] * offsets]


def rows(
    number: int, analysis: Analysis, unit: Unit, eos: bool, offsets: bool
) -> Iterator[dict[str, Any]]:
    """A row for each token. A sentence that failed has no surprisals, and a blank one no rows."""
    tokens: list[tuple[str, int | None, int | None]] = list(analysis.sentence.tokens)
    if eos and tokens:
        tokens.append((END_OF_SENTENCE, None, None))
    if analysis.failure and not tokens:
        tokens.append(("", None, None))
    names, log_probs, scale = columns(offsets), analysis.word_log_probs, nats_per(unit)
    for place, (text, start, end) in enumerate(tokens):
        surprisal = None if log_probs is None else max(0.0, -float(log_probs[place]) / scale)
        yield dict(zip(names, (number, place + 1, text, surprisal, start, end), strict=False))
