"""A pretrained language model part-way through a sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rnng.arrays import Bools, Floats, log_sum
from rnng.backbone.packing import into_rows
from rnng.backbone.reading import Backbone
from rnng.backbone.windows import windows_of
from rnng.text.sentences import Sentence, from_words
from rnng.text.spacing import joins
from rnng.text.tokens import Token

_NOTHING = Sentence([], "")


@dataclass(frozen=True)
class TextPrefix:
    """`log_prob` is that of the whole text so far, as if a word ended there."""

    backbone: Backbone
    sentence: Sentence = _NOTHING
    log_prob: float = 0.0

    @staticmethod
    def of(backbone: Backbone, fragment: Sentence) -> tuple["TextPrefix", Floats]:
        """The prefix, read as it was typed, and the log probability of each of its tokens."""
        (reading,) = backbone.read([[fragment]])
        return TextPrefix(backbone, fragment, float(reading.log_probs.sum())), reading.log_probs

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(self.sentence.words)

    @cached_property
    def vocabulary(self) -> "NextPieces":
        return NextPieces(self)

    def feed(self, word: str) -> "TextPrefix":
        return TextPrefix.of(self.backbone, self.followed_by(word))[0]

    def followed_by(self, word: str) -> Sentence:
        """What was typed keeps its spacing, and the new token is spaced by rule."""
        tokens, place, _, gaps = self.sentence
        if gaps is not None:
            gaps = [*gaps, "" if joins([*self.words, word])[-1] else " "]
        return Sentence([*tokens, Token(word, 0, len(word))], place, gaps=gaps)

    def next_log_probs(self) -> Floats:
        """Of each piece, with no correction, and then of the symbols that end a whole text."""
        network, splitter = self.backbone.network, self.backbone.splitter
        windows = list(windows_of([self.sentence], splitter, network.window))
        rows = into_rows([windows[-1].pieces], largest_tree=0)
        state = network.states(rows, [network.depth])[network.depth][0, -1:]
        log_probs = network.logits(state)[0].cpu().double().log_softmax(-1).numpy()
        ends = [piece for piece in splitter.ends if piece < len(log_probs)]
        ending, log_probs[ends] = log_sum(log_probs[ends]), -np.inf
        return np.append(log_probs, ending)

    def parses(self, count: int | None) -> list[tuple[str, float]]:
        return []


@dataclass(frozen=True)
class NextPieces:
    """The pieces, as words that might follow a prefix."""

    prefix: TextPrefix

    @cached_property
    def whole_words(self) -> Bools:
        """Those spaced as a token fed here would be: ` cat` and `,` but not `ing` or ` ,`."""
        backbone, words = self.prefix.backbone, self.prefix.words
        splitter, marks_spaces = backbone.splitter, backbone.network.marks_spaces
        shown = np.zeros(len(backbone.network.output_vectors), bool)
        for piece, word in enumerate(splitter.spellings[: len(shown)]):
            if word and word.isprintable() and " " not in word and "\ufffd" not in word:
                joined = not word[0].isalnum() and joins([*words, word])[-1]
                spaced = not joined if words else splitter.adds_space
                shown[piece] = splitter.starts_word[piece] == spaced or not marks_spaces
        return shown

    def decode(self, numbers: Sequence[int]) -> list[str]:
        return [self.prefix.backbone.splitter.spellings[number] for number in numbers]

    def unknown(self, words: Iterable[str]) -> list[bool]:
        splitter, given = self.prefix.backbone.splitter, list(words)
        return splitter.split(from_words(given, "", len(given))).unknown
