"""A sentence as the language model's own pieces, and which token each belongs to."""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from rnng.arrays import Bools, Ints, ints
from rnng.text.sentences import Sentence
from rnng.text.spacing import join_tokens

_SPACE_MARKS = "Ġ▁ "  # how byte-level, SentencePiece and plain vocabularies spell a space


class Split(NamedTuple):
    sentence: Sentence
    opens_text: bool
    pieces: Ints
    owners: Ints  # for each piece, the token in which it starts


class Splitter:
    """A `tokenizers.Tokenizer`, set to read all that it is given as plain text."""

    def __init__(self, tokeniser: Any, start: int | None, unknown: int | None) -> None:
        self._tokeniser = tokeniser
        tokeniser.no_padding()
        tokeniser.no_truncation()
        tokeniser.encode_special_tokens = True  # a user's "<|endoftext|>" is text
        self.vocabulary: dict[str, int] = tokeniser.get_vocab()
        self.unknown = unknown
        self.start: int = self.encode("a\n")[-1] if start is None else start  # comes before a text

        example = "".join(tokeniser.encode("a a", add_special_tokens=False).tokens)
        marks = tuple(mark for mark in _SPACE_MARKS if mark in example)
        self._adds_space = example.startswith(marks)  # as SentencePiece does, before any text
        self.starts_word: Bools = np.zeros(max(self.vocabulary.values()) + 1, bool)
        self.starts_word[[n for piece, n in self.vocabulary.items() if piece.startswith(marks)]] = 1

    def encode(self, text: str) -> list[int]:
        return self._tokeniser.encode(text, add_special_tokens=False).ids

    def decode(self, pieces: list[int]) -> str:
        return self._tokeniser.decode(pieces)

    def split(self, sentence: Sentence, opens_text: bool = True) -> Split:
        """The pieces are those of the whole sentence as typed: a token's edge forces no cut."""
        if not sentence.tokens:
            return Split(sentence, opens_text, ints([]), ints([]))
        first, *others = _spellings(sentence)
        if opens_text or self._adds_space:
            first = first.lstrip(" ")
        spellings = [first, *others]
        found = self._tokeniser.encode("".join(spellings), add_special_tokens=False)
        ends = ints(accumulate(map(len, spellings)))
        owners = ends.searchsorted(ints(start for start, _ in found.offsets), side="right")
        return Split(sentence, opens_text, ints(found.ids), owners.clip(max=len(ends) - 1))


def _spellings(sentence: Sentence) -> list[str]:
    """Each token after the space that comes before it, if any."""
    if sentence.gaps is not None:
        return [gap + word for gap, word in zip(sentence.gaps, sentence.words, strict=True)]
    text, tokens = join_tokens(sentence.words)
    starts = [0, *(token.end for token in tokens)]
    first, *others = [text[start : token.end] for start, token in zip(starts, tokens, strict=False)]
    return [" " + first, *others]
