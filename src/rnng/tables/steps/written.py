"""The sentences of a written text, for rows that have its words and not its punctuation.

This takes the place of the steps that make sentences from the rows' own words. The text is split
as running text is, so a row gets the very values that its tokens have there.
"""

import logging
from collections.abc import Iterator, Sequence, Set
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from rnng.choices import Context
from rnng.io.files import PathLike
from rnng.messages import doubt, first_few, option
from rnng.tables.plan import Plan
from rnng.tables.steps.occurrences import Occurrence, in_parts, spread_note
from rnng.tables.steps.order import Order
from rnng.tables.steps.slots import Slot
from rnng.tables.steps.texts import Text, find_groups
from rnng.tables.story import UNSPACED_LETTER, Hearing, Story
from rnng.tables.table import Table
from rnng.text.doubts import check_endings, warn_if_endless
from rnng.text.languages import Tokeniser, segments
from rnng.text.prose import to_sentence
from rnng.text.sentences import Sentence
from rnng.text.tokens import Token

logger = logging.getLogger(__name__)

ADDED = "written"  # the column that shows each row's match

_SAME_TEXT = 2 / 3  # of a group's words; two subjects that are read as one match only half
_SHOWN = 10


class Matched(NamedTuple):
    """Each group of rows, with what it has of the story."""

    story: Story
    groups: list[tuple[Text, Hearing]]
    unmatched: list[int]  # rows


class AsWritten(NamedTuple):
    texts: list[list[Sentence]]
    occurrences: list[Occurrence]
    slots: list[Slot]


def match_rows(
    table: Table, cells: Sequence[str], order: Order, path: PathLike, plan: Plan
) -> Matched:
    """Each group is matched by itself, and may have heard any part of the text."""
    story = Story(path)
    hear, groups, after = cache(story.hear), [], 0
    for rows in find_groups(cells, order, plan.group):
        hearing = hear(tuple(cells[row] for row in rows), after)
        groups.append((rows, hearing))
        after = hearing.end
        if hearing.share < _SAME_TEXT:
            doubt(
                f"{table.place(rows[0])}: only {hearing.share:.0%} of the words of the text that "
                f"starts here are found in {story.name}, in their order.",
                f"Give {option('punctuated')} the text that was heard. If subjects or runs each "
                f"hear it, name their columns with {option('group')}, and if the rows are out "
                f"of order, use {option('position')}.",
                plan.as_is,
            )

    unmatched = (rows[n] for rows, one in groups for n, text in enumerate(one.written) if not text)
    matched = Matched(story, groups, sorted(unmatched))
    _report(table, cells, matched)
    return matched


def _report(table: Table, cells: Sequence[str], matched: Matched) -> None:
    """Every way in which the rows and the text differ."""
    story, groups, unmatched = matched
    if skipped := dict.fromkeys(unit for _, one in groups for unit in one.skipped):
        words = [repr(story.spelling([unit])) for unit in skipped]
        logger.info(
            f"{story.name}: the rows skip {len(words):,} of its words, whose measures go to no "
            f"row: {first_few(words, _SHOWN)}."
        )
    if respelt := {rows[n]: text for rows, one in groups for n, text in one.respelt.items()}:
        pairs = dict.fromkeys(
            f"{cells[row]!r:.40} as {text!r:.40}" for row, text in respelt.items()
        )
        logger.info(
            f"{table.name}: {len(respelt):,} of the rows are scored as {story.name} spells them: "
            f"{first_few(pairs, _SHOWN)}."
        )
    if unmatched:
        named = [f"{cells[row]!r:.40} ({table.unit} {table.labels[row]})" for row in unmatched]
        logger.warning(
            f"{table.name}: {story.name} has no match for {len(unmatched):,} of the rows, so "
            f"their measures and `{ADDED}` are empty: {first_few(named, _SHOWN)}."
        )


def as_written(
    table: Table,
    matched: Matched,
    order: Order,
    plan: Plan,
    context: Context,
    tokeniser: Tokeniser,
    max_tokens: int,
) -> AsWritten:
    """The sentences that were heard are scored once, and as context, any that come before."""
    story, groups, _ = matched
    hearings = list({id(hearing): hearing for _, hearing in groups}.values())
    heard = sorted({number for hearing in hearings for number in hearing.sentences})
    _check_endings(story, heard, plan)
    read = range(heard[-1] + 1) if heard and context == "text" else heard
    edges = {n for one in hearings for n in _edges(one)}
    sentences = {n: _tokenised(story, n, edges, tokeniser, max_tokens) for n in read}
    numbers = {number: n for n, number in enumerate(read)}

    occurrences, slots = [], [Slot(row, "", [None]) for row in range(len(table.rows))]
    for rows, hearing in groups:
        for number, own in hearing.sentences.items():
            owners = (_owner(token, hearing) for token in sentences[number].tokens)
            token_rows = [None if n is None else rows[n] for n in owners]
            in_order = [rows[n] for n in own]
            occurrences.append(Occurrence(numbers[number], token_rows, in_order, in_order[-1]))
    paying = {row for one in occurrences for row in one.token_rows}
    for rows, hearing in groups:
        for row, text in zip(rows, hearing.written, strict=True):
            slots[row] = Slot(row, text if row in paying else "", [text or None])
    if parts := [slot.source for slot in slots if slot.added[0] and not slot.word]:
        logger.info(spread_note(table, parts))
    for row, first in order.copies.items():
        slots[row] = slots[first]._replace(source=row)

    scored = list(sentences.values())
    texts = [scored] if scored and context == "text" else [[sentence] for sentence in scored]
    return AsWritten(texts, sorted(occurrences, key=lambda one: one.first_row), slots)


def _check_endings(story: Story, heard: Sequence[int], plan: Plan) -> None:
    remedy = f"Give {option('punctuated')} a text whose sentences end in stops or blank lines."
    sentences = [([word.text for word in story.sentences[n]], story.places[n]) for n in heard]
    check_endings(sentences, remedy, plan.as_is)
    any(warn_if_endless(words, place, remedy) for words, place in sentences)


def _edges(hearing: Hearing) -> Iterator[int]:
    """The offsets at which a row's characters start or stop."""
    for offset, row in hearing.owners.items():
        if hearing.owners.get(offset - 1) != row:
            yield offset
        if offset + 1 not in hearing.owners:
            yield offset + 1


def _tokenised(
    story: Story, number: int, edges: Set[int], tokeniser: Tokeniser, max_tokens: int
) -> Sentence:
    """A tokeniser that does not know a script with no spaces leaves whole clauses of it.

    Those are cut at the `edges` of rows, which changes nothing that a pretrained model reads.
    """

    def parts(token: Token) -> list[Token]:
        if segments(tokeniser) or not UNSPACED_LETTER.search(token.text):
            return [token]
        inner = (offset for offset in range(token.start + 1, token.end) if offset in edges)
        spans = pairwise([token.start, *inner, token.end])
        cut = (Token(story.text[a:b].replace("\n", ""), a, b) for a, b in spans)
        return [part for part in cut if part.text]

    whole = to_sentence(story.sentences[number], story.places[number], tokeniser, max_tokens)
    return in_parts(whole, list(map(parts, whole.tokens)), max_tokens) if whole.tokens else whole


def _owner(token: Token, hearing: Hearing) -> int | None:
    """The row that completes the token, so that no row has a value before its word is heard."""
    owners = map(hearing.owners.get, reversed(range(token.start, token.end)))
    return next((row for row in owners if row is not None), None)
