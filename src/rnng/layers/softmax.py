"""The distributions over legal actions and over words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Bools, Ints, ints
from rnng.engine.products import Operand, operand
from rnng.engine.tensors import as_index, take

_BLOCK_SIZE = 1 << 22  # logits computed at a time: few enough to stay in the cache
_FREQUENT = 1024
_ROUNDING = 1e-3  # nats: more than single precision can lose

Block = tuple[slice, slice]  # some rows, and the words of their class


def masked_log_softmax(logits: Tensor, allowed: Bools) -> Tensor:
    """Normalise each row over what is allowed; the rest gets -inf."""
    forbidden = torch.as_tensor(~allowed, device=logits.device)
    return logits.masked_fill(forbidden, -torch.inf).log_softmax(1)


class WordSoftmax(nn.Module):
    """p(w | u) = p(class of w | u) p(w | its class, u). One class makes it the full softmax.

    Words are numbered class by class. The output weights are also the word `vectors`.
    """

    def __init__(self, counts: Sequence[int], class_sizes: Sequence[int], width: int) -> None:
        super().__init__()
        self.class_sizes = list(class_sizes)
        self.starts = np.cumsum([0, *class_sizes])
        self.class_of = np.repeat(np.arange(len(class_sizes)), class_sizes)
        self.vectors = nn.Parameter(torch.randn(len(counts), width) * 0.1)
        self.classes = nn.Linear(width, len(class_sizes))
        # Starting at the unigram distribution saves the first part of training.
        weights = ints(counts) + 1.0
        self.bias = nn.Parameter(torch.tensor(np.log(weights), dtype=torch.float32))
        with torch.no_grad():
            self.classes.bias.copy_(torch.tensor(np.log(np.bincount(self.class_of, weights))))

    def forward(self, states: Tensor, words: Ints) -> Tensor:
        """log p(word | state) for each row of [rows, width]."""
        order = np.argsort(self.class_of[words], kind="stable")
        states, words = take(states, order), words[order]
        classes = self.class_of[words]
        of_class = self.classes(states).log_softmax(1).gather(1, as_index(classes, states)[:, None])
        places = as_index(words - self.starts[classes], states)[:, None]
        within = _WithinClass.apply(
            self._blocks(classes), torch.is_grad_enabled(), places, states, self.vectors, self.bias
        )
        return take((of_class + within)[:, 0], np.argsort(order))

    def upper_bounds(self, states: Tensor, words: Ints) -> tuple[Tensor, bool]:
        """Upper bounds on `forward` that cost little, and whether they are exact.

        The full softmax is normalised here over only its first words, which are the frequent ones.
        """
        if len(self.class_sizes) > 1 or len(self.bias) <= 2 * _FREQUENT:
            return self(states, words), True
        own = (take(self.vectors, words) * states).sum(1) + take(self.bias, words)
        frequent = operand(self.vectors[:_FREQUENT].T)(states).add_(self.bias[:_FREQUENT])
        return (own - frequent.logsumexp(1) + _ROUNDING).clamp(max=0), False

    def class_distribution(self, states: Tensor) -> Tensor:
        """log p(class | state) for every class: [rows, classes]."""
        return self.classes(states).log_softmax(1)

    def distribution(self, states: Tensor) -> Tensor:
        """log p(word | state) for every word: [rows, words]."""
        logits = torch.addmm(self.bias, states, self.vectors.T)
        within = torch.cat([part.log_softmax(1) for part in logits.split(self.class_sizes, 1)], 1)
        of_class = self.class_distribution(states)
        return within + of_class.index_select(1, as_index(self.class_of, states))

    def _blocks(self, classes: Ints) -> list[Block]:
        blocks = []
        found = np.unique(classes, return_index=True, return_counts=True)
        for number, first, count in zip(*(column.tolist() for column in found), strict=True):
            words = slice(*self.starts[number : number + 2].tolist())
            step = max(1, _BLOCK_SIZE // self.class_sizes[number])
            for start in range(first, first + count, step):
                blocks.append((slice(start, min(start + step, first + count)), words))
        return blocks


class _WithinClass(torch.autograd.Function):
    """Product, softmax and choice of the word in one, so that a block's logits are made once."""

    @staticmethod
    def forward(
        ctx: Any,
        blocks: list[Block],
        differentiable: bool,
        places: Tensor,  # [rows, 1] each word's place in its class
        states: Tensor,
        vectors: Tensor,
        bias: Tensor,
    ) -> Tensor:
        result = states.new_empty(len(states), 1)
        ctx.parts = []
        ctx.save_for_backward(states, vectors)
        for rows, words in blocks:
            # A class's products are too small and too various to gain from being made ready.
            whole = words == slice(0, vectors.shape[0])
            output = operand(vectors.T) if whole else Operand(vectors[words].T, vectors.dtype)
            logits = output.affine(states[rows], bias[words])
            log_probs = torch.log_softmax(logits, 1, out=logits)
            torch.gather(log_probs, 1, places[rows], out=result[rows])
            if differentiable:  # p - [word], which is minus the gradient of the logits
                errors = log_probs.exp_().scatter_(1, places[rows], result[rows].expm1())
                ctx.parts.append((rows, words, output.transposed, errors))
        return result

    @staticmethod
    def backward(ctx: Any, d_result: Tensor) -> tuple[Tensor | None, ...]:
        states, vectors = ctx.saved_tensors
        scale = -d_result
        scaled_states = states * scale
        d_states, d_vectors = torch.empty_like(states), torch.zeros_like(vectors)
        d_bias = vectors.new_zeros(len(vectors))
        for rows, words, inward, errors in ctx.parts:
            d_states[rows] = inward(errors)
            d_vectors[words].add_(inward.gradient(errors, scaled_states[rows]))
            d_bias[words].addmv_(errors.T, scale[rows, 0])
        return None, None, None, d_states.mul_(scale), d_vectors, d_bias
