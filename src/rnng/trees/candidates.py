"""N-best lists from any parser."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rnng.errors import RnngError
from rnng.io.files import PathLike, locate, read_lines
from rnng.trees.normalise import normalise
from rnng.trees.sentences import parse_sentences
from rnng.trees.tree import NO_TAG, Leaf, Tree, without_spaces
from rnng.trees.treebank import Treebank

# Sentence numbers and scores before a tree, or a line of its own that starts with a number.
_HEADING = re.compile(r"^[-+.\deE\s|]+(?=\()|^\s*[-+]?\d[^()]*$")


def read_candidates(path: PathLike, gold: Sequence[Tree], like: Treebank) -> list[list[Tree]]:
    """The distinct trees for each gold tree, matched by their words and read as `like` reads."""
    found: dict[tuple[str, ...], dict[Tree, None]] = {_words(tree): {} for tree in gold}
    for place, raw in list_candidates([path], like.encoding):
        tree = normalise(raw, learnt=like.learnt)
        if tree and _words(tree) not in found:  # it may be in the treebank's own notation
            tree = like.normalise(raw)
        if tree and _words(tree) not in found:
            raise RnngError(
                f"{place}: no gold tree has this tree's words. "
                "Parse the output of `rnng trees GOLD --format tokens`."
            )
        if tree:  # trees that differ only in their tags are one derivation
            found[_words(tree)][tree.with_leaves(Leaf(NO_TAG, w) for w in _words(tree))] = None
    if not any(found.values()):
        raise RnngError(f"{path}: no tree in this file. Give one candidate a line.")
    return [[tree.with_leaves(one.leaves()) for tree in found[_words(one)]] for one in gold]


def list_candidates(
    sources: Iterable[PathLike | Tree], encoding: str
) -> Iterator[tuple[str, Tree | Leaf]]:
    """Each tree as it is written, with its place."""
    for number, source in enumerate(sources, 1):
        if isinstance(source, Tree):
            yield f"tree {number}", source
            continue
        lines = ((n, _HEADING.sub("", line)) for n, line in read_lines(source, encoding))
        yield from ((locate(source, n), raw) for n, raw in parse_sentences(lines, source))


def _words(tree: Tree) -> tuple[str, ...]:
    return tuple(map(without_spaces, tree.words()))
