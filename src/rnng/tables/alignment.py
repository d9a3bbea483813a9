"""From the rows of a table to sentences, and from their tokens back to the rows."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar, get_args

from rnng.choices import Combining, Context, Rows, Tokeniser
from rnng.errors import RnngError
from rnng.messages import get_logger
from rnng.tables.table import Row, Table, fold
from rnng.tables.texts import Text, check_reading_order, find_texts, guess_rows, number_texts
from rnng.text.languages import tokenise
from rnng.text.prose import Word, split_sentences, to_sentence
from rnng.text.sentences import Sentence
from rnng.text.tokens import with_plain_spaces

logger = get_logger(__name__)

Combine = Mapping[str, Combining]
Values = Iterable[Sequence[Mapping[str, Any]]]  # for each token of each sentence, its measures
Value = TypeVar("Value")

_UNSPACED = ("chinese", "japanese")
_WORD_COLUMNS = ("word_number", "word")
_RULES: dict[str, Callable[[list[Any]], object]] = {
    "sum": sum,
    "last": lambda values: values[-1],
    "any": any,
}


class Slot(NamedTuple):
    """A row of the output: the table's row that it repeats, and the cells that it adds."""

    source: int
    word: str  # or words; blank if there is nothing to score
    added: Row = ()
    region: str | None = None  # the column that the word came from, if there are several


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


@dataclass(frozen=True)
class Alignment:
    """A table's texts, each once however often it recurs, and the rows of their tokens."""

    table: Table
    texts: list[list[Sentence]]  # without context, each sentence is a text of its own
    slots: list[Slot]
    occurrences: list[Occurrence]  # in the order of their first rows
    readings: list[Text]  # each text's output rows that hold a word
    added: Sequence[str] = ()

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [sentence for text in self.texts for sentence in text]

    def gather(self, values: Iterable[Sequence[Value]]) -> Iterator[list[Value]]:
        """Given a value for each token of each sentence, yield the values of each output row.

        A row is yielded as soon as no later sentence can add to it.
        """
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
        self, names: Sequence[str], cells: Iterable[Row]
    ) -> tuple[list[object], Iterator[list[object]]]:
        """The header and rows of the output: the user's cells, and then the new ones."""
        header = list(self.table.header)
        for name in (*self.added, *names):
            header.append(_free_name(name, header, self.table.name))
        pairs = zip(self.slots, cells, strict=True)
        return header, ([*self.table.rows[slot.source], *slot.added, *new] for slot, new in pairs)

    def fill(self, values: Values, combine: Combine) -> tuple[list[object], Iterator[list[object]]]:
        """The header and rows of the output: the user's cells, and then the new ones."""
        header = list(self.table.header)
        for name in (*self.added, *combine):
            header.append(_free_name(name, header, self.table.name))
        rows = (
            [*self.table.rows[slot.source], *slot.added, *_combine(tokens, combine)]
            for slot, tokens in zip(self.slots, self.gather(values), strict=True)
        )
        return header, rows


def align(
    table: Table,
    *,
    column: str,
    group: str | Sequence[str] | None = None,
    sentence: str | None = None,
    rows: Rows = "auto",
    tokeniser: Tokeniser,
    max_tokens: int,
    context: Context = "sentence",
) -> Alignment:
    """Find the sentences in `column`: within each `group`, at stops or by the `sentence` column."""
    if rows not in get_args(Rows):
        raise RnngError(f"Unknown kind of rows {rows!r}. Choose auto, words or sentences.")
    cells = [with_plain_spaces(text).strip() for text in table.texts(column)]
    keys = [group] if isinstance(group, str) else list(group or ())
    spaced, numbered = tokeniser not in _UNSPACED, sentence is not None
    texts = find_texts(table, cells, keys if sentence is None else [*keys, sentence])
    if not texts:
        logger.warning(f"{table.name}: the column {column!r} has no words.")
    if rows == "auto":
        rows = guess_rows(table, cells, texts, spaced=spaced, numbered=numbered)
    text_of_row = number_texts(table, cells, keys, rows)
    if rows == "sentences":
        slots, cells, texts = _row_per_word(cells, tokeniser)
    else:
        check_reading_order(table, cells, texts)
        slots = [Slot(row, cell) for row, cell in enumerate(cells)]

    paragraphs = [list(_words(text, cells)) for text in texts]
    found = paragraphs if numbered else [s for p in paragraphs for s in split_sentences(p)]
    found.sort(key=lambda words: words[0].line)
    passages: defaultdict[int, list[list[Word]]] = defaultdict(list)
    readings: defaultdict[int, Text] = defaultdict(list)
    for number, words in enumerate(found):
        text = text_of_row[slots[words[0].line].source]
        passages[text if context == "text" else number].append(words)
        readings[text] += _rows(words)

    splitter: Tokeniser = tokeniser if spaced else "spaces"  # the rows are the segmentation
    distinct, occurrences = _distinct_texts(
        passages.values(), lambda row: table.place(slots[row].source), splitter, max_tokens
    )
    _warn_of_rereading(distinct)
    added = _WORD_COLUMNS if rows == "sentences" else ()
    return Alignment(
        table, distinct, slots, occurrences, [[*dict.fromkeys(r)] for r in readings.values()], added
    )


