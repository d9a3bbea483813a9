"""From the rows of a table to sentences, and from their tokens back to the rows."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

from rnng.choices import Context
from rnng.io.files import PathLike
from rnng.tables.plan import Plan
from rnng.tables.steps.cells import Cells, read_cells
from rnng.tables.steps.doubts import check_header, check_texts
from rnng.tables.steps.occurrences import (
    Occurrence,
    check_repeats,
    tokenise_once,
    without_unfinished_words,
)
from rnng.tables.steps.order import Order, reading_order
from rnng.tables.steps.passages import cut_sentences
from rnng.tables.steps.pauses import cut_at_pauses
from rnng.tables.steps.slots import Slot, lay_out
from rnng.tables.steps.spellings import check_spellings
from rnng.tables.steps.texts import Text, find_texts
from rnng.tables.steps.written import ADDED, as_written, match_rows
from rnng.tables.table import Row, Table, fold
from rnng.text.languages import Tokeniser, segments
from rnng.text.sentences import Sentence

logger = logging.getLogger(__name__)

Value = TypeVar("Value")
ForModel = Callable[[Tokeniser, Context], "Alignment"]


def align(
    table: Table,
    *,
    tokeniser: Tokeniser,
    max_tokens: int,
    context: Context = "sentence",
    **layout: Any,
) -> "Alignment":
    """Find the sentences of a table. `layout` has the fields of a `Plan`.

    Each step is one file of `steps/`, and calls no later one.
    """
    plan = Plan.of(**{**table.defaults, **layout})

    # What does each row say?
    cells = read_cells(table, plan)
    check_header(table, plan)
    if plan.punctuated is None:  # or else no cell is scored
        check_spellings(table, cells, plan)

    # In what order are the rows read?
    order = reading_order(table, cells.words, plan)
    if plan.punctuated is None:
        for_model = _from_cells(table, cells, order, plan, tokeniser, max_tokens)
    else:
        for_model = _from_written_text(table, cells, order, plan, plan.punctuated, max_tokens)
    return for_model(tokeniser, context)


def _from_cells(
    table: Table, cells: Cells, order: Order, plan: Plan, first: Tokeniser, max_tokens: int
) -> ForModel:
    """Where rows are sentences, the `first` model's tokeniser finds the words for every model."""
    is_split = cells.tokenised or plan.rows == "tokens"
    first = "spaces" if is_split else first

    # Which rows are read together, and what are the rows of the output?
    texts = find_texts(table, cells, order, plan, spaced=not segments(first))
    check_texts(table, cells.words, order, texts, plan)
    texts = cut_at_pauses(table, texts, plan.pause)
    output = lay_out(table, cells, order, texts, plan, first, max_tokens)
    cloze = bool(cells.contexts) and not texts.of_sentences

    # Which sentences do they make, and which row does each token belong to?
    def for_model(tokeniser: Tokeniser, context: Context) -> Alignment:
        tokeniser = "spaces" if is_split else tokeniser
        of_words = first if texts.of_sentences else tokeniser
        passages = cut_sentences(table, cells, texts, output, plan, of_words, max_tokens)
        distinct, occurrences = tokenise_once(
            passages, context, tokeniser, max_tokens, may_go_on=cloze
        )
        if not (order.once or cells.contexts):
            check_repeats(distinct, plan.as_is)
        return Alignment(
            table,
            distinct,
            without_unfinished_words(table, output, occurrences),
            occurrences,
            passages.readings,
            output.added,
            output.copies,
            plan,
            cells.mends,
            for_model,
        )

    return for_model


def _from_written_text(
    table: Table, cells: Cells, order: Order, plan: Plan, path: PathLike, max_tokens: int
) -> ForModel:
    matched = match_rows(table, cells.words, order, path, plan)

    def for_model(tokeniser: Tokeniser, context: Context) -> Alignment:
        written = as_written(table, matched, order, plan, context, tokeniser, max_tokens)
        return Alignment(
            table,
            written.texts,
            written.slots,
            written.occurrences,
            [rows for rows, _ in matched.groups],
            [ADDED],
            order.copies,
            plan,
            cells.mends,
            for_model,
            matched.unmatched,
        )

    return for_model


@dataclass(frozen=True)
class Alignment:
    """A table's texts, each once however often it recurs, and the rows of their tokens."""

    table: Table
    texts: list[list[Sentence]]  # without context, each sentence is a text of its own
    slots: list[Slot]
    occurrences: list[Occurrence]  # in the order of their first rows
    readings: list[Text]  # each text's output rows that hold a word
    added: Sequence[str]
    copies: Mapping[int, int]  # rows that are in no reading, each with the row that it is like
    plan: Plan
    mends: Sequence[str]  # what was done to the cells unasked
    for_model: ForModel  # the same rows, as a model with another tokeniser or context reads them
    unmatched: Sequence[int] = ()  # the rows that a written text lacks

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [sentence for text in self.texts for sentence in text]

    def gather(self, values: Iterable[Sequence[Value]]) -> Iterator[list[Value]]:
        """Given a value for each token of each sentence, yield the values of each output row.

        A row is yielded as soon as no later sentence can add to it.
        """
        return self._with_copies(self._gather(values))

    def _gather(self, values: Iterable[Sequence[Value]]) -> Iterator[list[Value]]:
        supply = enumerate(values)
        last_use = {occurrence.sentence: occurrence for occurrence in self.occurrences}
        known: dict[int, Sequence[Value]] = {}
        waiting: defaultdict[int, list[Value]] = defaultdict(list)
        done = 0
        for occurrence in self.occurrences:
            yield from (waiting.pop(row, []) for row in range(done, occurrence.first_row))
            done = occurrence.first_row
            while occurrence.sentence not in known:  # the rows of texts may be interleaved
                known.update([_next_sentence(supply)])
            for row, value in zip(occurrence.token_rows, known[occurrence.sentence], strict=True):
                if row is not None:
                    waiting[row].append(value)
            if last_use[occurrence.sentence] is occurrence:
                del known[occurrence.sentence]
        yield from (waiting.pop(row, []) for row in range(done, len(self.slots)))
        if next(supply, None) is not None:  # which also lets the supplier finish
            raise ValueError("values were given for more sentences than there are")

    def with_columns(
        self, names: Iterable[str], cells: Iterable[Row]
    ) -> tuple[list[object], Iterator[list[object]]]:
        """The header and rows of the output: the user's cells, and then these new ones."""
        header = list(self.table.header)
        for name in (*self.added, *names):
            header.append(_free_name(name, header, self.table.name))
        rows = (
            [*self.table.rows[slot.source], *slot.added, *new]
            for slot, new in zip(self.slots, self._with_copies(cells), strict=True)
        )
        return header, rows

    def _with_copies(self, rows: Iterable[Value]) -> Iterator[Value]:
        originals, kept = set(self.copies.values()), {}
        for number, row in enumerate(rows):
            if number in originals:
                kept[number] = row
            yield kept[self.copies[number]] if number in self.copies else row


def _next_sentence(supply: Iterator[Value]) -> Value:
    if (values := next(supply, None)) is None:
        raise ValueError("values were given for fewer sentences than there are")
    return values


def _free_name(name: str, header: Row, source: str) -> str:
    taken = set(map(fold, header))
    if fold(name) not in taken:
        return name
    free = next(f"{name}_{n}" for n in count(2) if fold(f"{name}_{n}") not in taken)
    logger.warning(f"{source} has a column {name!r} already, so the new one is {free!r}.")
    return free
