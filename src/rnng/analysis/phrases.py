"""The vectors that a model composes for the phrases of given trees, and its attention."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, count

import numpy as np
import torch
from numpy.typing import NDArray

from rnng.arrays import Ints, ints
from rnng.choices import DESIGNS
from rnng.engine.tensors import take, to_host
from rnng.errors import RnngError
from rnng.messages import option
from rnng.models.bundle import Bundle
from rnng.models.discriminative import Parser
from rnng.models.generator import Generator
from rnng.transitions.system import REDUCE
from rnng.trees.tree import Leaf, Tree, phrase_spans

_BATCH = 64


@dataclass(frozen=True, eq=False)
class Phrase:
    """A phrase over the words from `start` up to but not including `end`, counted from 0."""

    tree: Tree
    start: int
    end: int
    vector: NDArray[np.float32] = field(repr=False)
    _weights: tuple[float, ...] | None = field(repr=False)

    @property
    def attention(self) -> tuple[float, ...]:
        """Each child's weight. They sum to 1; a word in pieces has the sum of theirs."""
        if self._weights is None:
            raise RnngError(no_attention())
        return self._weights


def composer(bundle: Bundle, attention: bool = False) -> Generator | Parser:
    """The network, if it composes phrases, and does so by attention if that is asked for."""
    model = bundle.settings
    if attention and not model.design.attention:
        raise RnngError(no_attention())
    able = [name for name, design in DESIGNS.items() if design.stack and not design.latent]
    if model.arch not in able or bundle.tree_model is None:
        raise RnngError(
            f"{option('arch', model.arch)} gives no phrase vectors. "
            f"Use one of {option('arch', *able, joiner=', ')}."
        )
    return bundle.tree_model


def compose(network: Generator | Parser, trees: Sequence[Tree]) -> Iterator[list[Phrase]]:
    """Each tree's phrases, in the order in which they close. The model must know their labels."""
    for start in range(0, len(trees), _BATCH):
        yield from _compose_batch(network, trees[start : start + _BATCH])


@torch.no_grad()
def _compose_batch(network: Generator | Parser, trees: Sequence[Tree]) -> list[list[Phrase]]:
    plan, (summaries, table, rows), _ = network.teacher_force(trees, roots=True)
    items = ints(plan.item)[plan.steps.following[network.space.kinds(plan.steps.action) == REDUCE]]
    vectors = take(table, rows[items]).float().cpu().numpy()
    weights = None
    if attention := network.encoder.attention:
        _, by_phrase = attention.attend(table, plan.phrases, take(summaries, plan.contexts), rows)
        weights = to_host(by_phrase)[items - plan.first_phrase]

    numbers = count()

    def phrases(tree: Tree) -> Iterator[Phrase]:
        pieces = network.pieces(tree.words())
        for (phrase, start, end), number in zip(phrase_spans(tree), numbers, strict=False):
            shares = None
            if weights is not None:
                sizes = _items(phrase, pieces[start:end])
                shares = tuple(np.add.reduceat(weights[number], sizes.cumsum() - sizes).tolist())
            yield Phrase(phrase, start, end, vectors[number], shares)

    return [list(phrases(tree)) for tree in trees]


def _items(phrase: Tree, pieces: Ints) -> Ints:
    """How many stack items each child is."""
    lengths = (1 if isinstance(child, Leaf) else len(child.leaves()) for child in phrase.children)
    places = zip(phrase.children, accumulate(lengths, initial=0), strict=False)
    return ints(pieces[place] if isinstance(child, Leaf) else 1 for child, place in places)


def no_attention() -> str:
    return (
        "This model has no attention. Use the model english-attention, "
        f"or train one with {option('arch', 'gated-attention')}."
    )
