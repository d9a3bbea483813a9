"""The unsupervised RNNG and the Transformers as their papers state them, one position at a time."""

import math
from collections import namedtuple

import torch
import twins
from twins import affine, read, word_log_prob

from rnng.models.bracket_encoder import BracketEncoder
from rnng.transitions.binary import Binary
from rnng.transitions.system import Kind, trace


def tree_log_prob(network, tree):
    """Of any architecture that builds trees."""
    if isinstance(network.space.system, Binary):
        return _score(network, tree, _BinaryStack(network.encoder))
    if isinstance(network.encoder, BracketEncoder):
        return _score(network, tree, _Brackets(network.encoder))
    return twins.tree_log_prob(network, tree)


def _score(network, tree, reader):
    space, total = network.space, 0
    actions = space.system.oracle(tree)
    steps = zip(actions, space.derive(tree), trace(space.system, actions), strict=False)
    for (kind, symbol, _), number, counts in steps:
        legal = space.system.legal(counts)
        allowed = torch.tensor([bool(legal[space.kind(n)]) for n in range(len(space))])
        logits = affine(network.action_head, reader.state())
        total = total + logits[number] - logits[allowed].logsumexp(0)
        if kind == Kind.SHIFT:
            for token in network.vocabulary.encode([symbol]):
                total = total + word_log_prob(network.word_head, reader.state(), token)
                reader.shift(network.word_head.vectors[token])
        elif kind == Kind.OPEN:
            reader.open(space.labels.index(symbol))
        elif kind == Kind.REDUCE:
            reader.reduce()
    return total


class _BinaryStack:
    def __init__(self, encoder):
        self.encoder, self.items = encoder, []

    def state(self):
        encoder = self.encoder
        top = read(
            encoder.stack.layers, [encoder.nonterminal_embeddings[-1], *(v for v, _ in self.items)]
        )
        return encoder.activation.apply(affine(encoder.mix, top))

    def shift(self, vector):
        self.items.append((vector, 0))

    def reduce(self):
        (left, left_cell), (right, right_cell) = self.items[-2:]
        i, f1, f2, o, g = affine(self.encoder.composition.gates, torch.cat([left, right])).chunk(5)
        cell = f1.sigmoid() * left_cell + f2.sigmoid() * right_cell + i.sigmoid() * g.tanh()
        self.items[-2:] = [(o.sigmoid() * cell.tanh(), cell)]


Position = namedtuple("Position", "place inputs output")  # `inputs` has each layer's


def attend(transformer, vector, place, seen):
    """A new position, which attends to those `seen` and to itself."""
    inputs, width = [], len(vector)
    for layer, block in enumerate(transformer.blocks):
        inputs.append(vector)
        query, scores, values = affine(block.query, block.attention_norm(vector)), [], []
        for other in [*seen, Position(place, inputs, None)]:
            key, value = affine(block.memory, block.attention_norm(other.inputs[layer])).chunk(2)
            angles = (place - other.place) / 1e4 ** (torch.arange(0, width, 2).double() / width)
            offset = affine(block.offset, torch.cat([angles.sin(), angles.cos()]))
            terms = query * key + (query + block.offset_bias) * offset
            scores.append(terms.view(block.heads, -1).sum(1) / math.sqrt(width / block.heads))
            values.append(value.view(block.heads, -1))
        mixed = (torch.stack(scores).softmax(0)[:, :, None] * torch.stack(values)).sum(0)
        vector = vector + affine(block.output, mixed.flatten())
        inner = affine(block.expand, block.inner_norm(vector)).relu()
        vector = vector + affine(block.contract, inner)
    return Position(place, inputs, transformer.norm(vector))


class _Brackets:
    def __init__(self, encoder):
        self.encoder, self.stack, self.opened = encoder, [], []
        self.shift(encoder.nonterminal_embeddings[-1])

    def state(self):
        return self.last.output

    def _new(self, vector, seen):
        place = len(self.opened) + bool(self.stack) if self.encoder.composes else len(self.stack)
        self.last = attend(self.encoder.transformer, vector, place, seen)
        return self.last

    def shift(self, vector):
        self.stack.append(self._new(vector, self.stack))

    def open(self, label):
        self.shift(self.encoder.nonterminal_embeddings[label])
        self.opened.append((label, len(self.stack) - 1))

    def reduce(self):
        label, start = self.opened.pop()
        closer = self.encoder.closing_embeddings[label]
        if self.encoder.composes:
            self.stack[start:] = [self._new(closer, self.stack[start:])]
            self._new(closer, self.stack)
        else:
            self.shift(closer)
