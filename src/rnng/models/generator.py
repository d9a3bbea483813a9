"""The generative RNNG (Dyer et al., 2016), and its ablations (Kuncoro et al., 2017)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Floats, Ints, ints
from rnng.layers.softmax import WordSoftmax, masked_log_softmax
from rnng.layers.tensors import as_index, take, to_host
from rnng.models.config import ModelConfig
from rnng.models.encoder import StateEncoder
from rnng.models.lexicon import Lexicon
from rnng.models.plan import NONE, Derivation, Plan
from rnng.models.seams import Words
from rnng.models.store import States, Store
from rnng.text.vocabulary import Vocabulary
from rnng.transitions.space import ActionSpace
from rnng.trees.tree import Tree


class Generator(nn.Module):
    """p(words, tree) = Π p(action | u), with p(GEN(word) | u) = p(GEN | u) p(word | u).

    The action softmax is over the generator's legal actions, in training and in search alike.
    """

    def __init__(self, config: ModelConfig, lexicon: Lexicon, space: ActionSpace) -> None:
        super().__init__()
        self.space = space
        self.vocabulary = Vocabulary(lexicon.words)
        self.encoder = StateEncoder(config, space)
        self.actions = nn.Linear(config.width, len(space))
        self.words = WordSoftmax(list(lexicon.words.values()), lexicon.class_sizes, config.width)

    def log_prob(self, trees: Sequence[Tree]) -> Tensor:
        rows: dict[int, int] = {}  # only the words of this batch are looked up, each once
        derivations = [
            Derivation(
                self.space.derive(tree),
                [rows.setdefault(word, len(rows)) for word in self.vocabulary.encode(tree.words())],
            )
            for tree in trees
        ]
        words = ints(rows)
        plan = Plan(self.space, derivations, len(words))
        summaries = self.encoder(plan, take(self.words.vectors, words))
        of_actions = masked_log_softmax(self.actions(summaries), self.space.allowed(plan.counts))

        tokens = ints(plan.token)
        shifted = np.flatnonzero(tokens != NONE)
        of_words = self.words(take(summaries, ints(plan.previous)[shifted]), words[tokens[shifted]])
        nothing = summaries.new_zeros(len(summaries))
        return plan.total(of_actions, nothing.index_copy(0, as_index(shifted, nothing), of_words))

    @torch.no_grad()
    def start(self, sentences: Sequence[Words]) -> tuple[States, list[list[int]]]:
        zeros = np.zeros(len(sentences), np.int64)  # a generator is not shown its sentence
        states = self.encoder.start(Store(self.words.vectors), zeros, zeros)
        return states, [self.vocabulary.encode(words) for words in sentences]

    @torch.no_grad()
    def action_log_probs(self, states: States) -> Floats:
        logits = self.actions(states.get("summary"))
        return to_host(masked_log_softmax(logits, self.space.allowed(states.counts)))

    @torch.no_grad()
    def token_log_probs(self, states: States, tokens: Ints) -> Floats:
        return to_host(self.words(states.get("summary"), tokens))

    @torch.no_grad()
    def token_distribution(self, states: States) -> Floats:
        """log p(token | state, GEN) for every token: [states, vocabulary]."""
        return to_host(self.words.distribution(states.get("summary")))

    @torch.no_grad()
    def advance(self, states: States, actions: Ints, tokens: Ints) -> States:
        return self.encoder.advance(states, actions, tokens)
