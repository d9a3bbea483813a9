"""Drawing sentences from a language model."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rnng.arrays import ints, log_normalise
from rnng.models.bundle import Bundle
from rnng.search.prefixes import BeamPrefix, Prefix, WordPrefix
from rnng.search.sampling import MAX_PIECES, draw, generate
from rnng.trees.svg import printable
from rnng.trees.tree import Tree, without_spaces

_BATCH = 256


class Sample(NamedTuple):
    words: list[str]
    tree: Tree | None  # None from a model with no syntax
    truncated: bool  # by the length limit


def sample(
    bundle: Bundle, prefix: Prefix, count: int, temperature: float, max_length: int, seed: int
) -> Iterator[Sample]:
    rng = np.random.default_rng(seed)
    room = max_length - len(prefix.words)

    def spell(tokens: list[int]) -> list[str]:
        """The prefix keeps its spelling, even where the model knows only a word's class."""
        drawn = bundle.vocabulary.decode(tokens)[len(prefix.words) :]
        return [*prefix.words, *(printable(without_spaces(word)) or "_" for word in drawn)]

    if isinstance(prefix, WordPrefix):
        for _ in range(count):
            tokens, truncated = _token_by_token(prefix, temperature, room, rng)
            yield Sample(spell(tokens), None, truncated)
        return
    assert isinstance(prefix, BeamPrefix)
    for start in range(0, count, _BATCH):
        size = min(_BATCH, count - start)
        drawn = generate(prefix.model, prefix.hypotheses, size, temperature, room, rng)
        sentences = [spell(one.tokens) for one in drawn]
        for one, words, leaves in zip(drawn, sentences, bundle.tag(sentences), strict=True):
            yield Sample(words, prefix.model.space.tree(one.actions, leaves), one.truncated)


def _token_by_token(
    prefix: WordPrefix, temperature: float, room: int, rng: np.random.Generator
) -> tuple[list[int], bool]:
    """A sentence of a model with no syntax, and whether a limit cut it or one of its words."""
    vocabulary = prefix.model.vocabulary
    tokens, pieces, truncated = vocabulary.encode(prefix.words), 0, False
    while True:
        log_probs = prefix.model.next_log_probs(tokens)
        if pieces or not tokens:  # a sentence ends after a whole word
            log_probs = log_probs[:-1]
        if pieces >= MAX_PIECES:
            log_probs, truncated = np.where(vocabulary.continues, -np.inf, log_probs), True
        (token,) = draw(log_normalise(log_probs[None] / temperature), ints([0]), rng.random(1))
        if token == len(vocabulary) or not room:
            return tokens, truncated or bool(token < len(vocabulary))
        tokens.append(int(token))
        pieces, room = (pieces + 1, room) if vocabulary.continues[token] else (0, room - 1)
