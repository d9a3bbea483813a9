"""Minimal pairs with a sentence on each line, as CLAMS and Zorro have them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, locate, read_lines
from rnng.messages import option
from rnng.suites.own_pairs import Pair, pair_suite
from rnng.suites.suite import Suite

_LABEL = re.compile(r"((?i:true|false|(un)?grammatical|(un)?acceptable)|good|bad|0|1)(?=[\s,;])")


class _Line(NamedTuple):
    number: int
    sentence: str


def read_alternating(path: PathLike, encoding: str, good_first: bool) -> list[Suite]:
    """Good and bad sentences take turns. Blank lines count for nothing."""
    lines = _lines(path, encoding)
    if tabbed := next((line for line in lines if "\t" in line.sentence), None):
        raise RnngError(
            f"{locate(path, tabbed.number)}: has a tab, so it is no bare sentence. "
            f"Use {option('layout', 'labelled', 'columns')}."
        )
    labels = [_LABEL.match(line.sentence) for line in lines]
    if all(labels) and len(names := sorted({one[0].casefold() for one in labels if one})) == 2:
        raise RnngError(
            f"{display_name(path)}: every line starts with {' or '.join(names)}, so none is a bare "
            f"sentence. Use {option('layout', 'labelled')}."
        )
    if len(lines) % 2:
        raise RnngError(
            f"{display_name(path)}: its {len(lines):,} sentences leave one unpaired. "
            "Add the missing line, or delete any heading."
        )
    first, second = lines[::2], lines[1::2]
    return _suite(path, *((first, second) if good_first else (second, first)))


def read_labelled(path: PathLike, encoding: str, labels: tuple[str, str] | None) -> list[Suite]:
    """Each line starts with a label. Two lines in a row, in either order, are a pair."""
    names = labels or ("True", "False")
    good: list[_Line] = []
    bad: list[_Line] = []
    sides = dict(zip(map(str.casefold, names), (good, bad), strict=True))
    for number, text in _lines(path, encoding):
        label, *sentence = text.split(maxsplit=1)
        if label.casefold() not in sides:
            raise RnngError(
                f"{locate(path, number)}: starts with {label[:40]!r}, not {' or '.join(names)}. "
                f"Name other labels with {option('good')} and {option('bad')}, "
                "and delete any heading."
            )
        if "\t" in "".join(sentence):
            raise RnngError(
                f"{locate(path, number)}: has over two columns. Keep label and sentence."
            )
        sides[label.casefold()].append(_Line(number, "".join(sentence)))
        if abs(len(good) - len(bad)) > 1:
            break
    if len(good) != len(bad):
        odd = max(good, bad, key=len)[min(len(good), len(bad))]
        raise RnngError(f"{locate(path, odd.number)}: no line next to it is its pair. Add one.")
    return _suite(path, good, bad)


def _lines(path: PathLike, encoding: str) -> list[_Line]:
    return [_Line(n, text.strip()) for n, text in read_lines(path, encoding) if text.strip()]


def _suite(path: PathLike, good: Sequence[_Line], bad: Sequence[_Line]) -> list[Suite]:
    pairs = []
    for right, wrong in zip(good, bad, strict=True):
        line = min(right.number, wrong.number)
        pairs.append(Pair(str(line), locate(path, line), right.sentence, wrong.sentence))
    return [pair_suite(path, pairs)]
