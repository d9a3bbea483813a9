"""The tokens of each different text, and everywhere in the table that its sentences are read."""

import logging
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from rnng.choices import Context, Tokeniser
from rnng.messages import option
from rnng.tables.steps.passages import Passages
from rnng.tables.steps.slots import UNSPACED
from rnng.text.prose import Word, ends_in_stop, to_sentence
from rnng.text.sentences import Sentence

logger = logging.getLogger(__name__)


class Occurrence(NamedTuple):
    """One occurrence of a sentence: its number, and each token's output row, if it has one."""

    sentence: int
    token_rows: Sequence[int | None]
    rows: list[int]  # in reading order
    last_row: int | None  # None if the sentence may go on, as it may after a cloze word

    @property
    def first_row(self) -> int:
        """The first to be written, which need not be the first to be read."""
        return min(self.rows)


def tokenise_once(
    passages: Passages, context: Context, tokeniser: Tokeniser, max_tokens: int, *, may_go_on: bool
) -> tuple[list[list[Sentence]], list[Occurrence]]:
    """Sentences `may_go_on` if, as in a cloze table, one that has no stop is unfinished."""
    if tokeniser in UNSPACED:
        tokeniser = "spaces"  # the rows are the segmentation
    alone = ([one] for one in passages.sentences if one.rows)
    texts: list[list[Sentence]] = []
    occurrences: list[Occurrence] = []
    numbers = count()
    seen: dict[tuple[str, ...], list[tuple[int, list[int]]]] = {}
    for passage in passages.by_text if context == "text" else alone:
        spelling = tuple(" ".join(word.text for word in one.words) for one in passage)
        if spelling not in seen:
            text = [to_sentence(one.words, one.place, tokeniser, max_tokens) for one in passage]
            owned = map(_word_of_each_token, text, (one.words for one in passage))
            seen[spelling] = [(next(numbers), owners) for owners in owned]
            texts.append(text)
        for one, (number, owners) in zip(passage, seen[spelling], strict=True):
            if rows := one.rows:
                token_rows = [one.words[n].line if one.words[n].line >= 0 else None for n in owners]
                unfinished = may_go_on and not ends_in_stop(one.words[-1].text)
                occurrences.append(
                    Occurrence(number, token_rows, rows, None if unfinished else rows[-1])
                )
    _warn_of_rereading(texts)
    return texts, sorted(occurrences, key=lambda occurrence: occurrence.first_row)


def _word_of_each_token(sentence: Sentence, words: Sequence[Word]) -> list[int]:
    starts = [word.start for word in words]
    return [bisect_right(starts, token.start) - 1 for token in sentence.tokens]


def _warn_of_rereading(texts: Iterable[list[Sentence]]) -> None:
    """A model that has just read a text finds it all but certain the second time."""
    for first, *others in texts:
        if again := next((one for one in others if one.words == first.words), None):
            logger.warning(
                f"{again.place}: the text's first sentence comes again, "
                "and is read in the context of the first time. "
                f"If this is another subject, add that column to {option('group')}."
            )
            return
