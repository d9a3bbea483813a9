"""Text that a model can score, but that is not what it has been taken for."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import TypeVar

from rnng.choices import Unspaced
from rnng.errors import RnngError
from rnng.io.files import PathLike, locate
from rnng.messages import doubt, option
from rnng.text.prose import count_sentences, ends_in_stop
from rnng.text.scripts import count_scripts, strange_script, unspaced_language
from rnng.text.sentences import Sentence
from rnng.text.unknown import UNKNOWN
from rnng.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

Item = TypeVar("Item")

SAMPLE = 100  # the sentences or lines by which a text is judged
_FREQUENT = 300  # the words by which a model is
_JUDGED = 2000  # characters of a line
_FULL = 0.6  # of the longest line; a shorter one did not end for want of room
_BROKEN_OFF = re.compile(r"[\w,;]$")
_FEWEST_CAPITALS = 3  # words; fewer may be initials or a shout
_FEWEST_LETTERS = 20  # to tell Chinese from Japanese, whose names and headings may have no kana
_LONG_WITH_NO_STOP, _LONG = 50, 200  # words


def judged(
    items: Iterable[Item], judge: Callable[[list[Item]], None], eager: bool = False
) -> Iterator[Item]:
    """Pass the items on once the first have been judged. If `eager`, none waits for that."""
    supply, sample = iter(items), list[Item]()
    try:
        for item in islice(supply, SAMPLE):
            sample.append(item)
            if eager:
                yield item
    except RnngError:  # what was read before a fault is still given
        yield from () if eager else sample
        raise
    judge(sample)
    yield from () if eager else sample
    yield from supply


def check_lines(
    lines: Sequence[tuple[int, str]],
    path: PathLike,
    *,
    passages: bool,
    as_is: bool,
    fewest: int = 1,
) -> None:
    """Refuse lines that are often wrapped or, unless they are `passages`, several sentences.

    It takes at least the `fewest` signs of that.
    """
    texts = {number: line[:_JUDGED].strip() for number, line in lines}
    # A line is listed for each of its sentences after the first.
    crowded = [n for n, text in texts.items() for _ in range(1, count_sentences(text))]
    wrapped = list(_wrapped(texts, set(crowded)))
    odd = wrapped * 2 if passages else wrapped * 2 + crowded
    if len(odd) >= max(fewest, sum(map(bool, texts.values()))):
        doubt(
            f"{locate(path, min(odd))}: this line is not one sentence.",
            f"For running text, use {option('input', 'prose')}. "
            f"If each line is to be read as one, use {option('input', 'lines')}.",
            as_is,
        )


def _wrapped(texts: Mapping[int, str], crowded: Container[int]) -> Iterator[int]:
    """The lines through which a sentence runs on, from a capital to a stop."""
    full = _FULL * max(map(len, texts.values()), default=0)
    runs: list[list[int]] = []
    for number, text in texts.items():
        last = texts[runs[-1][-1]] if runs else ""
        if len(last) >= full and _BROKEN_OFF.search(last) and text[:1].islower():
            runs[-1].append(number)
        else:
            runs.append([number])
    for first, *others in runs:
        starts = first in crowded or texts[first].lstrip("\"'“‘(")[:1].isupper()
        if starts and any(n in crowded or ends_in_stop(texts[n]) for n in others):
            yield from [first, *others]


def check_endings(sentences: Sequence[tuple[Sequence[str], str]], remedy: str, as_is: bool) -> None:
    """Refuse a text that is mostly sentences, each given with its place, too long to be one."""
    endless = [(words, place) for words, place in sentences if _is_endless(words)]
    if 2 * sum(len(words) for words, _ in endless) > sum(len(words) for words, _ in sentences):
        words, place = endless[0]
        doubt(f"{place}: no sentence ends for {len(words):,} words.", remedy, as_is)


def warn_if_endless(words: Sequence[str], place: str, remedy: str) -> bool:
    """Among ordinary sentences, a long one is read as it was written. Says whether this is one."""
    if endless := _is_endless(words):
        logger.warning(
            f"{place}: no sentence ends for {len(words):,} words, so they are read as one. {remedy}"
        )
    return endless


def _is_endless(words: Sequence[str]) -> bool:
    return len(words) > _LONG or (
        len(words) > _LONG_WITH_NO_STOP and not ends_in_stop("".join(words[-4:]))
    )


def check_letters(sentences: Sequence[Sentence], known: Vocabulary | None, as_is: bool) -> None:
    """Refuse another script than the model's, or capitals. A pretrained model has no `known`."""
    read = [one for one in sentences if one.tokens and not one.refusal]
    words = [word for one in read for word in one.words]
    trained = {} if known is None else _spellings(known)
    familiar = count_scripts(trained)
    own = unspaced_language(familiar)
    # Beside Chinese or Japanese, a Latin word counts for no more letters than one of theirs has.
    judged = [word[:2] if own and word.isascii() else word for word in words]
    nameless = count_scripts(Counter(word for word in judged if not word[:1].isupper()))
    scripts = nameless or count_scripts(Counter(judged))
    language = unspaced_language(scripts)
    if script := strange_script(scripts, familiar):
        doubt(
            f"{read[0].place}: the text is in {script} script, "
            f"and the model was trained on {familiar.most_common(1)[0][0]}.",
            _model_for(language),
            as_is,
        )
    elif language and own and language != own and scripts.total() >= _FEWEST_LETTERS:
        doubt(
            f"{read[0].place}: the text seems to be {language.title()}, "
            f"and the model was trained on {own.title()}.",
            _model_for(language),
            as_is,
        )
    elif _is_capitals(words) and not _is_capitals(list(trained)):
        doubt(
            f"{read[0].place}: the text is all capitals, which the model reads as rare words.",
            "Give it in ordinary case. For a table, name the written text with "
            f"{option('punctuated')}, or else use {option('lowercase', True)}.",
            as_is,
        )


def _model_for(language: Unspaced | None) -> str:
    if language:
        return f"For {language.title()}, use {option('model', language)}."
    return (
        f"Choose a model of its language with {option('model')}: for surprisal, a causal language "
        "model on Hugging Face, or for trees, one that `rnng train` has made from a treebank."
    )


@lru_cache(maxsize=4)
def _spellings(known: Vocabulary) -> dict[str, int]:
    """The model's most frequent words, with their counts."""
    counts = list(known.counts.values())
    frequent = sorted(map(int, known.whole_words.nonzero()[0]), key=lambda n: -counts[n])
    spelt = ((known.decode([number]), counts[number]) for number in frequent[:_FREQUENT])
    return {"".join(word): n or 1 for word, n in spelt if UNKNOWN not in "".join(word).upper()}


def _is_capitals(words: Sequence[str]) -> bool:
    """Small letters may be left in markers, such as an aligner's `sp`."""
    capitals = sum(len(word) > 1 and word.isupper() for word in words)
    others = sum(any(map(str.islower, word)) for word in words)
    return capitals >= max(_FEWEST_CAPITALS, 0.9 * (capitals + others))
