"""Put a stream of sentences through a model and a search."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from rnng.arrays import Floats
from rnng.engine.products import fixed_weights
from rnng.models.baselines import NGram, WordNetwork
from rnng.models.bundle import Bundle
from rnng.models.discriminative import Parser
from rnng.models.generator import Generator
from rnng.runtime.batching import in_batches, windows
from rnng.runtime.devices import enough_memory
from rnng.runtime.parallel import ALONE, Team
from rnng.runtime.workers import MAX_WORKERS
from rnng.scoring.options import Options
from rnng.search import importance, spans
from rnng.search.hypotheses import Parse, build_tree
from rnng.search.measures import Measures, measure, measure_without_beam
from rnng.search.sampling import greedy
from rnng.search.synchronous import search
from rnng.text.sentences import Sentence, limit_pieces
from rnng.trees.tree import MAX_NESTING

logger = logging.getLogger(__name__)

_HYPOTHESES_AT_ONCE = 4096
_LARGEST_BATCH = 256
_LENGTHY = 50  # words: about a second of search at even a narrow beam, which repays a fork
_BATCHES_AHEAD = 4  # for each core; they are read first, to put sentences of like length together


@dataclass(frozen=True)
class Analysis:
    """What is known of one sentence. Log probabilities are in nats."""

    sentence: Sentence
    parses: list[Parse] = field(default_factory=list)  # best first
    word_log_probs: Floats | None = None  # of each word, and then of the end
    log_prob: float | None = None  # of the whole sentence
    effective_samples: float | None = None
    bound: float | None = None  # on `log_prob`, from the distinct samples
    measures: Measures = field(default_factory=dict)
    failure: str = ""

    @property
    def surprisals(self) -> Floats | None:
        """In nats. Rounding makes none negative, and adding 0 turns -0 into 0."""
        return None if self.word_log_probs is None else (-self.word_log_probs).clip(0) + 0.0


def _within_limits(analysis: Analysis) -> Analysis:
    """Only top-down derivations have a cap on nesting."""
    if all(parse.tree.depth() <= MAX_NESTING for parse in analysis.parses):
        return analysis
    failure = f"its tree is nested more than {MAX_NESTING} levels deep. Split it."
    return Analysis(analysis.sentence, failure=failure)


@dataclass(frozen=True)
class Analyser:
    bundle: Bundle
    options: Options
    parses: int = 1  # how many to build for each sentence
    proposal: Parser | None = None
    keep_order: bool = False  # batch neighbours, which share the cost of a common prefix
    measures: tuple[str, ...] = ()
    team: Team = ALONE

    def stream(self, sentences: Iterable[Sentence]) -> Iterator[Analysis]:
        """An analysis for every sentence, blank and refused ones too. Failures are logged."""
        for window in self.windows(sentences):
            for analysis in self.analyse(window):
                if analysis.failure:
                    logger.warning(f"{analysis.sentence.place}: {analysis.failure}")
                yield analysis

    def windows(self, sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
        if self.options.batch_size == 1:  # someone may be waiting for each answer
            return windows(sentences, self.team.size, self.team.size)
        size = self._batch_size() * self._workers() * self.team.size
        return windows(sentences, size, size * _BATCHES_AHEAD)

    def analyse(self, sentences: Sequence[Sentence]) -> list[Analysis]:
        vocabulary, limit = self.bundle.vocabulary, self.options.max_tokens
        sentences = [limit_pieces(sentence, vocabulary, limit) for sentence in sentences]
        analyses = [Analysis(sentence, failure=sentence.refusal) for sentence in sentences]
        todo = [n for n, one in enumerate(sentences) if one.tokens and not one.refusal]
        if not self.keep_order:
            # Like lengths go together, but each worker gets its share of the long sentences.
            todo.sort(key=lambda n: -len(sentences[n].tokens))
            hands = self._workers() * self.team.size
            todo = [n for hand in range(hands) for n in todo[hand::hands]]
        chosen = [sentences[n] for n in todo]
        with enough_memory("Lower --batch-size, or --beam, --particles or --samples."):
            sharing = self._batch_size(), self._workers(), self.team, self._lengthy(chosen)
            done = in_batches(self._batch, chosen, *sharing)
        for n, analysis in zip(todo, done, strict=True):
            analyses[n] = analysis
        return analyses

    def _workers(self) -> int:
        on_cpu = all(parameter.is_cpu for parameter in self.bundle.parameters())
        return min(torch.get_num_threads(), MAX_WORKERS) if on_cpu else 1

    def _lengthy(self, sentences: list[Sentence]) -> bool:
        """Only a generator's own search counts: an encoder's tokenizer does not fork well."""
        own = isinstance(self.bundle.network, Generator) and self.proposal is None
        return own and sum(len(one.tokens) for one in sentences) >= _LENGTHY

    def _batch_size(self) -> int:
        fitting = max(1, _HYPOTHESES_AT_ONCE // self.options.width)
        return self.options.batch_size or min(fitting, _LARGEST_BATCH)

    def _batch(self, sentences: list[Sentence]) -> list[Analysis]:
        with torch.inference_mode(), fixed_weights(self.options.precision):
            return list(map(_within_limits, self._search(sentences)))

    def _search(self, sentences: list[Sentence]) -> Iterator[Analysis]:
        network = self.bundle.network
        if isinstance(network, WordNetwork | NGram):
            return self._directly(network, sentences)
        if self.options.search == "importance":
            return self._by_importance(network, sentences)
        if self.options.search == "greedy":
            return self._greedily(network, sentences)
        return self._word_by_word(network, sentences)

    def _directly(
        self, network: WordNetwork | NGram, sentences: list[Sentence]
    ) -> Iterator[Analysis]:
        scores = network.word_log_probs([sentence.words for sentence in sentences])
        for sentence, terms in zip(sentences, scores, strict=True):
            measures = measure_without_beam(network, sentence.words, self.measures)
            yield Analysis(sentence, [], terms, float(terms.sum()), measures=measures)

    def _by_importance(
        self, network: Generator | Parser, sentences: list[Sentence]
    ) -> Iterator[Analysis]:
        leaves = self.bundle.tag([sentence.words for sentence in sentences])
        drawing = leaves, self.options.samples, self.options.exponent, self.options.seed
        if self.proposal:
            estimates = importance.estimate(network, importance.propose(self.proposal, *drawing))
            rankings = [found.parses[: self.parses] for found in estimates]
        else:
            estimates = importance.estimate(network, list(spans.draw_trees(self.bundle, *drawing)))
            rankings = [[best] for best in spans.best_trees(self.bundle, leaves)]
        for sentence, found, parses in zip(sentences, estimates, rankings, strict=True):
            if parses:
                figures = found.log_prob, found.effective_samples, found.bound
                yield Analysis(sentence, parses, None, *figures)
            else:
                yield Analysis(sentence, failure="no sample can be derived. Try --search beam.")

    def _greedily(
        self, network: Generator | Parser, sentences: list[Sentence]
    ) -> Iterator[Analysis]:
        words = [sentence.words for sentence in sentences]
        tagged = self.bundle.tag(words)
        if self.bundle.inference:
            parses = spans.best_trees(self.bundle, tagged)
        else:
            parses = (
                Parse(build_tree(network, trail, leaves), log_prob)
                for leaves, (trail, log_prob) in zip(tagged, greedy(network, words), strict=True)
            )
        return (Analysis(one, [parse]) for one, parse in zip(sentences, parses, strict=True))

    def _word_by_word(
        self, network: Generator | Parser, sentences: list[Sentence]
    ) -> Iterator[Analysis]:
        words, pruner = [sentence.words for sentence in sentences], self.options.pruner
        if self.measures and isinstance(network, Generator):
            results = measure(network, words, pruner, self.measures)
        else:
            results = [(found, {}) for found in search(network, words, pruner)]
        tagged = self.bundle.tag(words) if self.parses else [[] for _ in words]
        for sentence, leaves, ((sums, ended), measures) in zip(
            sentences, tagged, results, strict=True
        ):
            parses = [Parse(build_tree(network, t, leaves), p) for t, p in ended[: self.parses]]
            if not ended:
                yield Analysis(sentence, failure="the search found no parse. Raise --beam.")
            elif isinstance(network, Parser):
                yield Analysis(sentence, parses)
            else:
                yield Analysis(sentence, parses, np.diff(sums), float(sums[-1]), measures=measures)
