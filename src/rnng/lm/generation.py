"""Drawing sentences that go on from a prefix."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rnng.arrays import ints, log_normalise
from rnng.io import progress
from rnng.search.prefixes import BeamPrefix, WordPrefix
from rnng.search.sampling import MAX_PIECES, draw, generate
from rnng.trees.svg import printable
from rnng.trees.tree import Leaf, Tree, without_spaces

_BATCH = 256


class Sample(NamedTuple):
    """A sentence that a model has generated."""

    words: list[str]
    tree: Tree | None  # None from a model with no syntax
    truncated: bool  # by the length limit


class Drawing(NamedTuple):
    samples: int
    temperature: float
    room: int  # how many words may follow the prefix
    rng: np.random.Generator


def with_trees(
    prefix: BeamPrefix, tag: Callable[[Sequence[list[str]]], list[list[Leaf]]], drawing: Drawing
) -> Iterator[Sample]:
    count, temperature, room, rng = drawing
    for start in range(0, count, _BATCH):
        size = min(_BATCH, count - start)
        with progress.batch_of(size, 1):
            drawn = generate(prefix.model, prefix.hypotheses, size, temperature, room, rng)
        sentences = [_spell(prefix, one.tokens) for one in drawn]
        for one, words, leaves in zip(drawn, sentences, tag(sentences), strict=True):
            yield Sample(words, prefix.model.space.tree(one.actions, leaves), one.truncated)


def without_trees(prefix: WordPrefix, drawing: Drawing) -> Iterator[Sample]:
    count, temperature, room, rng = drawing
    for _ in range(count):
        tokens, truncated = _token_by_token(prefix, temperature, room, rng)
        yield Sample(_spell(prefix, tokens), None, truncated)


def _spell(prefix: BeamPrefix | WordPrefix, tokens: list[int]) -> list[str]:
    """The prefix keeps its spelling, even where the model knows only a word's class."""
    drawn = prefix.vocabulary.decode(tokens)[len(prefix.words) :]
    return [*prefix.words, *(printable(without_spaces(word)) or "_" for word in drawn)]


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
