"""The text that a command is given."""

import codecs
import logging
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from rnng.choices import TableInput
from rnng.cli.options import warn_if_given
from rnng.errors import RnngError
from rnng.io.files import STANDARD_INPUT, read_lines
from rnng.lm.gold import gold_treebank
from rnng.messages import get_logger
from rnng.runtime.parallel import launched
from rnng.trees.treebank import Treebank

if TYPE_CHECKING:
    from rnng.lm.language_model import Text
    from rnng.lm.reader import Reader

logger = get_logger(__name__)

_INPUT_OF_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv", ".xls", ".xlsx"], "table"),
    ".textgrid": "textgrid",
    ".json": "whisper",
    **dict.fromkeys([".mrg", ".psd", ".penn", ".ptb"], "trees"),
}


@dataclass
class Source:
    file: str | None
    text: tuple[str, ...]
    input: str
    encoding: str
    drop_traces: bool | None  # None: as in the model's training
    strip_lemmas: bool | None

    @staticmethod
    def take(options: dict[str, Any], with_trees: bool = False) -> "Source":
        """Take the options that describe the text out of those given."""
        names = "file", "text", "input", "encoding", "drop_traces", "strip_lemmas"
        source = Source(*(options.pop(name) for name in names))
        if source.text and (source.file or source.input == "trees" or source.is_table):
            raise click.UsageError(
                "--text takes the place of FILE, and is not for trees or tables."
            )
        if not source.text and source.file is None and sys.stdin.isatty():
            raise click.UsageError("Give a FILE, or --text, or text on standard input.")
        if not source.text and source.file in (None, STANDARD_INPUT) and launched().size > 1:
            raise click.UsageError("Processes cannot share standard input. Give a FILE.")
        likely = _INPUT_OF_SUFFIX.get(Path(source.file or "").suffix.lower())
        if likely and source.input == "lines":
            logger.warning(f"{source.file} is read as a sentence a line. Is it --input {likely}?")
        if not with_trees:
            source._warn_of_idle_options()
        return source

    def _warn_of_idle_options(self) -> None:
        if self.input != "trees":
            for name in "drop_traces", "strip_lemmas":
                warn_if_given(name, f"with --input {self.input}")
        if self.text:
            warn_if_given("encoding", "with --text")
        elif self.is_table and Path(self.file or "").suffix.lower() in (".xlsx", ".xlsm"):
            warn_if_given("encoding", "on a workbook")

    @property
    def path(self) -> str | None:
        """What is read, if anything is."""
        return None if self.text else self.file or STANDARD_INPUT

    @property
    def is_table(self) -> bool:
        """Whether the input is rows, which come back with new columns."""
        return self.input in get_args(TableInput)

    def treebank(self, path: str) -> Treebank:
        """Trees that go with the text. They are not UTF-16 just because a table is."""
        encoding = self.encoding
        with suppress(LookupError):  # which the reader reports
            if codecs.lookup(encoding).name.startswith("utf-16"):
                encoding = "utf-8"
        return Treebank(path, encoding, bool(self.drop_traces), bool(self.strip_lemmas))

    def count(self, reader: "Reader") -> int | None:
        """The sentences, if a progress bar will show them and they can be read twice."""
        from rnng.io import progress

        rereadable = self.text or (self.file and Path(self.file).is_file())
        if not (rereadable and progress.is_shown()):
            return None
        logging.disable()  # warnings and faults are left for the second reading
        try:
            if self.file and self.input in ("lines", "tokens") and reader.options.context != "text":
                return sum(1 for _ in read_lines(self.file, self.encoding))
            return sum(1 for text in self.texts(reader) for _ in text)
        except RnngError:
            return None
        finally:
            logging.disable(logging.NOTSET)

    def texts(self, reader: "Reader") -> Iterator["Text"]:
        path = self.file or STANDARD_INPUT
        if self.input == "trees":
            reading = self.encoding, self.drop_traces, self.strip_lemmas
            return reader.splitter().trees(gold_treebank([reader.model], path, *reading))
        lines = read_lines(path, self.encoding, later_boms=True)
        if self.text:
            gap = "\n\n" if self.input == "prose" else "\n"
            path, lines = "--text", enumerate(gap.join(self.text).split("\n"), 1)
        texts = reader.splitter(self.input).lines(lines, path)
        return _apart(texts, self.text) if self.text and self.input == "prose" else texts


def _apart(joined: Iterator["Text"], given: Sequence[str]) -> Iterator["Text"]:
    """Each --text is a text of its own, though offsets run on through the blank lines between."""
    ends = list(accumulate(len(text) + 2 for text in given))
    for _, text in groupby(
        chain.from_iterable(joined),
        key=lambda sentence: (
            bisect_right(ends, sentence.tokens[0].start) if sentence.tokens else None
        ),
    ):
        yield list(text)
