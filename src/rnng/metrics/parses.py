"""A parser's trees for the sentences of a treebank, read as that treebank is."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, locate
from rnng.metrics.evalb import read_sentences
from rnng.text.vocabulary import comparable
from rnng.trees.normalise import normalise
from rnng.trees.sentences import as_one
from rnng.trees.tree import Leaf, Tree
from rnng.trees.treebank import Entry, Treebank

_Placed = tuple[str, Tree | Leaf | None]  # None where the parser failed


def read_parses(path: PathLike, gold: Sequence[Entry], like: Treebank) -> list[Tree | None]:
    """An empty line, or a tree with no word, is a failed parse if a gold tree is left for it."""
    found: list[_Placed] = []
    for line, roots in read_sentences(path, like.encoding)[0]:
        worded = [root for root in as_one(roots) if normalise(root)]
        found += [(locate(path, line), root) for root in worded] or [(locate(path, line), None)]
    trees = [(place, root) for place, root in found if root]
    while len(found) > len(gold) and found[-1][1] is None:
        found.pop()
    return _matched(trees if len(trees) == len(gold) else found, display_name(path), gold, like)


def take_parses(
    parses: Iterable[Tree | None], name: str, gold: Sequence[Entry], like: Treebank
) -> list[Tree | None]:
    found = [(f"{name}, tree {number}", parse) for number, parse in enumerate(parses, 1)]
    return _matched(found, name, gold, like)


def _matched(
    found: Sequence[_Placed], name: str, gold: Sequence[Entry], like: Treebank
) -> list[Tree | None]:
    if len(found) != len(gold):
        raise RnngError(
            f"{name} has {len(found):,} sentences, and the gold trees are {len(gold):,}. "
            "Give one tree for each, or an empty line for a failed parse."
        )
    return [
        None if raw is None else _with_words_of(entry, raw, place, like)
        for entry, (place, raw) in zip(gold, found, strict=True)
    ]


def _with_words_of(gold: Entry, raw: Tree | Leaf, place: str, like: Treebank) -> Tree:
    """It may be in the treebank's own notation, or as a parser printed it."""
    wanted, words = comparable(gold.tree.words()), comparable([])
    for tree in normalise(raw, learnt=like.learnt), like.normalise(raw):
        if tree and (words := comparable(tree.words())) == wanted:
            return tree
    ours, theirs = next(pair for pair in zip_longest(wanted, words) if pair[0] != pair[1])
    raise RnngError(
        f"{place}: this tree has {_shown(theirs)} where the gold tree ({gold.place}) has "
        f"{_shown(ours)}. Parse the output of `rnng trees GOLD --format tokens`."
    )


def _shown(word: str | None) -> str:
    return "no more words" if word is None else repr(word)
