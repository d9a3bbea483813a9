"""The words of each text, cut into sentences. This is where rows become running text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from rnng.messages import option
from rnng.tables.plan import Plan
from rnng.tables.steps.cells import Cells
from rnng.tables.steps.slots import Output, split_cell
from rnng.tables.steps.texts import Text, Texts
from rnng.tables.table import Table
from rnng.text.doubts import check_endings, warn_if_endless
from rnng.text.languages import Tokeniser, segments
from rnng.text.prose import Word, split_sentences
from rnng.text.spacing import is_unspaced, joins


class Written(NamedTuple):
    """A sentence. A word's `line` is its output row, or `~row` if it is that row's context."""

    words: list[Word]
    place: str
    seams: frozenset[int] = frozenset()  # the starts of words into which a token may run on

    @property
    def rows(self) -> list[int]:
        return _rows(self.words)


Passage = list[Written]


class Passages(NamedTuple):
    by_text: list[Passage]
    sentences: list[Written]  # the same, in the order of their first rows
    readings: list[Text]  # each text's output rows that hold a word


def cut_sentences(
    table: Table,
    cells: Cells,
    texts: Texts,
    output: Output,
    plan: Plan,
    tokeniser: Tokeniser,
    max_tokens: int,
) -> Passages:
    by_text: defaultdict[int, Passage] = defaultdict(list)
    tokenised = not {",", "."}.isdisjoint(cells.words)
    for stretch in texts.stretches:
        parts = [(n, output.slots[n].word) for row in stretch for n in output.of_row[row]]
        if cells.contexts:
            before = split_cell(cells.contexts[stretch[0]], tokeniser, max_tokens)
            parts[:0] = [(~parts[0][0], word) for word in before]
        words = list(_running_words(parts, max_tokens))
        for one in [words] if texts.whole else split_sentences(words):
            place = table.place(output.slots[_first_row(one)].source)
            spaced = _spaced(one, output, tokeniser, tokenised)
            seams = _seams(one) if segments(tokeniser) and not texts.of_sentences else frozenset()
            by_text[texts.text_of_row[stretch[0]]].append(Written(spaced, place, seams))

    passages = list(by_text.values())
    sentences = sorted(chain.from_iterable(passages), key=lambda one: _first_row(one.words))
    if not texts.whole:
        remedy = (
            f"Name the written text with {option('punctuated')}. Or else mark their ends with "
            f"stops or with {option('sentence')} or, in a transcript, use {option('pause')}."
        )
        written = [([word.text for word in one.words], one.place) for one in sentences]
        check_endings(written, remedy, plan.as_is)
        any(warn_if_endless(words, place, remedy) for words, place in written)
    if texts.sequences is None:
        readings = [_rows(word for one in passage for word in one.words) for passage in passages]
    else:
        readings = [[n for row in rows for n in output.of_row[row]] for rows in texts.sequences]
    return Passages(passages, sentences, readings)


def _running_words(parts: Iterable[tuple[int, str]], max_tokens: int) -> Iterator[Word]:
    """The words of these output rows. Their offsets leave room for a space after each."""
    start = 0
    for row, cell in parts:
        for word in split_cell(cell, "spaces", max_tokens):
            yield Word(word, start, row)
            start += len(word) + 1


def _spaced(words: list[Word], output: Output, tokeniser: Tokeniser, tokenised: bool) -> list[Word]:
    """Cells are joined as tokens are. A cell keeps its own spaces, if its script has any."""

    def cell(word: Word) -> object:
        slot = output.slots[word.line] if word.line >= 0 else None
        return slot and (slot.source, slot.region)

    texts = [word.text for word in words]
    joined = [is_unspaced(texts), *joins(texts, tokenised=tokenised)[1:]]
    spaced = []
    for n, word in enumerate(words):
        by_rule = joined[n] and (not n or segments(tokeniser) or cell(word) != cell(words[n - 1]))
        spaced.append(word._replace(spaced=False) if by_rule else word)
    return spaced


def _seams(words: Sequence[Word]) -> frozenset[int]:
    """Rows of a script with no spaces may be characters, so no word need end where they meet."""
    return frozenset(b.start for a, b in pairwise(words) if a.line != b.line and a.line >= 0)


def _rows(words: Iterable[Word]) -> list[int]:
    return list(dict.fromkeys(word.line for word in words if word.line >= 0))


def _first_row(words: Sequence[Word]) -> int:
    return max(words[0].line, ~words[0].line)
