"""The text or the table that a job is given. Nothing is read until the job asks for it."""

import codecs
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import Any, cast, get_args

from rnng.choices import LINE_INPUTS, TableInput
from rnng.errors import RnngError
from rnng.io import progress
from rnng.io.files import STANDARD_INPUT, read_lines
from rnng.lm.gold import gold_treebank
from rnng.lm.language_model import Text
from rnng.lm.reader import Reader
from rnng.messages import command_option, option, silence
from rnng.tables import ibex
from rnng.tables.alignment import Alignment, align
from rnng.tables.frames import from_frame, is_frame
from rnng.tables.reading import read_rows
from rnng.tables.table import UNNAMED, Table, missing_column
from rnng.text.languages import Tokeniser
from rnng.trees.saved import SavedTrees, is_saved
from rnng.trees.treebank import Treebank, Trees, list_sources


@dataclass(kw_only=True)
class Source(ABC):
    input: str = "lines"
    assumed: bool = False  # whether nobody named the input
    layout: Mapping[str, Any] = field(default_factory=dict)  # of a table, as `align` takes it
    encoding: str = "utf-8"
    drop_traces: bool | None = None  # None: as in the model's training
    strip_lemmas: bool | None = None

    @property
    def path(self) -> str | None:
        """The file that is read, if any is."""
        return None

    @property
    def paths(self) -> list[object]:
        """All that may be files, and so must not be written over."""
        return [self.path, self.layout.get("punctuated")]

    @property
    @abstractmethod
    def is_table(self) -> bool:
        """Whether it is rows, which come back with new columns."""

    @abstractmethod
    def table(self, reader: Reader) -> tuple[Table, Tokeniser]:
        """The rows, and what splits their text."""

    @abstractmethod
    def texts(self, reader: Reader) -> Iterator[Text]: ...

    @abstractmethod
    def count(self, reader: Reader) -> int | None:
        """The sentences, for a progress bar, if that is known before they are read."""

    def sentences(self, reader: Reader) -> tuple[Iterable[Text], int | None]:
        """The texts of any input, and their `count`. A table gives each of its texts once."""
        if not self.is_table:
            return self.texts(reader), self.count(reader)
        alignment = self.aligned(reader)
        return alignment.texts, len(alignment.sentences)

    def aligned(self, reader: Reader) -> Alignment:
        """How a table lines up with its sentences."""
        (table, tokeniser), given = self.table(reader), reader.options
        return align(
            table,
            tokeniser=tokeniser,
            max_tokens=given.max_tokens,
            context=given.context,
            as_is=given.as_is,
            **self.layout,
        )

    def treebank(self, trees: Trees) -> Treebank:
        """Trees that go with the text. They are not UTF-16 just because a table is."""
        if (sources := list_sources(trees)) and all(map(is_saved, sources)):
            return SavedTrees(trees, drop_traces=False, strip_lemmas=False)
        encoding = self.encoding
        with suppress(LookupError):  # which the reader reports
            if codecs.lookup(encoding).name.startswith("utf-16"):
                encoding = "utf-8"
        return Treebank(trees, encoding, self.drop_traces, self.strip_lemmas)

    def _is_by_line(self, reader: Reader) -> bool:
        return self.input in LINE_INPUTS and reader.options.context != "text"


@dataclass
class Values(Source):
    """From Python: a string, a list of sentences, or a DataFrame with its layout."""

    given: Any

    @staticmethod
    def of(given: Any, input: str | None, layout: Mapping[str, Any] | None = None) -> "Values":
        if is_frame(given) and "column" not in (layout or {}):
            raise missing_column("DataFrame", UNNAMED, given.columns)
        if layout and not is_frame(given):
            raise RnngError(f"{option(next(iter(layout)))} is an option of a DataFrame.")
        return Values(given, input=input or "lines", assumed=not input, layout=layout or {})

    @property
    def is_table(self) -> bool:
        return bool(self.layout)

    def table(self, reader: Reader) -> tuple[Table, Tokeniser]:
        if self.input == "ibex":
            return ibex.restore(from_frame(self.given)), reader.model.tokeniser
        return from_frame(self.given), reader.splitter(self.input).tokeniser

    def texts(self, reader: Reader) -> Iterator[Text]:
        splitter = reader.splitter(self.input)
        return splitter.values(splitter.checked_values(self.given) if self.assumed else self.given)

    def count(self, reader: Reader) -> int | None:
        is_list = isinstance(self.given, Sized) and not isinstance(self.given, str)
        return len(self.given) if is_list and self._is_by_line(reader) else None


@dataclass
class File(Source):
    """From the command: a file, standard input, or the `text` of each --text."""

    file: str | None
    text: Sequence[str] = ()
    dialect: Mapping[str, Any] = field(default_factory=dict)  # of a table, as `read_rows` takes it

    @property
    def path(self) -> str | None:
        return None if self.text else self.file or STANDARD_INPUT

    @property
    def is_table(self) -> bool:
        return self.input in get_args(TableInput)

    def table(self, reader: Reader) -> tuple[Table, Tokeniser]:
        path, input = self.file or STANDARD_INPUT, cast(TableInput, self.input)
        column = self.layout.get("column", [None])[0]
        as_is = reader.options.as_is
        table = read_rows(path, input, column, encoding=self.encoding, as_is=as_is, **self.dialect)
        return table, reader.model.tokeniser

    def texts(self, reader: Reader) -> Iterator[Text]:
        path = self.file or STANDARD_INPUT
        if self.input == "trees":
            given = Treebank(path, self.encoding, self.drop_traces, self.strip_lemmas)
            return reader.splitter().trees(gold_treebank([reader.model], given))
        splitter = reader.splitter(self.input)
        if not self.text:
            lines = read_lines(path, self.encoding, later_boms=True)
            return splitter.lines(splitter.checked(lines, path) if self.assumed else lines, path)
        gap = "\n" if self.input in LINE_INPUTS else "\n\n"
        name, typed = command_option("text"), gap.join(self.text).split("\n")
        checked = splitter.checked_values(typed, name) if self.assumed else typed
        texts = splitter.lines(enumerate(checked, 1), name)
        return _apart(texts, self.text) if self.input == "prose" else texts

    def count(self, reader: Reader) -> int | None:
        """They are counted only if a bar will show them, and they can be read twice."""
        rereadable = self.text or (self.file and Path(self.file).is_file())
        if not (rereadable and progress.is_shown()):
            return None
        with silence(), suppress(RnngError):  # warnings and faults are left for the second reading
            if self.file and self._is_by_line(reader):
                return sum(1 for _ in read_lines(self.file, self.encoding))
            return sum(1 for text in self.texts(reader) for _ in text)
        return None


def _apart(joined: Iterator[Text], given: Sequence[str]) -> Iterator[Text]:
    """Each --text is a text of its own, though offsets run on through the blank lines between."""
    ends = list(accumulate(len(text) + 2 for text in given))
    for _, text in groupby(
        chain.from_iterable(joined),
        key=lambda sentence: (
            bisect_right(ends, sentence.tokens[0].start) if sentence.tokens else None
        ),
    ):
        yield list(text)
