"""The tiers of a TextGrid.

Praat reads a text file as a run of numbers and quoted strings, and takes all else for comment. So
its long and short forms are one. The libraries for Python go by lines or patterns instead, and lose
signs, exponents or intervals of no length.
"""

import math
import re
from typing import NamedTuple, TypeVar

from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, locate

_TOKEN = re.compile(r'"(?P<string>(?:[^"]++|"")*+)"|!.*|\[[ \d]*+\]|(?P<word>[^\s="\[]+)')
_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d+)(?:[eE][-+]?\d+)?")

Value = TypeVar("Value", str, float)


class Tier(NamedTuple):
    name: str
    intervals: list[tuple[float, float, str]]


def interval_tiers(text: str, path: PathLike) -> list[Tier]:
    """Tiers of points hold no words, and are passed over."""
    if not re.match(r'\s*File type ?= ?"ooTextFile.*\s+.*"TextGrid"', text):
        raise RnngError(f"{display_name(path)} is no TextGrid. In Praat, use 'Save as text file'.")
    values, tiers = _Values(text, path), []
    values.skip(str, str, float, float)  # the file's type and class, and its start and end
    for _ in range(int(values.take(float))):
        kind, name = values.take(str), values.take(str)
        values.skip(float, float)
        entries = range(int(values.take(float)))
        if kind == "IntervalTier":
            spans = [(values.take(float), values.take(float), values.take(str)) for _ in entries]
            tiers.append(Tier(name, spans))
        else:
            for _ in entries:
                values.skip(float, str)
    values.finish()
    return tiers


class _Values:
    """A file's numbers and strings, in order."""

    def __init__(self, text: str, path: PathLike) -> None:
        self._text, self._path, self._tokens = text, path, _TOKEN.finditer(text)
        self._offset = 0

    def take(self, kind: type[Value]) -> Value:
        if not isinstance(value := self._next(), kind):
            raise self._damaged("it stops short" if value is None else f"{value!r:.40} is astray")
        return value

    def skip(self, *kinds: type[str] | type[float]) -> None:
        for kind in kinds:
            self.take(str) if kind is str else self.take(float)

    def finish(self) -> None:
        if self._next() is not None:
            raise self._damaged("it has more than its sizes say")

    def _next(self) -> str | float | None:
        for token in self._tokens:
            self._offset = token.start()
            if token["string"] is not None:
                return token["string"].replace('""', '"')
            if _NUMBER.fullmatch(token["word"] or "") and math.isfinite(float(token["word"])):
                return float(token["word"])
        return None

    def _damaged(self, fault: str) -> RnngError:
        place = locate(self._path, self._text.count("\n", 0, self._offset) + 1)
        return RnngError(f"{place}: this TextGrid is damaged, as {fault}. Save it again in Praat.")
