"""The tokenisers by name, and which of them suits a treebank."""

from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import get_args

import regex

from rnng.choices import TokeniserName, Unspaced
from rnng.errors import RnngError
from rnng.text import english, punctuation
from rnng.text.dictionaries import Cutter, dictionary
from rnng.text.segmenter import Segmenter
from rnng.text.tokens import Token, split_at_spaces, with_plain_spaces
from rnng.text.typography import respelt

Tokeniser = TokeniserName | Segmenter

# About a tenth of any English text, and rare in other languages.
_ENGLISH_WORDS = "(?i)^(the|and|that|this|with|from|it|you|she|they)$"


def name_of(tokeniser: Tokeniser) -> TokeniserName:
    return tokeniser.language if isinstance(tokeniser, Segmenter) else tokeniser


def segments(tokeniser: Tokeniser) -> bool:
    """Whether it finds the words of a script that has no spaces."""
    return name_of(tokeniser) in get_args(Unspaced)


def tokenise(line: str, tokeniser: Tokeniser) -> list[Token]:
    """Split a line of raw text into tokens that keep the user's spelling."""
    meant, places = respelt(line)
    tokens = _split(meant, tokeniser)
    if meant == line:
        return tokens
    return [Token(line[places[a] : places[b]], places[a], places[b]) for _, a, b in tokens]


def _split(line: str, tokeniser: Tokeniser) -> list[Token]:
    match tokeniser:
        case "english" | "english-whole-hyphens":
            return english.tokenise(line, split_hyphens=tokeniser == "english")
        case "chinese" | "japanese":
            return _segment(line, dictionary(tokeniser))
        case Segmenter():
            return _segment(line, tokeniser)
        case "punctuation":
            return punctuation.tokenise(line)
        case "spaces":
            return split_at_spaces(line)
    names = ", ".join(get_args(TokeniserName))
    raise RnngError(f"Unknown tokeniser {tokeniser!r}. Choose {names}.")


def _segment(line: str, cut: Cutter) -> list[Token]:
    """At every space, and where `cut` does unless that is inside an emoji or an accent."""
    tokens = []
    for text, offset, _ in split_at_spaces(with_plain_spaces(line)):
        cuts = set(accumulate(map(len, cut(text))))
        cuts &= {character.end() for character in regex.finditer(punctuation.SYMBOL, text)}
        for start, end in pairwise(sorted({0, *cuts, len(text)})):
            tokens.append(Token(text[start:end], offset + start, offset + end))
    return tokens


def choose_tokeniser(counts: Mapping[str, int]) -> TokeniserName:
    """The tokeniser whose output is most like these words: `punctuation` if no other fits."""

    def count(pattern: str) -> int:
        search = regex.compile(pattern).search
        return sum(times for word, times in counts.items() if search(word))

    words = count(r"\p{L}")
    if count(r"[\p{Hiragana}\p{Katakana}]") > 0.2 * words:
        return "japanese"
    if count(r"\p{Han}") > 0.5 * words:
        return "chinese"
    if count(_ENGLISH_WORDS) > 0.03 * words:
        return "english" if counts.get("-", 0) >= count(r"\p{L}-\p{L}") else "english-whole-hyphens"
    return "punctuation"
