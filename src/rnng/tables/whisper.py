"""The words in the JSON of Whisper, WhisperX, OpenAI's API, `transformers` and whisper.cpp.

Such a file says what was heard twice: as timed pieces, and as text. The pieces may be parts of
words, and may lack the punctuation, or whole stretches that could not be aligned.
"""

import json
import logging
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import regex
from pydantic import AliasChoices, AliasPath, BaseModel, Field, FiniteFloat, ValidationError

from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, locate

logger = logging.getLogger(__name__)

_LETTER = regex.compile(r"[\p{L}\p{M}\p{N}]")
_UNSPACED = regex.compile(r"[\p{scx=Han}\p{scx=Kana}\p{scx=Hira}\p{Thai}\p{Lao}\p{Khmer}\p{Mymr}]")
_GOES_ON = regex.compile(r"""(?!["¿¡])[\p{Pd}\p{Po}\p{Pe}\p{Pf}]""")  # as -known and 's do
_WRITTEN_WORD = regex.compile(r"\S+(?:\s+[^\s\p{L}\p{M}\p{N}]++(?!\S))*")  # with any lone marks
_STOPS = ".,?!。、，？！"


class Timed(NamedTuple):
    start: float | None
    end: float | None
    word: str


class _Piece(BaseModel):
    word: str = Field(validation_alias=AliasChoices("word", "text"))
    # WhisperX gives no times for numerals, and `transformers` gives a pair.
    start: FiniteFloat | None = Field(
        None, validation_alias=AliasChoices("start", AliasPath("timestamp", 0))
    )
    end: FiniteFloat | None = Field(
        None, validation_alias=AliasChoices("end", AliasPath("timestamp", 1))
    )


class _PieceInMilliseconds(BaseModel):
    text: str
    start: FiniteFloat = Field(validation_alias=AliasPath("offsets", "from"))
    end: FiniteFloat = Field(validation_alias=AliasPath("offsets", "to"))


class _Segment(BaseModel):
    text: str | None = None
    words: list[_Piece] | None = None


class _Transcript(_Segment):
    segments: list[_Segment] | None = None
    chunks: list[_Piece] = []  # of `transformers`
    transcription: list[_PieceInMilliseconds] = []  # of whisper.cpp


def whisper_words(content: str, path: PathLike, as_is: bool) -> list[Timed]:
    """With `as_is`, the timed words take nothing from the text."""
    name = display_name(path)
    segments = _segments(_validated(content, path), name)
    pieces = [piece for segment in segments for piece in segment.words or []]
    spaced = 4 * sum(piece.word.startswith(" ") for piece in pieces) > len(pieces)
    words: list[Timed] = []
    texts: list[str] = []
    for segment in segments:
        before = len(words)
        for piece in segment.words or []:
            if words and spaced and _goes_on(words[-1].word, piece.word, segment.text or ""):
                words[-1] = Timed(words[-1].start, piece.end, words[-1].word + piece.word.strip())
            else:
                words.append(Timed(piece.start, piece.end, piece.word.strip()))
        if not (segment.words or as_is):
            words += _untimed(segment.text or "")
        texts.append(segment.text or " ".join(one.word for one in words[before:]))
    if not as_is:
        words = _completed(words, " ".join(" ".join(texts).split()), name)
    if untimed := [one.word for one in words if one.start is None]:
        logger.info(
            f"{name}: {len(untimed):,} of the words, such as {untimed[0]!r}, have empty times."
        )
    return [one for one in words if one.word]


def _validated(content: str, path: PathLike) -> _Transcript:
    try:
        return _Transcript.model_validate(json.loads(content))
    except json.JSONDecodeError as error:
        place = locate(path, error.lineno)
        raise RnngError(f"{place}: this is not JSON ({error.msg}). Give Whisper's.") from None
    except (ValueError, RecursionError) as error:
        faults = error.errors() if isinstance(error, ValidationError) else []
        where = " ".join(
            f"#{k + 1}" if isinstance(k, int) else k for f in faults[:1] for k in f["loc"]
        )
        raise RnngError(
            f"{display_name(path)}: `{where or 'the whole'}` is not as Whisper writes it."
        ) from None


