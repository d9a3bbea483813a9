"""The words of a model trained with rnng-pytorch, which must be looked up as they were there."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

from pydantic.dataclasses import dataclass

from rnng.text.typography import BRACKETS, mended
from rnng.text.unknown import UNKNOWN, berkeley_features
from rnng.text.vocabulary import Vocabulary, spellings
from rnng.trees.brackets import escape

Scheme = Literal["unk", "berkeleyrule", "berkeleyrule2"]

_NUMBER = re.compile("[0-9][0-9,.]*")
_ENDINGS = ("ing", "ed", "ly", "s", "est", "er", "ion", "ory")
_ESCAPES = {bracket: spelt for spelt, bracket in BRACKETS.items()}


@dataclass(frozen=True)
class Conventions:
    """How the training trees were prepared."""

    scheme: Scheme
    classes: tuple[str, ...]  # the symbols that stand for unknown words
    last_resort: str  # the one for a word whose own class training did not have
    lowercase: bool = False
    replace_numbers: bool = False


class ImportedVocabulary(Vocabulary):
    def __init__(self, counts: Mapping[str, int], conventions: Conventions) -> None:
        super().__init__(counts)
        self.conventions = conventions

    def encode(self, words: Iterable[str]) -> list[int]:
        """Each word's number: that of its own spelling, else of its treebank's, else of a class."""
        numbers = []
        words = list(words)
        for word, others in zip(words, spellings(words), strict=True):
            forms = map(self._prepare, (word, *others, _ESCAPES.get(others[0], word)))
            known = [self._numbers[form] for form in forms if form in self._numbers]
            numbers.append(known[0] if known else self.encode_unknown(word))
        return numbers

    def unknown(self, words: Iterable[str]) -> list[bool]:
        return [self.symbols[number] in self.conventions.classes for number in self.encode(words)]

    def encode_unknown(self, word: str) -> int:
        symbol = _class_of(self._prepare(mended(word)), self.conventions.scheme)
        return self._numbers.get(symbol, self._numbers[self.conventions.last_resort])

    def _prepare(self, word: str) -> str:
        word = escape(word).lower() if self.conventions.lowercase else escape(word)
        return _NUMBER.sub("N", word) if self.conventions.replace_numbers else word


def _class_of(word: str, scheme: Scheme) -> str:
    match scheme:
        case "unk":
            return "<unk>"
        case "berkeleyrule":
            return _short_class(word)
        case "berkeleyrule2":
            return "-".join([UNKNOWN, *berkeley_features(word, known=())])


def _short_class(word: str) -> str:
    """Such as <cunking>: c for a capital, then the first mark that fits, if any does."""
    stem = "cunk" if word[0].isupper() else "unk"
    if word[0].isdigit() and word[-1].isdigit():
        return f"<{stem}n>"
    if len(word) < 4:
        return f"<{stem}>"
    if ending := next(filter(word.endswith, _ENDINGS), None):
        return f"<{stem}{ending.replace('er', 'ER')}>"
    if word.startswith("un"):
        return f"<un{stem}>"
    mark = "al" if word.endswith("al") else next((c for c in word[:-1] if c in "-."), "")
    return f"<{stem}{mark}>"
