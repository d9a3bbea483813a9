"""Reading a sentence one word at a time."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rnng.api.public import public
from rnng.arrays import Floats
from rnng.errors import RnngError
from rnng.lm.language_model import LanguageModel
from rnng.lm.options import Options
from rnng.measures.columns import nats_per
from rnng.measures.token_rows import END_OF_SENTENCE
from rnng.messages import doubt
from rnng.search.prefixes import Prefix
from rnng.text.sentences import from_words


class NextWord(NamedTuple):
    word: str
    probability: float


class PartialParse(NamedTuple):
    parse: str  # such as "(S (NP The cat) (VP sat", with open phrases left unclosed
    probability: float  # its share of the beam


class State:
    """A model after some words. It never changes, so it can be continued in several ways."""

    def __init__(
        self, model: LanguageModel, prefix: Prefix, options: Options, nats: float | None = None
    ) -> None:
        self._model, self._prefix, self._options, self._nats = model, prefix, options, nats

    def __repr__(self) -> str:
        return f"<State after {' '.join(self.words)!r}>"

    @property
    def words(self) -> tuple[str, ...]:
        return self._prefix.words

    @property
    def surprisal(self) -> float | None:
        """Of the last word, in bits. `None` before the first.

        With a pretrained model, a word pays for the space after it. A token that joins it, such
        as a comma, gets that back, and may so fall below 0.
        """
        if self._nats is None:
            return None
        bits = self._nats / nats_per("bits")
        return bits if "a backbone" in self._model.offers else max(0.0, bits)

    @property
    def unknown(self) -> bool:
        """Whether the model knows the last word only by its class."""
        return any(self._prefix.vocabulary.unknown(self.words)[-1:])

    @public
    def feed(self, word: str) -> "State":
        """The state after one more token, which is taken as it is; see `Model.tokenise`."""
        limit = self._options.max_tokens
        sentence = from_words([*self.words, word], "feed", limit)
        if refusal := self._model.limit(sentence, limit).refusal:
            raise RnngError(refusal)
        if " " in word:
            remedy = "Feed each of its tokens, or give the text to Model.start."
            doubt(f"{word!r} holds a space, and would be one token.", remedy, self._options.as_is)
        prefix = self._prefix.feed(word)
        nats = float(self._prefix.log_prob - prefix.log_prob)
        return State(self._model, prefix, self._options, nats)

    @cached_property
    def _next(self) -> Floats:
        return np.exp(self._prefix.next_log_probs())

    @property
    def end_probability(self) -> float:
        """The chance that the sentence ends here."""
        return float(self._next[-1])

    @public
    def next_words(self, count: int | None = 10) -> list[NextWord]:
        """The likeliest next words. All of them, with the UNK classes and `</s>`, sum to 1.

        With subwords, only the words of one piece are listed.
        """
        vocabulary, end = self._prefix.vocabulary, len(self._next) - 1
        order = np.argsort(-self._next, kind="stable")
        order = order[np.append(vocabulary.whole_words, True)[order]][:count]
        words = (vocabulary.decode([n])[0] if n < end else END_OF_SENTENCE for n in order)
        return list(map(NextWord, words, self._next[order].tolist()))

    @public
    def parses(self, count: int | None = 3) -> list[PartialParse]:
        """The likeliest partial parses. A model with no syntax has none."""
        return [PartialParse(*parse) for parse in self._prefix.parses(count)]
