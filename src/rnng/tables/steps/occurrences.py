"""The tokens of each different text, and everywhere in the table that its sentences are read."""

import logging
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from rnng.choices import Context
from rnng.messages import doubt, option
from rnng.tables.steps.passages import Passages, Written
from rnng.tables.steps.slots import Output, Slot
from rnng.tables.table import Table
from rnng.text.languages import Tokeniser
from rnng.text.prose import Word, ends_in_stop, to_sentence
from rnng.text.sentences import Sentence, limited
from rnng.text.tokens import Token

logger = logging.getLogger(__name__)

_SHORTEST_REPEAT = 3  # words; fewer may be said twice for effect
_NEAR = 0.75  # of their words, which two sentences share
_REACH = 8  # sentences, among which a near repeat is looked for
_REPEATED = 0.25  # of a text's words; a story's refrain has fewer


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
    """Sentences `may_go_on` if, as in a cloze table, one that has no stop is unfinished.

    A token belongs to the row that completes it.
    """
    alone = ([one] for one in passages.sentences if one.rows)
    texts: list[list[Sentence]] = []
    occurrences: list[Occurrence] = []
    numbers = count()
    seen: dict[tuple[str, ...], list[tuple[int, list[int]]]] = {}
    for passage in passages.by_text if context == "text" else alone:
        spelling = tuple(map(_spelling, passage))
        if spelling not in seen:
            text = [tokenised(one, tokeniser, max_tokens) for one in passage]
            owned = map(_last_word_of_each_token, text, (one.words for one in passage))
            seen[spelling] = [(next(numbers), owners) for owners in owned]
            texts.append(text)
        for one, (number, owners) in zip(passage, seen[spelling], strict=True):
            if rows := one.rows:
                token_rows = [one.words[n].line if one.words[n].line >= 0 else None for n in owners]
                unfinished = may_go_on and not ends_in_stop(one.words[-1].text)
                occurrences.append(
                    Occurrence(number, token_rows, rows, None if unfinished else rows[-1])
                )
    return texts, sorted(occurrences, key=lambda occurrence: occurrence.first_row)


def _spelling(written: Written) -> str:
    return "".join(
        ("\t" if word.start in written.seams else " " if word.spaced else "\n") + word.text
        for word in written.words
    )


def tokenised(written: Written, tokeniser: Tokeniser, max_tokens: int) -> Sentence:
    """The sentence is split as it would be on a line, and also between words that share no seam."""
    whole = to_sentence(written.words, written.place, tokeniser, max_tokens)
    if whole.refusal and not whole.tokens:
        return whole
    starts = [word.start for word in written.words]
    parts = [_cut(token, bisect_right(starts, token.start) - 1, written) for token in whole.tokens]
    return in_parts(whole, parts, max_tokens)


def in_parts(whole: Sentence, parts: Sequence[Sequence[Token]], max_tokens: int) -> Sentence:
    """The sentence with each token replaced by its parts, which have no space between them."""
    sentence = limited([token for some in parts for token in some], whole.place, max_tokens)
    if whole.gaps is None:
        return sentence
    pairs = zip(whole.gaps, parts, strict=True)
    return sentence._replace(gaps=[g for gap, some in pairs for g in [gap] + [""] * len(some[1:])])


def _cut(token: Token, first: int, written: Written) -> list[Token]:
    """The token's part in each word, from the `first` that it touches. A seam does not cut it."""
    parts: list[Token] = []
    for number in range(first, len(written.words)):
        text, offset, _, _ = written.words[number]
        start, end = max(token.start, offset), min(token.end, offset + len(text))
        if start >= end:
            break
        part = Token(text[start - offset : end - offset], start, end)
        if parts and offset in written.seams:
            parts[-1] = Token(parts[-1].text + part.text, parts[-1].start, end)
        else:
            parts.append(part)
    return parts


def _last_word_of_each_token(sentence: Sentence, words: Sequence[Word]) -> list[int]:
    starts = [word.start for word in words]
    return [bisect_right(starts, token.end - 1) - 1 for token in sentence.tokens]


def without_unfinished_words(
    table: Table, output: Output, occurrences: Iterable[Occurrence]
) -> list[Slot]:
    """The slots, with nothing to score in those that hold only the start of a token."""
    scored = [one for one in occurrences if one.token_rows]
    empty = {row for one in scored for row in set(one.rows).difference(one.token_rows)}
    if empty:
        note = spread_note(table, [output.slots[row].source for row in sorted(empty)])
        logger.info(f"{note} If each row is to be one word, use {option('rows', 'tokens')}.")
    return [
        slot._replace(word="") if output.copies.get(row, row) in empty else slot
        for row, slot in enumerate(output.slots)
    ]


def spread_note(table: Table, empty: Sequence[int]) -> str:
    return (
        f"{table.place(empty[0])}: a token that is spread over several rows, as here, gives "
        f"its measures to the last. That leaves {len(empty):,} of the rows empty."
    )


def check_repeats(texts: Iterable[list[Sentence]], as_is: bool) -> None:
    """A model that has just read a sentence finds it all but certain the second time."""
    for text in (text for text in texts if len(text) > 1):
        again = list(_repeats(text))
        repeated, total = (sum(len(one.tokens) for one in some) for some in (again, text))
        if again and repeated >= _REPEATED * total:
            doubt(
                f"{again[0].place}: this sentence all but repeats an earlier one of its text, "
                "which would be its context.",
                f"If it is another condition or subject, add that column to {option('group')}.",
                as_is,
            )
            return


def _repeats(text: Sequence[Sentence]) -> Iterator[Sentence]:
    bags = [frozenset(w.lower() for w in one.words if any(map(str.isalnum, w))) for one in text]
    seen = set()
    for n, (sentence, bag) in enumerate(zip(text, bags, strict=True)):
        recent = bags[max(0, n - _REACH) : n]
        is_near = any(2 * len(bag & other) >= _NEAR * (len(bag) + len(other)) for other in recent)
        if len(bag) >= _SHORTEST_REPEAT and (is_near or bag in seen):
            yield sentence
        seen.add(bag)
