"""Trees from an unsupervised RNNG's own inference network."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Protocol

from rnng.layers.crf import TreeCRF
from rnng.models.inference import as_tree
from rnng.models.protocols import Words
from rnng.search.hypotheses import Parse
from rnng.search.importance import Draw
from rnng.search.sampling import stream_of
from rnng.trees.tree import Leaf

Sentences = Sequence[Sequence[Leaf]]

_CELLS_AT_ONCE = 1 << 22  # of the charts, which are padded and grow as the cube of the length


class SpanParser(Protocol):
    def infer(self, sentences: Sequence[Words], scale: float) -> TreeCRF:
        """q(tree | words), with the score of every span multiplied by `scale`."""


def best_trees(model: SpanParser, sentences: Sentences) -> Iterator[Parse]:
    """Each sentence's likeliest tree, with log q(tree | words)."""
    for some, crf in _charts(model, sentences, 1.0):
        best = crf.best()
        log_probs = crf.log_prob([[spans] for spans in best]).tolist()
        yield from map(Parse, map(as_tree, best, some), log_probs)


def draw_trees(
    model: SpanParser, sentences: Sentences, count: int, exponent: float, seed: int
) -> Iterator[list[Draw]]:
    """The distinct trees among `count` from q(tree | words)^exponent, normalised as a whole."""
    for some, crf in _charts(model, sentences, exponent):
        streams = [stream_of([leaf.word for leaf in leaves], seed) for leaves in some]
        drawn = list(map(Counter, crf.sample(count, streams)))
        log_probs = iter(crf.log_prob(list(map(list, drawn))).tolist())
        for leaves, times in zip(some, drawn, strict=True):
            yield [Draw(as_tree(spans, leaves), next(log_probs), n) for spans, n in times.items()]


def _charts(
    model: SpanParser, sentences: Sentences, scale: float
) -> Iterator[tuple[Sentences, TreeCRF]]:
    size = max(1, _CELLS_AT_ONCE // max(map(len, sentences)) ** 3)
    for start in range(0, len(sentences), size):
        some = sentences[start : start + size]
        yield some, model.infer([[leaf.word for leaf in leaves] for leaves in some], scale)
