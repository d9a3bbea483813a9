"""An RNNG on a backbone whose hidden states also steer the beam, through a guide.

The surprisal is still the backbone's. The beam's shares and its trees are those of the product of
the RNNG and the guide. What the RNNG finds surprising is measured from that beam as it stood at the
previous word, with the guide's opinion of the new word taken out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from torch import Tensor

from rnng.arrays import Floats, log_sum
from rnng.backbone.prefix import TextPrefix
from rnng.choices import GUIDED_THRESHOLD
from rnng.scoring.combination import Combination
from rnng.scoring.language_model import Prepared, Request, as_surprisals
from rnng.scoring.measures import Evidence
from rnng.scoring.options import Options
from rnng.search.guided import Guided
from rnng.search.prefixes import BeamPrefix, Prefix, Symbols
from rnng.search.synchronous import Found, Pruner, read
from rnng.search.word_beams import WordBeam
from rnng.text.sentences import Sentence


class GuidedCombination(Combination):
    threshold = GUIDED_THRESHOLD

    def _guided(self, features: Sequence[Tensor]) -> Guided:
        assert self.bundle.generator and self.bundle.guide
        return Guided(self.bundle.generator, self.bundle.guide, features)

    def _generator_for(self, batch: Sequence[Prepared]) -> Guided:
        return self._guided([one.reading.states for one in batch if one.reading])

    def _observe(self, beam: WordBeam, request: Request) -> dict[str, Any]:
        own = log_sum(beam.own_log_probs) - beam.log_prob_before
        return super()._observe(beam, request) | {"own_log_prob": own}

    def _evidence(self, one: Prepared, found: Found, at_words: list[dict[str, Any]]) -> Evidence:
        evidence = super()._evidence(one, found, at_words)
        own = np.array([row.pop("own_log_prob") for row in at_words])
        evidence.beam_surprisals = as_surprisals(own)
        return evidence

    def start(self, options: Options) -> Prefix:
        return GuidedPrefix(self, options.pruner, TextPrefix(self.backbone))

    def after(self, fragment: Sentence, options: Options) -> tuple[Prefix, float | None]:
        text, log_probs = TextPrefix.of(self.backbone, fragment)
        surprisal = -float(log_probs[-1]) if fragment.tokens else None
        return GuidedPrefix(self, options.pruner, text), surprisal

    def beam_after(self, fragment: Sentence, pruner: Pruner) -> BeamPrefix:
        """The word beam at a fragment's last word, to look at and not to feed."""
        assert self.bundle.guide
        (reading,) = self.backbone.read([[fragment]], self.bundle.guide.layers, scores=False)
        model, words = self._guided([reading.states]), fragment.words
        last = len(model.vocabulary.encode(words)) - 1
        beams = (step.after for step in read(model, [words], pruner) if step.settled[0])
        return BeamPrefix(model, pruner, next(islice(beams, last, None)), tuple(words))


@dataclass(frozen=True)
class GuidedPrefix:
    """The backbone predicts the words. The beam is searched only if its parses are asked for."""

    model: GuidedCombination
    pruner: Pruner
    text: TextPrefix

    @property
    def vocabulary(self) -> Symbols:
        return self.text.vocabulary

    @property
    def words(self) -> tuple[str, ...]:
        return self.text.words

    @property
    def log_prob(self) -> float:
        return self.text.log_prob

    def feed(self, word: str) -> "GuidedPrefix":
        return GuidedPrefix(self.model, self.pruner, self.text.feed(word))

    def next_log_probs(self) -> Floats:
        return self.text.next_log_probs()

    def parses(self, count: int | None) -> list[tuple[str, float]]:
        return self._beam.parses(count) if self.words else []

    @cached_property
    def _beam(self) -> BeamPrefix:
        return self.model.beam_after(self.text.sentence, self.pruner)
