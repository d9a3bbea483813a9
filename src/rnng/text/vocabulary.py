"""The words that a model knows, and what it does with the rest."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from rnng.arrays import Bools, Floats, Ints, log_normalise
from rnng.text.folding import Folds, folded
from rnng.text.typography import BRACKETS, CURLY_QUOTES, FOREIGN_QUOTES, as_meant, escaped
from rnng.text.unknown import UNKNOWN, unknown_class
from rnng.trees.tree import without_spaces

_PLAIN = str.maketrans(CURLY_QUOTES | dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""))
_STRAIGHT = {mark: straight for mark, (straight, _) in FOREIGN_QUOTES.items()}
# For a model that lacks the first spelling.
_STAND_INS = {"``": '"', "''": '"', "`": "'", "…": "...", "—": "--"}


def plain(word: str) -> str:
    """The spelling that models see: straight quotes, composed accents, brackets as themselves."""
    if word.isascii():
        return BRACKETS.get(word, word)
    return unicodedata.normalize("NFC", word.translate(_PLAIN)) or word


def comparable(words: Iterable[str]) -> tuple[str, ...]:
    """The same for a sentence's tokens, whether they are spelt as in a text or as in a tree."""
    spellings = (plain(as_meant(without_spaces(word))) for word in words)
    return tuple(_STAND_INS.get(spelling, spelling) for spelling in spellings)


def shape(word: str) -> str:
    """Its first five runs of capitals, small letters, digits or other signs, as "Aa-0"."""
    kinds = (
        "0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in word
    )
    return "".join(kind for kind, _ in groupby(kinds))[:5]


def with_stand_ins(words: Iterable[str], folds: Folds) -> Iterator[tuple[str, ...]]:
    """Each word's `spellings`, and last any other sign that may take its place."""
    for forms in spellings((folded(word, folds) for word in words) if folds else words):
        yield (*forms, _STAND_INS[forms[0]]) if forms[0] in _STAND_INS else forms


def spellings(words: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """Each word's plain spelling, then any for a model that lacks it: as meant, and as in Penn.

    There `"` is `` or ''. A quote closes if one is open or a sentence has just ended. Its own shape
    is not consulted, so that straight and curly quotes give the same numbers.
    """
    is_open, previous = False, ""
    for word in words:
        if word.isascii() and word.isalnum():
            yield (word,)
        else:
            word = plain(word)
            meant = _STRAIGHT.get(word) or as_meant(word)
            in_penn = escaped(meant)
            if meant == '"':
                is_open = not is_open and previous not in (".", "?", "!")
                in_penn = "``" if is_open else "''"
            yield tuple(dict.fromkeys([word, meant, in_penn]))
        previous = word


class Vocabulary:
    """Numbered symbols: words, and classes of unknown words. `UNK` is always one of them."""

    def __init__(self, counts: Mapping[str, int], folds: Folds = ()) -> None:
        self.counts, self.folds = dict(counts), folds
        self.symbols = list(counts)
        self._numbers = {symbol: number for number, symbol in enumerate(counts)}
        self.continues: Bools = np.zeros(len(counts), dtype=bool)  # pieces that do not end a word
        self.log_frequencies: Floats = log_normalise(np.log1p(list(counts.values())))

    @classmethod
    def build(cls, words: Iterable[str], min_count: int, keep_rare: bool = False) -> "Vocabulary":
        """From a text's words, or a `Counter` of them. Rare words are counted under their class.

        With `keep_rare`, those that have half of `min_count` are counted as themselves too.
        """
        seen: Counter[str] = Counter()
        for word, count in Counter(words).items():
            seen[plain(word)] += count
        least = min_count / 2 if keep_rare else min_count
        counts = Counter({word: count for word, count in seen.items() if count >= least})
        known = set(counts)
        counts[UNKNOWN] += 0
        for word, count in seen.items():
            if count < min_count:
                counts[unknown_class(as_meant(word), known)] += count
        return cls(dict(counts.most_common()))

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def whole_words(self) -> Bools:
        """Which symbols can be shown as words."""
        return ~self.continues

    def encode(self, words: Iterable[str]) -> list[int]:
        """Each word's number, which depends on no later word."""
        numbers = []
        for forms in with_stand_ins(words, self.folds):
            known = [self._numbers[form] for form in forms if form in self._numbers]
            numbers.append(known[0] if known else self.encode_unknown(forms[0]))
        return numbers

    def decode(self, numbers: Sequence[int]) -> list[str]:
        return [self.symbols[number] for number in numbers]

    def word_ends(self, numbers: Sequence[int]) -> Ints:
        """The places of the symbols that end a word."""
        return np.flatnonzero(~self.continues[list(numbers)])

    def sum_by_word(self, numbers: Sequence[int], terms: Floats) -> Floats:
        """From a term for each symbol and one for the end, to one for each word and the end."""
        return np.add.reduceat(terms, np.append(0, self.word_ends(numbers) + 1))

    def unknown(self, words: Iterable[str]) -> list[bool]:
        return [self.symbols[number].partition("-")[0] == UNKNOWN for number in self.encode(words)]

    def encode_unknown(self, word: str) -> int:
        """The number of the word's class or, if training had none such, of a broader class."""
        symbol = unknown_class(as_meant(word), self._numbers)
        while symbol not in self._numbers:
            symbol = symbol[: symbol.rindex("-")]
        return self._numbers[symbol]

    def grouped(self, classes: Sequence[int]) -> tuple[dict[str, int], list[int]]:
        """The symbols with their counts, class by class, and the size of each class."""
        ordered = sorted(zip(classes, self.symbols, strict=True), key=lambda pair: pair[0])
        sizes = Counter(number for number, _ in ordered)
        return {s: self.counts[s] for _, s in ordered}, list(sizes.values())
