"""From what users give, in files or in Python, to texts. Each kind of input is read here alone."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from rnng.choices import LINE_INPUTS, Context, TextInput
from rnng.errors import RnngError, check_choice
from rnng.io.files import PathLike, locate
from rnng.messages import doubt, option
from rnng.text.doubts import check_endings, check_lines, judged, warn_if_endless
from rnng.text.languages import Tokeniser
from rnng.text.prose import from_passage, from_prose
from rnng.text.sentences import Sentence, from_line, from_words
from rnng.trees.treebank import Entry

logger = logging.getLogger(__name__)

_TREE = re.compile(r"\s*\((?:[A-Z][A-Z\d=-]*)?\s*\([A-Z][A-Z\d$=-]*[\s(]")  # as in (S (NP

Lines = Iterable[tuple[int, str]]
Texts = Iterator[Iterable[Sentence]]


@dataclass(frozen=True)
class Splitter:
    """Splits input into texts, sentences and tokens, for a model with this tokeniser."""

    own_tokeniser: Tokeniser
    max_tokens: int
    input: str = "lines"
    context: Context = "sentence"
    as_is: bool = False
    eager: bool = False  # whether each line is to be answered before the next is read

    def __post_init__(self) -> None:
        check_choice("input", self.input, TextInput)

    @property
    def tokeniser(self) -> Tokeniser:
        return "spaces" if self.input == "tokens" else self.own_tokeniser

    def lines(self, lines: Lines, path: PathLike) -> Texts:
        """Numbered lines. Prose is one text, and otherwise each line is."""
        if self.input == "prose":
            yield self._watched(from_prose(lines, path, self.tokeniser, self.max_tokens))
        else:
            yield from (self._text(line, locate(path, number)) for number, line in lines)

    def checked(self, lines: Lines, path: PathLike) -> Lines:
        """Lines that nobody has said are sentences, and that may be trees or running text."""

        def judge(sample: list[tuple[int, str]]) -> None:
            number, first = next((one for one in sample if one[1].strip()), (0, ""))
            if _TREE.match(first):
                fault = f"{locate(path, number)}: this seems to be a tree, not a sentence."
                doubt(fault, f"Use {option('input', 'trees')} for its words.", self.as_is)
            check_lines(sample, path=path, passages=self.context == "text", as_is=self.as_is)

        return judged(lines, judge, self.eager)

    def checked_values(self, given: Any, name: str = "text") -> Iterator[Any]:
        """A string or a list, as `values` takes it, that may be running text.

        Sentences often come one at a time, and one in a hundred seems to be two, so that passes.
        """

        def judge(sample: list[Any]) -> None:
            lines = [(n, one) for n, one in enumerate(sample, 1) if isinstance(one, str)]
            check_lines(lines, name, passages=self.context == "text", as_is=self.as_is, fewest=2)

        return judged([given] if isinstance(given, str) else given, judge, self.eager)

    def trees(self, entries: Iterable[Entry]) -> Texts:
        """The words of a treebank, with each file as a text."""
        for _, file in groupby(entries, key=lambda entry: entry.place.rpartition(", ")[0]):
            yield (from_words(tree.words(), place, self.max_tokens) for tree, place in file)

    def values(self, given: Any) -> Texts:
        """A string, or a list whose members are strings or lists of tokens. Each is a text."""
        for number, one in enumerate([given] if isinstance(given, str) else given, 1):
            if self.input not in LINE_INPUTS and isinstance(one, str):
                yield from self.lines(enumerate(one.split("\n"), 1), f"text {number}")
            else:
                yield self._text(one, f"sentence {number}")

    def _text(self, given: Any, place: str) -> list[Sentence]:
        """A line is one sentence, unless it is to be read as a text."""
        if self.context == "text" and isinstance(given, str):
            return from_passage(given, place, self.tokeniser, self.max_tokens)
        return [self.sentence(given, place)]

    def sentence(self, given: Any, place: str = "text") -> Sentence:
        """A string, or a list of its tokens."""
        if isinstance(given, str):
            return from_line(given, place, self.tokeniser, self.max_tokens)
        if not isinstance(given, Iterable):
            raise RnngError(f"{place}: {given!r} is not text. Give a string, or a list of tokens.")
        sentence = from_words(list(given), place, self.max_tokens)
        spaced = [word for word in sentence.words if " " in word]
        if spaced and self.input != "tokens":
            fault = f"{place}: {spaced[0]!r} holds a space, and stands in a list of tokens."
            if 2 * len(spaced) > len(sentence.words):
                remedy = f"Give each sentence apart, or use {option('input', 'tokens')}."
                doubt(fault, remedy, self.as_is)
            else:
                logger.info(f"{fault} It is read as one token.")
        return sentence

    def _watched(self, prose: Iterable[Sentence]) -> Iterator[Sentence]:
        remedy = f"Mark their ends with stops or blank lines, or use {option('input', 'lines')}."

        def judge(sample: list[Sentence]) -> None:
            check_endings([(one.words, one.place) for one in sample], remedy, self.as_is)

        warned = False
        for sentence in judged(prose, judge, self.eager):
            warned = warned or warn_if_endless(sentence.words, sentence.place, remedy)
            yield sentence
