"""Beam search by both tools, with the same weights: speed, and the probability found.

The peer's own scores are inflated, so our model scores the final beams of both. The peer is
slow, and gets only the first few sentences of the sample. Quality is compared on those.
"""

import sys
from collections.abc import Sequence

import torch
from peer import Peer, Sizes
from workload import Figures, Sentences, Setup, count_words, timed, words_of

import rnng
from rnng.models.bundle import Bundle
from rnng.storage import folder

CUSTOMARY = 100, 10, 1
_PEER_LADDER = [(30, 5, 1), (10, 3, 1)]
_LADDER = [(4, 2, 2), (6, 3, 3), (10, 4, 4), (15, 6, 6), (25, 10, 10), (60, 40, 40)]
_TOLERANCE = 1e-5  # nats a word: the rounding of equal beams


def measure(setup: Setup) -> Figures:
    bundle, model = folder.load(setup.model), rnng.load(setup.model, device="cpu")
    if (bundle.config.model.arch, bundle.config.model.softmax.kind) != ("stack-only", "full"):
        sys.exit(f"{setup.model}: give a --model of --arch stack-only and --softmax full.")
    many = words_of(setup.sample(setup.choose(100, 4), lengths=range(5, 26)))
    few = many[: setup.choose(12, 2)]
    model.parse(few, beam=10)  # to warm up

    def ours(sizes: Sizes) -> Figures:
        options = _named(sizes)
        beams = [[p.tree for p in model.nbest(words, sizes[1], **options)] for words in few]
        return {
            **options,
            "nats_per_word": _nats_per_word(bundle, few, beams),
            "words_per_second": count_words(many) / timed(model.parse, many, **options),
            "words_per_second_on_few": count_words(few) / timed(model.parse, few, **options),
        }

    figures = {
        "threads": torch.get_num_threads(),
        "many": {"sentences": len(many), "words": count_words(many)},
        "few": {"sentences": len(few), "words": count_words(few)},
        "ours_customary": ours(CUSTOMARY),
    }
    if setup.peer:
        figures |= _measure_peer(Peer(setup, bundle), few)
    figures["ours"] = [ours(sizes) for sizes in setup.choose(_LADDER, _LADDER[1:3])]
    return figures | _compare(figures) if setup.peer else figures


def _named(sizes: Sizes) -> Figures:
    return dict(zip(("beam", "word_beam", "fast_track"), sizes, strict=True))


def _nats_per_word(bundle: Bundle, sentences: Sentences, beams: Sequence[list[rnng.Tree]]) -> float:
    """Minus the log of the probability in the beams, endings included: lower is better."""
    found = [bundle.network.log_prob(trees).logsumexp(0).item() for trees in beams]
    return -sum(found) / count_words(sentences)


def _tune_peer(peer: Peer, sentences: Sentences) -> list[Figures]:
    """One sentence at a time on one thread and on all, and then a batch on the better."""

    def trial(batch_size: int, threads: int) -> Figures:
        seconds, _ = peer.search(sentences, CUSTOMARY, batch_size, threads)
        return {"batch_size": batch_size, "threads": threads, "seconds": seconds}

    trials = [trial(1, threads) for threads in sorted({1, torch.get_num_threads()})]
    best = min(trials, key=lambda trial: trial["seconds"])
    return [*trials, trial(len(sentences), best["threads"])]


def _measure_peer(peer: Peer, sentences: Sentences) -> Figures:
    trials = _tune_peer(peer, sorted(sentences, key=len)[:3])
    best = min(trials, key=lambda trial: trial["seconds"])

    def row(sizes: Sizes, batch_size: int) -> Figures:
        seconds, beams = peer.search(sentences, sizes, batch_size, best["threads"])
        return {
            **_named(sizes),
            "batch_size": batch_size,
            "threads": best["threads"],
            "nats_per_word": _nats_per_word(peer.bundle, sentences, beams),
            "words_per_second_on_few": count_words(sentences) / seconds,
        }

    # If a small batch helped, a whole one may help more.
    batch_sizes = {best["batch_size"], len(sentences)} if best["batch_size"] > 1 else {1}
    candidates = [row(CUSTOMARY, size) for size in sorted(batch_sizes)]
    first = max(candidates, key=lambda candidate: candidate["words_per_second_on_few"])
    smaller = [row(sizes, first["batch_size"]) for sizes in _PEER_LADDER]
    return {"peer": [first, *smaller], "peer_trials": trials}


def _compare(figures: Figures) -> Figures:
    """Against the peer at its customary sizes: ours at those, and our fastest that is as good."""
    peer, same = figures["peer"][0], figures["ours_customary"]
    limit = peer["nats_per_word"] + _TOLERANCE
    as_good = [row for row in [same, *figures["ours"]] if row["nats_per_word"] <= limit]
    fastest = max(as_good, key=lambda row: row["words_per_second"], default=None)

    def against(row: Figures) -> Figures:
        speed = peer["words_per_second_on_few"]
        return row | {
            "times_the_peer": row["words_per_second"] / speed,
            "times_the_peer_on_few": row["words_per_second_on_few"] / speed,
        }

    return {"ours_customary": against(same), "ours_fastest_as_good": fastest and against(fastest)}
