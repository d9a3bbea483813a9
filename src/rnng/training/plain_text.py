"""Sentences with no trees, in the shape of a treebank: each is one flat phrase."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from rnng.errors import RnngError
from rnng.io.files import PathLike, locate, read_lines
from rnng.messages import option
from rnng.text.languages import Tokeniser
from rnng.text.sentences import from_line
from rnng.transitions.system import ANY_LABEL
from rnng.trees.tree import NO_TAG, Leaf, Tree
from rnng.trees.treebank import Entry

_TREE = re.compile(r"\s*\(\s*([^\s()]+\s*)?\([^\s()]+\s")  # a bracket that opens with another


@dataclass
class PlainText:
    """A sentence a line. Blank lines are skipped."""

    files: list[PathLike]
    encoding: str
    tokeniser: Tokeniser
    notes: list[tuple[int, str]] = field(default_factory=list)

    def __iter__(self) -> Iterator[Entry]:
        empty = True
        for path in self.files:
            first = True
            for number, line in read_lines(path, self.encoding):
                place = locate(path, number)
                if first and _TREE.match(line):
                    raise RnngError(
                        f"{place}: this is a tree, and text was expected. "
                        f"Add {option('input', 'trees')} to learn from its words alone, "
                        f"or {option('supervised', True)} to learn from its brackets."
                    )
                if words := from_line(line, place, self.tokeniser, sys.maxsize).words:
                    first = empty = False
                    yield Entry(Tree(ANY_LABEL, tuple(Leaf(NO_TAG, word) for word in words)), place)
        if empty:
            raise RnngError(f"{', '.join(map(str, self.files))}: no sentence. Give one a line.")