def _distinct_texts(
    passages: Iterable[list[list[Word]]],
    place: Callable[[int], str],
    tokeniser: Tokeniser,
    max_tokens: int,
) -> tuple[list[list[Sentence]], list[Occurrence]]:
    """Tokenise each different text once, and note everywhere that its sentences are read."""
    texts: list[list[Sentence]] = []
    occurrences: list[Occurrence] = []
    numbers = count()
    seen: dict[tuple[str, ...], list[tuple[int, list[int]]]] = {}
    for passage in passages:
        spelling = tuple(" ".join(word.text for word in words) for words in passage)
        if spelling not in seen:
            text = [to_sentence(one, place(one[0].line), tokeniser, max_tokens) for one in passage]
            owned = map(_word_of_each_token, text, passage)
            seen[spelling] = [(next(numbers), owners) for owners in owned]
            texts.append(text)
        for words, (number, owners) in zip(passage, seen[spelling], strict=True):
            rows = _rows(words)
            occurrences.append(Occurrence(number, [words[n].line for n in owners], rows, rows[-1]))
    return texts, sorted(occurrences, key=lambda occurrence: occurrence.first_row)


def _warn_of_rereading(texts: Iterable[list[Sentence]]) -> None:
    """A model that has just read a text finds it all but certain the second time."""
    for first, *others in texts:
        if again := next((one for one in others if one.words == first.words), None):
            logger.warning(
                f"{again.place}: the text's first sentence comes again, and is read in the context "
                "of the first time. If this is another subject, add that column to --group."
            )
            return


def _row_per_word(
    sentences: Sequence[str], tokeniser: Tokeniser
) -> tuple[list[Slot], list[str], list[Text]]:
    """The output rows of a table of sentences, their words, and the text that each row became."""
    slots: list[Slot] = []
    cells: list[str] = []
    texts: list[Text] = []
    for row, sentence in enumerate(sentences):
        words = sentence.split()
        if tokeniser in _UNSPACED and len(words) == 1:
            words = [token.text for token in tokenise(sentence, tokeniser)]
        if words:
            texts.append(list(range(len(slots), len(slots) + len(words))))
        numbered = [Slot(row, word, (number, word)) for number, word in enumerate(words, 1)]
        slots += numbered or [Slot(row, "", (None, None))]
        cells += words or [""]
    return slots, cells, texts


def _words(text: Text, cells: Sequence[str]) -> Iterator[Word]:
    start = 0
    for row in text:
        for word in cells[row].split():
            yield Word(word, start, row)
            start += len(word) + 1


def _rows(words: Iterable[Word]) -> list[int]:
    return list(dict.fromkeys(word.line for word in words))


def _word_of_each_token(sentence: Sentence, words: Sequence[Word]) -> list[int]:
    starts = [word.start for word in words]
    return [bisect_right(starts, token.start) - 1 for token in sentence.tokens]


def _next_sentence(supply: Iterator[Value]) -> Value:
    if (values := next(supply, None)) is None:
        raise ValueError("values were given for fewer sentences than there are")
    return values


def _combine(tokens: Sequence[Mapping[str, Any]], combine: Combine) -> Iterator[object]:
    """A row's measures. One that any of its tokens lacks is empty, and not a partial sum."""
    for name, rule in combine.items():
        values = [token[name] for token in tokens]
        yield None if not values or None in values else _RULES[rule](values)


def _free_name(name: str, header: Row, source: str) -> str:
    taken = set(map(fold, header))
    if fold(name) not in taken:
        return name
    free = next(f"{name}_{n}" for n in count(2) if fold(f"{name}_{n}") not in taken)
    logger.warning(f"{source} has a column {name!r} already, so the new one is {free!r}.")
    return free
