"""Drawing sentences from a language model."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rnng.arrays import ints, log_normalise
from rnng.models.bundle import Bundle
from rnng.search.prefixes import BeamPrefix, Prefix
from rnng.search.sampling import draw, generate
from rnng.trees.tree import Tree

_BATCH = 256


class Sample(NamedTuple):
    words: list[str]
    tree: Tree | None  # None from a model with no syntax
    truncated: bool  # by the length limit


def sample(
    bundle: Bundle, prefix: Prefix, count: int, temperature: float, max_length: int, seed: int
) -> Iterator[Sample]:
    rng = np.random.default_rng(seed)
    symbols = list(bundle.lexicon.words)
    if not isinstance(prefix, BeamPrefix):
        for _ in range(count):
            yield _word_by_word(prefix, symbols, temperature, max_length, rng)
        return
    given = len(prefix.words)
    for start in range(0, count, _BATCH):
        size = min(_BATCH, count - start)
        drawn = generate(
            prefix.model, prefix.hypotheses, size, temperature, max_length - given, rng
        )
        sentences = [[*prefix.words, *(symbols[n] for n in one.tokens[given:])] for one in drawn]
        for one, words, leaves in zip(drawn, sentences, bundle.tag(sentences), strict=True):
            yield Sample(words, prefix.model.space.tree(one.actions, leaves), one.truncated)


def _word_by_word(
    prefix: Prefix, symbols: list[str], temperature: float, limit: int, rng: np.random.Generator
) -> Sample:
    while True:
        log_probs = prefix.next_log_probs()
        if not prefix.words:
            log_probs = log_probs[:-1]  # a sentence has a word
        (number,) = draw(log_normalise(log_probs[None] / temperature), ints([0]), rng.random(1))
        ended = number == len(symbols)
        if ended or len(prefix.words) == limit:
            return Sample(list(prefix.words), None, truncated=not ended)
        prefix = prefix.feed(symbols[number])
