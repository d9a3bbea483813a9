"""A model's F1 and perplexity on a treebank."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from rnng.arrays import log_sum
from rnng.metrics.brackets import score_parses
from rnng.metrics.parameters import COLLINS, Parameters
from rnng.metrics.punctuation import punctuation_tags
from rnng.models.bundle import Bundle
from rnng.models.discriminative import Parser
from rnng.models.generator import Generator
from rnng.scoring.reader import Analysis
from rnng.search.importance import rank, rescore
from rnng.text.sentences import Sentence
from rnng.trees.tree import Tree

logger = logging.getLogger(__name__)


def parameters_for(gold: Sequence[Tree]) -> Parameters:
    """Collins's settings, ignoring this treebank's own punctuation tags too."""
    return replace(COLLINS, deleted_labels=COLLINS.deleted_labels | punctuation_tags(gold))


def rerank(
    network: Generator | Parser,
    sentences: Sequence[Sentence],
    candidates: Sequence[Sequence[Tree]],
) -> Iterator[Analysis]:
    """Choose among given trees. Their sum is a lower bound on a generator's p(words)."""
    for start in range(0, len(sentences), 32):
        batch = sentences[start : start + 32]
        lists = [() if s.refusal else candidates[start + n] for n, s in enumerate(batch)]
        for sentence, trees, scores in zip(batch, lists, rescore(network, lists), strict=True):
            if parses := rank(trees, scores):
                # Trees that differ only in labels are one derivation of an unlabelled model.
                derivations = (tuple(network.space.derive(tree) or ()) for tree in trees)
                distinct = np.array(list(dict(zip(derivations, scores, strict=True)).values()))
                bound = log_sum(distinct) if isinstance(network, Generator) else None
                yield Analysis(sentence, parses[:1], log_prob=bound)
            else:
                why = f"; the first {network.space.obstacle(trees[0])}" if trees else ""
                failure = sentence.refusal or f"has no candidate that the model can derive{why}."
                logger.warning(f"{sentence.place}: {failure}")
                yield Analysis(sentence, failure=failure)


def best_trees(analyses: Iterable[Analysis]) -> list[Tree | None]:
    return [analysis.parses[0].tree if analysis.parses else None for analysis in analyses]


def summarise(
    bundle: Bundle, gold: Sequence[Tree], analyses: Sequence[Analysis], parameters: Parameters
) -> dict[str, Any]:
    """Perplexity is per word, with the cost of ending, over the sentences that did not fail."""
    scores: dict[str, Any] = {
        "sentences": len(analyses),
        "words": sum(len(analysis.sentence.tokens) for analysis in analyses),
        "failed": sum(bool(analysis.failure) for analysis in analyses),
        **dict.fromkeys(
            ["precision", "recall", "f1", "unlabelled_f1", "tag_accuracy", "perplexity"]
        ),
    }
    if bundle.config.model.design.family != "sequential":
        parses = best_trees(analyses)
        summary = score_parses(gold, parses, parameters)
        scores |= {"precision": summary.precision, "recall": summary.recall, "f1": summary.f1}
        scores["unlabelled_f1"] = score_parses(gold, parses, replace(parameters, labelled=False)).f1
    if bundle.tagger:
        scores["tag_accuracy"] = 100 * fmean(
            ours == theirs
            for tree in gold
            for ours, theirs in zip(bundle.tag([tree.words()])[0], tree.leaves(), strict=True)
        )
    words = sum(len(a.sentence.tokens) for a in analyses if a.log_prob is not None)
    if log_probs := [a.log_prob for a in analyses if a.log_prob is not None]:
        scores["perplexity"] = math.exp(-sum(log_probs) / words)
    if bounds := [a.bound for a in analyses if a.bound is not None]:
        scores["perplexity_bound"] = math.exp(-sum(bounds) / words)
    if sizes := [a.effective_samples for a in analyses if a.effective_samples is not None]:
        scores["effective_sample_size"] = fmean(sizes)
    return scores
