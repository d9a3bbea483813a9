"""The text that a command is given, and its way through a model."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from rnng.choices import Task
from rnng.files import STANDARD_INPUT, locate, read_lines
from rnng.trees.treebank import Treebank

if TYPE_CHECKING:
    from rnng.api.analysis import Analysis
    from rnng.api.model import Model
    from rnng.text.sentences import Sentence


@dataclass
class Source:
    file: str | None
    text: tuple[str, ...]
    input: str
    encoding: str
    drop_traces: bool
    strip_lemmas: bool
    failures: int = 0

    @staticmethod
    def take(options: dict[str, Any]) -> "Source":
        """Take the options that describe the text out of those given."""
        names = "file", "text", "input", "encoding", "drop_traces", "strip_lemmas"
        source = Source(*(options.pop(name) for name in names))
        if source.text and (source.file or source.input == "trees"):
            raise click.UsageError("--text takes the place of FILE, and is not for trees.")
        if not source.text and source.file is None and sys.stdin.isatty():
            raise click.UsageError("Give a FILE, or --text, or text on standard input.")
        return source

    def sentences(self, model: "Model", max_tokens: int) -> Iterator["Sentence"]:
        from rnng.text.sentences import from_line, from_words

        path = self.file or STANDARD_INPUT
        if self.input == "trees":
            for tree, place in Treebank(path, self.encoding, self.drop_traces, self.strip_lemmas):
                yield from_words(tree.words(), place, max_tokens)
            return
        lines = read_lines(path, self.encoding)
        if self.text:
            path, lines = "--text", enumerate("\n".join(self.text).split("\n"), 1)
        tokeniser = model._tokeniser(self.input)
        for number, line in lines:
            yield from_line(line, locate(path, number), tokeniser, max_tokens)

    def analyse(
        self, model: "Model", task: Task, options: dict[str, Any], parses: int
    ) -> Iterator["Analysis"]:
        from rnng.progress import progress_bar

        analyser = model._analyser(task, options, parses)
        with progress_bar(task, hidden=sys.stdout.isatty()) as bar:
            for analysis in analyser.stream(self.sentences(model, analyser.options.max_tokens)):
                self.failures += bool(analysis.failure)
                bar.update()
                yield analysis

    def finish(self) -> None:
        """Exit status 0 means that every sentence was done."""
        if self.failures:
            sys.exit(1)
