"""Greedy parsing, and the cost of rescoring many trees of a sentence against that of one."""

import torch
from workload import Figures, Setup, count_words, timed, words_of

import rnng
from rnng.choices import EXPONENT, SAMPLES
from rnng.search.importance import propose, rescore
from rnng.storage import folder


def measure(setup: Setup) -> Figures:
    return {
        "threads": torch.get_num_threads(),
        "greedy": _greedy(setup),
        "rescoring": _rescoring(setup),
    }


def _greedy(setup: Setup) -> Figures:
    parser = rnng.load(setup.parser, device="cpu")
    sentences = words_of(setup.sample(setup.choose(1000, 4)))
    parser.parse(sentences[:20])  # to warm up
    seconds = timed(parser.parse, sentences, search="greedy")
    return {"sentences": len(sentences), "words_per_second": count_words(sentences) / seconds}


def _rescoring(setup: Setup) -> Figures:
    """Every draw is passed to the generator, however often it was drawn."""
    generator, parser = folder.load(setup.model).network, folder.load(setup.parser)
    sentences = words_of(setup.sample(setup.choose(50, 2)))
    draws = propose(parser.network, parser.tag(sentences), SAMPLES, EXPONENT, seed=1)
    drawn = [[draw.tree for draw in some for _ in range(draw.times)] for some in draws]
    single = [trees[:1] for trees in drawn]
    one = min(timed(rescore, generator, single) for _ in range(3))
    many = min(timed(rescore, generator, drawn) for _ in range(2))
    return {
        "sentences": len(sentences),
        "samples": SAMPLES,
        "distinct_trees_per_sentence": sum(map(len, draws)) / len(sentences),
        "one_tree_words_per_second": count_words(sentences) / one,
        "all_samples_words_per_second": count_words(sentences) / many,
        "times_the_cost_of_one": many / one,
    }
