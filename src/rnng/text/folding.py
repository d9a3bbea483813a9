"""Ways of writing one Chinese or Japanese word, which a model reads as the same word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Literal

from rnng.text.dictionaries import simplified
from rnng.text.typography import BRACKETS

Folds = tuple[Literal["widths", "traditional"], ...]

_OTHER_WIDTH = re.compile("[\uff01-\uff9f]+")
_CHARACTER = re.compile("[ｦ-ﾝ][ﾞﾟ]|.", re.DOTALL)  # in half width, パ is two
_WIDE_MARKS = str.maketrans(",?!:;()", "，？！：；（）")


def folded(word: str, folds: Folds) -> str:
    if "widths" in folds:
        word = _in_usual_width(BRACKETS.get(word, word))
    return simplified(word) if "traditional" in folds else word


def folded_counts(words: Mapping[str, int], folds: Folds) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in words.items():
        counts[folded(word, folds)] += count
    return counts


def in_one_width(text: str) -> tuple[str, list[int]]:
    """Running text with one form for each character, and where each of those ends in `text`."""
    found = list(_CHARACTER.finditer(text))
    usual = "".join(_in_usual_width(one[0])[0] for one in found)
    return usual, [one.end() for one in found]


def _in_usual_width(word: str) -> str:
    """Digits and Latin letters are narrow. Katakana and the marks of a sentence are wide."""
    word = _OTHER_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), word)
    return word if any(map(str.isalnum, word)) else word.translate(_WIDE_MARKS)
