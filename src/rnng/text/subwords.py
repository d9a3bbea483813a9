"""An open vocabulary: every word is spelt in pieces, and its last piece says that it ends."""

import base64
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
import sentencepiece

from rnng.arrays import Bools
from rnng.text.folding import Folds
from rnng.text.vocabulary import Vocabulary, plain, with_stand_ins

END_MARK = "▁"
_REMEMBERED = 1 << 16  # spellings; the frequent words are among the first to be met

# SentencePiece sees each UTF-8 byte as a letter, from one alphabet inside a word and from another
# at its end. With all 512 letters as pieces, any word can be spelt, and none can be empty.
_INSIDE, _LAST = 0x100, 0x200
_SHOWN = {_INSIDE + byte: chr(byte) for byte in range(0x100)}
_SHOWN |= {_LAST + byte: chr(byte) + END_MARK for byte in range(0x100)}


def _to_letters(word: str) -> str:
    *inside, last = plain(word).encode()
    return "".join(chr(_INSIDE + byte) for byte in inside) + chr(_LAST + last)


def _to_symbol(letters: str) -> str:
    """A piece as `vocabulary.json` shows it: its bytes as Latin-1, then the mark if it ends."""
    return letters.translate(_SHOWN)


def _to_text(symbols: Iterable[str]) -> str:
    return "".join(symbols).removesuffix(END_MARK).encode("latin-1").decode(errors="replace")


class Subwords(Vocabulary):
    """Byte-pair encoding, learnt and applied by SentencePiece. `model` is its model in base 64."""

    def __init__(self, counts: Mapping[str, int], model: str, folds: Folds = ()) -> None:
        super().__init__(counts, folds)
        self.model = model
        self._spelt: dict[str, list[int]] = {}
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=base64.b64decode(model))
        known = self._pieces.id_to_piece(list(range(1, len(self._pieces))))
        if set(map(_to_symbol, known)) != counts.keys():
            raise ValueError("its subword model and its words differ")
        if max("".join(symbol.removesuffix(END_MARK) for symbol in counts), default="") > "\xff":
            raise ValueError("some of its pieces are not bytes")
        self.continues = np.array([not symbol.endswith(END_MARK) for symbol in self.symbols])

    @staticmethod
    def learn(words: Mapping[str, int], size: int) -> "Subwords":
        """Up to `size` pieces for these words and counts."""
        counts = Counter(map(chr, range(_INSIDE, _LAST + 0x100)))
        for word, count in words.items():
            counts[_to_letters(word)] += count
        proto = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(f"{letters}\t{count}" for letters, count in counts.items()),
            input_format="tsv",
            model_writer=proto,
            model_type="bpe",
            vocab_size=size + 1,  # its piece 0 stands for an unknown letter, and there is none
            hard_vocab_limit=False,
            character_coverage=1.0,
            required_chars="".join(map(chr, range(_INSIDE, _LAST + 0x100))),
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            split_by_unicode_script=False,
            bos_id=-1,
            eos_id=-1,
            minloglevel=2,
        )
        pieces = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
        seen = Counter({_to_symbol(pieces.id_to_piece(n)): 0 for n in range(1, len(pieces))})
        for word, count in words.items():
            for letters in pieces.encode(_to_letters(word), out_type=str):
                seen[_to_symbol(letters)] += count
        return Subwords(dict(seen.most_common()), base64.b64encode(proto.getvalue()).decode())

    @cached_property
    def whole_words(self) -> Bools:
        """Not the last byte of a character, nor a control character."""
        texts = (_to_text([symbol]) for symbol in self.symbols)
        readable = [text.isprintable() and text != " " and "\ufffd" not in text for text in texts]
        return np.array(readable) & ~self.continues

    def encode(self, words: Iterable[str]) -> list[int]:
        spellings = with_stand_ins(words, self.folds)
        return [number for forms in spellings for number in self._spell_usual(forms)]

    def _spell_usual(self, forms: Sequence[str]) -> list[int]:
        """The first spelling that training had as one piece, else the likeliest by its pieces."""
        if len(forms) == 1:
            return self._spell(forms[0])
        spelt = list(map(self._spell, forms))
        whole = [some for some in spelt if len(some) == 1 and self.counts[self.symbols[some[0]]]]
        return whole[0] if whole else max(spelt, key=lambda some: self.log_frequencies[some].sum())

    def _spell(self, word: str) -> list[int]:
        if (numbers := self._spelt.get(word)) is None:
            pieces = self._pieces.encode(_to_letters(word), out_type=str)
            numbers = [self._numbers[_to_symbol(letters)] for letters in pieces]
            if len(self._spelt) < _REMEMBERED:
                self._spelt[word] = numbers
        return numbers

    def decode(self, numbers: Sequence[int]) -> list[str]:
        """Bytes that are not text, as a sample may hold, become U+FFFD."""
        words, pending = [], []
        for number in numbers:
            pending.append(self.symbols[number])
            if not self.continues[number]:
                words.append(_to_text(pending))
                pending = []
        return words

    def unknown(self, words: Iterable[str]) -> list[bool]:
        return [False for _ in words]
