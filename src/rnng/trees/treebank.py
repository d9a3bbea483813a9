"""Reading treebanks: from files and folders to normalised trees."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from rnng.errors import RnngError
from rnng.io.files import (
    STANDARD_INPUT,
    PathLike,
    as_list,
    display_name,
    identity,
    list_files,
    locate,
    read_lines,
)
from rnng.trees.brackets import MAX_NESTING
from rnng.trees.normalise import Node, Tell, normalise, numbers_of, tell_no_one
from rnng.trees.notation import NOTATIONS, Start, calls_for, check_tagged, on_and_off
from rnng.trees.sentences import parse_sentences
from rnng.trees.sinica import is_sinica, parse_sinica
from rnng.trees.tree import Tree

logger = logging.getLogger(__name__)

IN_MEMORY = "a list of trees"
_TREES_TO_LOOK_AT = 300  # in all, but at least two of each file
_DONE = {"drop_traces": "dropped the traces", "strip_lemmas": "cut the lemmas off the words"}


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
    drop_traces: bool | None = None  # None: if the notation plainly calls for it
    strip_lemmas: bool | None = None
    log: bool = True  # or else only keep the notes
    learnt: frozenset[str] = frozenset()  # the labels and tags of the model that it is read for
    notes: list[tuple[int, str]] = field(default_factory=list)  # (level, message)
    trees: int = 0
    words: int = 0
    skipped: int = 0

    def __post_init__(self) -> None:
        self.sources = as_list(self.sources)
        self._begun: dict[PathLike, Iterator[tuple[int, Node]]] = {}  # pipes, after `starts`
        self._changes: set[str] = set()

    def __iter__(self) -> Iterator[Entry]:
        self.trees = self.words = self.skipped = 0
        sources = list_sources(self.sources, self.log)
        self.settle()
        for place, raw in self._raw(sources):
            tree = self.normalise(raw, self._changes.add)
            if tree is None:
                self.skipped += 1
                continue
            if tree.depth() > MAX_NESTING:
                raise RnngError(
                    f"{place}: this tree is nested more than {MAX_NESTING} levels deep. Split it."
                )
            words = tree.words()
            if "=" in words[0] and sorted(numbers_of(words)) == list(range(len(words))):
                raise RnngError(
                    f"{place}: its words are numbered out of order, so a phrase has a gap in it. "
                    "Convert the treebank to continuous trees."
                )
            self.trees += 1
            self.words += len(words)
            yield Entry(tree, place)
        if not self.trees:
            raise RnngError(
                f"{self._name}: no tree with a word in it. Give a file of bracketed trees."
            )
        skipped = [f"left out {self.skipped:,} trees that hold no word"] if self.skipped else []
        changes = [*skipped, *sorted(self._changes)]
        self.notes = [(logging.INFO, f"{self._name}: {change}.") for change in changes]
        for level, message in self.notes if self.log else ():
            logger.log(level, message)

    def settle(self, *others: "Treebank") -> None:
        """Decide the options that were left open, for this treebank and `others` alike."""
        starts = [start for one in (self, *others) for start in one.starts]
        for start in starts:
            check_tagged(start)
        for name in NOTATIONS:
            if getattr(self, name) is None:
                needed = calls_for(name, starts)
                for one in self, *others:
                    setattr(one, name, needed)
                if needed:
                    logger.info(f"{self._name}: {_DONE[name]}. {on_and_off(name)[1]} keeps them.")

    @cached_property
    def starts(self) -> list[Start]:
        """That of each file, and that of the trees in memory."""
        sources = list_sources(self.sources)
        files = [one for one in sources if not isinstance(one, Tree)]
        count = max(2, _TREES_TO_LOOK_AT // max(1, len(files)))
        first: dict[str, Sequence[Node]] = {
            IN_MEMORY: [one for one in sources if isinstance(one, Tree)][:_TREES_TO_LOOK_AT]
        }
        for path in dict.fromkeys(files):
            roots = self._parse(path)
            seen = list(islice(roots, count))
            if path == STANDARD_INPUT or not os.path.isfile(path):  # it cannot be read twice
                self._begun[path] = chain(seen, roots)
            first[display_name(path)] = [root for _, root in seen]
        return [
            Start(name, [leaf for tree in map(normalise, some) if tree for leaf in tree.leaves()])
            for name, some in first.items()
        ]

    def normalise(self, raw: Node, tell: Tell = tell_no_one) -> Tree | None:
        traces, lemmas = bool(self.drop_traces), bool(self.strip_lemmas)
        return normalise(
            raw, drop_traces=traces, strip_lemmas=lemmas, learnt=self.learnt, tell=tell
        )

    def _raw(self, sources: Sequence[PathLike | Tree]) -> Iterator[tuple[str, Node]]:
        for number, source in enumerate(sources, 1):
            if isinstance(source, Tree):
                yield f"tree {number}", source
            else:
                roots = self._begun.pop(source, None) or self._parse(source)
                yield from ((locate(source, line), raw) for line, raw in roots)

    def _parse(self, path: PathLike) -> Iterator[tuple[int, Node]]:
        """Read a file in the notation of its first tree, in one pass, as a pipe requires."""
        lines, seen = read_lines(path, self.encoding), []
        for number, line in lines:
            seen.append((number, line))
            if is_sinica(line):
                self._changes.add("left out the closing punctuation, outside Sinica's trees")
                return parse_sinica(chain(seen, lines), path)
            if "(" in line and not line.lstrip().startswith("#"):
                break
        return parse_sentences(chain(seen, lines), path, self._changes.add)

    @property
    def _name(self) -> str:
        files = [one for one in list_sources(self.sources) if not isinstance(one, Tree)]
        named = files or [one for one in as_list(self.sources) if not isinstance(one, Tree)]
        name = display_name(named[0]) if named else IN_MEMORY
        return f"{name} and {len(files) - 1} more" if len(files) > 1 else name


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
