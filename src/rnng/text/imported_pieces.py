"""The pieces of a subword model trained with rnng-pytorch, spelt by its own SentencePiece model."""

import base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from sentencepiece import SentencePieceProcessor

from rnng.choices import TokeniserName
from rnng.text.languages import choose_tokeniser
from rnng.text.subwords import END_MARK
from rnng.text.vocabulary import Vocabulary, spellings
from rnng.trees.brackets import escape, unescape

_UNREADABLE = "\ufffd"


def open_model(proto: bytes) -> SentencePieceProcessor:
    if not isinstance(proto, bytes) or not proto:  # SentencePiece would start with no model
        raise ValueError("the SentencePiece model is missing")
    try:
        return SentencePieceProcessor(model_proto=proto)
    except (OSError, RuntimeError, ValueError):
        raise ValueError("the SentencePiece model cannot be read") from None


def marks_word_ends(model: SentencePieceProcessor) -> bool:
    """False of a model with SentencePiece's own defaults, which marks where words start."""
    spelt = "".join(model.encode("a", out_type=str))
    return spelt.endswith(END_MARK) and END_MARK in usable_pieces(model)


def usable_pieces(model: SentencePieceProcessor) -> dict[str, int]:
    """Those that can be part of a word, with their numbers: not padding, `<s>` or `</s>`."""
    pieces = {model.id_to_piece(n): n for n in range(len(model)) if not model.is_control(n)}
    return {piece: number for piece, number in pieces.items() if END_MARK not in piece[:-1]}


def guess_tokeniser(pieces: Sequence[str]) -> TokeniserName:
    """Pieces have no counts, and never show whether the treebank split words at hyphens."""
    by_script = choose_tokeniser(dict.fromkeys(pieces, 1))
    if by_script in ("chinese", "japanese"):
        return by_script
    is_english = all(word + END_MARK in pieces for word in ("the", "and", "that"))
    return "english-whole-hyphens" if is_english else "punctuation"


class ImportedPieces(Vocabulary):
    """`model` is in base 64. Every word gets exactly one piece with the end mark: its last."""

    def __init__(self, counts: Mapping[str, int], model: str) -> None:
        super().__init__(counts)
        self._model = open_model(base64.b64decode(model))
        pieces = usable_pieces(self._model)
        if list(pieces) != self.symbols or not marks_word_ends(self._model):
            raise ValueError("the SentencePiece model does not fit the vocabulary")
        self._theirs = list(pieces.values())
        self._ours = {theirs: ours for ours, theirs in enumerate(self._theirs)}
        self._unknown = self._ours[self._model.unk_id()]
        self.continues = np.array([not symbol.endswith(END_MARK) for symbol in self.symbols])

    def encode(self, words: Iterable[str]) -> list[int]:
        return [number for numbers, _ in self._spell_each(words) for number in numbers]

    def unknown(self, words: Iterable[str]) -> list[bool]:
        return [not faithful for _, faithful in self._spell_each(words)]

    def decode(self, numbers: Sequence[int]) -> list[str]:
        """An unknown piece becomes U+FFFD, and a word of the end mark alone is that mark."""
        stops = (self.word_ends(numbers) + 1).tolist()
        return [self._read(numbers[start:stop]) for start, stop in pairwise([0, *stops])]

    def _read(self, numbers: Sequence[int]) -> str:
        pieces = [_UNREADABLE if n == self._unknown else self.symbols[n] for n in numbers]
        text = "".join(self._model.decode_pieces(pieces).replace(END_MARK, "").split())
        return unescape(text) or END_MARK

    def _spell_each(self, words: Iterable[str]) -> Iterator[tuple[list[int], bool]]:
        """A word's own spelling or, if only that can be written in full, its treebank's."""
        words = list(words)
        for word, others in zip(words, spellings(words), strict=True):
            tried = [self._spell(escape(form)) for form in dict.fromkeys((word, *others))]
            yield next((spelt for spelt in tried if spelt[1]), tried[0])

    def _spell(self, word: str) -> tuple[list[int], bool]:
        """The numbers of a word's pieces, and whether they stand for all of it."""
        end = self._numbers[END_MARK]
        if word == END_MARK:
            return [end], True
        # Normalising can leave nothing, or make a space: ˜ becomes one and a combining accent.
        spelt = "".join(self._model.encode(word, out_type=str)).removesuffix(END_MARK)
        is_split = END_MARK in spelt
        theirs = self._model.encode(spelt.replace(END_MARK, "") if is_split else word)
        numbers = [self._ours.get(number, self._unknown) for number in theirs]
        if numbers == [end] or self.word_ends(numbers).tolist() != [len(numbers) - 1]:
            return [self._unknown, end], False
        return numbers, not is_split and self._unknown not in numbers
