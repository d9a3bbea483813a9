"""The generative RNNG (Dyer et al., 2016), and its ablations (Kuncoro et al., 2017)."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Bools, Floats, Ints, ints
from rnng.layers.softmax import WordSoftmax, masked_log_softmax
from rnng.layers.tensors import as_index, take, to_host
from rnng.models.config import ModelConfig
from rnng.models.encoder import StateEncoder
from rnng.models.lexicon import Lexicon
from rnng.models.plan import NONE, Derivation, Plan
from rnng.models.seams import Words
from rnng.models.store import States, Store
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import Counts, Kind
from rnng.trees.tree import Tree


class Generator(nn.Module):
    """p(words, tree) = Π p(action | u), with p(GEN(word) | u) = p(GEN | u) p(word | u).

    The action softmax is over the generator's legal actions, in training and in search alike.
    """

    hints: Tensor  # [word classes, actions]; see `count_hints`

    def __init__(self, config: ModelConfig, lexicon: Lexicon, space: ActionSpace) -> None:
        super().__init__()
        self.space = space
        self.vocabulary = lexicon.vocabulary()
        self.encoder = StateEncoder(config, space)
        self.actions = nn.Linear(config.width, len(space))
        self.words = WordSoftmax(list(lexicon.words.values()), lexicon.class_sizes, config.width)
        self.register_buffer("hints", torch.zeros(len(lexicon.class_sizes), len(space)))

    def log_prob(self, trees: Sequence[Tree]) -> Tensor:
        rows: dict[int, int] = {}  # only the words of this batch are looked up, each once
        derivations = []
        for tree in trees:
            numbers = self.vocabulary.encode(tree.words())
            actions = self._with_pieces(self.space.derive(tree), numbers)
            derivations.append(
                Derivation(actions, [rows.setdefault(n, len(rows)) for n in numbers])
            )
        words = ints(rows)
        plan = Plan(self.space, derivations, len(words))
        summaries = self.encoder(plan, take(self.words.vectors, words))
        tokens = ints(plan.token)
        allowed = self._allowed(plan.counts, np.where(tokens == NONE, NONE, words[tokens]))
        of_actions = masked_log_softmax(self.actions(summaries), allowed)

        shifted = np.flatnonzero(tokens != NONE)
        of_words = self.words(take(summaries, ints(plan.previous)[shifted]), words[tokens[shifted]])
        nothing = summaries.new_zeros(len(summaries))
        return plan.total(of_actions, nothing.index_copy(0, as_index(shifted, nothing), of_words))

    def _with_pieces(self, actions: list[int] | None, tokens: list[int]) -> list[int] | None:
        """Repeat each word's GEN for each of its pieces."""
        if actions is None or actions.count(Kind.SHIFT) == len(tokens):
            return actions
        times = np.ones(len(actions), np.int64)
        times[ints(actions) == Kind.SHIFT] = np.diff(self.vocabulary.word_ends(tokens), prepend=-1)
        return np.repeat(actions, times).tolist()

    def _allowed(self, counts: Counts, top_tokens: Ints) -> Bools:
        """The legal actions. Inside a word there is only GEN, which so costs nothing."""
        allowed = self.space.allowed(counts)
        allowed[(top_tokens != NONE) & self.continues(top_tokens), Kind.SHIFT + 1 :] = False
        return allowed

    def count_hints(self, trees: Iterable[Tree]) -> None:
        """Set the hints to log p(the next word's class | action) / p(that class), where below 0.

        Few prepositional phrases start with "the", so a search that is heading for "the" can
        spend its beam on other labels.
        """
        counts, totals = np.zeros(self.hints.shape), np.ones(len(self.hints))
        for tree in trees:
            tokens = self.vocabulary.encode(tree.words())
            actions = ints(self._with_pieces(self.space.derive(tree), tokens) or ())
            shifts = actions == Kind.SHIFT
            following = shifts.cumsum()  # for another action, the place of the next token
            chosen = ~shifts & (following < len(tokens))
            classes = self.words.class_of[tokens]
            np.add.at(counts, (classes[following[chosen]], actions[chosen]), 1)
            np.add.at(totals, classes, 1)
        expected = np.outer(totals / totals.sum(), counts.sum(axis=0))
        self.hints.copy_(torch.tensor(np.log((counts + 0.5) / (expected + 0.5)).clip(max=0)))

    def outlook(self, actions: Ints, tokens: Ints) -> Floats:
        return to_host(self.hints)[self.words.class_of[tokens], actions]

    def continues(self, tokens: Ints) -> Bools:
        return self.vocabulary.continues[tokens]

    @torch.no_grad()
    def start(self, sentences: Sequence[Words]) -> tuple[States, list[list[int]]]:
        zeros = np.zeros(len(sentences), np.int64)  # a generator is not shown its sentence
        states = self.encoder.start(Store(self.words.vectors), zeros, zeros)
        return states, [self.vocabulary.encode(words) for words in sentences]

    @torch.no_grad()
    def action_log_probs(self, states: States) -> Floats:
        logits = self.actions(states.get("summary"))
        allowed = self._allowed(states.counts, self.encoder.top_tokens(states))
        return to_host(masked_log_softmax(logits, allowed))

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
