"""N-best lists from any parser."""

import re
from collections.abc import Iterable

from rnng.errors import RnngError
from rnng.files import PathLike, locate, read_lines
from rnng.trees.brackets import parse_brackets
from rnng.trees.normalise import normalise
from rnng.trees.tree import Tree

# Sentence numbers and scores, before a tree or on lines of their own.
_NUMBERS = re.compile(r"^[-+.\deE\s|]+(?=\(|$)")


def read_candidates(
    path: PathLike, sentences: Iterable[tuple[str, ...]], encoding: str
) -> dict[tuple[str, ...], list[Tree]]:
    """The distinct trees of each sentence. Trees are matched to sentences by their words."""
    candidates: dict[tuple[str, ...], dict[Tree, None]] = {words: {} for words in sentences}
    lines = ((number, _NUMBERS.sub("", line)) for number, line in read_lines(path, encoding))
    for line, raw in parse_brackets(lines, path):
        if tree := normalise(raw):
            words = tuple(tree.words())
            if words not in candidates:
                raise RnngError(
                    f"{locate(path, line)}: no gold tree has this tree's words. "
                    "Parse the output of `rnng trees GOLD --format tokens`."
                )
            # Trees that differ only in their tags are one derivation.
            candidates[words][tree.untagged()] = None
    if not any(candidates.values()):
        raise RnngError(f"{path}: no tree in this file. Give one candidate a line.")
    return {words: list(trees) for words, trees in candidates.items()}
