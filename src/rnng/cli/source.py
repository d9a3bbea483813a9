"""The text that a command is given."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rnng.files import STANDARD_INPUT, read_lines
from rnng.messages import get_logger
from rnng.runtime.parallel import launched
from rnng.trees.treebank import Treebank

if TYPE_CHECKING:
    from rnng.scoring.language_model import Text
    from rnng.scoring.reader import Reader

logger = get_logger(__name__)

_INPUT_OF_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv", ".xlsx"], "table"),
    **dict.fromkeys([".mrg", ".psd", ".penn", ".ptb"], "trees"),
}


@dataclass
class Source:
    file: str | None
    text: tuple[str, ...]
    input: str
    encoding: str
    drop_traces: bool
    strip_lemmas: bool

    @staticmethod
    def take(options: dict[str, Any]) -> "Source":
        """Take the options that describe the text out of those given."""
        names = "file", "text", "input", "encoding", "drop_traces", "strip_lemmas"
        source = Source(*(options.pop(name) for name in names))
        if source.text and (source.file or source.input in ("trees", "table")):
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
        return source

    @property
    def is_table(self) -> bool:
        """Whether the input is rows, which come back with new columns."""
        return self.input == "table"

    def texts(self, reader: "Reader") -> Iterator["Text"]:
        path = self.file or STANDARD_INPUT
        if self.input == "trees":
            treebank = Treebank(path, self.encoding, self.drop_traces, self.strip_lemmas)
            return reader.splitter().trees(treebank)
        lines = read_lines(path, self.encoding)
        if self.text:
            gap = "\n\n" if self.input == "prose" else "\n"
            path, lines = "--text", enumerate(gap.join(self.text).split("\n"), 1)
        return reader.splitter(self.input).lines(lines, path)
