"""Reading treebanks: files, folders and gzip, to normalised trees."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rnng.errors import RnngError
from rnng.files import PathLike, display_name, list_files, locate, read_lines
from rnng.trees.brackets import parse_brackets
from rnng.trees.normalise import normalise
from rnng.trees.tree import Leaf, Tree

logger = logging.getLogger(__name__)

_PLAIN_TRACE = re.compile(r"\*[^*]+\*(-\d+)?")


class Entry(NamedTuple):
    """A tree, and the file and line that it came from."""

    tree: Tree
    place: str


@dataclass
class Treebank:
    """A stream of trees, which counts what it has read."""

    paths: PathLike | Iterable[PathLike]
    encoding: str = "utf-8"
    drop_traces: bool = False
    strip_lemmas: bool = False
    trees: int = 0
    words: int = 0
    skipped: int = 0

    def __iter__(self) -> Iterator[Entry]:
        self.trees = self.words = self.skipped = 0
        traces = hyphenated = spaced = 0
        files = list_files(self.paths)
        for path in files:
            for line, raw in _parse(path, self.encoding):
                tree = normalise(raw, drop_traces=self.drop_traces, strip_lemmas=self.strip_lemmas)
                if tree is None:
                    self.skipped += 1
                    continue
                words = tree.words()
                self.trees += 1
                self.words += len(words)
                for word in words:
                    traces += word[0] == "*" and bool(_PLAIN_TRACE.fullmatch(word))
                    hyphenated += "-" in word[1:-1]
                    spaced += " " in word
                yield Entry(tree, locate(path, line))
        self._report(files, traces, hyphenated, spaced)

    def _report(self, files: list[PathLike], traces: int, hyphenated: int, spaced: int) -> None:
        name = display_name(files[0]) if files else str(self.paths)
        if len(files) > 1:
            name += f" and {len(files) - 1} more"
        if not self.trees:
            raise RnngError(f"{name}: no tree with a word in it. Give a file of bracketed trees.")
        if self.skipped:
            logger.info(f"{name}: left out {self.skipped:,} trees that hold no word.")
        if traces > 0.01 * self.words:
            logger.warning(f"{name}: {traces:,} words look like *traces*. Try --drop-traces.")
        if hyphenated > 0.8 * self.words and not self.strip_lemmas:
            logger.warning(f"{name}: most words look like word-lemma. Try --strip-lemmas.")
        if spaced > 0.05 * self.words:
            logger.warning(
                f"{name}: {spaced:,} words hold a space. If the trees lack part-of-speech tags, "
                "write each word as (XX word)."
            )


def _parse(path: PathLike, encoding: str) -> Iterator[tuple[int, Tree | Leaf]]:
    return parse_brackets(read_lines(path, encoding), path)


def read_trees(
    paths: PathLike | Iterable[PathLike],
    *,
    encoding: str = "utf-8",
    drop_traces: bool = False,
    strip_lemmas: bool = False,
) -> list[Tree]:
    """The normalised trees of treebank files or folders."""
    return [entry.tree for entry in Treebank(paths, encoding, drop_traces, strip_lemmas)]
