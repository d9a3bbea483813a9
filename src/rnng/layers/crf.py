"""A distribution over binary bracketings: q(tree) = exp(Σ of its spans' scores) / Z."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from rnng.arrays import Floats, Ints, ints
from rnng.engine.tensors import as_index, to_host

Span = tuple[int, int]
"""The first word, and the one after the last."""
Bracketing = tuple[Span, ...]
"""A tree's spans of two words or more, each before those inside it, and left before right."""


class TreeCRF:
    """For a batch of sentences. `scores` is [sentences, start, stop], and finite throughout."""

    def __init__(self, scores: Tensor, lengths: Ints) -> None:
        self.scores, self.lengths = scores, lengths

    @cached_property
    def _inside(self) -> tuple[Tensor, list[Tensor]]:
        return self._fill(lambda size, ways: self._of_size(size) + ways.logsumexp(2))

    @cached_property
    def _splits(self) -> list[Tensor]:
        """For each size from 2: log q(split | span), as [sentences, starts, splits]."""
        return [ways.log_softmax(2) for ways in self._inside[1]]

    @property
    def log_partition(self) -> Tensor:
        return self._inside[0]

    @property
    def entropy(self) -> Tensor:
        """H(span) = Σ q(split) (H(left) + H(right) - log q(split)), in nats."""

        def of_span(size: int, ways: Tensor) -> Tensor:
            log_probs = self._splits[size - 2]
            return (log_probs.exp() * (ways - log_probs)).sum(2)

        return self._fill(of_span)[0]

    def log_prob(self, trees: Sequence[Sequence[Bracketing]]) -> Tensor:
        """Of each sentence's trees, one sentence after another."""
        owners = ints(owner for owner, some in enumerate(trees) for _ in some)
        flat = [tree for some in trees for tree in some]
        starts, stops = (
            np.array([span for tree in flat for span in tree], np.int64).reshape(-1, 2).T
        )
        tree_of = np.arange(len(flat)).repeat([len(tree) for tree in flat])
        terms = self.scores[owners[tree_of], starts, stops]
        return (-self.log_partition[owners]).index_add(0, as_index(tree_of, terms), terms)

    def best(self) -> list[Bracketing]:
        _, by_size = self._fill(lambda size, ways: self._of_size(size) + ways.amax(2))
        tables = [ways.argmax(2).cpu().numpy() for ways in by_size]
        return [
            _unfold(length, lambda size, start, n=n: tables[size - 2][n, start])  # type: ignore[misc]
            for n, length in enumerate(self.lengths.tolist())
        ]

    def sample(self, count: int, streams: Sequence[np.random.Generator]) -> list[list[Bracketing]]:
        """So many independent trees of each sentence, drawn with its own stream."""
        bounds = [np.exp(to_host(log_probs)).cumsum(axis=2) for log_probs in self._splits]

        def draw(sentence: int, uniforms: Floats) -> Bracketing:
            supply: Iterator[float] = iter(uniforms)

            def split(size: int, start: int) -> int:
                row = bounds[size - 2][sentence, start]
                return int(row.searchsorted(next(supply) * row[-1], "right"))

            return _unfold(len(uniforms) + 1, split)

        return [
            [draw(sentence, uniforms) for uniforms in stream.random((count, length - 1))]
            for sentence, (stream, length) in enumerate(zip(streams, self.lengths, strict=True))
        ]

    def _of_size(self, size: int) -> Tensor:
        return self.scores.diagonal(size, 1, 2)

    def _fill(self, of_span: Callable[[int, Tensor], Tensor]) -> tuple[Tensor, list[Tensor]]:
        """Give words the value 0, and spans the value `of_span(size, ways)`, smallest first.

        `ways` is [sentences, starts, splits]: the sum of the two parts' values at each split.
        Returns each whole sentence's value, and the `ways` of each size from 2.
        """
        values = torch.zeros_like(self._of_size(1))
        left = right = values[:, :, None][:, :, :0]
        wholes, by_size = [values[:, 0]], []
        for size in range(2, values.shape[1] + 1):
            left = torch.cat([left, values[:, :, None]], dim=2)[:, :-1]
            right = torch.cat([values[:, :, None], right], dim=2)[:, 1:]
            by_size.append(left + right)
            values = of_span(size, by_size[-1])
            wholes.append(values[:, 0])
        return torch.stack(wholes)[self.lengths - 1, np.arange(len(self.lengths))], by_size


def _unfold(length: int, split: Callable[[int, int], int]) -> Bracketing:
    """`split(size, start)` is how many words, less one, go to the left part of that span."""
    spans, pending = [], [(0, length)]
    while pending:
        start, stop = pending.pop()
        if stop - start > 1:
            middle = start + 1 + int(split(stop - start, start))
            spans.append((start, stop))
            pending += [(middle, stop), (start, middle)]
    return tuple(spans)
