"""Timed words, from Praat's TextGrids and from Whisper, as the rows of a BIDS events file."""

import json
import logging
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr
from pydantic import AliasChoices, BaseModel, Field, FiniteFloat, ValidationError

from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, locate, read_lines
from rnng.messages import option
from rnng.tables.table import SheetCell, Table, fold

logger = logging.getLogger(__name__)

_TIER_OF_WORDS = re.compile(r"(?:^|[\W_])words?$|^ort\b")
_DIGITS = 6  # of a second; more would only show the rounding of a subtraction
_CLOCK_ERROR = 0.01


class _Timed(NamedTuple):
    start: float | None
    end: float | None
    word: str


class _WhisperWord(BaseModel):
    word: str = Field(validation_alias=AliasChoices("word", "text"))
    start: FiniteFloat | None = None  # WhisperX gives no times for numerals
    end: FiniteFloat | None = None


class _Segment(BaseModel):
    words: list[_WhisperWord] = []


class _Transcript(_Segment):
    segments: list[_Segment] | None = None


def read_textgrid(path: PathLike, encoding: str, tier: str | None) -> Table:
    """The labelled intervals of the tier that is named, or else of the tier of words."""
    name, text = display_name(path), _text(path, encoding).lstrip()
    if not text.startswith("File type"):
        raise RnngError(f"{name} is no TextGrid. In Praat, use 'Save as text file'.")
    try:
        tiers = parseTextgridStr(text, includeEmptyIntervals=True)["tiers"]
        chosen = _choose_tier(name, [t for t in tiers if t["class"] == "IntervalTier"], tier)
        spans = [(float(start), float(end), label) for start, end, label in chosen["entries"]]
    except RnngError:
        raise
    except (PraatioException, ValueError, IndexError):
        raise RnngError(f"{name}: this TextGrid is damaged. Save it again in Praat.") from None

    name = f"{name}, tier {chosen['name']!r}"
    times = [time for start, end, _ in spans for time in (start, end)]
    for n, (earlier, later) in enumerate(pairwise(times), 1):
        if not later >= earlier - _CLOCK_ERROR or earlier < 0:
            raise RnngError(
                f"{name}, interval {n // 2 + 1}: times must rise from 0 or later. "
                "Mend or shift them in Praat."
            )
    if times and times[-1] < chosen["xmax"] - _CLOCK_ERROR and chosen is tiers[-1]:
        logger.warning(f"{name}: it stops at {times[-1]:g} s of {chosen['xmax']:g}. Is it whole?")
    words = {n: _Timed(*span) for n, span in enumerate(spans, 1) if span[2].strip()}
    return _events(name, list(words.values()), list(words), "interval")


def read_whisper(path: PathLike, encoding: str) -> Table:
    name = display_name(path)
    try:
        transcript = _Transcript.model_validate(json.loads(_text(path, encoding)))
    except json.JSONDecodeError as error:
        place = locate(path, error.lineno)
        raise RnngError(f"{place}: this is not JSON ({error.msg}). Give Whisper's.") from None
    except (ValidationError, RecursionError) as error:
        faults = error.errors() if isinstance(error, ValidationError) else []
        where = " ".join(
            f"#{k + 1}" if isinstance(k, int) else k for f in faults[:1] for k in f["loc"]
        )
        raise RnngError(f"{name}: `{where or 'the whole'}` is not as Whisper writes it.") from None
    pieces = [piece for one in transcript.segments or [] for piece in one.words] or transcript.words
    if not pieces:
        raise RnngError(f"{name} has no timed words. Run Whisper with '--word_timestamps True'.")
    words = _whole_words(pieces)
    return _events(name, words, range(1, len(words) + 1), "word")


def _text(path: PathLike, encoding: str) -> str:
    return "".join(f"{line}\n" for _, line in read_lines(path, encoding))


def _choose_tier(name: str, tiers: list[dict[str, Any]], wanted: str | None) -> dict[str, Any]:
    if not tiers:
        raise RnngError(f"{name} has no interval tier. Give a TextGrid with a tier of words.")
    if wanted is None:
        found = [tier for tier in tiers if _TIER_OF_WORDS.search(fold(tier["name"]))] or tiers
    else:
        found = [tier for tier in tiers if fold(tier["name"]) == fold(wanted)]
        found = found or [tier for n, tier in enumerate(tiers, 1) if str(n) == wanted]
    if len(found) != 1:
        names = ", ".join(f"{n} {tier['name']!r}" for n, tier in enumerate(tiers, 1))
        raise RnngError(f"{name}: choose the tier of words with {option('tier')}, from {names}.")
    return found[0]


def _whole_words(pieces: Sequence[_WhisperWord]) -> list[_Timed]:
    """Whisper starts a word with a space, and times `well` and `-known` apart."""
    spaced = 2 * sum(piece.word.startswith(" ") for piece in pieces) > len(pieces)
    words: list[_Timed] = []
    for piece in pieces:
        if words and spaced and not piece.word.startswith(" "):
            words[-1] = _Timed(words[-1].start, piece.end, words[-1].word + piece.word.strip())
        else:
            words.append(_Timed(piece.start, piece.end, piece.word.strip()))
    return words


def _events(name: str, words: Sequence[_Timed], labels: Sequence[int], unit: str) -> Table:
    rows = [
        [_seconds(start), _seconds(None if start is None or end is None else end - start), word]
        for start, end, word in words
    ]
    return Table(name, ["onset", "duration", "word"], rows, labels, unit, {"column": ["word"]})


def _seconds(time: float | None) -> SheetCell | None:
    return None if time is None else SheetCell(round(time, _DIGITS) + 0.0)
