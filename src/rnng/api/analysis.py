"""Run a search over a stream of sentences, in batches, and give the results in order."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from rnng.api.options import Options
from rnng.arrays import Floats
from rnng.errors import RnngError
from rnng.models.baselines import NGram, WordLSTM
from rnng.models.bundle import Bundle
from rnng.models.discriminative import Parser
from rnng.search import importance
from rnng.search.beam import beam_search
from rnng.search.hypotheses import Parse, build_tree
from rnng.search.sampling import greedy
from rnng.text.sentences import Sentence

logger = logging.getLogger(__name__)

_HYPOTHESES_AT_ONCE = 4096
_BATCHES_AHEAD = 4  # read so many, to put sentences of like length together


@dataclass(frozen=True)
class Analysis:
    """What is known of one sentence. Log probabilities are in nats."""

    sentence: Sentence
    parses: list[Parse] = field(default_factory=list)  # best first
    word_log_probs: Floats | None = None  # of each word, and then of the end
    log_prob: float | None = None  # of the whole sentence
    effective_samples: float | None = None
    failure: str = ""


@dataclass(frozen=True)
class Analyser:
    bundle: Bundle
    options: Options
    parses: int = 1  # how many to build for each sentence
    proposal: Parser | None = None
    keep_order: bool = False  # batch neighbours, which share the cost of a common prefix

    def stream(self, sentences: Iterable[Sentence]) -> Iterator[Analysis]:
        """An analysis for every sentence, blank and refused ones too. Failures are logged."""
        for window in _windows(sentences, self._batch_size(), self.options.batch_size is None):
            for analysis in self.analyse(window):
                if analysis.failure:
                    logger.warning(f"{analysis.sentence.place}: {analysis.failure}")
                yield analysis

    def analyse(self, sentences: Sequence[Sentence]) -> list[Analysis]:
        analyses = [Analysis(sentence, failure=sentence.refusal) for sentence in sentences]
        todo = [
            n for n, sentence in enumerate(sentences) if sentence.tokens and not sentence.refusal
        ]
        if not self.keep_order:
            todo.sort(key=lambda n: len(sentences[n].tokens))
        size = self._batch_size()
        for start in range(0, len(todo), size):
            batch = todo[start : start + size]
            for n, analysis in zip(batch, self._search([sentences[n] for n in batch]), strict=True):
                analyses[n] = analysis
        return analyses

    def _batch_size(self) -> int:
        options = self.options
        widths = {"beam": max(options.beam, options.sizes.words), "importance": options.samples}
        width = widths.get(options.search or "", 1)
        return options.batch_size or min(max(1, _HYPOTHESES_AT_ONCE // width), 256)

    def _search(self, sentences: list[Sentence]) -> Iterator[Analysis]:
        network, options = self.bundle.network, self.options
        words = [sentence.words for sentence in sentences]
        if isinstance(network, WordLSTM | NGram):
            for sentence, terms in zip(sentences, network.word_log_probs(words), strict=True):
                yield Analysis(sentence, [], terms, float(terms.sum()))
            return

        leaves = self.bundle.tag(words)
        if self.proposal:
            draws = importance.propose(
                self.proposal, leaves, options.samples, options.exponent, options.seed
            )
            for sentence, found in zip(sentences, importance.estimate(network, draws), strict=True):
                if found.parses:
                    parses = found.parses[: self.parses]
                    yield Analysis(sentence, parses, None, found.log_prob, found.effective_samples)
                else:
                    failure = "the generator can derive no sample. Try --search beam."
                    yield Analysis(sentence, failure=failure)
        elif options.search == "greedy":
            derivations = greedy(network, words)
            for sentence, tagged, (trail, score) in zip(
                sentences, leaves, derivations, strict=True
            ):
                yield Analysis(sentence, [Parse(build_tree(network, trail, tagged), score)])
        else:
            results = beam_search(network, words, options.sizes)
            for sentence, tagged, (sums, ended) in zip(sentences, leaves, results, strict=True):
                parses = [Parse(build_tree(network, t, tagged), p) for t, p in ended[: self.parses]]
                if not ended:
                    yield Analysis(sentence, failure="the search found no parse. Raise --beam.")
                elif isinstance(network, Parser):
                    yield Analysis(sentence, parses)
                else:
                    yield Analysis(sentence, parses, np.diff(sums), float(sums[-1]))


def _windows(sentences: Iterable[Sentence], size: int, ahead: bool) -> Iterator[list[Sentence]]:
    """Consecutive runs of sentences. Those read before a fault in the input are still given."""
    supply = iter(sentences)
    while True:
        window: list[Sentence] = []
        try:
            for sentence in islice(supply, size * _BATCHES_AHEAD if ahead else size):
                window.append(sentence)
        except RnngError:
            yield window
            raise
        if not window:
            return
        yield window
