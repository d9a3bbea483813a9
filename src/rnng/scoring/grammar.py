"""A generator or a parser, with the search that a request names."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np

from rnng.models.bundle import Bundle
from rnng.models.protocols import Incremental
from rnng.scoring.generation import Drawing, Sample, with_trees
from rnng.scoring.language_model import (
    Prepared,
    Request,
    SentenceResult,
    as_surprisals,
)
from rnng.scoring.measures import Evidence
from rnng.scoring.options import Options
from rnng.scoring.trained import Trained
from rnng.search import importance, spans
from rnng.search.best_parse import BestParse
from rnng.search.hypotheses import Parse, build_tree
from rnng.search.prefixes import BeamPrefix
from rnng.search.sampling import greedy
from rnng.search.synchronous import Found, search
from rnng.search.word_beams import search_and_observe
from rnng.text.sentences import Sentence
from rnng.trees.tree import Leaf

Results = Iterator[SentenceResult]


class Grammar(Trained):
    offers = frozenset(["nothing", "the beam", "the best parse"])

    def __init__(self, bundle: Bundle, network: Incremental) -> None:
        super().__init__(bundle)
        self._network, self._generator = network, bundle.generator
        self.state_width = self._generator.width if self._generator else None

    def may_fork(self, request: Request) -> bool:
        """A parser may read with a pretrained encoder, whose tokenizer does not fork well."""
        return self._generator is not None and request.proposal is None

    def start(self, options: Options) -> BeamPrefix:
        assert self._generator is not None  # a parser's abilities leave out prediction
        return BeamPrefix.empty(self._generator, options.pruner)

    def sample(self, prefix: Sentence, options: Options, drawing: Drawing) -> Iterator[Sample]:
        start = reduce(BeamPrefix.feed, prefix.words, self.start(options))
        return with_trees(start, self.bundle.tag, drawing)

    def finish(self, batch: Sequence[Prepared], request: Request) -> Results:
        sentences = [one.sentence for one in batch]
        match request.options.search:
            case "importance":
                return self._by_importance(sentences, request)
            case "greedy":
                return self._greedily(sentences)
            case _:
                return self._word_by_word(sentences, request)

    def _word_by_word(self, sentences: list[Sentence], request: Request) -> Results:
        words, pruner = [sentence.words for sentence in sentences], request.options.pruner
        if self._generator and request.measuring.watches_words:
            searched = search_and_observe(self._generator, words, pruner, request.measuring.at_word)
        else:
            searched = [(found, []) for found in search(self._network, words, pruner)]
        tagged = self.bundle.tag(words) if request.parses else [[] for _ in words]
        for sentence, leaves, (found, at_words) in zip(sentences, tagged, searched, strict=True):
            yield self._result(sentence, leaves, found, at_words, request)

    def _result(
        self,
        sentence: Sentence,
        leaves: list[Leaf],
        found: Found,
        at_words: list[dict[str, Any]],
        request: Request,
    ) -> SentenceResult:
        if not found.derivations:
            return SentenceResult(sentence, failure="the search found no parse. Raise --beam.")
        parses = [
            Parse(build_tree(self._network, last, leaves), log_prob)
            for last, log_prob in found.derivations[: request.parses]
        ]
        if self._generator is None:
            return SentenceResult(sentence, parses)
        words, surprisals = sentence.words, as_surprisals(np.diff(found.log_prefixes))
        evidence = Evidence(words, surprisals, self.bundle.unknown(words))
        evidence.best_parse = BestParse(self._network, words, found.derivations[0][0])
        measures = request.measuring.finish(evidence, at_words)
        log_prob = float(found.log_prefixes[-1])
        return SentenceResult(sentence, parses, surprisals, log_prob, evidence.unknown, measures)

    def _by_importance(self, sentences: list[Sentence], request: Request) -> Results:
        options, leaves = request.options, self.bundle.tag([one.words for one in sentences])
        drawing = leaves, options.samples, options.exponent, options.seed
        if request.proposal:
            draws = importance.propose(request.proposal, *drawing)
            estimates = importance.estimate(self._network, draws)
            rankings = [estimate.parses[: request.parses] for estimate in estimates]
        else:
            draws = list(spans.draw_trees(self.bundle, *drawing))
            estimates = importance.estimate(self._network, draws)
            rankings = [[best] for best in spans.best_trees(self.bundle, leaves)]
        for sentence, estimate, parses in zip(sentences, estimates, rankings, strict=True):
            if not parses:
                failure = "no sample can be derived. Try --search beam."
                yield SentenceResult(sentence, failure=failure)
                continue
            yield SentenceResult(
                sentence,
                parses,
                log_prob=estimate.log_prob,
                effective_samples=estimate.effective_samples,
                bound=estimate.bound,
            )

    def _greedily(self, sentences: list[Sentence]) -> Results:
        words = [sentence.words for sentence in sentences]
        tagged = self.bundle.tag(words)
        if self.own_proposal:
            parses = spans.best_trees(self.bundle, tagged)
        else:
            derivations = zip(tagged, greedy(self._network, words), strict=True)
            parses = (
                Parse(build_tree(self._network, last, leaves), log_prob)
                for leaves, (last, log_prob) in derivations
            )
        return (SentenceResult(one, [parse]) for one, parse in zip(sentences, parses, strict=True))
