"""Attachment scores: the share of words with the right head (UAS), and relation too (LAS)."""

from collections.abc import Sequence
from itertools import zip_longest

from rnng.dependencies.conllu import GoldSentence, as_form
from rnng.dependencies.convert import Arc
from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name


def score_attachments(
    gold: Sequence[GoldSentence], predicted: Sequence[list[Arc] | None]
) -> dict[str, float]:
    """Percentages of words. `uas` and `las` leave out punctuation, as Dyer et al. (2016) do.

    Subtypes of relations are ignored. Every word of a failed parse, given as `None`, is wrong.
    """
    results = []
    for sentence, arcs in zip(gold, predicted, strict=True):
        guesses = [None] * len(sentence.arcs) if arcs is None else arcs
        for truth, guess, is_punct in zip(
            sentence.arcs, guesses, sentence.punctuation, strict=True
        ):
            attached = guess is not None and guess.head == truth.head
            labelled = guess is not None and attached and _main_type(guess) == _main_type(truth)
            results.append((attached, labelled, is_punct))
    return {
        "uas": _percentage([attached for attached, _, is_punct in results if not is_punct]),
        "las": _percentage([labelled for _, labelled, is_punct in results if not is_punct]),
        "uas_with_punctuation": _percentage([attached for attached, _, _ in results]),
        "las_with_punctuation": _percentage([labelled for _, labelled, _ in results]),
    }


def _main_type(arc: Arc) -> str:
    return arc.relation.partition(":")[0].lower()


def _percentage(right: list[bool]) -> float:
    return 100 * sum(right) / len(right) if right else 0.0


def check_alignment(
    gold: Sequence[GoldSentence], sentences: Sequence[Sequence[str]], path: PathLike
) -> None:
    """Raise an error unless the sentences read from `path` have these words, in this order."""
    remedy = "Give the dependencies of the same sentences, with the same words."
    for number, (sentence, words) in enumerate(zip(gold, sentences, strict=False), 1):
        for position, (word, other) in enumerate(zip_longest(sentence.words, words), 1):
            if word is None or other is None or as_form(word) != as_form(other):
                raise RnngError(
                    f"{sentence.place}: word {position} of sentence {number} is {_shown(word)} "
                    f"here, but {_shown(other)} in the trees. {remedy}"
                )
    if len(gold) != len(sentences):
        raise RnngError(
            f"{display_name(path)}: the number of sentences is {len(gold):,} here, "
            f"but {len(sentences):,} in the trees. {remedy}"
        )


def _shown(word: str | None) -> str:
    return "missing" if word is None else repr(word)
