"""The generative RNNG (Dyer et al., 2016) and its successors, which differ in their encoders."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Bools, Floats, Ints, ints
from rnng.engine.plan import NONE, Derivation, Plan
from rnng.engine.store import States, Store
from rnng.engine.tensors import as_index, take, to_host
from rnng.layers.dropout import RowDropout
from rnng.layers.softmax import WordSoftmax
from rnng.models.actions import Choosing, action_head
from rnng.models.bracket_encoder import BracketEncoder
from rnng.models.config import ModelConfig
from rnng.models.encoder import Encoded, StateEncoder
from rnng.models.lexicon import Lexicon
from rnng.models.protocols import Words
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import SHIFT
from rnng.trees.tree import Tree


class Generator(nn.Module):
    """p(words, tree) = Π p(action | u), with p(GEN(word) | u) = p(GEN | u) p(word | u).

    The action softmax is over the generator's legal actions, in training and in search alike.
    """

    hints: Tensor  # [word classes, basic actions]; see `count_hints`

    def __init__(self, config: ModelConfig, lexicon: Lexicon, space: ActionSpace) -> None:
        super().__init__()
        self.space, self.width = space, config.width
        self.vocabulary = lexicon.vocabulary()
        self.encoder = (BracketEncoder if config.design.transformer else StateEncoder)(
            config, space
        )
        self.actions = action_head(config.width, space)
        self.words = WordSoftmax(list(lexicon.words.values()), lexicon.class_sizes, config.width)
        self.word_dropout = RowDropout(config.word_dropout)
        self.register_buffer("hints", torch.zeros(len(lexicon.class_sizes), len(space)))

    def unfold(self, trees: Sequence[Tree], roots: bool = False) -> tuple[Plan, Encoded, Ints]:
        """The states of these trees, their vectors, and the word of each of the plan's tokens."""
        rows: dict[int, int] = {}  # only the words of this batch are looked up, each once
        derivations = []
        for tree in trees:
            numbers = self.vocabulary.encode(tree.words())
            actions = self._with_pieces(self.space.derive(tree), numbers)
            derivations.append(
                Derivation(actions, [rows.setdefault(n, len(rows)) for n in numbers])
            )
        words = ints(rows)
        options = {"contextual": self.encoder.contextual, "roots": roots}
        plan = Plan(self.space, derivations, self.continues(words), **options)
        return plan, self.encoder(plan, self.word_dropout(take(self.words.vectors, words))), words

    def log_prob(self, trees: Sequence[Tree]) -> Tensor:
        return torch.add(*self.log_prob_parts(trees))

    def log_prob_parts(self, trees: Sequence[Tree]) -> tuple[Tensor, Tensor]:
        """The log probability of each tree's actions, and that of its words."""
        plan, (summaries, _, _), words = self.unfold(trees)
        allowed = self.space.allowed(plan.counts)
        of_actions = self.actions.log_probs(Choosing.of_plan(plan, summaries), allowed)

        tokens = ints(plan.token)
        shifted = np.flatnonzero(tokens != NONE)
        of_words = self.words(take(summaries, ints(plan.previous)[shifted]), words[tokens[shifted]])
        nothing = summaries.new_zeros(len(summaries))
        of_arriving = nothing.index_copy(0, as_index(shifted, nothing), of_words)
        return plan.total(of_actions), plan.total_of_states(of_arriving)

    def _with_pieces(self, actions: list[int] | None, tokens: list[int]) -> list[int] | None:
        """Repeat each word's GEN for each of its pieces."""
        if actions is None or actions.count(SHIFT) == len(tokens):
            return actions
        times = np.ones(len(actions), np.int64)
        times[ints(actions) == SHIFT] = np.diff(self.vocabulary.word_ends(tokens), prepend=-1)
        return np.repeat(actions, times).tolist()

    def count_hints(self, trees: Iterable[Tree]) -> None:
        """Set the hints to log p(the next word's class | action) / p(that class), where below 0.

        Few prepositional phrases start with "the", so a search that is heading for "the" can
        spend its beam on other labels.
        """
        counts, totals = np.zeros(self.hints.shape), np.ones(len(self.hints))
        for tree in trees:
            tokens = self.vocabulary.encode(tree.words())
            actions = ints(self._with_pieces(self.space.derive(tree), tokens) or ())
            shifts = actions == SHIFT
            following = shifts.cumsum()  # for another action, the place of the next token
            chosen = ~shifts & (following < len(tokens))
            classes = self.words.class_of[tokens]
            np.add.at(counts, (classes[following[chosen]], self.space.basic(actions[chosen])), 1)
            np.add.at(totals, classes, 1)
        expected = np.outer(totals / totals.sum(), counts.sum(axis=0))
        self.hints.copy_(torch.tensor(np.log((counts + 0.5) / (expected + 0.5)).clip(max=0)))

    def look_ahead(self, actions: Ints, tokens: Ints) -> Floats:
        return to_host(self.hints)[self.words.class_of[tokens], self.space.basic(actions)]

    def continues(self, tokens: Ints) -> Bools:
        return self.vocabulary.continues[tokens]

    @torch.no_grad()
    def start(self, sentences: Sequence[Words]) -> tuple[States, list[list[int]]]:
        zeros = np.zeros(len(sentences), np.int64)  # a generator is not shown its sentence
        store = Store(self.words.vectors, self.vocabulary.continues)
        states = self.encoder.start(store, zeros, zeros)
        return states, [self.vocabulary.encode(words) for words in sentences]

    @torch.no_grad()
    def action_log_probs(self, states: States) -> Floats:
        choosing = Choosing.of_states(states)
        return to_host(self.actions.log_probs(choosing, self.space.allowed(choosing.counts)))

    @torch.no_grad()
    def token_log_probs(self, states: States, tokens: Ints) -> Floats:
        return to_host(self.words(states.get("summary"), tokens))

    @torch.no_grad()
    def token_upper_bounds(self, states: States, tokens: Ints) -> tuple[Floats, bool]:
        ceilings, exact = self.words.ceiling(states.get("summary"), tokens)
        return to_host(ceilings), exact

    @torch.no_grad()
    def token_distribution(self, states: States) -> Floats:
        """log p(token | state, GEN) for every token: [states, vocabulary]."""
        return to_host(self.words.distribution(states.get("summary")))

    @torch.no_grad()
    def advance(self, states: States, actions: Ints, tokens: Ints) -> States:
        return self.encoder.advance(states, actions, tokens)
