"""Warnings of text that a model can score, but that is unlike any that it was trained on."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from rnng.messages import option
from rnng.text.prose import ends_in_stop
from rnng.text.scripts import count_scripts, strange_script
from rnng.text.sentences import Sentence
from rnng.text.unknown import UNKNOWN
from rnng.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

Item = TypeVar("Item")

_SAMPLE = 300  # the tokens by which a text is judged
_FEWEST_CAPITALS = 3  # words; fewer may be initials or a shout
_LONG_WITH_NO_STOP, _LONG = 50, 200  # words


def watching(
    items: Iterable[Item], sentence_of: Callable[[Item], Sentence], known: Vocabulary | None
) -> Iterator[Item]:
    """Pass the items on, and judge their first words. `known` is None for a pretrained model."""
    supply, sample, place = iter(items), list[str](), ""
    for item in supply:
        sentence = sentence_of(item)
        place = place if sample else sentence.place
        sample += sentence.words
        yield item
        if len(sample) >= _SAMPLE:
            break
    _warn_of_letters(sample, place, known)
    yield from supply


def warn_if_endless(words: Sequence[str], place: str, remedy: str) -> bool:
    """Warn of a sentence so long that it must be several, and say whether this is one."""
    endless = len(words) > _LONG or (
        len(words) > _LONG_WITH_NO_STOP and not ends_in_stop("".join(words[-4:]))
    )
    if endless:
        logger.warning(
            f"{place}: no sentence ends for {len(words):,} words, so they are read as one. {remedy}"
        )
    return endless


def _warn_of_letters(words: Sequence[str], place: str, known: Vocabulary | None) -> None:
    trained = {} if known is None else _spellings(known)
    familiar = count_scripts(trained)
    if script := strange_script(count_scripts(Counter(words)), familiar):
        logger.warning(
            f"{place}: the text is in {script} script, "
            f"and the model was trained on {familiar.most_common(1)[0][0]}, "
            f"so its numbers mean little. Choose another with {option('model')}."
        )
    elif _is_capitals(words) and not _is_capitals(list(trained)):
        logger.warning(
            f"{place}: the text is all capitals, which the model reads as rare words. "
            f"Give it in ordinary case or, for a table, use {option('lowercase', True)}."
        )


@lru_cache(maxsize=4)
def _spellings(known: Vocabulary) -> dict[str, int]:
    """The model's most frequent words, with their counts."""
    counts = list(known.counts.values())
    frequent = sorted(map(int, known.whole_words.nonzero()[0]), key=lambda n: -counts[n])[:_SAMPLE]
    spelt = ((known.decode([number]), counts[number]) for number in frequent)
    return {"".join(word): n or 1 for word, n in spelt if UNKNOWN not in "".join(word).upper()}


def _is_capitals(words: Sequence[str]) -> bool:
    """Small letters may be left in markers, such as an aligner's `sp`."""
    lettered = [word for word in words if len(word) > 1 and any(map(str.isalpha, word))]
    capitals = sum(map(str.isupper, lettered))
    return capitals >= max(_FEWEST_CAPITALS, 0.75 * len(lettered))
