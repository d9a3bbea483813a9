"""The discriminative RNNG (Dyer et al., 2016): a parser that sees the whole sentence."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from rnng.arrays import Bools, Floats, Ints, ints
from rnng.engine.plan import Derivation, Plan
from rnng.engine.store import States, Store, Tokens
from rnng.engine.tensors import as_index, take, to_host
from rnng.layers.dropout import Dropout, RowDropout
from rnng.models.actions import Choosing, new_action_head
from rnng.models.buffers import InputBuffer
from rnng.models.encoder import Encoded, StateEncoder, new_lstm
from rnng.models.lexicon import Lexicon
from rnng.models.pretrained import PretrainedEncoder
from rnng.models.protocols import Words
from rnng.settings.schema import Settings
from rnng.text.typography import as_meant
from rnng.text.vocabulary import plain
from rnng.transitions.space import ActionSpace
from rnng.trees.tree import Tree

Tagging = Callable[[Sequence[Words]], Tensor]
"""The number of each word's tag, one sentence after another."""


class TokenEncoder(nn.Module):
    """ReLU(b + W learned vector + P pretrained vector + E encoder's vector + T tag vector).

    All but the first are optional. Tags come from the model's tagger in training too, so the
    parser learns how far to trust them.
    """

    pretrained: Tensor

    def __init__(self, settings: Settings, lexicon: Lexicon, tagging: Tagging | None) -> None:
        super().__init__()
        self.vocabulary = lexicon.vocabulary()
        self.rare = ints(lexicon.words.values()) < settings.min_count
        self.tagging = tagging
        learned_width = max(settings.width // 2, 1)
        self.learned = nn.Parameter(torch.randn(len(lexicon.words), learned_width) * 0.1)
        frozen = settings.freeze_encoder
        self.context = lexicon.encoder and PretrainedEncoder(lexicon.encoder, frozen)
        given_width = lexicon.vector_width + (self.context.width if self.context else 0)
        self.mix = nn.Linear(learned_width + given_width, settings.width)
        self.word_dropout = RowDropout(settings.word_dropout)
        if tagging:
            self.tags = nn.Parameter(torch.randn(len(lexicon.tags), settings.width) * 0.1)
        # Frozen. Row 0, for a word with no pretrained vector, stays zero.
        self._rows = {word: row for row, word in enumerate(lexicon.vector_words, 1)}
        shape = 1 + len(lexicon.vector_words), lexicon.vector_width
        self.register_buffer("pretrained", torch.zeros(shape))

    def vector_rows(self, words: Words) -> list[int]:
        """Each word's pretrained vector: by its lower case, its own spelling, or as meant."""
        rows = self._rows
        forms = ((word.lower(), word, as_meant(word).lower(), as_meant(word)) for word in words)
        return [next((rows[form] for form in some if form in rows), 0) for some in forms]

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        """[words, width], one sentence after another."""
        words = [plain(word) for sentence in sentences for word in sentence]
        numbers = ints(n for sentence in sentences for n in self.vocabulary.encode(sentence))
        if self.training:  # half of the rare words are hidden, to train the unknown classes
            for at in np.flatnonzero(self.rare[numbers] & (torch.rand(len(words)) < 0.5).numpy()):
                numbers[at] = self.vocabulary.encode_unknown(words[at])
        parts = [
            self.word_dropout(take(self.learned, numbers)),
            take(self.pretrained, self.vector_rows(words)),
            *([self.context(sentences)] if self.context else []),
        ]
        vectors = self.mix(torch.cat(parts, dim=1))
        if self.tagging:
            vectors = vectors + self.tags.index_select(0, self.tagging(sentences))
        return vectors.relu()


class Parser(nn.Module):
    """q(tree | words) = Π q(action | u), over the actions that can still complete the sentence."""

    def __init__(
        self, settings: Settings, lexicon: Lexicon, space: ActionSpace, tagging: Tagging | None
    ) -> None:
        super().__init__()
        self.space = space
        self.tokens = TokenEncoder(settings, lexicon, tagging)
        self.vocabulary = self.tokens.vocabulary
        self.guard = nn.Parameter(torch.randn(1, settings.width) * 0.1)
        self.buffer = new_lstm(settings, settings.width)
        self.dropout = Dropout(settings.dropout)
        self.encoder = StateEncoder(settings, space, InputBuffer)
        self.action_head = new_action_head(settings.width, space)

    def _read(self, sentences: Sequence[Words]) -> tuple[Tokens, Ints, Ints]:
        """Lay the sentences end to end, each followed by the guard, and read them right to left.

        Returns the positions, each with the summary of the buffer that starts there as its context,
        then those of each sentence's first word and of its guard.
        """
        lengths = ints(map(len, sentences))
        stops = (lengths + 1).cumsum() - 1
        positions = np.arange(stops[-1] + 1)
        words = as_index(np.delete(positions, stops), self.guard)
        vectors = self.guard.repeat(len(positions), 1).index_copy(0, words, self.tokens(sentences))
        parents = np.where(np.isin(positions[::-1], stops), -1, positions - 1)
        summaries = self.buffer.read(self.dropout(vectors), parents.tolist(), positions[::-1])
        tokens = Tokens(vectors, np.zeros(len(vectors), dtype=bool), summaries.flip(0))
        return tokens, stops - lengths, stops

    def teacher_force(
        self, trees: Sequence[Tree], roots: bool = False
    ) -> tuple[Plan, Encoded, Ints]:
        """The states of these trees, their vectors, and how many words are left in each."""
        sentences: dict[Words, int] = {}
        numbers = [sentences.setdefault(tuple(tree.words()), len(sentences)) for tree in trees]
        tokens, starts, stops = self._read(list(sentences))
        derivations = [
            Derivation(self.space.derive(tree), range(starts[n], stops[n]), int(starts[n]))
            for tree, n in zip(trees, numbers, strict=True)
        ]
        plan = Plan(self.space, derivations, tokens.continues, roots=roots)
        words_left = stops[stops.searchsorted(plan.cursor)] - plan.cursor
        return plan, self.encoder(plan, tokens), words_left

    def pieces(self, words: Words) -> Ints:
        """How many stack items each word is."""
        return np.ones(len(words), np.int64)

    def log_prob(self, trees: Sequence[Tree]) -> Tensor:
        plan, (summaries, _, _), words_left = self.teacher_force(trees)
        allowed = self.space.allowed(plan.counts, words_left)
        return plan.total(self.action_head.log_probs(Choosing.of_plan(plan, summaries), allowed))

    @torch.no_grad()
    def start(self, sentences: Sequence[Words]) -> tuple[States, list[list[int]]]:
        tokens, starts, stops = self._read(sentences)
        states = self.encoder.start(Store(tokens), starts, stops)
        return states, [list(range(*span)) for span in zip(starts, stops, strict=True)]

    @torch.no_grad()
    def action_log_probs(self, states: States) -> Floats:
        allowed = self.space.allowed(states.counts, states.get("stop") - states.get("cursor"))
        return to_host(self.action_head.log_probs(Choosing.of_states(states), allowed))

    def look_ahead(self, actions: Ints, tokens: Ints) -> Floats:
        return np.zeros(len(actions))  # it has seen the word already

    def unigram_log_probs(self, tokens: Ints) -> Floats:
        return np.zeros(len(tokens))

    def continues(self, tokens: Ints) -> Bools:
        return np.zeros(len(tokens), dtype=bool)

    def token_log_probs(self, states: States, tokens: Ints) -> Floats:
        return np.zeros(len(states))

    def token_upper_bounds(self, states: States, tokens: Ints) -> tuple[Floats, bool]:
        return np.zeros(len(states)), True

    @torch.no_grad()
    def advance(self, states: States, actions: Ints, tokens: Ints) -> States:
        return self.encoder.advance(states, actions, states.get("cursor"))
