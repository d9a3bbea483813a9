"""The text that a command is given."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rnng.files import STANDARD_INPUT, locate, read_lines
from rnng.runtime.parallel import launched
from rnng.trees.treebank import Treebank

if TYPE_CHECKING:
    from rnng.api.model import Model
    from rnng.text.sentences import Sentence

logger = logging.getLogger(__name__)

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

    def sentences(self, model: "Model", max_tokens: int) -> Iterator["Sentence"]:
        from rnng.text.prose import from_prose
        from rnng.text.sentences import from_line, from_words

        path = self.file or STANDARD_INPUT
        if self.input == "trees":
            for tree, place in Treebank(path, self.encoding, self.drop_traces, self.strip_lemmas):
                yield from_words(tree.words(), place, max_tokens)
            return
        lines = read_lines(path, self.encoding)
        if self.text:
            gap = "\n\n" if self.input == "prose" else "\n"
            path, lines = "--text", enumerate(gap.join(self.text).split("\n"), 1)
        tokeniser = model._tokeniser(self.input)
        if self.input == "prose":
            yield from from_prose(lines, path, tokeniser, max_tokens)
            return
        for number, line in lines:
            yield from_line(line, locate(path, number), tokeniser, max_tokens)


def counted(sentences: Iterable["Sentence"]) -> Iterator["Sentence"]:
    """Show how many have been taken up, unless the results themselves come to the terminal."""
    from rnng.progress import progress_bar

    total = len(sentences) if isinstance(sentences, Sized) else None
    with progress_bar("working", total, hidden=sys.stdout.isatty()) as bar:
        for sentence in sentences:
            yield sentence
            bar.update()
