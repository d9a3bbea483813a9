"""The seam behind which every model stands. Tables, suites and perplexity see nothing else."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import torch

from rnng.arrays import Floats
from rnng.backbone.int8 import check_int8
from rnng.backbone.scores import Reading
from rnng.backbone.sharing import Sharing
from rnng.choices import DESIGNS, FORECAST_MARGIN, RERANK, SPAN_EXPONENT, Search, Task
from rnng.errors import RnngError
from rnng.lm.generation import Drawing, Sample
from rnng.lm.options import DOING, Options
from rnng.measures.definitions import Needs
from rnng.measures.measuring import Measuring
from rnng.messages import no_effect, option
from rnng.models.bundle import Bundle
from rnng.models.protocols import Incremental
from rnng.runtime.parallel import ALONE, Team
from rnng.search.hypotheses import Parse
from rnng.search.prefixes import Prefix
from rnng.settings.search import DEFAULTS
from rnng.text.languages import Tokeniser
from rnng.text.scripts import RARE_LETTER
from rnng.text.sentences import Sentence
from rnng.text.vocabulary import Vocabulary
from rnng.trees.tree import Tree
from rnng.version import __version__

logger = logging.getLogger(__name__)

Text = Iterable[Sentence]
"""Sentences that follow one another. Nothing is carried from one text to the next."""


@dataclass(frozen=True)
class Request:
    """What is wanted of each sentence, and by which search."""

    options: Options
    parses: int = 0  # how many to build
    measuring: Measuring = field(default_factory=Measuring)
    proposal: Incremental | None = None
    team: Team = ALONE  # the processes that share the work
    trees_only: bool = False  # if so, the probabilities of words may be NaN
    sharing: Sharing | None = None  # of a backbone's work, with other models on it
    done: int = 0  # so many first sentences are only context, and will not be finished


class Prepared(NamedTuple):
    """A sentence with all that its text adds to it, so that any batch or worker can finish it."""

    sentence: Sentence
    reading: Reading | None = None  # a backbone's


@dataclass(frozen=True)
class SentenceResult:
    """What a model makes of one sentence. Log probabilities are in nats."""

    sentence: Sentence
    parses: list[Parse] = field(default_factory=list)  # best first
    surprisals: Floats | None = None  # of each word, and then of the end
    log_prob: float | None = None  # of the whole sentence
    unknown: Sequence[bool] = ()  # whether the model sees only each word's class
    measures: Mapping[str, Any] = field(default_factory=dict)  # each as long as `surprisals`
    effective_samples: float | None = None
    bound: float | None = None  # on `log_prob`, from the distinct samples
    failure: str = ""

    @property
    def best_tree(self) -> Tree | None:
        return self.parses[0].tree if self.parses else None


def as_surprisals(log_probs: Floats) -> Floats:
    """Rounding makes none negative, and adding 0 turns -0 into 0."""
    return (-log_probs).clip(0) + 0.0


class LanguageModel(ABC):
    """Texts in, a result for each sentence out. A `Reader` runs it over batches and workers.

    It works in two stages. `prepare` goes through the texts in order, and does whatever depends on
    earlier sentences. `finish` does the rest, for any batch of sentences, on any worker.
    """

    kind: str  # how a refusal names it, such as "--arch lstm"
    abilities: Mapping[Task, tuple[Search, ...]]  # with the searches for each, the default first
    offers: frozenset[Needs]  # what measures may draw on
    tokeniser: Tokeniser
    state_width: int | None  # None if it has no state vectors
    own_proposal = False  # whether it proposes trees itself for importance sampling
    reads_context = False  # whether it can condition on a text's earlier sentences
    preparing = 0.0  # about how much of its time goes in `prepare`, for the progress bar
    bundle: Bundle | None = None  # the networks that rnng trained, if any

    @property
    @abstractmethod
    def device(self) -> torch.device: ...

    @property
    def known(self) -> Vocabulary | None:
        """The words that rnng trained it on, if any."""
        return self.bundle.vocabulary if self.bundle else None

    @property
    def has_unknown_words(self) -> bool:
        """Whether it scores some words only as a class. Imported subwords may lack a letter."""
        if self.bundle is None:
            return False
        return not self.bundle.lexicon.subword_model or self.bundle.unknown([RARE_LETTER])[0]

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """`model` and `model_version`, which every result states."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """What `rnng info` prints."""

    def prepare(self, texts: Iterable[Text], request: Request) -> Iterator[Prepared]:
        """Every sentence, lazily and in order. It may give one a refusal."""
        limit = request.options.max_tokens
        return (Prepared(self.limit(one, limit)) for one in chain.from_iterable(texts))

    def limit(self, sentence: Sentence, max_tokens: int) -> Sentence:
        """The sentence, with a refusal if this model would split it into too many pieces."""
        return sentence

    @abstractmethod
    def finish(self, batch: Sequence[Prepared], request: Request) -> Iterable[SentenceResult]:
        """A result for each. None of them is blank or refused."""

    def may_fork(self, request: Request) -> bool:
        """Whether `finish` is safe in a forked process, and slow enough to be worth one."""
        return False

    def start(self, options: Options) -> Prefix:
        """The model before a sentence's first word. Only one that can predict has it."""
        raise NotImplementedError

    def after(self, fragment: Sentence, options: Options) -> tuple[Prefix, float | None]:
        """The model after a sentence's first tokens, and the surprisal of the last, if any."""
        prefix, surprisal = self.start(options), None
        for word in fragment.words:
            longer = prefix.feed(word)
            prefix, surprisal = longer, float(prefix.log_prob - longer.log_prob)
        return prefix, surprisal

    def sample(self, prefix: Sentence, options: Options, drawing: Drawing) -> Iterator[Sample]:
        """Only a model that can sample has it."""
        raise NotImplementedError

    def require(self, task: Task) -> tuple[Search, ...]:
        """The searches with which it does the task, if it can do it at all."""
        if task not in self.abilities:
            able = [name for name, design in DESIGNS.items() if task in design.abilities]
            raise RnngError(
                f"A model of {self.kind} cannot {DOING[task]}. "
                f"Use one of {option('arch', *able, joiner=', ')}."
            )
        return self.abilities[task]

    @property
    def defaults(self) -> dict[str, Any]:
        """The value of each option that neither the user nor a preset states."""
        own = dict(DEFAULTS)
        if self.bundle:
            settings = self.bundle.settings
            own |= {"threshold": settings.threshold, "go_back": settings.go_back}
        if self.bundle and self.bundle.config.forecast:
            own |= {"forecast": True, "margin": FORECAST_MARGIN}
        # A parser adds nothing to what a guide knows.
        if self.bundle and self.bundle.own_parser and not self.bundle.guide:
            own |= {"rerank": RERANK}
        if self.own_proposal:
            own |= {"exponent": SPAN_EXPONENT}
        return own

    def options(self, task: Task, given: Mapping[str, Any], parses: int = 1) -> Options:
        """The search that gives so many `parses` of each sentence."""
        searches = self.require(task)
        if parses > 1:
            searches = tuple(sorted(searches, key=lambda search: search == "greedy"))
        options = Options.resolve(given, task, searches, self.kind, self.defaults)
        if parses > 1 and options.search == "greedy":
            raise RnngError(
                f"{option('search', 'greedy')} finds one tree. "
                f"Use {option('search', 'beam')} for several."
            )
        if self.own_proposal and options.proposal is not None:
            raise RnngError(f"{self.kind} proposes its own trees. Drop {option('proposal')}.")
        if options.rerank and not (self.bundle and self.bundle.own_parser):
            raise RnngError(f"This model holds no parser to rerank with. Drop {option('rerank')}.")
        if options.context == "text" and not self.reads_context:
            raise RnngError(
                f"{self.identity()['model']} reads each sentence alone, "
                f"so it cannot use {option('context', 'text')}. "
                "Drop it, or use a pretrained model such as openai-community/gpt2."
            )
        if options.precision == "int8":
            if "a backbone" not in self.offers:
                raise RnngError(
                    f"{option('precision', 'int8')} is for a pretrained language model, "
                    f"and {self.identity()['model']} has none. Drop it."
                )
            check_int8(self.device)
        is_random = task == "sample" or options.search == "importance"
        has_random_baseline = task == "evaluate" and self.own_proposal
        if options.seed != DEFAULTS["seed"] and not (is_random or has_random_baseline):
            logger.warning(no_effect("seed", "here, as only sampling is random"))
        if options.batch_size and task in ("predict", "rescore"):
            logger.warning(no_effect("batch_size", f"when a model is to {DOING[task]}"))
        return options

    def networks(self, use: str) -> Bundle:
        """For what looks inside a model, and so goes round the seam."""
        if self.bundle is None:
            raise RnngError(f"A model of {self.kind} has no {use}. Use an RNNG.")
        return self.bundle

    def settings(self, options: Options) -> dict[str, Any]:
        """All that it takes to repeat a result."""
        common = {"rnng_version": __version__, "backbone_revision": None}
        return self.identity() | options.settings() | common | {"context": options.context}
