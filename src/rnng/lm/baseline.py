"""A model of words alone, which needs no search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np

from rnng.arrays import Floats, entropy
from rnng.lm.generation import Drawing, Sample, without_trees
from rnng.lm.language_model import (
    Prepared,
    Request,
    SentenceResult,
    as_surprisals,
)
from rnng.lm.options import Options
from rnng.lm.trained import Trained
from rnng.measures.definitions import Evidence
from rnng.models.bundle import Bundle
from rnng.models.protocols import Sequential
from rnng.search.prefixes import WordPrefix
from rnng.text.sentences import Sentence


class Baseline(Trained):
    offers = frozenset(["nothing"])

    def __init__(self, bundle: Bundle, network: Sequential) -> None:
        super().__init__(bundle)
        self._network, states = network, network.states([])
        self.state_width = None if states is None else states.shape[1]

    def start(self, options: Options) -> WordPrefix:
        return WordPrefix(self._network)

    def sample(self, prefix: Sentence, options: Options, drawing: Drawing) -> Iterator[Sample]:
        return without_trees(reduce(WordPrefix.feed, prefix.words, self.start(options)), drawing)

    def finish(self, batch: Sequence[Prepared], request: Request) -> Iterator[SentenceResult]:
        sentences, measuring = [one.sentence for one in batch], request.measuring
        scores = self._network.word_log_probs([sentence.words for sentence in sentences])
        for sentence, log_probs in zip(sentences, scores, strict=True):
            words = sentence.words
            evidence = Evidence(words, as_surprisals(log_probs), self.bundle.unknown(words))
            positions = self._positions(words) if measuring.watches_words else []
            yield SentenceResult(
                sentence,
                surprisals=evidence.surprisals,
                log_prob=float(log_probs.sum()),
                unknown=evidence.unknown,
                measures=measuring.finish(evidence, list(map(measuring.at_word, positions))),
            )

    def _positions(self, words: Sequence[str]) -> list["_AfterWord"]:
        tokens = self._network.vocabulary.encode(words)
        states = cache(lambda: self._network.states(tokens))
        ends = [*self._network.vocabulary.word_ends(tokens).tolist(), None]
        return [_AfterWord(self._network, tokens, states, end) for end in ends]


@dataclass(frozen=True)
class _AfterWord:
    network: Sequential
    tokens: list[int]  # of the whole sentence
    states: Callable[[], Any]  # after each of them
    last: int | None  # the place of the word's last token, or None at the end of the sentence

    def next_entropy(self) -> float:
        if self.last is None:
            return np.nan
        return entropy(self.network.next_log_probs(self.tokens[: self.last + 1]))

    def state(self) -> Floats:
        return self.states()[0] * np.nan if self.last is None else self.states()[self.last]
