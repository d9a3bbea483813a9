"""Classes for words outside the vocabulary."""

import unicodedata
from collections.abc import Container
from itertools import groupby

UNKNOWN = "UNK"

_SUFFIXES = ("ed", "ing", "ion", "er", "est", "ly", "ity", "y", "al")
_SCRIPTS = {"CJK": "HAN", "IDEOGRAPHIC": "HAN", "HIRAGANA": "HIRA", "KATAKANA": "KATA"}
_HAN_NUMERALS = frozenset("〇零一二三四五六七八九十百千万萬亿億两兩")


def unknown_class(word: str, known: Container[str]) -> str:
    """Such as UNK-LC-ing or UNK-HAN-2. Dropping its last part gives a broader class."""
    scripts = [] if word.isascii() else [s for s, _ in groupby(filter(None, map(_script, word)))]
    parts = _east_asian(word, scripts) if scripts else berkeley_features(word, known)
    return "-".join([UNKNOWN, *parts])


def berkeley_features(word: str, known: Container[str]) -> list[str]:
    """The Berkeley parser's scheme, as Dyer et al. (2016) use it: case, digit, hyphen, suffix."""
    capitals = sum(map(str.isupper, word))
    digit = any(map(str.isdigit, word))
    lower = word.lower()
    parts = []
    if word[0].isupper() and capitals == 1:
        parts += ["INITC", "KNOWNLC"] if lower in known else ["INITC"]
    elif word[0].isupper() or (capitals and not word[0].isalpha()):
        parts.append("CAPS")
    elif any(map(str.islower, word)):
        parts.append("LC")
    if digit:
        parts.append("NUM")
    if "-" in word:
        parts.append("DASH")
    if lower.endswith("s") and len(lower) >= 3:
        if lower[-2] not in "siu":
            parts.append("s")
    elif len(lower) >= 5 and "-" not in word and not (digit and capitals):
        parts += [suffix for suffix in _SUFFIXES if lower.endswith(suffix)][:1]
    return parts


def _east_asian(word: str, scripts: list[str]) -> list[str]:
    """First script, then what stands in for a suffix: a numeral, the kana ending or the length."""
    if word[0].isdigit() or word[0] in _HAN_NUMERALS:
        return [scripts[0], "NUM"]
    if _script(word[-1]) == "HIRA":  # Japanese inflects in its last kana
        return [scripts[0], "KANA", word[-1]]
    return [scripts[0], str(min(len(word), 4))]


def _script(character: str) -> str | None:
    if not character.isalpha():
        return None
    name = unicodedata.name(character, "").removeprefix("HALFWIDTH ")
    return _SCRIPTS.get(name.replace("-", " ").partition(" ")[0])
