"""A generator or a parser, with the search that a request names."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from rnng.lm.generation import Drawing, Sample, with_trees
from rnng.lm.language_model import (
    Prepared,
    Request,
    SentenceResult,
    as_surprisals,
)
from rnng.lm.options import Options
from rnng.lm.trained import Trained
from rnng.measures.definitions import Evidence, Needs
from rnng.messages import option
from rnng.models.bundle import Bundle
from rnng.models.protocols import Generative, Incremental
from rnng.search import importance, spans
from rnng.search.best_parse import BestParse
from rnng.search.hypotheses import Parse, build_tree
from rnng.search.prefixes import BeamPrefix, Prefix
from rnng.search.pruning import Pruner
from rnng.search.reranking import rerank
from rnng.search.sampling import greedy
from rnng.search.synchronous import Found, search
from rnng.search.word_beams import WordBeam, search_and_observe
from rnng.text.sentences import Sentence

Results = Iterator[SentenceResult]


class Grammar(Trained):
    offers: frozenset[Needs] = frozenset(["nothing", "the beam", "the best parse"])

    def __init__(self, bundle: Bundle, network: Incremental) -> None:
        super().__init__(bundle)
        self._network, self._generator = network, bundle.generator
        self.state_width = self._generator.width if self._generator else None

    def may_fork(self, request: Request) -> bool:
        """A parser may read with a pretrained encoder, whose tokenizer does not fork well."""
        return self._generator is not None and request.proposal is None

    def start(self, options: Options) -> Prefix:
        return self._beam_after([], options)

    def sample(self, prefix: Sentence, options: Options, drawing: Drawing) -> Iterator[Sample]:
        return with_trees(self._beam_after(prefix.words, options), self.bundle.tag, drawing)

    def _beam_after(self, words: Sequence[str], options: Options) -> BeamPrefix:
        assert self._generator is not None  # a parser's abilities leave out prediction
        return reduce(BeamPrefix.feed, words, BeamPrefix.empty(self._generator, options.pruner))

    def finish(self, batch: Sequence[Prepared], request: Request) -> Results:
        match request.options.search:
            case "importance":
                return self._by_importance([one.sentence for one in batch], request)
            case "greedy":
                return self._greedily([one.sentence for one in batch])
            case _:
                return self._word_by_word(batch, request)

    def _word_by_word(self, batch: Sequence[Prepared], request: Request) -> Results:
        words, pruner = [one.sentence.words for one in batch], self._pruner_for(batch, request)
        generator = self._generator_for(batch)
        network = generator or self._network
        if generator and request.measuring.watches_words:
            observe = partial(self._observe, request=request)
            searched = search_and_observe(generator, words, pruner, observe)
        else:
            searched = [(found, []) for found in search(network, words, pruner)]
        ranked = [found for found, _ in searched]
        if parser := self._reranker_for(request):
            ranked = rerank(network, parser, words, ranked, request.options.rerank)
        tagged = self.bundle.tag(words) if request.parses else [[] for _ in words]
        for one, leaves, found, (_, at_words) in zip(batch, tagged, ranked, searched, strict=True):
            parses = [
                Parse(build_tree(network, last, leaves), log_prob)
                for last, log_prob in found.derivations[: request.parses]
            ]
            if not found.derivations:
                failure = f"the search found no parse. Try {option('preset', 'careful')}."
                yield SentenceResult(one.sentence, failure=failure)
            elif self._generator is None:
                yield SentenceResult(one.sentence, parses)
            else:
                evidence = self._evidence(one, found, at_words)
                evidence.best_parse = BestParse(network, evidence.words, found.derivations[0][0])
                measures = request.measuring.finish(evidence, at_words)
                scores = evidence.surprisals, self._log_prob(one, found), evidence.unknown
                yield SentenceResult(one.sentence, parses, *scores, measures)

    def _reranker_for(self, request: Request) -> Incremental | None:
        own, needs = self.bundle.own_parser, request.measuring.needs
        wants_trees = request.parses or needs & {"the best parse", "a tree"}
        reranks = request.options.rerank and request.options.search == "beam"
        return own.parser if own and wants_trees and reranks else None

    def _pruner_for(self, batch: Sequence[Prepared], request: Request) -> Pruner:
        return request.options.pruner

    def _generator_for(self, batch: Sequence[Prepared]) -> Generative | None:
        """What searches these sentences, in this order."""
        return self._generator

    def _log_prob(self, one: Prepared, found: Found) -> float:
        return float(found.log_prefixes[-1])

    def _observe(self, beam: WordBeam, request: Request) -> dict[str, Any]:
        return request.measuring.at_word(beam)

    def _evidence(self, one: Prepared, found: Found, at_words: list[dict[str, Any]]) -> Evidence:
        words, surprisals = one.sentence.words, as_surprisals(np.diff(found.log_prefixes))
        evidence = Evidence(words, surprisals, self.bundle.unknown(words))
        evidence.beam_surprisals = surprisals
        return evidence

    def _by_importance(self, sentences: list[Sentence], request: Request) -> Results:
        options, leaves = request.options, self.bundle.tag([one.words for one in sentences])
        drawing = leaves, options.samples, options.exponent, options.seed
        if request.proposal:
            draws = importance.propose(request.proposal, *drawing, self._network.space.labels)
            estimates = importance.estimate(self._network, draws)
            rankings = [estimate.parses[: request.parses] for estimate in estimates]
        else:
            draws = list(spans.draw_trees(self.bundle, *drawing))
            estimates = importance.estimate(self._network, draws)
            rankings = [[best] for best in spans.best_trees(self.bundle, leaves)]
        for sentence, estimate, parses in zip(sentences, estimates, rankings, strict=True):
            if not parses:
                failure = f"no sample can be derived. Try {option('search', 'beam')}."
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
            parser = (self.bundle.own_parser or self.bundle).parser
            assert parser is not None
            derivations = zip(tagged, greedy(parser, words), strict=True)
            parses = (
                Parse(build_tree(parser, last, leaves), log_prob)
                for leaves, (last, log_prob) in derivations
            )
        return (SentenceResult(one, [parse]) for one, parse in zip(sentences, parses, strict=True))
