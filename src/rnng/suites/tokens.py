"""From a condition's regions to the tokens that a model scores, and back."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rnng.choices import Context
from rnng.suites.suite import Regions
from rnng.text.languages import Tokeniser, tokenise
from rnng.text.prose import from_passage
from rnng.text.sentences import Sentence, from_line, from_words, is_overlong
from rnng.text.spacing import joins
from rnng.text.tokens import Token, split_at_spaces

_PLACEHOLDER = re.compile(r"<\w+>|-[LR][RSC]B-|[A-Z]+\$")  # <unk>, -LRB-, PRP$
# Every kind of vocabulary spells these as its own treebank does.
_PENN_QUOTES = {"``": "“", "''": "”"}


class Spelling(NamedTuple):
    """All that decides how a condition is read."""

    text: str
    tokenised: bool
    in_regions: bool


def to_text(
    spelling: Spelling, place: str, tokeniser: Tokeniser, max_tokens: int, context: Context
) -> list[Sentence]:
    """A condition is one sentence, unless it is to be read as a text."""
    text, tokenised, in_regions = spelling
    if context == "text" and not tokenised:
        sentences = from_passage(text, place, tokeniser, max_tokens)
    else:
        sentences = [to_sentence(text, place, tokeniser, max_tokens, tokenised)]
    return list(map(_closed_up, sentences)) if in_regions else sentences


def _closed_up(sentence: Sentence) -> Sentence:
    """Regions part punctuation from its word, as in `shot , the`, which no one would type."""
    if sentence.gaps is None:
        return sentence
    pairs = zip(sentence.gaps, joins(sentence.words), strict=True)
    return sentence._replace(gaps=["" if joined else gap for gap, joined in pairs])


def to_sentence(
    text: str, place: str, tokeniser: Tokeniser, max_tokens: int, tokenised: bool
) -> Sentence:
    """Text that is `tokenised` keeps its boundaries, and gains any that the model expects."""
    if not tokenised or is_overlong(len(text), max_tokens):
        return from_line(text, place, tokeniser, max_tokens)
    tokens = [piece for word in split_at_spaces(text) for piece in _pieces(word, tokeniser)]
    return from_words([token.text for token in tokens], place, max_tokens)._replace(tokens=tokens)


def _pieces(word: Token, tokeniser: Tokeniser) -> Iterator[Token]:
    if word.text in _PENN_QUOTES:
        yield word._replace(text=_PENN_QUOTES[word.text])
    elif _PLACEHOLDER.fullmatch(word.text):
        yield word
    else:
        for text, start, end in tokenise(word.text, tokeniser):
            yield Token(text, word.start + start, word.start + end)


def regions_of(tokens: Sequence[Token], regions: Regions) -> list[int]:
    """For each token of `sentence_text(regions)`, the number of the region where it starts."""
    numbers = [number for number, text in regions.items() if text]
    ends = list(accumulate(len(regions[number]) + 1 for number in numbers))
    return [numbers[bisect_right(ends, token.start)] for token in tokens]
