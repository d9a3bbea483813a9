"""Reading a sentence one word at a time."""

import logging
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rnng.arrays import Floats
from rnng.errors import RnngError
from rnng.scoring.surprisal import END_OF_SENTENCE, nats_per
from rnng.search.hypotheses import word_actions
from rnng.search.prefixes import BeamPrefix, Prefix
from rnng.text.sentences import from_words, limit_pieces
from rnng.text.vocabulary import Vocabulary
from rnng.trees.formats import write_partial
from rnng.trees.tree import NO_TAG, Leaf

logger = logging.getLogger(__name__)


class NextWord(NamedTuple):
    word: str
    probability: float


class PartialParse(NamedTuple):
    parse: str  # such as "(S (NP The cat) (VP sat", with open phrases left unclosed
    probability: float  # its share of the beam


class State:
    """A model after some words. It never changes, so it can be continued in several ways."""

    def __init__(
        self, prefix: Prefix, vocabulary: Vocabulary, max_tokens: int, nats: float | None = None
    ) -> None:
        self._prefix, self._vocabulary, self._max_tokens = prefix, vocabulary, max_tokens
        self._nats = nats

    def __repr__(self) -> str:
        return f"<State after {' '.join(self.words)!r}>"

    @property
    def words(self) -> tuple[str, ...]:
        return self._prefix.words

    @property
    def surprisal(self) -> float | None:
        """Of the last word, in bits. `None` before the first."""
        return None if self._nats is None else max(0.0, self._nats / nats_per("bits"))

    @property
    def unknown(self) -> bool:
        """Whether the model knows the last word only by its class."""
        return any(self._vocabulary.unknown(self.words)[-1:])

    def feed(self, word: str) -> "State":
        """The state after one more token, which is taken as it is; see `Model.tokenise`."""
        sentence = from_words([*self.words, word], "feed", self._max_tokens)
        if refusal := limit_pieces(sentence, self._vocabulary, self._max_tokens).refusal:
            raise RnngError(refusal)
        if " " in word:
            logger.warning(f"{word!r} is fed as one token. To tokenise it, use Model.start(text).")
        prefix = self._prefix.feed(word)
        nats = float(self._prefix.log_prob - prefix.log_prob)
        return State(prefix, self._vocabulary, self._max_tokens, nats)

    @cached_property
    def _next(self) -> Floats:
        return np.exp(self._prefix.next_log_probs())

    @property
    def end_probability(self) -> float:
        """The chance that the sentence ends here."""
        return float(self._next[-1])

    def next_words(self, count: int | None = 10) -> list[NextWord]:
        """The likeliest next words. All of them, with the UNK classes and `</s>`, sum to 1.

        With subwords, only the words of one piece are listed.
        """
        vocabulary = self._vocabulary
        order = np.argsort(-self._next, kind="stable")
        order = order[np.append(vocabulary.whole_words, True)[order]][:count]
        words = (
            vocabulary.decode([n])[0] if n < len(vocabulary) else END_OF_SENTENCE for n in order
        )
        return list(map(NextWord, words, self._next[order].tolist()))

    def parses(self, count: int | None = 3) -> list[PartialParse]:
        """The likeliest partial parses. A model with no syntax has none."""
        prefix = self._prefix
        if not isinstance(prefix, BeamPrefix) or not self.words:
            return []
        leaves = [Leaf(NO_TAG, word) for word in self.words]
        shares = np.exp(prefix.hypotheses.log_probs - prefix.log_prob)
        model, trails = prefix.model, prefix.hypotheses.back_pointers[:count]
        stacks = (model.space.stack(word_actions(model, trail), leaves) for trail in trails)
        return list(map(PartialParse, map(write_partial, stacks), shares.tolist()))
