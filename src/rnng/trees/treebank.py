"""Reading treebanks: files, folders and gzip, to normalised trees."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from rnng.errors import RnngError
from rnng.files import PathLike, display_name, list_files, locate, read_lines
from rnng.trees.brackets import parse_brackets
from rnng.trees.normalise import normalise
from rnng.trees.sinica import is_sinica, parse_sinica
from rnng.trees.tree import MAX_NESTING, Leaf, Tree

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
    log: bool = True  # or else only keep the notes
    notes: list[tuple[int, str]] = field(default_factory=list)  # (level, message)
    trees: int = 0
    words: int = 0
    skipped: int = 0
    _has_sinica: bool = field(default=False, init=False, repr=False)

    def __iter__(self) -> Iterator[Entry]:
        self.trees = self.words = self.skipped = 0
        traces = hyphenated = spaced = 0
        files = list_files(self.paths)
        for path in files:
            for line, raw in self._parse(path):
                tree = normalise(raw, drop_traces=self.drop_traces, strip_lemmas=self.strip_lemmas)
                if tree is None:
                    self.skipped += 1
                    continue
                if tree.depth() > MAX_NESTING:
                    raise RnngError(
                        f"{locate(path, line)}: this tree is nested more than {MAX_NESTING} "
                        "levels deep. Split it."
                    )
                words = tree.words()
                self.trees += 1
                self.words += len(words)
                for word in words:
                    traces += word[0] == "*" and bool(_PLAIN_TRACE.fullmatch(word))
                    hyphenated += "-" in word[1:-1]
                    spaced += " " in word
                yield Entry(tree, locate(path, line))
        self.notes = list(self._remark(files, traces, hyphenated, spaced))
        for level, message in self.notes if self.log else ():
            logger.log(level, message)

    def _parse(self, path: PathLike) -> Iterator[tuple[int, Tree | Leaf]]:
        """Read a file in the notation of its first tree, in one pass, as a pipe requires."""
        lines, seen = read_lines(path, self.encoding), []
        for number, line in lines:
            seen.append((number, line))
            if is_sinica(line):
                self._has_sinica = True
                return parse_sinica(chain(seen, lines), path)
            if "(" in line and not line.lstrip().startswith("#"):
                break
        return parse_brackets(chain(seen, lines), path)

    def _remark(
        self, files: list[PathLike], traces: int, hyphenated: int, spaced: int
    ) -> Iterator[tuple[int, str]]:
        name = display_name(files[0]) if files else str(self.paths)
        if len(files) > 1:
            name += f" and {len(files) - 1} more"
        if not self.trees:
            raise RnngError(f"{name}: no tree with a word in it. Give a file of bracketed trees.")
        if self.skipped:
            yield (logging.INFO, f"{name}: left out {self.skipped:,} trees that hold no word.")
        if self._has_sinica:
            yield (
                logging.INFO,
                f"{name}: left out the closing punctuation, outside Sinica's trees.",
            )
        if traces > 0.01 * self.words:
            yield (
                logging.WARNING,
                f"{name}: {traces:,} words look like *traces*. Try --drop-traces.",
            )
        if hyphenated > 0.8 * self.words and not self.strip_lemmas:
            yield (logging.WARNING, f"{name}: most words look like word-lemma. Try --strip-lemmas.")
        if spaced > 0.05 * self.words:
            yield (
                logging.WARNING,
                f"{name}: {spaced:,} words hold a space. If the trees lack part-of-speech tags, "
                "write each word as (XX word).",
            )


def read_trees(
    paths: PathLike | Iterable[PathLike],
    *,
    encoding: str = "utf-8",
    drop_traces: bool = False,
    strip_lemmas: bool = False,
) -> list[Tree]:
    """The normalised trees of treebank files or folders."""
    return [entry.tree for entry in Treebank(paths, encoding, drop_traces, strip_lemmas)]
