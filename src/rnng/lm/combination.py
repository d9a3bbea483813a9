"""An RNNG on a frozen language model, its backbone.

The RNNG holds the beam and weighs its hypotheses. The backbone gives each word's total probability:

    weight of h after the word = its weight before · p_LM(word) · p(word | h) / p(word | the beam)

So the trees and the beam's shares are the RNNG's, and the surprisal is the backbone's. A wrong
hypothesis is still punished by the word, which a model that read only the backbone would not do.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rnng.arrays import Floats
from rnng.backbone.prefix import TextPrefix
from rnng.backbone.reading import Backbone
from rnng.choices import Search, Task
from rnng.errors import RnngError
from rnng.lm.grammar import Grammar
from rnng.lm.language_model import Prepared, Request, SentenceResult, Text, as_surprisals
from rnng.lm.options import DOING, Options
from rnng.lm.pretrained import Pretrained, prepare_with
from rnng.measures.definitions import Evidence
from rnng.models.bundle import Bundle
from rnng.models.protocols import Incremental
from rnng.search.prefixes import BeamPrefix, Prefix, Symbols
from rnng.search.synchronous import Found
from rnng.search.word_beams import WordBeam
from rnng.text.sentences import Sentence

_TASKS: tuple[Task, ...] = "parse", "evaluate", "surprisal", "predict"


class Combination(Grammar):
    offers = Grammar.offers | {"a backbone"}
    reads_context = True
    preparing = 0.3

    def __init__(self, bundle: Bundle, network: Incremental, fetch: Callable[[], Backbone]) -> None:
        super().__init__(bundle, network)
        self._fetch, self.kind = fetch, bundle.config.about.name
        self.abilities = dict.fromkeys(_TASKS, ("beam", "particles"))

    @cached_property
    def backbone(self) -> Backbone:
        """Opened when it is first needed, so that describing the model downloads nothing."""
        return self._fetch()

    @property
    def has_unknown_words(self) -> bool:
        return self.backbone.splitter.has_unknowns

    def require(self, task: Task) -> tuple[Search, ...]:
        if task not in self.abilities:
            raise RnngError(
                f"{self.kind} stands on a language model, and cannot {DOING[task]}. "
                "Use an RNNG that stands alone, such as english."
            )
        return self.abilities[task]

    def settings(self, options: Options) -> dict[str, Any]:
        return super().settings(options) | {
            "backbone_revision": self.describe()["backbone_revision"]
        }

    def prepare(self, texts: Iterable[Text], request: Request) -> Iterator[Prepared]:
        limit = request.options.max_tokens
        limited = ((self.limit(sentence, limit) for sentence in text) for text in texts)
        guide = self.bundle.guide if _searches(request) else None
        return prepare_with(self.backbone, limited, request, guide.layers if guide else ())

    def may_fork(self, request: Request) -> bool:
        return _searches(request)

    def finish(self, batch: Sequence[Prepared], request: Request) -> Iterator[SentenceResult]:
        if _searches(request):
            return super().finish(batch, request)
        return Pretrained(self.backbone).finish(batch, request)

    def _log_prob(self, one: Prepared, found: Found) -> float:
        assert one.reading is not None
        return float(one.reading.log_probs.sum())

    def _observe(self, beam: WordBeam, request: Request) -> dict[str, Any]:
        return request.measuring.at_word(beam, but="next_entropy")  # which is the backbone's

    def _evidence(self, one: Prepared, found: Found, at_words: list[dict[str, Any]]) -> Evidence:
        evidence = super()._evidence(one, found, at_words)
        assert one.reading is not None
        evidence.lm_surprisals = as_surprisals(np.append(one.reading.log_probs, 0.0))
        evidence.surprisals, evidence.unknown = evidence.lm_surprisals, one.reading.unknown
        evidence.values["next_entropy"] = np.append(one.reading.entropies[1:], np.nan)
        return evidence

    def start(self, options: Options) -> Prefix:
        return CombinedPrefix(self, options, TextPrefix(self.backbone))

    def after(self, fragment: Sentence, options: Options) -> tuple[Prefix, float | None]:
        text, surprisal = Pretrained(self.backbone).after(fragment, options)
        return CombinedPrefix(self, options, text), surprisal

    def beam_at(self, fragment: Sentence, options: Options) -> BeamPrefix:
        """The word beam at a fragment's last word, to look at and not to feed."""
        return self._beam_after(fragment.words, options)


def _searches(request: Request) -> bool:
    """Suites and plain surprisals are the backbone's alone, and so need no search."""
    of_backbone = request.measuring.needs <= Pretrained.offers and "state" not in request.measuring
    return request.parses > 0 or not of_backbone


@dataclass(frozen=True)
class CombinedPrefix:
    """The backbone predicts the words. The beam is searched only if its parses are asked for."""

    model: Combination
    options: Options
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

    def feed(self, word: str) -> "CombinedPrefix":
        return CombinedPrefix(self.model, self.options, self.text.feed(word))

    def next_log_probs(self) -> Floats:
        return self.text.next_log_probs()

    def parses(self, count: int | None) -> list[tuple[str, float]]:
        return self._beam.parses(count) if self.words else []

    @cached_property
    def _beam(self) -> BeamPrefix:
        return self.model.beam_at(self.text.sentence, self.options)