def _segments(transcript: _Transcript, name: str) -> list[_Segment]:
    """Every program's file, in the shape of Whisper's own."""
    segments = transcript.segments or []
    if any(segment.words for segment in segments):
        return segments
    if transcript.words:
        text = transcript.text or " ".join(segment.text or "" for segment in segments)
        return [_Segment(text=text, words=transcript.words)]
    pieces = transcript.chunks or [
        _Piece(word=one.text, start=one.start / 1000, end=one.end / 1000)
        for one in transcript.transcription
    ]
    if 2 * sum(len(piece.word.split()) > 1 for piece in pieces) < len(pieces):
        return [_Segment(text=transcript.text or "".join(one.word for one in pieces), words=pieces)]
    if transcript.chunks:
        remedy = 'Call the pipeline with return_timestamps="word".'
    elif transcript.transcription:
        remedy = "Run whisper.cpp as `whisper-cli --max-len 1 --split-on-word --output-json`."
    else:
        remedy = "Run Whisper with '--word_timestamps True', or ask its API for the times of words."
    raise RnngError(f"{name} has no timed words. {remedy}")


def _goes_on(word: str, piece: str, text: str) -> bool:
    """Whisper starts a word with a space, but someone who corrects a word may leave that out."""
    if not word or not piece[:1].strip():
        return False
    return bool(_GOES_ON.match(piece)) or (word + piece in text and not _UNSPACED.match(piece))


def _untimed(text: str) -> list[Timed]:
    return [Timed(None, None, word) for word in text.split()]


def _completed(words: list[Timed], text: str, name: str) -> list[Timed]:
    """The words, with what only the text has. Where the two differ, the words were corrected."""
    is_bare = 2 * _count_stops("".join(one.word for one in words)) < _count_stops(text)
    if is_bare:
        logger.info(f"{name}: the timed words take their punctuation from `text`.")
        words = [one for one in words if _LETTER.search(one.word)]  # the text has the lone marks
    completed: list[Timed] = []
    corrected: list[str] = []
    for heard, written in _side_by_side(words, text):
        if not heard:
            completed += _untimed(written)
        elif _letters(*(one.word for one in heard)) == _letters(written):
            completed += _respelt(heard, written) if is_bare else heard
        else:
            stops = written[len(written.rstrip(_STOPS)) :] if is_bare else ""
            completed += [*heard[:-1], heard[-1]._replace(word=heard[-1].word + stops)]
            corrected.append(" ".join(one.word for one in heard))
    if corrected:
        logger.info(
            f"{name}: the timed words are read where `text` differs, as at {corrected[0][:40]!r}."
        )
    return completed


def _count_stops(text: str) -> int:
    return sum(map(text.count, _STOPS))


def _side_by_side(words: list[Timed], text: str) -> Iterator[tuple[list[Timed], str]]:
    """Stretches of the words, each with the text that stands for it."""
    heard = [_letters(one.word) for one in words]
    if "".join(heard) == _letters(text):
        yield words, text
        return
    written = _WRITTEN_WORD.findall(text)
    matcher = SequenceMatcher(None, heard, [_letters(word) for word in written])
    for _, start, end, first, last in matcher.get_opcodes():
        yield words[start:end], " ".join(written[first:last])


def _letters(*texts: str) -> str:
    """In small letters, and no more or fewer than the texts have."""
    return "".join(letter.lower()[0] for letter in _LETTER.findall("".join(texts)))


def _respelt(words: Sequence[Timed], text: str) -> list[Timed]:
    """Share out a text among words with the same letters. `well` and `known` may become one."""
    places = [found.start() for found in _LETTER.finditer(text)]
    starts, spans, letters = [0], [words[0]], len(_letters(words[0].word))
    for word in words[1:]:
        before, first = places[letters - 1], places[letters]
        between = text[before + 1 : first]
        if " " in between:
            starts.append(before + 1 + between.rindex(" "))
            spans.append(word)
        elif _UNSPACED.search(text[before] + text[first]):
            starts.append(before + 1 + len(between.rstrip("「『（“‘《")))
            spans.append(word)
        else:
            spans[-1] = spans[-1]._replace(end=word.end)
        letters += len(_letters(word.word))
    return [
        span._replace(word=text[start:end].strip())
        for span, start, end in zip(spans, starts, [*starts[1:], len(text)], strict=True)
    ]
