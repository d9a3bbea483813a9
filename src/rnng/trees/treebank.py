"""Reading treebanks: from files and folders to normalised trees."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, identity, list_files, locate, read_lines
from rnng.messages import option
from rnng.trees.brackets import MAX_NESTING
from rnng.trees.normalise import normalise
from rnng.trees.sinica import is_sinica, parse_sinica
from rnng.trees.tree import Leaf, Tree, parse_brackets

logger = logging.getLogger(__name__)

IN_MEMORY = "a list of trees"
_PLAIN_TRACE = re.compile(r"\*[^*]+\*(-\d+)?")


Trees = PathLike | Tree | Iterable[PathLike | Tree]
"""Treebank files and folders, or the trees themselves."""


class Entry(NamedTuple):
    """A tree, and the file and line that it came from."""

    tree: Tree
    place: str


@dataclass
class Treebank:
    """A stream of trees, which counts what it has read."""

    sources: Trees
    encoding: str = "utf-8"
    drop_traces: bool = False
    strip_lemmas: bool = False
    log: bool = True  # or else only keep the notes
    learnt: frozenset[str] = frozenset()  # the labels and tags of the model that it is read for
    notes: list[tuple[int, str]] = field(default_factory=list)  # (level, message)
    trees: int = 0
    words: int = 0
    skipped: int = 0
    _has_sinica: bool = field(default=False, init=False, repr=False)

    def __iter__(self) -> Iterator[Entry]:
        self.trees = self.words = self.skipped = 0
        counts: Counter[str] = Counter()
        sources = list_sources(self.sources, self.log)
        for place, raw in self._raw(sources):
            tree = self.normalise(raw)
            if tree is None:
                self.skipped += 1
                continue
            if tree.depth() > MAX_NESTING:
                raise RnngError(
                    f"{place}: this tree is nested more than {MAX_NESTING} levels deep. Split it."
                )
            words = tree.words()
            self.trees += 1
            self.words += len(words)
            counts.update(words)
            yield Entry(tree, place)
        self.notes = list(self._remark(sources, counts))
        for level, message in self.notes if self.log else ():
            logger.log(level, message)

    def normalise(self, raw: Tree | Leaf) -> Tree | None:
        return normalise(
            raw, drop_traces=self.drop_traces, strip_lemmas=self.strip_lemmas, learnt=self.learnt
        )

    def _raw(self, sources: Sequence[PathLike | Tree]) -> Iterator[tuple[str, Tree | Leaf]]:
        for number, source in enumerate(sources, 1):
            if isinstance(source, Tree):
                yield f"tree {number}", source
            else:
                yield from ((locate(source, line), raw) for line, raw in self._parse(source))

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
        self, sources: Sequence[PathLike | Tree], counts: Counter[str]
    ) -> Iterator[tuple[int, str]]:
        files = [source for source in sources if not isinstance(source, Tree)]
        named = files or [one for one in as_list(self.sources) if not isinstance(one, Tree)]
        name = display_name(named[0]) if named else IN_MEMORY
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
        traces = sum(count for word, count in counts.items() if _PLAIN_TRACE.fullmatch(word))
        hyphenated = sum(count for word, count in counts.items() if "-" in word[1:-1])
        spaced = sum(count for word, count in counts.items() if " " in word)
        if traces > 0.01 * self.words:
            yield (
                logging.WARNING,
                f"{name}: {traces:,} words look like *traces*. Try {option('drop_traces', True)}.",
            )
        if hyphenated > 0.8 * self.words and not self.strip_lemmas:
            yield (
                logging.WARNING,
                f"{name}: most words look like word-lemma. Try {option('strip_lemmas', True)}.",
            )
        if spaced > 0.05 * self.words:
            yield (
                logging.WARNING,
                f"{name}: {spaced:,} words hold a space. If the trees lack part-of-speech tags, "
                "write each word as (XX word).",
            )


def as_list(given: Any) -> list[PathLike | Tree]:
    alone = isinstance(given, str | os.PathLike) or not isinstance(given, Iterable)
    return [given] if alone else list(given)


def list_sources(given: Trees, log: bool = False) -> list[PathLike | Tree]:
    """The trees and files, with each folder replaced by its files."""
    sources: list[PathLike | Tree] = []
    for one in as_list(given):
        if isinstance(one, Tree):
            sources.append(one)
        else:
            sources += list_files([one], logger.warning) if log else list_files([one])
    if log:
        _warn_of_repeats([source for source in sources if not isinstance(source, Tree)])
    return sources


def _warn_of_repeats(files: Sequence[PathLike]) -> None:
    names: defaultdict[object, list[PathLike]] = defaultdict(list)
    for file in files:
        names[identity(file)].append(file)
    if repeated := [some for key, some in names.items() if key and len(some) > 1]:
        first, second, *_ = map(str, repeated[0])
        alias = "" if first == second else f", also as {second}"
        others = f" So are {len(repeated) - 1:,} more files." if len(repeated) > 1 else ""
        logger.warning(f"{first} is named twice{alias}, and is read each time.{others}")
